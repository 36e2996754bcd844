//! `compiled.md`, which is only ever the drafts joined together.

use super::recount;
use crate::error::{Error, Result};
use crate::project::{Author, Book, layout};
use crate::text;

const BETWEEN_CHAPTERS: &str = "\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiled {
    Absent,
    Stale,
    Current,
}

fn joined(book: &Book) -> Result<String> {
    let drafts = book.state().numbers().map(|number| book.draft(number));
    let drafts = drafts.collect::<Result<Vec<_>>>()?;
    let prose: Vec<_> = drafts
        .iter()
        .map(|draft| text::without_notes(&draft.source))
        .collect();
    Ok(prose.join(BETWEEN_CHAPTERS))
}

/// Compares piece by piece, so that `done` need not build a second copy of the book.
fn is_joined(book: &Book, mut rest: &[u8]) -> Result<bool> {
    for (index, number) in book.state().numbers().enumerate() {
        let draft = book.draft(number)?;
        let gap = if index == 0 { "" } else { BETWEEN_CHAPTERS };
        for piece in [gap, &text::without_notes(&draft.source)] {
            let Some(after) = rest.strip_prefix(piece.as_bytes()) else {
                return Ok(false);
            };
            rest = after;
        }
    }
    Ok(rest.is_empty())
}

/// Whether `compiled.md` is what [`compile`] would write, encoding and line ends aside.
pub fn compiled(book: &Book) -> Result<Compiled> {
    let Some(bytes) = book.bytes(layout::COMPILED)? else {
        return Ok(Compiled::Absent);
    };
    let same = is_joined(book, &bytes)?
        || text::decode(&bytes).map_or(Ok(false), |text| is_joined(book, text.as_bytes()))?;
    Ok(if same {
        Compiled::Current
    } else {
        Compiled::Stale
    })
}

/// Writes `compiled.md`, refreshes the counts, and returns the size in bytes.
pub fn compile(book: &mut Book) -> Result<usize> {
    require_manifest(book)?;
    let text = joined(book)?;
    book.credited_to(Author::Tool, |book| book.write(layout::COMPILED, &text))?;
    recount(book)?;
    Ok(text.len())
}

pub fn require_manifest(book: &Book) -> Result<()> {
    if !book.state().chapters.is_empty() {
        return Ok(());
    }
    let hint =
        "Plan them with `novel next`, or record your own plan with `novel state set-chapters`.";
    Err(Error::refused("the book has no chapters yet", hint))
}
