//! Scripted replies for the quality gate and the blind comparison.

use serde_json::{Value, json};

use super::{Asked, Script, passage};

const DIMENSIONS: &str = "originality theme characters prose_voice pacing emotion market";

pub fn answer(script: &Script, asked: &Asked) -> Option<Value> {
    let mut dice = asked.dice();
    Some(match asked.kind {
        "evaluate" => evaluation(
            asked,
            &[("pacing", if script.never_satisfied { 5.0 } else { 8.0 })],
        ),
        "edit" => {
            let sentences = asked.sentences("Chapter");
            let find = sentences[dice.roll(sentences.len())];
            json!({"edits": [{"issue": 1, "find": find, "replace": dice.sentence(find.split(' ').count())}]})
        }
        "compare" => {
            let shown = |pair: &usize| asked.material(&format!("Pair {pair}")).is_some();
            let pairs = (1..)
                .take_while(shown)
                .map(|pair| json!({"pair": pair, "reason": "Level.", "better": "same"}));
            json!({"pairs": Vec::from_iter(pairs)})
        }
        "replan" => json!({
            "premise": "The debt comes out.", "conflict": "Odile against her mate.", "outcome": "He quits.",
            "scenes": [{
                "title": "The count", "pov": "Odile", "location": "The wheelhouse", "characters": "Odile, Bram",
                "goal": "Silence", "conflict": "He has seen the note", "outcome": "He goes ashore",
                "beats": ["He asks.", "She lies.", "He shows the note.", "He leaves."]}]}),
        "rewrite" => passage(&mut dice, asked.target_words?).into(),
        "systemic-fix" => {
            let targets = asked
                .prompt
                .split_once("The targets are: ")?
                .1
                .lines()
                .next()?
                .trim_end_matches('.');
            let amend = |target| json!({"target": target, "text": "Let the refusal come first."});
            json!({"amendments": Vec::from_iter(targets.split(", ").map(amend))})
        }
        _ => return None,
    })
}

/// An evaluation with these scores, and 8.0 for the rest.
pub fn evaluation(asked: &Asked, scores: &[(&str, f64)]) -> Value {
    let quote = asked.sentences("Chapter")[0];
    let mark = |name: &str| {
        let score = scores
            .iter()
            .find(|(given, _)| *given == name)
            .map_or(8.0, |(_, score)| *score);
        json!({"name": name, "quote": quote, "reason": "It dawdles on the slip.", "score": score})
    };
    json!({
        "dimensions": Vec::from_iter(DIMENSIONS.split(' ').map(mark)),
        "patterns": [], "issues": [], "strengths": [], "fulfils_outline": true, "casual_reader": "keep reading"})
}
