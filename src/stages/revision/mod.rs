//! Revisions must earn their place: a proposal's edits are checked, compared blind with the text
//! that they would replace, and recorded whatever becomes of them.

mod compare;
pub mod editing;
pub mod ledger;
mod passage;
mod whole;

pub use compare::Judgment;
pub use whole::propose_whole;

pub use self::ledger::Origin;
use self::ledger::{Entry, Fate, Ledger, Revision};
use super::gate;
use crate::book::{Book, lint};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::Problems;
use crate::prompt::patch::{self, Edit, Placement, Splice};
use crate::task::{Header, Progress, Refusal};
use crate::text::{self, Fingerprint};

/// A reply with more than this is a rewrite by other means.
const MOST_EDITS: usize = 200;

pub struct Proposal {
    pub origin: Origin,
    pub edits: Vec<Change>,
    /// Quotes that no edit may alter.
    pub protected: Vec<String>,
}

pub struct Change {
    pub edit: Edit,
    /// The fault that it mends, for the record. The judge never sees it.
    pub reason: String,
    /// It faces no comparison, because one passage cannot show why it is needed.
    pub exempt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proposed {
    /// There were no edits, or they gave back what was there.
    Unchanged,
    Applied,
    /// The draft stays as it is until [`pending`] is settled.
    Pending,
}

/// Checks an editor's edits and applies them, or holds them for comparison.
///
/// A few faulty edits are dropped and recorded. When most are faulty, the reply is sent back.
pub fn propose(book: &mut Book, chapter: u32, proposal: Proposal) -> Result<Proposed, Refusal> {
    refuse_locked(book, chapter)?;
    if proposal.edits.len() > MOST_EDITS {
        return Err(Refusal::because(format!(
            "Give at most {MOST_EDITS} edits."
        )));
    }
    let (origin, draft) = (proposal.origin, book.draft(chapter)?);
    let (edits, problems) = placed(book, &draft.source, proposal)?;
    if problems.0.len() * 2 > edits.len() {
        return Err(problems.into());
    }
    if !text::has_words(&revised(&draft.source, &edits)?) {
        return Err(Refusal::because(
            "These edits would leave the chapter with no prose.",
        ));
    }
    let revision = Revision {
        origin,
        edits,
        ..Revision::default()
    };
    Ok(enter(book, chapter, revision)?)
}

/// An entry for each edit that would change something, and a problem for each that is refused.
fn placed(book: &Book, source: &str, proposal: Proposal) -> Result<(Vec<Entry>, Problems)> {
    let linter = lint::linter(book)?;
    // A pattern that cannot be run is for the next scan to report; it is no fault of this edit.
    let new_tells = |old: &str, new: &str| {
        let findings = linter.new_hard_tells(old, new).unwrap_or_default();
        findings
            .into_iter()
            .flat_map(|finding| finding.lines)
            .map(|hit| format!("\"{}\"", hit.text))
            .collect()
    };
    let edits = proposal.edits.iter().map(|change| &change.edit);
    let placements = patch::place(source, edits, &proposal.protected, new_tells);

    let compares = gate::policy(book)?.compare;
    let (mut entries, mut problems) = (Vec::new(), Problems::default());
    for (number, (change, placement)) in (1..).zip(proposal.edits.into_iter().zip(placements)) {
        let entry = Entry {
            reason: change.reason,
            ..Entry::default()
        };
        entries.push(match placement {
            Placement::Unchanged => continue,
            Placement::Placed(Splice { span, text }) => Entry {
                before: source[span.clone()].to_owned(),
                after: text,
                at: span.start,
                fate: if compares && !change.exempt {
                    Fate::Pending
                } else {
                    Fate::Exempt
                },
                ..entry
            },
            Placement::Refused(fault) => {
                let opening: String = change.edit.find.chars().take(60).collect();
                problems.push(format!("Edit {number} (\"{opening}\"): {fault}."));
                Entry {
                    before: change.edit.find,
                    after: change.edit.replace,
                    fate: Fate::Refused,
                    refusal: Some(fault.to_string()),
                    ..entry
                }
            }
        });
    }
    Ok((entries, problems))
}

/// The comparisons that a chapter's last proposal still waits for.
pub fn pending(book: &Book, chapter: u32) -> Result<Progress> {
    let ledger = Ledger::of(book, chapter)?;
    let Some(revision) = ledger.pending() else {
        return Ok(Progress::Settled);
    };
    let number = ledger.revisions.len();
    if revision.base == Fingerprint::of(&book.draft(chapter)?.source) && !book.meta(chapter)?.locked
    {
        return compare::steps(book, chapter, number, revision).map(Progress::Work);
    }
    let summary = format!("Drop the edits proposed for chapter {chapter}, which has changed since");
    let header = Header::mechanical("lapse", summary)
        .chapter(chapter)
        .numbered(number);
    Ok(Progress::mechanical(header, move |book| {
        Ledger::amend(book, chapter, Ledger::lapse)
    }))
}

pub fn refuse_locked(book: &Book, chapter: u32) -> Result<()> {
    if book.meta(chapter)?.locked {
        let hint = format!("Unlock it with `{}`.", Command::ChapterUnlock(chapter));
        return Err(Error::refused(format!("chapter {chapter} is locked"), hint));
    }
    Ok(())
}

/// Records a revision, and applies it if no edit awaits a judge.
fn enter(book: &mut Book, chapter: u32, revision: Revision) -> Result<Proposed> {
    let base = Fingerprint::of(&book.draft(chapter)?.source);
    let revision = Revision {
        base,
        date: gate::today(book),
        ..revision
    };
    let proposed = match revision.is_pending() {
        true => Proposed::Pending,
        false => apply(book, chapter, &revision)?,
    };
    Ledger::amend(book, chapter, |ledger| {
        ledger.lapse();
        ledger.revisions.push(revision);
    })?;
    Ok(proposed)
}

fn apply(book: &mut Book, chapter: u32, revision: &Revision) -> Result<Proposed> {
    let draft = book.draft(chapter)?;
    let text = revised(&draft.source, &revision.edits)?;
    if *text == *draft.source {
        return Ok(Proposed::Unchanged);
    }
    book.write_draft(chapter, &text)?;
    Ok(Proposed::Applied)
}

/// The source with every edit that has not been dropped.
fn revised(source: &str, edits: &[Entry]) -> Result<String> {
    let live = edits
        .iter()
        .filter(|edit| edit.fate.is_kept() || edit.fate == Fate::Pending);
    let splices: Vec<Splice> = live.map(splice).collect();
    patch::apply(source, &splices).ok_or_else(damaged)
}

fn splice(edit: &Entry) -> Splice {
    Splice {
        span: edit.at..edit.at.saturating_add(edit.before.len()),
        text: edit.after.clone(),
    }
}

fn damaged() -> Error {
    Error::state(
        "a chapter's revisions.json holds edits that do not fit its draft",
        "Make any small change to the draft, and the pending edits will be dropped.",
    )
}

#[cfg(test)]
mod tests;
