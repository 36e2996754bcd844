//! Every contradiction that a reader has found and nobody has settled, whoever the reader was.

use serde::Serialize;

use super::fixes;
use crate::book::{self, Book, Unmet};
use crate::command::Command;
use crate::error::Result;
use crate::stages::continuity::{self, Claim, Contradiction};
use crate::stages::drafting::PipelineRecord;
use crate::stages::revision::notes::NotePlace;
use crate::text::{self, Quotes};

#[derive(Clone, Debug, Serialize)]
pub struct OpenContradiction {
    pub id: String,
    pub chapter: u32,
    /// In the chapter's `draft.md`; `None` if the words have been changed since.
    pub line: Option<usize>,
    pub quote: String,
    pub other_chapter: u32,
    pub other_line: Option<usize>,
    pub other_quote: String,
    /// Both passages, and why they cannot both be true.
    pub problem: String,
    /// Lets it stand.
    pub command: Command,
}

/// Whether an open one fails `done --strict`. A book begun before that rule stays finished.
pub fn are_binding(book: &Book) -> bool {
    book.config().effort.fixes_facts() || book::has_strict_continuity(book)
}

/// In the order of the book.
pub fn open(book: &Book) -> Result<Vec<OpenContradiction>> {
    let mut open = Vec::new();
    for note in fixes::contradictions(book)? {
        let (Some(here), Some(other)) = (note.places.first(), note.against.first()) else {
            continue;
        };
        open.push(OpenContradiction {
            chapter: here.chapter,
            line: line(book, here)?,
            quote: here.quote.clone(),
            other_chapter: other.chapter,
            other_line: line(book, other)?,
            other_quote: other.quote.clone(),
            command: Command::WaiveContradiction(note.id.as_str().into()),
            id: note.id,
            problem: note.problem,
        });
    }
    open.sort_by_key(|found| (found.chapter, found.line));
    Ok(open)
}

pub(super) fn line(book: &Book, place: &NotePlace) -> Result<Option<usize>> {
    let source = &book.draft(place.chapter)?.source;
    let span = Quotes::new(source).find(&place.quote);
    Ok(span.map(|span| text::line_at(source, span.start)))
}

/// What keeps the book from `done --strict`.
pub fn unmet(book: &Book) -> Result<Vec<Unmet>> {
    if !are_binding(book) {
        return Ok(Vec::new());
    }
    let unmet = open(book)?.into_iter().map(|found| {
        let (problem, waive) = (found.problem, found.command);
        let reason = format!("{problem} Change either passage, or let it stand with `{waive}`.");
        Unmet {
            chapters: vec![found.chapter],
            ..Unmet::new(reason, waive)
        }
    });
    Ok(unmet.collect())
}

/// The archivist's, and those of the critic's last pass that nobody acted on.
pub(super) fn in_chapters(book: &Book) -> Result<Vec<Contradiction>> {
    let mut found = continuity::contradictions(book)?;
    if !book::has_strict_continuity(book) {
        return Ok(found);
    }
    for chapter in book.state().numbers() {
        let critic = &PipelineRecord::of(book, chapter)?.critic;
        for finding in critic.findings.iter().filter(|finding| !finding.resolved) {
            let Some(fact) = finding.contradicts.clone() else {
                continue;
            };
            let is_listed = |it: &Contradiction| it.chapter == chapter && it.fact_id == fact;
            if critic.judged == Some(book.draft(chapter)?.fingerprint())
                && !found.iter().any(is_listed)
            {
                let (quote, why) = (finding.quote.clone(), finding.label.clone());
                let claim = Claim { fact, quote, why };
                found.extend(continuity::verify(book, chapter, &claim)?);
            }
        }
    }
    Ok(found)
}
