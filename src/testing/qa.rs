//! Scripted replies for QA's judges and its editor.

use serde_json::{Value, json};

use super::{Asked, Script};

const PROFILES: [&str; 2] = [
    include_str!("../../references/qa/story.toml"),
    include_str!("../../references/qa/music.toml"),
];

pub fn answer(script: &Script, asked: &Asked) -> Option<Value> {
    let fault =
        |bad: &'static str, good: &'static str| if script.never_satisfied { bad } else { good };
    Some(match asked.kind {
        "qa-first-read" => ranking(asked, |_| 0),
        "qa-notes" => json!({"summary": "She loses ground.", "most_alive": quote(asked),
            "least_alive": quote(asked), "real_people": []}),
        "qa-audit" => {
            let resolution = json!({"quote": quote(asked), "reason": "It shows here.",
                "verdict": fault("fail", "pass"), "repair": "Let her do it, not think it."});
            let ids = asked
                .prompt
                .lines()
                .filter_map(|line| line.strip_prefix("  - `")?.split('`').next());
            let asserted = ids.map(|id| {
                let mut resolution = resolution.clone();
                resolution["id"] = id.into();
                resolution
            });
            json!({"pressure": "She owes more than she can say.", "mechanism": "A ledger.",
                "proxy_capture": resolution, "intended_only": [], "evidence_boundary": resolution, "voice": resolution,
                "assertions": Vec::from_iter(asserted), "real_people": [],
                "lesson": {"tags": ["debt"], "rule": "Check who pays.", "could_harm": false}})
        }
        "qa-skeptic" => {
            let vote = json!({"quote": quote(asked), "reason": "I felt it here.", "vote": fault("no", "yes"),
                "counter_move": format!("Tell it from bell {}.", asked.dice().roll(1_000))});
            json!({"corpses": [], "recognition": vote, "necessity": vote, "evidence_boundary": vote})
        }
        "qa-repair" => {
            let (find, mut dice) = (asked.sentences("The chapter")[0], asked.dice());
            json!({"edits": [{"issue": 1, "find": find, "replace": dice.sentence(find.split(' ').count())}]})
        }
        _ => return None,
    })
}

/// Ranks the excerpts by `place`, lowest first. The shipped decoys are given the place 50.
pub fn ranking(asked: &Asked, place: impl Fn(&str) -> usize) -> Value {
    let excerpt = |letter| Some((letter, asked.material(&format!("Passage {letter}"))?));
    let mut excerpts: Vec<(char, &str)> = ('A'..='Z').filter_map(excerpt).collect();
    let is_decoy = |text: &str| {
        let opening = format!("decoy = '''\n{}", first_words(text, 5));
        PROFILES.iter().any(|profile| profile.contains(&opening))
    };
    excerpts.sort_by_key(|(_, text)| if is_decoy(text) { 50 } else { place(text) });
    let receipts = excerpts.iter().map(|(letter, text)| {
        let line = first_words(text, 4);
        json!({"letter": letter, "pressure": "A debt.", "first_necessity": line, "shows_in_opening": true,
            "without_the_device": "The debt.", "pressures": "one-deepening", "line_to_borrow": line,
            "best_change": "Begin at the offer."})
    });
    let order = Vec::from_iter(excerpts.iter().map(|(letter, _)| letter));
    json!({"receipts": Vec::from_iter(receipts), "reason": "One of them is alive.", "ranking": order})
}

fn quote<'a>(asked: &Asked<'a>) -> &'a str {
    asked.sentences("The text")[0]
}

fn first_words(text: &str, words: usize) -> &str {
    let end = text.match_indices(' ').nth(words - 1);
    end.map_or(text, |(end, _)| &text[..end])
}
