//! Where the gate leaves a chapter to a person, and the commands that settle each stop.

use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::stages::gate::{Licence, Standing, check, report};
use crate::task::{Decision, DecisionKind};
use crate::text::listed;

pub fn no_prose(chapter: u32) -> Decision {
    let reason = format!(
        "Chapter {chapter} has no prose to judge. Write it in {}.",
        layout::shown(&layout::draft(chapter))
    );
    let commands = [Command::Gate(chapter)];
    Decision::new(DecisionKind::Mend, chapter, reason, commands)
}

pub fn escalation(book: &Book, chapter: u32, standing: &Standing) -> Decision {
    let reasons = standing
        .escalation()
        .into_iter()
        .flat_map(|escalation| &escalation.reasons);
    let reason = format!(
        "Chapter {chapter} fails the gate ({}), and {}. See {}.",
        shortfall(standing),
        listed(reasons.map(|reason| reason.explanation())),
        layout::shown(&report::escalation_path(chapter)),
    );
    let mut commands = report::options(chapter, neighbour(book, chapter));
    commands.push(Command::GateReset(chapter));
    Decision::new(DecisionKind::Escalation, chapter, reason, commands)
}

/// A failed chapter that the gate may not mend.
pub fn referral(
    book: &Book,
    chapter: u32,
    standing: &Standing,
    needs: Licence,
) -> Result<Decision> {
    let (why, way_out) = match needs {
        _ if book.meta(chapter)?.locked => ("is locked", Command::ChapterUnlock(chapter)),
        Licence::Rewrite => (
            "is imported, so it is not rewritten unasked",
            Command::GateAllowRewrite(chapter),
        ),
        _ => (
            "is imported, so it is not edited unasked",
            Command::GateAllowEdits(chapter),
        ),
    };
    // A reading that passed the thresholds of its day left a log, but no feedback.
    let iteration = standing.history.iteration();
    let critique = Some(report::feedback_path(chapter, iteration))
        .filter(|path| book.exists(path))
        .unwrap_or_else(|| report::iteration_path(chapter, iteration));
    let reason = match &standing.history.rewrite {
        Some(rewrite) if rewrite.requested => {
            format!("Chapter {chapter} waits for the rewrite that you asked for, but {why}.")
        }
        _ => format!(
            "Chapter {chapter} fails the gate ({}) and {why}. The critique is in {}.",
            shortfall(standing),
            layout::shown(&critique),
        ),
    };
    let commands = [Command::GateAccept(chapter), way_out];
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

/// The tests that the chapter fails, as "floor: 6.0, em dashes: 12".
fn shortfall(standing: &Standing) -> String {
    let evaluation = standing.latest().map(|round| &round.evaluation);
    let failed = evaluation.into_iter().flat_map(|evaluation| {
        let tests = check::failures(evaluation, &standing.policy).into_iter();
        tests.map(|test| test.describe(evaluation, &standing.policy))
    });
    listed(failed.map(|[name, found, _]| format!("{}: {found}", name.to_lowercase())))
}
