//! Each edit that a model proposed: the words before and after, and what became of it.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::chapter::Chapter;
use crate::book::Book;
use crate::error::Result;
use crate::stages::revision::edit_log::{
    EditLog, EditOrigin, EditOutcome, EditRecord, JudgeVote, Revision,
};
use crate::text;

/// Longer passages are shown side by side unmarked. A count, unlike a deadline, gives the same
/// page on every machine.
const MOST_WORDS_COMPARED: usize = 1_000;

#[derive(Serialize)]
pub struct Edit {
    fate: EditOutcome,
    kept: bool,
    origin: EditOrigin,
    whole: bool,
    reason: String,
    sides: [Vec<Piece>; 2],
    votes: Vec<JudgeVote>,
    refusal: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Piece {
    text: String,
    changed: bool,
}

#[derive(Serialize)]
pub struct Summary {
    total: usize,
    kept: usize,
    /// Only the fates that some edit met.
    fates: Vec<(EditOutcome, usize)>,
}

impl Summary {
    pub fn of(chapters: &[Chapter]) -> Self {
        use EditOutcome::{Exempt, Lapsed, Lost, Pending, Refused, Split, Won};
        let edits = || chapters.iter().flat_map(|chapter| &chapter.edits);
        let fates = [Won, Split, Exempt, Lost, Refused, Lapsed, Pending]
            .map(|fate| (fate, edits().filter(|edit| edit.fate == fate).count()));
        Self {
            total: edits().count(),
            kept: edits().filter(|edit| edit.kept).count(),
            fates: fates.into_iter().filter(|(_, count)| *count > 0).collect(),
        }
    }
}

/// Oldest first.
pub fn of(book: &Book, chapter: u32) -> Result<Vec<Edit>> {
    let ledger = EditLog::of(book, chapter)?;
    let revisions = ledger.revisions.iter();
    Ok(revisions
        .flat_map(|revision| revision.edits.iter().map(|edit| Edit::of(revision, edit)))
        .collect())
}

impl Edit {
    fn of(revision: &Revision, entry: &EditRecord) -> Self {
        let [before, after] = [&entry.before, &entry.after].map(|side| text::without_notes(side));
        Self {
            fate: entry.fate,
            kept: entry.fate.is_kept(),
            origin: revision.origin,
            whole: revision.whole,
            reason: entry.reason.clone(),
            sides: compared(before.trim(), after.trim()),
            votes: entry.votes.iter().flatten().cloned().collect(),
            refusal: entry.refusal.clone(),
        }
    }
}

pub fn compared(before: &str, after: &str) -> [Vec<Piece>; 2] {
    let words =
        [before, after].map(|side| Vec::from_iter(side.split_inclusive(char::is_whitespace)));
    let mut sides = [Vec::new(), Vec::new()];
    if words.iter().any(|side| side.len() > MOST_WORDS_COMPARED) {
        for (pieces, words) in sides.iter_mut().zip(&words) {
            extend(pieces, words, false);
        }
        return sides;
    }
    let [old, new] =
        (words.each_ref()).map(|side| Vec::from_iter(side.iter().map(|w| w.trim_end())));
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let changed = change.tag() != DiffTag::Equal;
        extend(&mut sides[0], &words[0][change.old_range()], changed);
        extend(&mut sides[1], &words[1][change.new_range()], changed);
    }
    sides
}

fn extend(pieces: &mut Vec<Piece>, words: &[&str], changed: bool) {
    let text = words.concat();
    pieces.extend((!text.is_empty()).then_some(Piece { text, changed }));
}
