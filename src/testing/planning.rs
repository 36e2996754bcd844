//! Scripted replies for the planning phases and the archivist.

use serde_json::{Value, json};

use super::{Asked, Script};

const CAST: [&str; 3] = ["Odile Marsh", "Bram Tolley", "Yevgenia Pryce"];

pub fn answer(script: &Script, asked: &Asked) -> Option<Value> {
    let mut dice = asked.dice();
    let mut say = |words| dice.sentence(words);
    let listed = |title| -> Option<Vec<&str>> {
        Some(
            asked
                .material(title)?
                .lines()
                .filter_map(|line| line.strip_prefix("- "))
                .collect(),
        )
    };
    let doubt = script
        .never_satisfied
        .then_some("One frank talk would end it.");
    let named =
        json!([{"name": "The slip", "note": say(12)}, {"name": "The bank", "note": say(12)}]);
    Some(match asked.kind {
        "premise" => {
            json!({"title": "Slack Water", "premise": say(90), "chapters": script.chapters,
            "logline": "A ferry pilot must hide a debt from her crew or lose the boat."})
        }
        "treatment" => {
            json!({"act_one": say(90), "act_two_a": say(90), "act_two_b": say(90), "act_three": say(90),
            "ending": "Odile sells the ferry.", "final_image": "She rows.", "themes": named})
        }
        "cast" => json!({
            "characters": CAST.map(|name| json!({"name": name, "role": say(6)})),
            "ties": ([1, 2]).map(|other| json!({"from": "Odile", "to": CAST[other], "kind": "debt", "strain": say(8)}))}),
        "characters" => {
            let profile = |name| {
                let mut profile = json!({"name": name, "age": "40", "goals": [say(4), say(4), say(4)], "quirks": [say(5)]});
                let fields = "role want need challenges limitations fatal_flaw growth_flaw ambition premise_traits voice attractor";
                fields
                    .split(' ')
                    .for_each(|field| profile[field] = say(9).into());
                profile
            };
            json!({"characters": Vec::from_iter(listed("People to write").unwrap_or(CAST.into()).into_iter().map(profile))})
        }
        "voice" => {
            json!({"narration": say(12), "sentences": say(12), "diction": say(12), "dialogue": say(12),
            "feeling": say(12), "never": [say(5)], "samples": [say(60), say(60)]})
        }
        "conflict-map" => json!({
            "characters": CAST.map(|name| json!({"name": name, "attractor": say(5), "forces": say(9)})),
            "conflicts": [{"between": "Odile against Bram", "clash": say(14), "manufactured": doubt}],
            "trajectory": say(30)}),
        "setting" => {
            json!({"overview": say(40), "rules": [say(9)], "places": named, "factions": named,
            "pressures": named, "physicalities": [say(14)]})
        }
        "reader-fit" => {
            let work = json!({"title": say(2), "author": say(2), "year": 1990, "publisher": null, "why": say(6)});
            json!({"reader": say(20), "job": say(12), "opportunity": say(12), "no_reader": doubt,
                "comps": [work, work, work], "anti_comps": [work, work]})
        }
        "beat-sheet" => {
            let beat = |n: usize| json!({"share": 2 + n % 7, "act": (["I", "II-A", "II-B", "III"][n / 4]), "what": say(20)});
            json!({"genre": "Golden Fleece", "beats": Vec::from_iter((0..15).map(beat)), "why": say(15)})
        }
        "sequences" => {
            json!({"sequences": Vec::from_iter(listed("Sequences to write")?.iter().map(|_| say(30)))})
        }
        "plans" => {
            let kinds = asked.schema?["properties"].as_object()?.keys();
            let parts =
                kinds.map(|kind| Some((kind.clone(), answer(script, &Asked { kind, ..*asked })?)));
            Value::Object(parts.collect::<Option<_>>()?)
        }
        "concepts" => {
            let count: usize = asked
                .prompt
                .split_once("Pitch ")?
                .1
                .split(' ')
                .next()?
                .parse()
                .ok()?;
            let concept = |n: usize| json!({"probability": 0.4 / n as f64, "hook": say(35), "turns": [say(25), say(25), say(25)], "ending": say(30)});
            json!({"concepts": Vec::from_iter((1..=count).map(concept))})
        }
        "outline-review" => {
            let heading = asked.material("The outline")?.lines().next()?;
            let first: u32 = heading.split([' ', ':']).nth(2)?.parse().ok()?;
            let finding = json!({"fault": "weak-hook", "quote": heading.trim_start_matches("## "),
                "problem": say(20), "fix": say(40), "chapters": [first, first + 1]});
            json!({"findings": Vec::from_iter(doubt.map(|_| finding))})
        }
        "note-page" => json!({"page": format!("{}\n\n{}", asked.material("The page\"")?, say(8))}),
        "outline" | "outline-revision" | "note-outline" => {
            let entry = |slot: &str| {
                let number: usize = slot.split([' ', ':']).nth(1)?.parse().ok()?;
                Some(
                    json!({"number": number, "title": say(2), "pov": "Odile", "setting": say(5), "premise": say(12),
                    "characters": [CAST[0], CAST[1 + number % 2]], "conflict": say(8), "outcome": say(8),
                    "length": (["usual", "short", "long"][number % 3])}),
                )
            };
            json!({"chapters": listed("Chapters to plan")?.into_iter().map(entry).collect::<Option<Vec<_>>>()?})
        }
        "archive" => archive(script, asked),
        _ => return None,
    })
}

/// Two facts a chapter. The first chapter makes a promise, and the last pays all that are open.
fn archive(script: &Script, asked: &Asked) -> Value {
    let mut dice = asked.dice();
    let sentences = asked.sentences("The chapter");
    let is_new = asked.material("Still on record").is_none();
    let is_last = asked.prompt.contains("This is the last chapter.");
    let facts = sentences.iter().zip(CAST).take(if is_new { 2 } else { 0 });
    let facts = facts.map(|(quote, name)| json!({"about": [name], "fact": format!("{name}: {}", dice.sentence(6)), "quote": quote}));
    let facts = Vec::from_iter(facts);
    let promise = sentences
        .first()
        .filter(|_| is_new && !is_last && asked.chapter == Some(1));
    let promise = promise.map(|quote| json!({"id": "the-debt", "about": [CAST[0]], "promise": "The debt will be called in.", "quote": quote}));
    let open = asked
        .material("Open promises")
        .filter(|_| is_last && !script.never_satisfied);
    let ids = open
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix('[')?.split(']').next());
    let paid = ids.map(|id| json!({"id": id, "quote": sentences.last()}));
    json!({"summary": dice.sentence(50), "gist": dice.sentence(12), "facts": facts,
        "promises": Vec::from_iter(promise), "paid": Vec::from_iter(paid)})
}
