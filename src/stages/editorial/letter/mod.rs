//! The editorial letter: a close reading of every chapter, then one letter on the whole book.

mod brief;
mod reply;

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::brief::{Brief, Material};
use self::reply::Reply;
use super::manuscript::{Manuscript, Version};
use super::{ROLE, reading};
use crate::book::Book;
use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::book::state::ChapterId;
use crate::error::Result;
use crate::prompt::{Prompt, tokens};
use crate::provider::Usage;
use crate::stages::readers::whole_book::MOST_PARTS_AT_ONCE;
use crate::task::{self, Header, Progress, Refusal, Step};

pub const PAGE: &str = "editorial-letter.md";
const RECORD: &str = ".novel/editorial/letter.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Letter {
    /// The chapters as they stood. There are none until a letter has been written.
    versions: Vec<Version>,
    question: Option<String>,
    /// The most important first.
    pub problems: Vec<Problem>,
    /// What became of the problems of the letter before.
    pub earlier: Vec<Earlier>,
    page: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    pub title: String,
    /// As they were numbered when the letter was written.
    pub chapters: Vec<u32>,
    diagnosis: String,
    pub fix: String,
    pub marks: Vec<Mark>,
}

/// A passage that shows a problem.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    chapter_id: ChapterId,
    pub quote: String,
    comment: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Earlier {
    pub title: String,
    /// `None` if the editor passed over it.
    pub status: Option<Status>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Solved,
    Improved,
    Remains,
}

impl Earlier {
    pub fn verdict(&self) -> &'static str {
        match self.status {
            Some(Status::Solved) => "Solved",
            Some(Status::Improved) => "Improved",
            Some(Status::Remains) => "Still there",
            None => "Not judged",
        }
    }
}

impl Letter {
    /// The last that was written, if any was.
    pub fn of(book: &Book) -> Result<Option<Arc<Self>>> {
        Ok(Some(book.record::<Self>(RECORD)?).filter(|letter| !letter.versions.is_empty()))
    }

    /// Whether the book has the same chapters, with the same words, in the same order.
    pub fn is_current(&self, book: &Book) -> Result<bool> {
        Ok(self.versions == Manuscript::of(book)?.versions())
    }

    /// The letter that makes another needless.
    fn answering(book: &Book, question: Option<&str>) -> Result<Option<Arc<Self>>> {
        let is_same = |it: &Arc<Self>| question.is_none() || question == it.question.as_deref();
        match Self::of(book)?.filter(is_same) {
            Some(letter) if letter.is_current(book)? => Ok(Some(letter)),
            _ => Ok(None),
        }
    }
}

pub fn progress(book: &Book, question: Option<&str>) -> Result<Progress> {
    let manuscript = Manuscript::of(book)?;
    if manuscript.chapters.is_empty() {
        return Ok(Progress::Settled);
    } else if let Some(letter) = Letter::answering(book, question)? {
        let header = Header::mechanical("restore-letter", "Put back the editorial letter");
        return Ok(match book.has_text(PAGE)? {
            true => Progress::Settled,
            false => Progress::mechanical(header, move |book| book.write(PAGE, &letter.page)),
        });
    }
    let readings = reading::to_do(book, &manuscript)?;
    Progress::steps(readings.into_iter().take(MOST_PARTS_AT_ONCE)).then(|| {
        let brief = Brief::new(book, manuscript, question)?;
        brief.gather(book, |material| {
            let brief = brief.clone();
            Ok(Progress::step(WriteLetter { brief, material }))
        })
    })
}

/// What is left to do for a letter.
#[derive(Default)]
pub struct Forecast {
    pub chapters_to_read: Vec<u32>,
    pub calls: Vec<Usage>,
    pub window_for_whole_book: Option<usize>,
}

/// The readings are sized from their own prompts, and the rest from their likely replies.
pub fn forecast(book: &Book, question: Option<&str>) -> Result<Forecast> {
    if Letter::answering(book, question)?.is_some() {
        return Ok(Forecast::default());
    }
    let manuscript = Manuscript::of(book)?;
    let (readings, mut calls) = (reading::to_do(book, &manuscript)?, Vec::new());
    for reading in &readings {
        let packed = (reading.prompt(book)?).pack(book, task::window(book, ROLE)?, &[])?;
        let reply = reading.reply_words() * 3 / 2;
        calls.push(Usage::uncached(tokens(&packed.text) as u64, reply as u64));
    }
    // Line edits, and the JSON around it all, do not reach the letter.
    let notes_to_come = calls
        .iter()
        .map(|it| it.output_tokens as usize * 3 / 4)
        .sum();
    let brief = Brief::new(book, manuscript, question)?;
    calls.extend(brief.forecast(book, notes_to_come)?);
    let pieces = readings.iter().flat_map(|reading| &reading.part.pieces);
    Ok(Forecast {
        chapters_to_read: pieces.map(|piece| piece.chapter).dedup().collect(),
        calls,
        window_for_whole_book: brief.window_for_whole_book(),
    })
}

/// The passages of this chapter that show the letter's problems.
pub(super) fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let letter = book.record::<Letter>(RECORD)?;
    let id = book.state().chapter(chapter).map(|entry| &entry.id);
    let mut notes = Vec::new();
    for (number, problem) in (1..).zip(&letter.problems) {
        let marks = problem.marks.iter().filter(|it| Some(&it.chapter_id) == id);
        notes.extend(marks.map(|mark| Annotation {
            by: Annotator::Editor,
            severity: Severity::Major,
            topic: format!("point {number} of the letter"),
            label: problem.title.clone(),
            quote: mark.quote.clone(),
            problem: mark.comment.clone(),
            ..Annotation::default()
        }));
    }
    Ok(notes)
}

pub(super) fn move_marks(
    book: &mut Book,
    from: u32,
    to: u32,
    has_moved: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let id = |chapter| book.state().chapter(chapter).map(|entry| entry.id.clone());
    let (Some(from), Some(to), Some(_)) = (id(from), id(to), Letter::of(book)?) else {
        return Ok(());
    };
    book.amend_record(RECORD, |letter: &mut Letter| {
        for mark in letter.problems.iter_mut().flat_map(|it| &mut it.marks) {
            if mark.chapter_id == from && has_moved(&mark.quote) {
                mark.chapter_id.clone_from(&to);
            }
        }
    })
}

struct WriteLetter {
    brief: Brief,
    material: Material,
}

impl Step for WriteLetter {
    fn header(&self) -> Header {
        Header::new("letter", ROLE, "Write the editorial letter").clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(self.brief.prompt(book, &self.material)?.json::<Reply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let reply: Reply = crate::prompt::reply::bounded_json(raw)?;
        let letter = reply.into_letter(book, &self.brief)?;
        book.write(PAGE, &letter.page)?;
        book.write_record(RECORD, &letter)?;
        Ok(self.material.notes.drop_others(book)?)
    }
}
