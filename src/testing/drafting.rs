//! Scripted replies for drafting, criticism and the readers of the whole book.

use serde_json::{Value, json};

use super::{Asked, Script, passage};

const CHAPTER: &str = "The chapter";

pub fn answer(script: &Script, asked: &Asked) -> Option<Value> {
    let mut dice = asked.dice();
    let words = (asked.target_words.unwrap_or(0) as f64 * script.length).round() as usize;
    let beats = json!([
        "She asks.",
        "He refuses.",
        "She offers the boat.",
        "He takes it."
    ]);
    let mut quote = |title| {
        let sentences = asked.sentences(title);
        sentences[dice.roll(sentences.len())]
    };
    Some(match asked.kind {
        "scenes" => {
            let scene = json!({
                "title": "The offer", "pov": "Odile", "location": "The slip", "characters": ["Odile"],
                "goal": "Credit", "conflict": "He has none to give", "outcome": "She loses the boat",
                "words": 100, "beats": beats});
            let count = (asked.target_words? / 1_000).clamp(1, 7);
            json!({"scenes": vec![scene; count]})
        }
        "beats" => {
            let count = asked
                .material("Scene plan")?
                .matches("## Scene")
                .count()
                .max(1);
            json!({"scenes": vec![json!({"beats": beats}); count]})
        }
        "scene" | "revise" => passage(&mut dice, words).into(),
        "expand" => {
            let after = asked
                .sentences(CHAPTER)
                .first()
                .copied()
                .unwrap_or_default();
            json!({"additions": [{"after": after, "text": passage(&mut dice, words)}]})
        }
        "trim" => {
            let mut cut = 0;
            let sentences = asked.sentences(CHAPTER).into_iter().step_by(2);
            let edits = sentences.take_while(|sentence| {
                cut += sentence.split(' ').count();
                cut < words + 15
            });
            json!({"edits": Vec::from_iter(edits.map(|find| edit(find, "")))})
        }
        "desloppify" | "critic-edit" | "back-edit" | "note-edit" => {
            let find = quote(CHAPTER);
            json!({"edits": [edit(find, &dice.sentence(find.split(' ').count()))]})
        }
        "critique" => json!({"findings": [{
            "quote": quote(CHAPTER), "label": "Unearned", "problem": "Nothing leads to this.",
            "fix": "Show the cause.", "contradicts": null,
            "severity": if script.never_satisfied { "blocker" } else { "minor" }}]}),
        "knitting" | "book-critique" => {
            let quotable = script.never_satisfied && asked.material("Chapter 1").is_some();
            let actions = Vec::from_iter(quotable.then(|| {
                json!({
                "chapter": 1, "kind": "pacing", "quote": quote("Chapter 1"), "why": "It idles.",
                "what": "Reach the offer sooner.", "severity": "high"})
            }));
            let contradictions =
                Vec::from_iter((quotable && asked.kind == "book-critique").then(|| {
                    json!({"chapter": 1, "quote": quote("Chapter 1"), "other_chapter": 1,
                    "other_quote": quote("Chapter 1"), "why": "The tide turns twice."})
                }));
            json!({"contradictions": contradictions, "talk": [{"reader": "quitter", "says": "I nearly stopped at the slip."}],
                   "verdict": "The middle repeats itself.", "actions": actions})
        }
        "note-check" => {
            let finding = json!({"quote": quote(CHAPTER), "reason": "It is there.",
                "verdict": if script.never_satisfied { "missed" } else { "honoured" }});
            json!({"notes": vec![finding; asked.material("The author's notes")?.lines().count()]})
        }
        "recheck" => json!({"reason": "One says two, the other one.",
            "verdict": if script.never_satisfied { "contradictory" } else { "consistent" }}),
        "ending" => json!({
            "quote": quote("The last chapter"), "reason": "She is on the water.", "fix": "End on the boat.",
            "verdict": if script.never_satisfied { "drifted" } else { "matches" }}),
        _ => return None,
    })
}

fn edit(find: &str, replace: &str) -> Value {
    json!({"issue": 1, "find": find, "replace": replace})
}
