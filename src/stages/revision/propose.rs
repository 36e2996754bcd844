//! Checks an editor's edits against the draft, and decides which of them a judge must see.

use super::apply::{self, Proposed};
use super::edit_log::{EditOrigin, EditOutcome, EditRecord, Revision};
use super::suggestions::{self, SuggestionState};
use crate::book::annotation::Annotator;
use crate::book::{Book, layout, lint};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::Problems;
use crate::prompt::patch::{self, Edit, Placement, Splice};
use crate::task::Refusal;
use crate::text;

/// A reply with more edits than this is a whole rewrite, which needs its own permission.
const MOST_EDITS: usize = 200;

pub struct Proposal {
    pub origin: EditOrigin,
    pub edits: Vec<ProposedEdit>,
    /// Quotes that no edit may alter.
    pub protected: Vec<String>,
}

pub struct ProposedEdit {
    pub edit: Edit,
    /// The fault that it mends, for the record. The judge never sees it.
    pub reason: String,
    /// It faces no comparison, because one passage cannot show why it is needed.
    pub exempt: bool,
}

/// Checks an editor's edits and applies them, or holds them for comparison.
///
/// A few faulty edits are dropped and recorded. When most are faulty, the reply is sent back.
pub fn propose(book: &mut Book, chapter: u32, proposal: Proposal) -> Result<Proposed, Refusal> {
    let origin = proposal.origin;
    let edits = checked(book, chapter, proposal)?;
    Ok(apply::record(book, chapter, Revision::new(origin, edits))?)
}

/// Checks edits as [`propose`] does, and leaves them for the author to judge. `by` names the role
/// that gave each reason.
pub fn suggest(
    book: &mut Book,
    chapter: u32,
    proposal: Proposal,
    by: impl Fn(&str) -> Annotator,
) -> Result<(), Refusal> {
    let edits = checked(book, chapter, proposal)?;
    for edit in edits.iter().filter(|it| it.fate != EditOutcome::Refused) {
        let (splice, reason) = (apply::splice(edit), &edit.reason);
        suggestions::add_placed(book, chapter, by(reason), &splice, reason, None)?;
    }
    Ok(())
}

fn checked(book: &Book, chapter: u32, proposal: Proposal) -> Result<Vec<EditRecord>, Refusal> {
    refuse_locked(book, chapter)?;
    if proposal.edits.len() > MOST_EDITS {
        return Err(Refusal::because(format!(
            "Give at most {MOST_EDITS} edits."
        )));
    }
    let draft = book.draft(chapter)?;
    let (edits, problems) = placed(book, chapter, proposal)?;
    if problems.0.len() * 2 > edits.len() {
        return Err(problems.into());
    }
    if !text::has_words(&apply::revised(&draft.source, &edits)?) {
        return Err(Refusal::because(
            "These edits would leave the chapter with no prose.",
        ));
    }
    Ok(edits)
}

/// The words of each hard tell that a passage gains by an edit.
pub fn new_tells(book: &Book) -> Result<impl Fn(&str, &str) -> Vec<String> + use<>> {
    let linter = lint::linter(book)?;
    // A pattern that cannot be run is for the next scan to report; it is no fault of this edit.
    Ok(move |old: &str, new: &str| {
        let findings = linter.new_hard_tells(old, new).unwrap_or_default();
        findings
            .into_iter()
            .flat_map(|finding| finding.lines)
            .map(|hit| format!("\"{}\"", hit.text))
            .collect()
    })
}

/// An entry for each edit that would change something, and a problem for each that is refused.
fn placed(book: &Book, chapter: u32, proposal: Proposal) -> Result<(Vec<EditRecord>, Problems)> {
    let source = &*book.draft(chapter)?.source.clone();
    let edits = proposal.edits.iter().map(|change| &change.edit);
    let placements = patch::place(source, edits, &proposal.protected, new_tells(book)?);

    let compares = compares(book)?;
    let (mut entries, mut problems) = (Vec::new(), Problems::default());
    for (number, (change, placement)) in (1..).zip(proposal.edits.into_iter().zip(placements)) {
        let entry = EditRecord {
            reason: change.reason,
            ..EditRecord::default()
        };
        entries.push(match placement {
            Placement::Unchanged => continue,
            Placement::Placed(splice)
                if suggestions::is_known(book, chapter, &splice, &[SuggestionState::Refused])? =>
            {
                EditRecord {
                    before: source[splice.span].to_owned(),
                    after: splice.text,
                    fate: EditOutcome::Refused,
                    refusal: Some("the author has refused this change before".to_owned()),
                    ..entry
                }
            }
            Placement::Placed(Splice { span, text }) => EditRecord {
                before: source[span.clone()].to_owned(),
                after: text,
                at: span.start,
                fate: EditOutcome::at_first(compares && !change.exempt),
                ..entry
            },
            Placement::Refused(fault) => {
                let opening: String = change.edit.find.chars().take(60).collect();
                problems.push(format!("Edit {number} (\"{opening}\"): {fault}."));
                EditRecord {
                    before: change.edit.find,
                    after: change.edit.replace,
                    fate: EditOutcome::Refused,
                    refusal: Some(fault.to_string()),
                    ..entry
                }
            }
        });
    }
    Ok((entries, problems))
}

pub fn refuse_locked(book: &Book, chapter: u32) -> Result<()> {
    if book.meta(chapter)?.locked {
        let hint = format!("Unlock it with `{}`.", Command::ChapterUnlock(chapter));
        return Err(Error::refused(format!("chapter {chapter} is locked"), hint));
    }
    Ok(())
}

/// The `compare` parameter of the gate's settings, which holds for every stage's edits.
pub(super) fn compares(book: &Book) -> Result<bool> {
    let setting = book.state().quality_gate_config.get("compare");
    setting
        .map_or(Some(true), toml::Value::as_bool)
        .ok_or_else(|| {
            let mend = Command::GateSet("compare".into(), "default".into());
            let hint = format!("Correct it there, or run `{mend}`.");
            Error::state(
                "[quality_gate_config]: `compare` is not true or false",
                hint,
            )
            .at(layout::shown(layout::STATE))
        })
}
