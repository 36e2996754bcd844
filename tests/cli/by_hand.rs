//! A book written as the novel-ralph skill tells an agent to: files by hand, and only the commands
//! that the skill names or that an answer suggests. The skill never names `advance-phase`.

use serde_json::{Value, json};

use crate::support::Scratch;

const BEATS: &str = "Opening Image,Theme Stated,Set-Up,Catalyst,Debate,Break into Two,B Story,\
    Fun and Games,Midpoint,Bad Guys Close In,All Is Lost,Dark Night of the Soul,Break into Three,\
    Finale,Final Image";
const CHAPTERS: usize = 3;
const CHAPTER_WORDS: usize = 300;

/// The plans of the first seven phases, labelled in the skill's own way.
const PLANS: [(&str, &str); 15] = [
    (
        "premise.md",
        "• One-sentence logline. An ice keeper must sell her last block or lose the house.\n\
        • One-paragraph premise. Ines keeps the only ice house in a warming valley, and her brother wants it sold.\n",
    ),
    (
        "treatment.md",
        "• Act I. The thaw comes early.\n• Act II-A. She hides the loss.\n\
        • Act II-B. He finds the ledger.\n• Act III. They cut the last block.\n\
        • Ending. She sells, and stays.\n• Themes. Keeping; debt.\n",
    ),
    (
        "characters/_index.md",
        "• Ines, who keeps the ice.\n• Pau, her brother.\n",
    ),
    (
        "characters/ines.md",
        "• Motivations. To keep the house.\n• Attractor. Control: of the cold, and of Pau.\n",
    ),
    (
        "characters/pau.md",
        "- Voice notes. Short of breath.\n- Attractor. Leaving.\n",
    ),
    (
        "characters/relationships.md",
        "• Ines and Pau. An inherited debt.\n",
    ),
    (
        "plan/conflict-map.md",
        "• Attractors. Ines must stay, and Pau must go.\n",
    ),
    ("world/setting.md", "A high valley.\n"),
    (
        "world/geography.md",
        "The ice house stands above the road.\n",
    ),
    ("world/politics.md", "The bank owns the road.\n"),
    ("world/pressure-dynamics.md", "Each winter is shorter.\n"),
    ("world/physicalities.md", "Wet straw and split knuckles.\n"),
    (
        "reader/audience.md",
        "• Who is the reader? Someone who has left a farm.\n\
        • What job are they hiring this novel to do? To grieve for it.\n",
    ),
    (
        "reader/comps.md",
        "• A first novel.\n• A second.\n• A third.\n",
    ),
    ("fangirl-running.md", "• Call-backs. The split knuckle.\n"),
];

struct Agent(Scratch);

impl Agent {
    /// Every turn opens with `done`. The phase moves on only when its answer says so.
    fn open_turn(&self) {
        while self
            .0
            .run("done")
            .stdout
            .contains("novel state advance-phase")
        {
            let advanced = self.0.run("state advance-phase").expect(0);
            assert_eq!(advanced["warnings"], json!([]));
        }
    }

    fn write(&self, path: &str, text: &str) {
        self.open_turn();
        self.0.write(&format!("working/{path}"), text);
        let log = self.0.read("working/log.md") + &format!("\nWrote {path}.\n");
        self.0.write("working/log.md", log);
    }

    #[track_caller]
    fn run(&self, line: &str) -> Value {
        self.open_turn();
        self.0.run(line).expect(0)
    }

    fn plan(&self) {
        for (path, text) in PLANS {
            self.write(path, text);
        }
        let beats = BEATS
            .split(',')
            .map(|beat| format!("• {beat}. 60 words. The ice shrinks.\n"));
        let beats = String::from_iter(beats);
        let sheet = format!(
            "• Selected STC genre. Rites of Passage.\n{beats}• Beat-to-treatment crosswalk. All of it lands.\n"
        );
        self.write("plan/genre-stc.md", &sheet);

        let entries = (1..=CHAPTERS).map(|n| {
            let (first, last) = (n * 5 - 4, n * 5);
            format!(
                "## Chapter {n}: Block {n}\n• Slug. block-{n}\n• Outcome. One block fewer.\n\
                • STC beat assignment. {first} to {last}\n• Target word count. {CHAPTER_WORDS}\n\n"
            )
        });
        self.write("plan/chapter-outline.md", &String::from_iter(entries));
        let chapters = (1..=CHAPTERS).map(|n| {
            json!({"number": n, "slug": format!("block-{n}"), "title": format!("Block {n}"), "target_words": CHAPTER_WORDS})
        });
        self.run(&format!(
            "state set-chapters --chapters '{}'",
            Value::from_iter(chapters)
        ));
        self.run("state check");
    }

    fn draft(&self, chapter: usize) {
        let write = |name: &str, text: &str| {
            self.write(&format!("manuscript/chapter-{chapter:02}/{name}"), text)
        };
        write("scenes.md", "• Scene 1. Ines counts the blocks.\n");
        write(
            "beats.md",
            "• She counts.\n• He interrupts.\n• She lies.\n• He goes.\n",
        );
        write("draft.md", &prose(chapter, CHAPTER_WORDS / 2));
        self.run("wordcount");
        write("draft.md", &prose(chapter, CHAPTER_WORDS));
        self.run(&format!("desloppify --chapter {chapter}"));
        self.run("state set-critic-pass --pass 1");
        write(
            "critic-notes.md",
            "## BLOCKER\n\n### B1 — The count is wrong\n",
        );
        self.run("state set-critic-pass --pass 2");
        write("critic-notes.md", "No BLOCKER. No MAJOR.\n");
        write(
            "fangirl-notes.md",
            "• Continuity flags. Count the blocks.\n",
        );
        self.run(&format!("state set-fangirl --last-chapter {chapter}"));
        self.run("wordcount");
        write("done.flag", "");
    }

    fn knit(&self, percent: usize) {
        self.run("compile");
        self.write(
            &format!("reviews/knitting-{percent}.md"),
            "• Pacing. It holds.\n",
        );
        self.run("compile");
        self.run(&format!("state set-gate --knitting-{percent}"));
    }
}

/// Exactly this many words, in which nothing is said twice.
fn prose(chapter: usize, words: usize) -> String {
    let word = |n: usize| format!("w{chapter}x{n}{}", if n % 10 == 9 { ".\n\n" } else { " " });
    format!(
        "# Block {chapter}\n\n{}",
        String::from_iter((0..words).map(word))
    )
}

#[test]
fn the_skill_followed_to_the_letter_finishes_a_book() {
    let agent = Agent(Scratch::new());
    let target = CHAPTERS * CHAPTER_WORDS;
    agent.run(&format!(
        "state init --title Thaw --slug thaw --target-word-count {target}"
    ));
    agent.plan();
    for (chapter, percent) in (1..=CHAPTERS).zip([30, 50, 80]) {
        agent.draft(chapter);
        agent.knit(percent);
    }
    for line in [
        "compile",
        "desloppify",
        "wordcount",
        "state complete-final-pass",
    ] {
        agent.run(line);
    }
    assert_eq!(agent.run("done")["waivers"], json!([]));
    agent.run("state check");
}
