//! How a cycle ends: in a pass, an escalation, an acceptance or a reset.

use super::{plan, stops};
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::patch;
use crate::stages::gate::history::{Acceptance, Cycle, Escalation, GateRound};
use crate::stages::gate::report::{self, ChapterReport};
use crate::stages::gate::{CycleOpening, EscalationReason, GateState, GateStatus, History};
use crate::stages::revision::edit_log::EditLog;
use crate::task::{Header, Progress};
use crate::text::Fingerprint;

/// Holds the best failing draft of the open cycle, which an escalation puts back.
fn best_draft(state: &GateState) -> String {
    layout::chapter_record(state.chapter, "gate-best.md")
}

/// For a chapter that passes.
pub fn write_final_report(book: &mut Book, state: &GateState) -> Result<()> {
    book.remove(&best_draft(state))?;
    let page = ChapterReport::of(book, state)?.passed();
    book.write(&report::final_path(state.chapter), page)
}

/// Sets the present draft aside if it is the best of its cycle. Call it before a revision.
pub(super) fn keep_if_best(book: &mut Book, state: &GateState) -> Result<()> {
    if state.cycle()?.best().map(|best| best.prose) == Some(state.prose) {
        book.write(&best_draft(state), &book.draft(state.chapter)?.source)?;
    }
    Ok(())
}

pub(super) fn escalate(state: &GateState, reasons: Vec<EscalationReason>) -> Progress {
    let (chapter, state) = (state.chapter, state.clone());
    let summary = format!("Keep the best draft of chapter {chapter}, and leave it to you");
    let header = Header::mechanical("escalate", summary).chapter(chapter);
    Progress::mechanical(header.numbered(state.history.iteration()), move |book| {
        restore_best(book, &state)?;
        let (kept, rounds) = (book.draft(chapter)?.fingerprint(), &state.cycle()?.rounds);
        let first = rounds.iter().position(|round| round.prose == kept);
        restore_plan(book, chapter, &rounds[first.unwrap_or_default()..])?;
        History::amend(book, chapter, |history| {
            let reasons = reasons.clone();
            history.current().escalation = Some(Escalation { reasons, kept });
        })?;
        let (state, neighbour) = (
            GateState::of(book, chapter)?,
            stops::neighbour(book, chapter),
        );
        let page = ChapterReport::of(book, &state)?.escalated(&reasons, neighbour);
        book.write(&report::escalation_path(chapter), page)
    })
}

/// Puts the best draft back, unless that would lose a note or a lock that was added since.
fn restore_best(book: &mut Book, state: &GateState) -> Result<()> {
    let wanted = state.cycle()?.best().map(|round| round.prose);
    if let Some(best) = book.text(&best_draft(state))?
        && wanted != Some(state.prose)
        && wanted == Some(Fingerprint::of_prose(&best))
        && patch::keeps_private(&book.draft(state.chapter)?.source, &best)
    {
        book.write_draft(state.chapter, best)?;
    }
    book.remove(&best_draft(state))
}

/// Undoes the first loopback in `rounds`, whose rewrite is not the draft that stays.
fn restore_plan(book: &mut Book, chapter: u32, rounds: &[GateRound]) -> Result<()> {
    let former = rounds
        .iter()
        .find_map(|round| round.revision.as_ref()?.former_plan.as_ref());
    former.map_or(Ok(()), |former| plan::write(book, chapter, former))
}

/// Lets a chapter through as it stands. Accepting one that is already through changes nothing.
pub fn accept(book: &mut Book, chapter: u32, why: &str) -> Result<()> {
    let state = GateState::of(book, chapter)?;
    if state.status.is_cleared() {
        return Ok(());
    }
    if state.latest().is_none() || !book.draft(chapter)?.has_prose() {
        let judge = Command::GateEvaluateOnly(chapter);
        let message = format!("chapter {chapter} has no verdict to overrule");
        let hint = format!("Run `{judge}` on its prose first.");
        return Err(Error::refused(message, hint));
    }
    abandon_revision(book, &state)?;
    let acceptance = Acceptance {
        prose: state.prose,
        why: why.trim().to_owned(),
        date: book.today(),
    };
    History::amend(book, chapter, |history| {
        history.rewrite = None;
        if history.current().acceptance.is_some() {
            history
                .cycles
                .push(Cycle::opened(CycleOpening::PersonEdited));
        }
        history.current().acceptance = Some(acceptance);
    })?;
    book.log(format!("gate accept: chapter {chapter}: {why}"));
    Ok(())
}

/// Gives a chapter a new budget. Its history stays, and so does any reading of its present prose.
pub fn reset(book: &mut Book, chapter: u32) -> Result<()> {
    let state = GateState::of(book, chapter)?;
    if state.status == GateStatus::Pending {
        return Ok(());
    }
    abandon_revision(book, &state)?;
    History::amend(book, chapter, |history| {
        history.rewrite = None;
        history.cycles.push(Cycle::opened(CycleOpening::Reset));
    })?;
    book.log(format!("gate reset: chapter {chapter}"));
    Ok(())
}

/// Drops what the gate had begun and has not yet put into the draft.
pub(super) fn abandon_revision(book: &mut Book, state: &GateState) -> Result<()> {
    let chapter = state.chapter;
    if EditLog::of(book, chapter)?.pending().is_some() {
        EditLog::amend(book, chapter, EditLog::lapse)?;
    }
    let loopback = state.history.rewrite.as_ref().filter(|it| !it.requested);
    let replaced_plan =
        |round: &&GateRound| (round.revision.iter()).any(|it| it.former_plan.is_some());
    let round = match loopback {
        Some(rewrite) if rewrite.replanned => state.history.rounds().rfind(replaced_plan),
        _ => state.open_round(),
    };
    restore_plan(book, chapter, round.map_or(&[], std::slice::from_ref))
}
