//! Where the gate leaves a chapter to a person, and the commands that settle each stop.

use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::stages::gate::{EscalationReason, GateState, Permission, check, report};
use crate::task::{Decision, DecisionKind};

pub fn no_prose(chapter: u32) -> Decision {
    let reason = format!(
        "Chapter {chapter} has no prose to judge. Write it in {}.",
        layout::shown(&layout::draft(chapter))
    );
    let commands = [Command::Gate(chapter)];
    Decision::new(DecisionKind::Mend, chapter, reason, commands)
}

pub fn escalation(book: &Book, state: &GateState) -> Decision {
    let chapter = state.chapter;
    let reasons = state.escalation().map_or(&[][..], |it| &it.reasons);
    let reason = format!(
        "Chapter {chapter} fails the gate ({}), and {}. See {}.",
        shortfall(state),
        EscalationReason::explain(reasons),
        layout::shown(&report::escalation_path(chapter)),
    );
    let mut commands = report::options(chapter, neighbour(book, chapter));
    commands.push(Command::GateReset(chapter));
    Decision::new(DecisionKind::Escalation, chapter, reason, commands)
}

/// A failed chapter that the gate may not mend.
pub fn referral(book: &Book, state: &GateState, needs: Permission) -> Result<Decision> {
    let chapter = state.chapter;
    let (why, way_out) = match needs {
        _ if book.meta(chapter)?.locked => ("is locked", Command::ChapterUnlock(chapter)),
        Permission::Rewrite => (
            "is imported, so it is not rewritten unasked",
            Command::GateAllowRewrite(chapter),
        ),
        _ => (
            "is imported, so it is not edited unasked",
            Command::GateAllowEdits(chapter),
        ),
    };
    // A reading that passed under earlier thresholds has a log, and no feedback page.
    let iteration = state.history.iteration();
    let critique = Some(report::feedback_path(chapter, iteration))
        .filter(|path| book.exists(path))
        .unwrap_or_else(|| report::iteration_path(chapter, iteration));
    let reason = match &state.history.rewrite {
        Some(rewrite) if rewrite.requested => {
            format!("Chapter {chapter} waits for the rewrite that you asked for, but {why}.")
        }
        _ => format!(
            "Chapter {chapter} fails the gate ({}) and {why}. The critique is in {}.",
            shortfall(state),
            layout::shown(&critique),
        ),
    };
    let mut commands = vec![Command::GateAccept(chapter), way_out];
    if commands.contains(&Command::GateAllowEdits(chapter)) {
        commands.insert(1, Command::GateSuggest(chapter));
    }
    Ok(Decision::new(
        DecisionKind::Escalation,
        chapter,
        reason,
        commands,
    ))
}

/// The chapter that this one could be merged with.
pub fn neighbour(book: &Book, chapter: u32) -> Option<u32> {
    [chapter.saturating_add(1), chapter.saturating_sub(1)]
        .into_iter()
        .find(|&other| book.state().chapter(other).is_some())
}

fn shortfall(state: &GateState) -> String {
    let Some(evaluation) = state.evaluation() else {
        return String::new();
    };
    let failed = check::failures(evaluation, &state.policy).into_iter();
    let described = failed.map(|test| test.describe_plainly(evaluation, &state.policy));
    crate::text::listed(described.map(|[name, found, _]| format!("{name}: {found}"))).to_lowercase()
}
