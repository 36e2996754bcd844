//! `compiled.md`, which is only ever the drafts joined together.

use super::length::recount;
use super::{Author, Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text;

const BETWEEN_CHAPTERS: &str = "\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiled {
    Absent,
    Stale,
    Current,
}

/// Calls `look` with the pieces of the compiled book, so that `done` need not build a copy of it.
fn with_pieces<T>(book: &Book, look: impl FnOnce(&[&str]) -> Result<T>) -> Result<T> {
    let drafts = book.state().numbers().map(|number| book.draft(number));
    let drafts = drafts.collect::<Result<Vec<_>>>()?;
    let prose = Vec::from_iter(
        drafts
            .iter()
            .map(|draft| text::without_notes(&draft.source)),
    );
    let pieces = prose.iter().flat_map(|prose| [BETWEEN_CHAPTERS, prose]);
    look(&Vec::from_iter(pieces.skip(1)))
}

/// Whether `compiled.md` is what [`compile`] would write, encoding and line ends aside.
pub fn compiled(book: &Book) -> Result<Compiled> {
    if !book.exists(layout::COMPILED) {
        return Ok(Compiled::Absent);
    }
    let is_current = with_pieces(book, |pieces| {
        let as_bytes = Vec::from_iter(pieces.iter().map(|piece| piece.as_bytes()));
        if book.holds(layout::COMPILED, &as_bytes)? {
            return Ok(true);
        }
        let saved = book.bytes(layout::COMPILED)?.unwrap_or_default();
        Ok(text::decode(&saved).is_ok_and(|text| text == pieces.concat()))
    })?;
    Ok(if is_current {
        Compiled::Current
    } else {
        Compiled::Stale
    })
}

/// Writes `compiled.md`, refreshes the counts, and returns the size in bytes.
pub fn compile(book: &mut Book) -> Result<usize> {
    require_manifest(book)?;
    let text = with_pieces(book, |pieces| Ok(pieces.concat()))?;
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
