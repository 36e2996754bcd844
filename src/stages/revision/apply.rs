//! Records a revision, and puts the edits that were kept into the draft.

use super::edit_log::{EditLog, EditOrigin, EditOutcome, EditRecord, Revision};
use crate::book::{Book, layout};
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

/// Makes the edits that the author asked for. No judge sees them.
pub fn make_requested(
    book: &mut Book,
    chapter: u32,
    splices: &[Splice],
    reason: &str,
) -> Result<()> {
    let source = book.draft(chapter)?.source.clone();
    let text = patch::apply(&source, splices).ok_or_else(misplaced)?;
    let edits = splices.iter().map(|splice| EditRecord {
        reason: reason.to_owned(),
        before: source[splice.span.clone()].to_owned(),
        after: splice.text.clone(),
        at: splice.span.start,
        fate: EditOutcome::Exempt,
        ..EditRecord::default()
    });
    let revision = Revision {
        base: Fingerprint::of(&source),
        date: book.today(),
        ..Revision::new(EditOrigin::Request, edits.collect())
    };
    write_for_author(book, chapter, &text)?;
    EditLog::amend(book, chapter, |log| {
        log.lapse();
        log.revisions.push(revision);
    })
}

/// Changes prose as an edit by hand does, so that no stage goes back to a draft that it preferred.
pub(super) fn write_for_author(book: &mut Book, chapter: u32, text: &str) -> Result<()> {
    book.write(&layout::draft(chapter), text)?;
    let words = book.draft(chapter)?.words();
    book.state_mut().word_counts.record(chapter, words);
    Ok(())
}

/// The source with every edit that has not been dropped.
pub(super) fn revised(source: &str, edits: &[EditRecord]) -> Result<String> {
    let is_live = |edit: &&EditRecord| edit.fate.is_kept() || edit.fate == EditOutcome::Pending;
    let splices: Vec<Splice> = edits.iter().filter(is_live).map(splice).collect();
    patch::apply(source, &splices).ok_or_else(misplaced)
}

/// The source as it was before `revision`; `None` unless that is exactly what it last underwent.
pub fn undone(source: &str, revision: &Revision) -> Option<String> {
    let mut kept = Vec::from_iter(revision.edits.iter().filter(|edit| edit.fate.is_kept()));
    kept.sort_by_key(|edit| edit.at);
    let (mut earlier, mut rest) = (String::new(), source);
    for edit in kept {
        let (same, changed) = rest.split_at_checked(edit.at.checked_sub(earlier.len())?)?;
        earlier.extend([same, &edit.before]);
        rest = changed.strip_prefix(&edit.after)?;
    }
    earlier.push_str(rest);
    (Fingerprint::of(&earlier) == revision.base).then_some(earlier)
}

/// Whether a pending revision can still be judged and applied to this source.
pub(super) fn fits(source: &str, revision: &Revision) -> bool {
    let is_placed = |edit: &EditRecord| {
        edit.fate == EditOutcome::Refused || source.get(splice(edit).span) == Some(&edit.before)
    };
    revision.base == Fingerprint::of(source)
        && revision.edits.iter().all(is_placed)
        && revised(source, &revision.edits).is_ok()
        && revision.awaits_vote()
}

pub(super) fn splice(edit: &EditRecord) -> Splice {
    Splice {
        span: edit.at..edit.at.saturating_add(edit.before.len()),
        text: edit.after.clone(),
    }
}

/// Edits that do not fit lapse before they are used, so this is never the record's fault.
pub(super) fn misplaced() -> Error {
    Error::bug("a revision's edits do not fit its draft")
}
