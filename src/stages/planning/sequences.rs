//! The first plan of a long outline: what happens in each run of chapters, settled before any of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::form;
use super::outline::BATCH;
use super::record::{Planning, Sequence};
use super::schedule::Schedule;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt};
use crate::task::{Header, Refusal, Step};

const MOST_SEQUENCES: usize = 25;
const WORDS_IN_ALL: usize = 1_000;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    /// One paragraph for each sequence, in order.
    sequences: Vec<String>,
}

pub struct Sequences {
    pub assignment: Assignment,
    pub schedule: Schedule,
}

/// Whether the outline is too long to be planned without sequences, and has none that fit it.
pub fn are_due(book: &Book, chapters: u32) -> Result<bool> {
    let planned_to = Planning::of(book)?
        .sequences
        .last()
        .map(|sequence| sequence.last);
    Ok(chapters as usize > 2 * BATCH && planned_to != Some(chapters))
}

/// The sequences that these chapters belong to, and the one after.
pub fn around(book: &Book, first: u32, last: u32) -> Result<String> {
    let planning = Planning::of(book)?;
    let near = planning
        .sequences
        .iter()
        .filter(|s| s.last >= first && s.first <= last + 1);
    Ok(near
        .map(|s| format!("Chapters {}–{}: {}\n", s.first, s.last, s.story))
        .collect())
}

impl Sequences {
    fn runs(&self) -> Vec<(u32, u32)> {
        let chapters = self.schedule.chapters();
        let length = (chapters as usize).div_ceil(MOST_SEQUENCES * BATCH) * BATCH;
        (1..=chapters)
            .step_by(length)
            .map(|first| (first, chapters.min(first + length as u32 - 1)))
            .collect()
    }
}

impl Step for Sequences {
    fn header(&self) -> Header {
        Header::new(
            "sequences",
            Role::Architect,
            "Divide the story into sequences",
        )
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (runs, chapters) = (self.runs(), self.schedule.chapters());
        let words = (WORDS_IN_ALL / runs.len()).min(120);
        let lines = runs.iter().map(|&(first, last)| {
            format!(
                "Chapters {first}–{last}: {}",
                self.schedule.beat_names(first, last)
            )
        });
        let plans = &[Plan::Treatment, Plan::Conflicts];
        Ok(self
            .assignment
            .prompt(book, "sequences", plans)?
            .important(
                "The beats",
                self.schedule.beat_notes(1, chapters),
                Keep::Start,
            )
            .essential("Sequences to write", markdown::bullets(lines))
            .var("chapters", chapters)
            .var("sequences", runs.len())
            .var("sequence_words", words)
            .reply_words(words * runs.len())
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let (Reply { sequences }, runs) = (form::read(reply)?, self.runs());
        form::count("sequences", &sequences, runs.len()..=runs.len())?;
        let planned = runs
            .into_iter()
            .zip(sequences)
            .map(|((first, last), story)| Sequence { first, last, story });
        Ok(Planning::amend(book, |planning| {
            planning.sequences = planned.collect();
            planning.chapters = Some(self.schedule.chapters());
        })?)
    }
}
