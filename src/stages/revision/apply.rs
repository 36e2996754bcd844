//! Records a revision, and puts the edits that were kept into the draft.

use super::edit_log::{EditLog, EditOutcome, EditRecord, Revision};
use crate::book::Book;
use crate::error::{Error, Result};
use crate::prompt::patch::{self, Splice};
use crate::text::Fingerprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proposed {
    /// There were no edits, or they gave back what was there.
    Unchanged,
    Applied,
    /// The draft stays as it is until a judge has answered.
    Pending,
}

/// Records a revision, and applies it if no edit awaits a judge.
pub(super) fn record(book: &mut Book, chapter: u32, mut revision: Revision) -> Result<Proposed> {
    revision.base = Fingerprint::of(&book.draft(chapter)?.source);
    revision.date = book.today();
    let proposed = match revision.is_pending() {
        true => Proposed::Pending,
        false => apply(book, chapter, &revision)?,
    };
    EditLog::amend(book, chapter, |log| {
        log.lapse();
        log.revisions.push(revision);
    })?;
    Ok(proposed)
}

pub(super) fn apply(book: &mut Book, chapter: u32, revision: &Revision) -> Result<Proposed> {
    let draft = book.draft(chapter)?;
    let text = revised(&draft.source, &revision.edits)?;
    if *text == *draft.source {
        return Ok(Proposed::Unchanged);
    }
    book.write_draft(chapter, &text)?;
    Ok(Proposed::Applied)
}

/// The source with every edit that has not been dropped.
pub(super) fn revised(source: &str, edits: &[EditRecord]) -> Result<String> {
    let is_live = |edit: &&EditRecord| edit.fate.is_kept() || edit.fate == EditOutcome::Pending;
    let splices: Vec<Splice> = edits.iter().filter(is_live).map(splice).collect();
    patch::apply(source, &splices).ok_or_else(damaged)
}

pub(super) fn splice(edit: &EditRecord) -> Splice {
    Splice {
        span: edit.at..edit.at.saturating_add(edit.before.len()),
        text: edit.after.clone(),
    }
}

pub(super) fn damaged() -> Error {
    Error::state(
        "a chapter's revisions.json holds edits that do not fit its draft",
        "Make any small change to the draft, and the pending edits will be dropped.",
    )
}
