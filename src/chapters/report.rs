//! Runs a person's command on a chapter, and reports on the book that results.

use serde::Serialize;

use crate::book::state::{Chapter, Phase};
use crate::book::{Author, Book, Project};
use crate::error::Result;
use crate::stages::continuity::{self, Impact};

#[derive(Serialize)]
pub struct ChapterChange {
    /// The chapter that was made or changed, by its present number; or the one that was removed.
    pub chapter: u32,
    pub phase: Phase,
    pub chapters: Vec<ChapterRow>,
    /// Whether the change sent the book back to an earlier phase.
    #[serde(skip)]
    pub reopened: bool,
    /// The words that the chapters and the book aim at, if the change made them disagree.
    #[serde(skip)]
    pub targets: Option<(usize, usize)>,
}

#[derive(Serialize)]
pub struct ChapterRow {
    #[serde(flatten)]
    pub entry: Chapter,
    pub words: usize,
    pub locked: bool,
}

/// Commits one of this module's edits as a person's.
pub fn change(
    project: &Project,
    edit: impl FnOnce(&mut Book) -> Result<u32>,
) -> Result<ChapterChange> {
    let planned =
        |book: &Book| -> usize { book.state().chapters.iter().map(|c| c.target_words).sum() };
    project.change(|book| {
        let (phase, planned_before) = (book.state().phase.current, planned(book));
        book.set_author(Author::Person);
        let chapter = edit(book)?;
        let (state, planned) = (book.state(), planned(book));
        let row = |entry: &Chapter| {
            Ok(ChapterRow {
                entry: entry.clone(),
                words: book.draft(entry.number)?.words(),
                locked: book.meta(entry.number)?.locked,
            })
        };
        let disagree = planned.abs_diff(planned_before) > 1 && planned != state.target();
        Ok(ChapterChange {
            chapter,
            phase: state.phase.current,
            chapters: state.chapters.iter().map(row).collect::<Result<_>>()?,
            reopened: state.phase.current != phase,
            targets: disagree.then_some((planned, state.target())),
        })
    })
}

/// What later chapters rely on in this one, and whether the archivist has ever read it.
pub fn impact(project: &Project, number: i64) -> Result<(Impact, bool)> {
    project.read(|book| {
        let chapter = book.require_chapter(number)?;
        let is_recorded = continuity::archive(book, chapter)?.prose.is_some();
        Ok((continuity::impact(book, chapter)?, is_recorded))
    })
}
