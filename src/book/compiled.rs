//! `compiled.md`, which is only ever the drafts joined together.

use serde::Serialize;

use super::length::recount;
use super::{Author, Book, Project, conflicts, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiled {
    Absent,
    Stale,
    Current,
}

/// The result of `novel compile`.
#[derive(Serialize)]
pub struct Compilation {
    pub compiled: String,
    pub chapters: usize,
    pub bytes: usize,
    #[serde(skip)]
    pub summary: String,
}

/// The result of `novel compile --check`.
#[derive(Serialize)]
pub struct CompileCheck {
    pub checked: String,
    pub chapters: usize,
    pub diverged: bool,
    #[serde(skip)]
    pub state: Compiled,
}

impl Project {
    pub(crate) fn compile(&self) -> Result<Compilation> {
        self.change(|book| {
            conflicts::refuse_markers(book)?;
            let was_current = compiled(book)? == Compiled::Current;
            let (bytes, compiled) = (compile(book)?, layout::shown(layout::COMPILED));
            let summary = format!(
                "Compiled {} words into {compiled}.",
                grouped(book.words()? as u64)
            );
            if !was_current {
                book.log(&summary);
            }
            let chapters = book.state().chapters.len();
            Ok(Compilation {
                compiled,
                chapters,
                bytes,
                summary,
            })
        })
    }

    pub(crate) fn check_compiled(&self) -> Result<CompileCheck> {
        self.read(|book| {
            require_manifest(book)?;
            let state = compiled(book)?;
            Ok(CompileCheck {
                checked: layout::shown(layout::COMPILED),
                chapters: book.state().chapters.len(),
                diverged: state != Compiled::Current,
                state,
            })
        })
    }
}

fn joined_drafts(book: &Book) -> Result<String> {
    let prose = |number| Ok(text::without_notes(&book.draft(number)?.source).into_owned());
    let chapters: Result<Vec<String>> = book.state().numbers().map(prose).collect();
    Ok(chapters?.join("\n\n"))
}

/// Whether `compiled.md` is what [`compile`] would write, encoding, line ends and spare blank lines aside.
pub fn compiled(book: &Book) -> Result<Compiled> {
    let Some(saved) = book.bytes(layout::COMPILED)? else {
        return Ok(Compiled::Absent);
    };
    let joined = joined_drafts(book)?;
    let is_same = |saved: String| saved == joined || paragraphs(&saved).eq(paragraphs(&joined));
    Ok(match text::decode(&saved).is_ok_and(is_same) {
        true => Compiled::Current,
        false => Compiled::Stale,
    })
}

fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let all = text
        .split("\n\n")
        .map(|it| it.trim_start_matches('\n').trim_end());
    all.filter(|it| !it.is_empty())
}

/// Writes `compiled.md`, refreshes the counts, and returns the size in bytes.
pub fn compile(book: &mut Book) -> Result<usize> {
    require_manifest(book)?;
    let text = joined_drafts(book)?;
    book.credited_to(Author::Tool, |book| book.write(layout::COMPILED, &text))?;
    recount(book)?;
    Ok(text.len())
}

pub fn require_manifest(book: &Book) -> Result<()> {
    if !book.state().chapters.is_empty() {
        return Ok(());
    }
    let hint = format!(
        "Plan them with `{}`, or record your own plan with `{}`.",
        Command::Next,
        Command::StateSetChapters
    );
    Err(Error::refused("the book has no chapters yet", hint))
}
