//! What the writer of the letter is asked, and how the window is spent on showing them the book.
//!
//! The text comes before any notes on it. If it cannot all be shown, the notes come first, and
//! the chapters that matter most fill what is left.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::{Letter, Problem};
use crate::book::{Book, chapter_list};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, tokens};
use crate::provider::Usage;
use crate::stages::editorial::digest::{Digest, Notes, Purpose, Source};
use crate::stages::editorial::manuscript::{Chapter, Manuscript, Version};
use crate::stages::editorial::quotations::quoted;
use crate::stages::editorial::reading::Reading;
use crate::stages::editorial::{self, ROLE};
use crate::stages::readers::contradictions;
use crate::stages::readers::whole_book::{HEADING_TOKENS, Piece};
use crate::task::{self, Progress};

const INSTRUCTION_TOKENS: usize = 2_000;
const LONGEST_LETTER: usize = 3_500;
/// In tokens. Notes on a chapter that are cut shorter than this say nothing.
const SHORTEST_NOTES: usize = 30;

#[derive(Clone)]
pub struct Brief {
    pub manuscript: Manuscript,
    /// A question stands until the author asks another.
    pub question: Option<String>,
    /// The last letter, if the book has changed since.
    pub earlier: Option<Arc<Letter>>,
    words: usize,
    /// The tokens that the text and the notes share.
    room: usize,
    /// The last letter's problems, and what has changed.
    since: String,
}

pub struct Material {
    pub notes: Notes,
    text: Manuscript,
}

impl Brief {
    pub fn new(book: &Book, manuscript: Manuscript, question: Option<&str>) -> Result<Self> {
        let last = Letter::of(book)?;
        let asked_before = last.as_ref().and_then(|letter| letter.question.clone());
        let question = question.map(str::to_owned).or(asked_before);
        let earlier = last.filter(|letter| letter.versions != manuscript.versions());
        let words = (1_700 + manuscript.words() / 25).min(LONGEST_LETTER);
        let words = words.min(task::window(book, ROLE)? / 6) / 100 * 100;
        let instructions = INSTRUCTION_TOKENS + question.as_deref().map_or(0, tokens);
        let room = editorial::room(book, instructions, words)?;
        let since = (earlier.as_ref()).map(|letter| since(letter, &manuscript, room / 3));
        let since = since.unwrap_or_default();
        Ok(Self {
            room: room.saturating_sub(tokens(&since)).max(room / 2),
            manuscript,
            question,
            earlier,
            words,
            since,
        })
    }

    /// The chapters whose text is worth showing: after a revision, only those that it touched.
    fn unseen(&self) -> impl Iterator<Item = &Chapter> {
        let seen = self.earlier.as_ref().map_or(&[][..], |it| &it.versions);
        (self.manuscript.chapters.iter()).filter(move |chapter| !is_among(chapter, seen))
    }

    fn shows_whole_book(&self) -> bool {
        self.unseen().count() == self.manuscript.chapters.len()
            && self.manuscript.tokens() <= self.room
    }

    /// A window that would hold the whole book, if this one does not and no letter has seen it.
    pub fn window_for_whole_book(&self) -> Option<usize> {
        let needed = self.manuscript.tokens() + INSTRUCTION_TOKENS + 2 * LONGEST_LETTER + 600;
        let window = (needed + needed / 40).next_multiple_of(10_000);
        (self.earlier.is_none() && !self.shows_whole_book()).then_some(window)
    }

    fn digest(&self) -> Digest {
        Digest {
            purpose: Purpose::Letter,
            question: self.question.clone().unwrap_or_default(),
            room: self.room,
        }
    }

    /// For each chapter, with what can best be spared at the end.
    fn notes(&self, book: &Book) -> Result<Vec<String>> {
        let has_text = self.shows_whole_book();
        let notes = self.manuscript.chapters.iter().map(|chapter| {
            let reading = Reading::of(book, chapter.number)?;
            let (evidence, facts) = (reading.evidence(), reading.facts());
            let facts = if facts.is_empty() {
                facts
            } else {
                format!("\nFacts: {facts}")
            };
            Ok(match has_text {
                true => format!("Chapter {}: {evidence}", chapter.number),
                false => format!(
                    "{}\n{}\n{evidence}{facts}",
                    chapter.caption,
                    reading.summary()
                ),
            })
        });
        notes.collect()
    }

    /// Whether notes of this size are cut to fit. It loses less than condensing, up to a point.
    fn cuts_notes(&self, size: usize) -> bool {
        self.shows_whole_book() || size <= self.room + self.room / 3
    }

    /// The condensing that is still to do; or else, what `finish` makes of the material.
    pub fn gather(
        &self,
        book: &Book,
        finish: impl FnOnce(Material) -> Result<Progress>,
    ) -> Result<Progress> {
        let notes = self.notes(book)?;
        let mut room = self.room.saturating_sub(notes.len() * HEADING_TOKENS);
        if self.shows_whole_book() {
            room = room.saturating_sub(self.manuscript.tokens());
        }
        let notes = if !self.cuts_notes(size(&notes)) {
            notes.iter().map(String::as_str).collect()
        } else if self.shows_whole_book() && room < notes.len() * SHORTEST_NOTES {
            Vec::new()
        } else {
            material::fit(&notes, room)
        };
        let notes = self.manuscript.chapters.iter().zip(notes);
        let notes = notes.filter(|(_, notes)| !notes.is_empty());
        let notes = notes.map(|(chapter, notes)| Piece::whole(chapter.number, notes));
        (self.digest()).then(book, notes.collect(), Source::Notes, |notes| {
            let text = match self.shows_whole_book() {
                true => self.manuscript.clone(),
                false => self.chapters_within(book, self.room.saturating_sub(notes.tokens()))?,
            };
            finish(Material { notes, text })
        })
    }

    /// The opening and the ending, and then the chapters in which the reading found most wrong.
    fn chapters_within(&self, book: &Book, mut room: usize) -> Result<Manuscript> {
        let all = &self.manuscript.chapters;
        let ends = [all.first(), all.last()].map(|end| end.map(|chapter| chapter.number));
        let mut ranked = Vec::new();
        for chapter in self.unseen() {
            let faults = Reading::of(book, chapter.number)?.serious_notes();
            ranked.push((
                Reverse((ends.contains(&Some(chapter.number)), faults)),
                chapter,
            ));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut chapters = Vec::new();
        for (_, chapter) in ranked {
            if let Some(left) = room.checked_sub(chapter.tokens()) {
                chapters.push(chapter.clone());
                room = left;
            }
        }
        chapters.sort_by_key(|chapter| chapter.number);
        Ok(Manuscript { chapters })
    }

    pub fn prompt(&self, book: &Book, material: &Material) -> Result<Prompt> {
        let Material { notes, text } = material;
        let contradictions = contradictions::open(book)?;
        let contradictions = contradictions.iter().map(|it| &it.problem).join("\n");
        let about =
            Prompt::new("letter").essential("The manuscript", self.manuscript.described(book));
        Ok((text.show(about))
            .important("Notes from the close reading", &notes.text, Keep::Start)
            .optional("Contradictions on record", contradictions, Keep::Start)
            .essential("Your last letter, and what has changed", &self.since)
            .essential(
                "The author's question",
                self.question.as_deref().unwrap_or(""),
            )
            .var("whole", self.shows_whole_book())
            .var("some_text", !text.chapters.is_empty())
            .var("revised", self.earlier.is_some())
            .var("question", self.question.is_some())
            .var("words", self.words)
            .reply_words(self.words))
    }

    /// The calls that follow the readings, which will add about `to_come` tokens to the notes.
    pub fn forecast(&self, book: &Book, to_come: usize) -> Result<Vec<Usage>> {
        let notes = to_come + size(&self.notes(book)?);
        let mut calls = match self.cuts_notes(notes) {
            true => Vec::new(),
            false => self.digest().forecast(book, notes)?,
        };
        let material = (notes + self.unseen().map(Chapter::tokens).sum::<usize>()).min(self.room);
        let input = material + tokens(&self.since) + INSTRUCTION_TOKENS;
        calls.push(Usage::uncached(input as u64, self.words as u64 * 7 / 4));
        Ok(calls)
    }
}

fn size(notes: &[String]) -> usize {
    notes.iter().map(|it| tokens(it) + HEADING_TOKENS).sum()
}

fn is_among(chapter: &Chapter, versions: &[Version]) -> bool {
    let body = chapter.version().body;
    versions.iter().any(|version| version.body == body)
}

fn since(letter: &Letter, manuscript: &Manuscript, room: usize) -> String {
    let problems = (1..).zip(&letter.problems);
    let problems = problems.map(|(number, problem)| recalled(number, problem, manuscript));
    let texts = Vec::from_iter(
        [changes(&letter.versions, manuscript)]
            .into_iter()
            .chain(problems),
    );
    material::join(&material::fit(&texts, room))
}

/// With what code can tell of it: whether the passages that showed it are still in the book.
fn recalled(number: usize, problem: &Problem, manuscript: &Manuscript) -> String {
    let fates = problem.marks.iter().map(|mark| {
        let fate = manuscript.find(&mark.quote, None);
        let fate = fate.map(|passage| format!("Still in chapter {}", passage.chapter));
        let fate = fate.unwrap_or("Gone or reworded".to_owned());
        format!("- {fate}: {}\n", quoted(&mark.quote))
    });
    format!(
        "Problem {number}: {}\n{}You wrote: {}\nYou advised: {}",
        problem.title,
        String::from_iter(fates),
        problem.diagnosis,
        problem.fix
    )
}

fn changes(before: &[Version], manuscript: &Manuscript) -> String {
    let now = &manuscript.chapters;
    let revised = now.iter().filter(|chapter| !is_among(chapter, before));
    let revised = Vec::from_iter(revised.map(|chapter| chapter.number));
    let mut changes = match revised.is_empty() {
        true => "No chapter's words have changed.".to_owned(),
        false => format!("New or revised since: {}.", chapter_list(&revised)),
    };
    let shift = |old: &Version| {
        let is = now.iter().find(|chapter| chapter.id == old.id);
        is.map(|chapter| i64::from(chapter.number) - i64::from(old.number))
    };
    for run in before.chunk_by(|a, b| shift(a) == shift(b)) {
        let was = chapter_list(&Vec::from_iter(run.iter().map(|old| old.number)));
        changes += &match shift(&run[0]) {
            Some(0) => continue,
            Some(by) => format!(" Renumbered by {by:+}: the old {was}."),
            None => format!(" Cut or merged: the old {was}."),
        };
    }
    changes
}
