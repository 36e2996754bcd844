//! Puts both texts before the judge: whole if they fit its window, else as notes on their parts.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::record::{Comparison, Side};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::material::clip;
use crate::prompt::{Keep, Prompt, reply, tokens};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, Quotes, one_line};

const MOST_PARTS_AT_ONCE: usize = 8;

/// Both are read in parts if either must be, so that neither is known better than the other.
fn fits(comparison: &Comparison, room: usize) -> bool {
    tokens(comparison.prose(Side::A)) + tokens(comparison.prose(Side::B)) <= room
}

fn parts(mut prose: &str, room: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while !prose.is_empty() {
        let end = prose.ceil_char_boundary(clip(prose, room).len().max(1));
        parts.push(&prose[..end]);
        prose = prose[end..].trim_start();
    }
    parts
}

/// The parts that have yet to be read.
pub fn progress(book: &Book, comparison: &Arc<Comparison>) -> Result<Progress> {
    let room = task::room(book, Role::Judge)?;
    let mut steps = Vec::new();
    for (text, side) in (1..).zip(comparison.orders()) {
        let parts = parts(comparison.prose(side), room);
        for (number, part) in (1..).zip(&parts) {
            if steps.len() < MOST_PARTS_AT_ONCE
                && !fits(comparison, room)
                && !comparison.notes.contains_key(&Fingerprint::of(part))
            {
                steps.push(ReadPart {
                    comparison: Arc::clone(comparison),
                    prose: (*part).to_owned(),
                    text,
                    number,
                    count: parts.len(),
                });
            }
        }
    }
    Ok(Progress::steps(steps))
}

/// Adds both texts, as "Text 1" and "Text 2".
pub fn show(book: &Book, comparison: &Comparison, first: Side, prompt: Prompt) -> Result<Prompt> {
    let room = task::room(book, Role::Judge)?;
    let is_whole = fits(comparison, room);
    let mut prompt = prompt.var("whole", is_whole);
    for (number, side) in (1..).zip([first, first.other()]) {
        let (name, prose) = (format!("Text {number}"), comparison.prose(side));
        if is_whole {
            prompt = prompt.essential(name, prose);
            continue;
        }
        let parts = parts(prose, room);
        let notes = parts
            .iter()
            .map(|part| comparison.notes.get(&Fingerprint::of(part)));
        let notes = notes
            .flatten()
            .map(|note| clip(note, room / 4 / parts.len()));
        prompt = prompt
            .optional(
                format!("{name}: its opening"),
                clip(prose, room),
                Keep::Start,
            )
            .essential(
                format!("{name}: a reader's notes"),
                Vec::from_iter(notes).join("\n\n"),
            )
            .optional(format!("{name}: its ending"), prose, Keep::End);
    }
    Ok(prompt)
}

#[derive(Deserialize, JsonSchema)]
struct PartNotes {
    /// What happens, in at most 120 words.
    summary: String,
    /// How it reads, in at most 120 words.
    impression: String,
    /// The sentence that best shows that, copied exactly.
    quote: String,
}

struct ReadPart {
    comparison: Arc<Comparison>,
    prose: String,
    text: usize,
    number: usize,
    count: usize,
}

impl Step for ReadPart {
    fn header(&self) -> Header {
        let summary = format!(
            "Read part {} of {} of an unsigned text",
            self.number, self.count
        );
        let header = Header::new("comparison-part", Role::Judge, summary);
        header
            .numbered(self.text)
            .numbered(self.number)
            .clean_context()
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        Ok(Prompt::new("comparison-part")
            .optional("The brief", &self.comparison.brief, Keep::Start)
            .essential("The pages", &self.prose)
            .var("part", self.number)
            .var("parts", self.count)
            .reply_words(300)
            .json::<PartNotes>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let notes: PartNotes = reply::bounded_json(raw)?;
        if !Quotes::new(&self.prose).contains(&notes.quote) {
            return Err(Refusal::because(
                "The quote is not in the pages. Copy it exactly.",
            ));
        }
        let (number, quote) = (self.number, notes.quote);
        let note = format!(
            "Part {number}: {} {} \"{quote}\"",
            notes.summary, notes.impression
        );
        Ok(self.comparison.amend(book, |stored| {
            (stored.notes).insert(Fingerprint::of(&self.prose), one_line(&note));
        })?)
    }
}
