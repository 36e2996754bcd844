//! Takes the story out of a reply, and refuses what is not a whole passage of story.

use std::collections::HashSet;

use super::{Problems, chat, json, markers};
use crate::text;

/// Wrappers may lie inside each other, as chat around a fence around tags.
const MOST_LAYERS: usize = 4;

/// The story in a reply, without reasoning, markers, fences, headings or chat.
pub fn prose(raw: &str) -> Result<String, Problems> {
    let mut story = super::answer(raw, markers::after_reasoning)?.to_owned();
    for _ in 0..MOST_LAYERS {
        let inner = without_one_layer(&story)?;
        if inner == story {
            break;
        }
        story = inner;
    }
    problem(&story).map_or(Ok(story), |problem| Err(Problems::one(problem)))
}

fn without_one_layer(answer: &str) -> Result<String, Problems> {
    let answer = text::without_controls(answer);
    let answer = answer.replace("\r\n", "\n").replace('\r', "\n");
    let answer = json::wrapped_text(&answer).unwrap_or(answer);
    // Notes and locks are the author's alone to write.
    let answer = text::without_notes(&answer);
    let inside = markers::unwrapped(fenced(&answer).unwrap_or(&answer));
    Ok(chat::without_chat(inside.ok_or_else(super::all_reasoning)?))
}

fn problem(story: &str) -> Option<String> {
    let problem = if !text::has_words(story) {
        "The reply holds no prose."
    } else if chat::is_refusal(story) {
        "The reply declines the task. Write the passage, or as much of it as you are willing to."
    } else if json::is_mostly_json(story) {
        "The reply is JSON. This task wants the prose itself."
    } else if let Some(marker) = markers::in_doubt(story) {
        return Some(format!(
            "The reply holds the marker {marker}. Send the story alone. If a character types \
             that marker, put it in quotation marks."
        ));
    } else if let Some(talk) = chat::in_doubt(story) {
        let talk = text::one_line(talk);
        return Some(format!(
            "This reads like a note about the writing: \"{}\" Send the story alone. If it is part \
             of the story, do not open or close on it.",
            text::shortened(&talk, 60)
        ));
    } else if repeats_itself(story) {
        "The reply repeats the same sentences over and over. Say each thing once, and stop."
    } else if ends_mid_sentence(story) {
        "The reply stops in the middle of a sentence. Write the passage through to its end."
    } else {
        return None;
    };
    Some(problem.to_owned())
}

/// True if the text ends on a word or a comma. Thai and Lao mark no sentence ends.
fn ends_mid_sentence(text: &str) -> bool {
    let text = text.trim_end();
    let unmarked = |c: char| ('\u{0E00}'..='\u{0EFF}').contains(&c);
    text.ends_with(|c: char| (c.is_alphanumeric() && !unmarked(c)) || ",;，、“(".contains(c))
}

/// The inside of a fence that holds most of the reply. Whatever is said around it is chat.
fn fenced(answer: &str) -> Option<&str> {
    let (_, inside) = answer.split_once("```")?.1.split_once('\n')?;
    let (inside, _) = inside.rsplit_once("\n```")?;
    (inside.len() * 3 > answer.len() * 2 && !inside.contains("```")).then_some(inside)
}

/// True if over a third of a long text is sentences that it has already used.
pub fn repeats_itself(story: &str) -> bool {
    let mut seen = HashSet::new();
    let sentences = text::sentences(story)
        .into_iter()
        .map(|span| story[span].trim());
    let repeated = sentences.filter(|sentence| sentence.len() > 12 && !seen.insert(*sentence));
    let repeated: usize = repeated.map(str::len).sum();
    repeated > 200 && repeated * 3 > story.len()
}
