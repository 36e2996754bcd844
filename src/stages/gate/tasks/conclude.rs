//! How a cycle ends: in a pass, an escalation, an acceptance or a reset.

use super::{lost_track, rewrite, stops};
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::patch;
use crate::stages::gate::history::{Acceptance, Cycle, Escalation, Round};
use crate::stages::gate::report::{self, Dossier};
use crate::stages::gate::{self, History, Opening, Reason, Standing, Status, feedback};
use crate::stages::revision::ledger::Ledger;
use crate::task::{Header, Progress};
use crate::text::Fingerprint;

/// The best failing draft of the open cycle, which an escalation puts back.
const BEST_DRAFT: &str = "gate-best.md";

/// Lends the dossier on a chapter's present prose, which must have been read in this cycle.
pub(super) fn with_dossier<T>(
    book: &Book,
    chapter: u32,
    write: impl FnOnce(&Dossier) -> T,
) -> Result<T> {
    let Standing {
        history,
        policy,
        prose,
        ..
    } = gate::standing(book, chapter)?;
    let (cycle, round) =
        (history.cycles.last().zip(history.round_of(prose))).ok_or_else(|| lost_track(chapter))?;
    let edits = Ledger::of(book, chapter)?;
    Ok(write(&Dossier {
        chapter,
        iteration: history.iteration(),
        cycle,
        round,
        policy: &policy,
        edits: &edits,
    }))
}

/// Writes the final report of a chapter that passes.
pub fn file_pass(book: &mut Book, chapter: u32) -> Result<()> {
    book.remove(&layout::chapter_record(chapter, BEST_DRAFT))?;
    let page = with_dossier(book, chapter, |dossier| dossier.passed())?;
    book.write(&report::final_path(chapter), page)
}

/// Sets the present draft aside if it is the best of its cycle. Call it before a revision.
pub(super) fn keep_if_best(book: &mut Book, chapter: u32) -> Result<()> {
    let (history, draft) = (History::of(book, chapter)?, book.draft(chapter)?);
    let best = history.cycles.last().and_then(Cycle::best);
    if best.is_some_and(|best| best.prose == draft.fingerprint()) {
        book.write(&layout::chapter_record(chapter, BEST_DRAFT), &draft.source)?;
    }
    Ok(())
}

pub(super) fn escalate(chapter: u32, standing: &Standing, reasons: Vec<Reason>) -> Progress {
    let summary = format!("Escalate chapter {chapter}, keeping its best draft");
    let header = Header::mechanical("escalate", summary)
        .chapter(chapter)
        .numbered(standing.history.iteration());
    Progress::mechanical(header, move |book| {
        let history = History::of(book, chapter)?;
        let cycle = history.cycles.last().ok_or_else(|| lost_track(chapter))?;
        restore_best(book, chapter, cycle)?;
        let kept = book.draft(chapter)?.fingerprint();

        let first = cycle
            .rounds
            .iter()
            .position(|round| round.prose == kept)
            .unwrap_or_default();
        restore_plan(book, chapter, &cycle.rounds[first..])?;
        History::amend(book, chapter, |history| {
            history.current().escalation = Some(Escalation {
                reasons: reasons.clone(),
                kept,
            });
        })?;

        let policy = gate::policy(book)?;
        let feedback = history
            .round_of(kept)
            .map(|round| feedback::on_round(round, &policy));
        let neighbour = stops::neighbour(book, chapter);
        let page = with_dossier(book, chapter, |dossier| {
            dossier.escalated(&reasons, feedback.as_ref(), neighbour)
        })?;
        book.write(&report::escalation_path(chapter), page)
    })
}

/// An older draft does not come back at the price of a note or a lock that was added since.
fn restore_best(book: &mut Book, chapter: u32, cycle: &Cycle) -> Result<()> {
    let (path, draft) = (
        layout::chapter_record(chapter, BEST_DRAFT),
        book.draft(chapter)?,
    );
    let wanted = cycle
        .best()
        .map(|round| round.prose)
        .filter(|&best| best != draft.fingerprint());
    if let Some(best) = book.text(&path)?
        && wanted == Some(Fingerprint::of_prose(&best))
        && patch::keeps_private(&draft.source, &best)
    {
        book.write_draft(chapter, best)?;
    }
    book.remove(&path)
}

/// Undoes the first loopback in `rounds`, whose rewrite is not the draft that stays.
fn restore_plan(book: &mut Book, chapter: u32, rounds: &[Round]) -> Result<()> {
    let former = rounds
        .iter()
        .find_map(|round| round.revision.as_ref()?.former_plan.as_ref());
    former.map_or(Ok(()), |plan| rewrite::set_plan(book, chapter, plan))
}

/// Lets a chapter through as it stands. Accepting one that is already through changes nothing.
pub fn accept(book: &mut Book, chapter: u32, why: &str) -> Result<()> {
    let standing = gate::standing(book, chapter)?;
    if standing.status.is_cleared() {
        return Ok(());
    }
    if standing.latest().is_none() || !book.draft(chapter)?.has_prose() {
        let hint = format!(
            "Run `{}` on its prose first.",
            Command::GateEvaluateOnly(chapter)
        );
        return Err(Error::refused(
            format!("chapter {chapter} has no verdict to overrule"),
            hint,
        ));
    }
    abandon_revision(book, chapter, &standing)?;
    let acceptance = Acceptance {
        prose: standing.prose,
        why: why.trim().to_owned(),
        date: gate::today(book),
    };
    History::amend(book, chapter, |history| {
        history.rewrite = None;
        if history.current().acceptance.is_some() {
            history.cycles.push(Cycle::opened(Opening::PersonEdited));
        }
        history.current().acceptance = Some(acceptance);
    })?;
    book.log(format!("gate accept: chapter {chapter}: {why}"));
    Ok(())
}

/// Gives a chapter a new budget. Its history stays, and so does any reading of its present prose.
pub fn reset(book: &mut Book, chapter: u32) -> Result<()> {
    let standing = gate::standing(book, chapter)?;
    if standing.status == Status::Pending {
        return Ok(());
    }
    abandon_revision(book, chapter, &standing)?;
    History::amend(book, chapter, |history| {
        history.rewrite = None;
        history.cycles.push(Cycle::opened(Opening::Reset));
    })?;
    book.log(format!("gate reset: chapter {chapter}"));
    Ok(())
}

/// Drops what the gate had begun and not yet put on the page.
pub(super) fn abandon_revision(book: &mut Book, chapter: u32, standing: &Standing) -> Result<()> {
    if Ledger::of(book, chapter)?.pending().is_some() {
        Ledger::amend(book, chapter, Ledger::lapse)?;
    }
    match standing.open_round() {
        Some((_, round)) => restore_plan(book, chapter, std::slice::from_ref(round)),
        None => Ok(()),
    }
}
