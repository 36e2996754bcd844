//! The gate's loop as steps: evaluate, decide, revise, compare, and evaluate again.

mod batch;
pub mod calibrate;
mod conclude;
mod edit;
mod evaluate;
mod fields;
pub mod rewrite;
mod systemic;

use serde::{Deserialize, Serialize};

pub use self::conclude::{accept, file_pass, reset};
pub use self::systemic::Mended;
use super::{BookOptions, Decision, DecisionKind, Progress, revision};
use crate::error::{Error, Result};
use crate::gate::history::Route;
use crate::gate::{self, History, Licence, Standing, Status, Verdict, check, report};
use crate::project::{Book, layout};
use crate::text::listed;

/// What `novel gate` was asked to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GateJob {
    /// Without one, every chapter that has prose.
    pub chapter: Option<u32>,
    pub evaluate_only: bool,
    pub allow_edits: bool,
    pub allow_rewrite: bool,
}

/// The order of work within one revision. In a batch the chapters keep in step, so that no task
/// reads a chapter that another is changing, and the order of replies cannot matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Compare,
    Rewrite,
    Evaluate,
    Conclude,
    Edit,
}

/// A chapter's next move, and how far through its cycle that is.
struct Move {
    revisions: usize,
    stage: Stage,
    progress: Progress,
}

/// Takes one chapter through the gate, as a part of the book's own job.
pub fn chapter(book: &Book, number: u32, options: &BookOptions) -> Result<Progress> {
    let BookOptions {
        allow_edits,
        allow_rewrite,
        ..
    } = *options;
    GateJob {
        chapter: Some(number),
        evaluate_only: false,
        allow_edits,
        allow_rewrite,
    }
    .progress(book)
}

impl GateJob {
    pub fn progress(&self, book: &Book) -> Result<Progress> {
        match self.chapter {
            Some(number) => Ok(self.next_move(book, number)?.progress),
            None => batch::progress(book, self),
        }
    }

    pub fn chapters(&self, book: &Book) -> Result<Vec<u32>> {
        let mut chapters = Vec::from_iter(self.chapter);
        for number in book.state().numbers().filter(|_| self.chapter.is_none()) {
            if book.draft(number)?.has_prose() {
                chapters.push(number);
            }
        }
        Ok(chapters)
    }

    fn licence(&self, book: &Book, chapter: u32) -> Result<Licence> {
        let meta = book.meta(chapter)?;
        Ok(if self.evaluate_only || meta.locked {
            Licence::Critique
        } else if !meta.imported || self.allow_rewrite {
            Licence::Rewrite
        } else if self.allow_edits {
            Licence::Edit
        } else {
            Licence::Critique
        })
    }

    fn next_move(&self, book: &Book, chapter: u32) -> Result<Move> {
        let standing = gate::standing(book, chapter)?;
        let (stage, progress) = self.next_step(book, chapter, &standing)?;
        Ok(Move {
            revisions: match standing.status {
                Status::Stale => 0,
                _ => standing.history.revisions(),
            },
            stage,
            progress,
        })
    }

    fn next_step(
        &self,
        book: &Book,
        chapter: u32,
        standing: &Standing,
    ) -> Result<(Stage, Progress)> {
        let licence = self.licence(book, chapter)?;
        let stop = |decision: Decision| {
            Ok((
                Stage::Conclude,
                Progress::waiting(decision.chapter(chapter)),
            ))
        };
        let referred = |needs| match self.evaluate_only {
            true => Ok((Stage::Conclude, Progress::Settled)),
            false => stop(referral(book, chapter, standing, needs)?),
        };
        let evaluation = || evaluate::next(chapter, standing, licence, self.chapter.is_some());
        let rewrite = standing.history.live_rewrite(standing.prose);

        if licence > Licence::Critique {
            let comparisons = revision::pending(book, chapter)?;
            if !comparisons.is_settled() {
                return Ok((Stage::Compare, comparisons));
            }
        }
        if let Some(rewrite) = rewrite.filter(|_| !self.evaluate_only) {
            return match licence == Licence::Rewrite
                || (rewrite.requested && !book.meta(chapter)?.locked)
            {
                true => Ok((
                    Stage::Rewrite,
                    rewrite::next(chapter, standing, rewrite, book)?,
                )),
                false => referred(Licence::Rewrite),
            };
        }
        if !book.draft(chapter)?.has_prose() {
            let reason = format!(
                "Chapter {chapter} has no prose to judge. Write it in {}.",
                layout::shown(&layout::draft(chapter))
            );
            return stop(Decision::new(
                DecisionKind::Mend,
                chapter,
                reason,
                [format!("novel gate {chapter}")],
            ));
        }
        match standing.status {
            Status::Passing | Status::Accepted => return Ok((Stage::Conclude, Progress::Settled)),
            Status::Escalated => return stop(escalation(book, chapter, standing)),
            Status::Pending | Status::Stale | Status::InRevision => {}
        }

        let Some((cycle, last)) = standing.open_round() else {
            return Ok((Stage::Evaluate, evaluation()));
        };
        if last.revision.is_some() {
            // The revision changed nothing, or still waits for a judge whom this job may not ask.
            return match licence {
                Licence::Critique => referred(Licence::Edit),
                _ => Ok((Stage::Evaluate, evaluation())),
            };
        }
        match gate::decide(cycle, &standing.policy, licence) {
            Some(Verdict::Refer(needs)) => referred(needs),
            Some(Verdict::Escalate(reasons)) => Ok((
                Stage::Conclude,
                conclude::escalate(chapter, standing, reasons),
            )),
            Some(Verdict::Revise(Route::Loopback)) => {
                Ok((Stage::Conclude, rewrite::loop_back(chapter, standing)))
            }
            Some(Verdict::Revise(route)) => {
                Ok((Stage::Edit, edit::next(chapter, standing, route)?))
            }
            // Only a rewrite that this job may not carry out keeps a passing chapter open.
            Some(Verdict::Pass) => Ok((Stage::Conclude, Progress::Settled)),
            None => Err(lost_track(chapter)),
        }
    }
}

fn lost_track(chapter: u32) -> Error {
    let message = format!("the gate's record of chapter {chapter} contradicts itself");
    let hint = "Bring it back from version control, or remove it to have the chapter judged again.";
    Error::state(message, hint).at(layout::shown(&History::path(chapter)))
}

/// The tests that the chapter fails, as "Floor 6.0, Em dashes 12".
fn shortfall(standing: &Standing) -> String {
    let evaluation = standing.latest().map(|round| &round.evaluation);
    let failed = evaluation.into_iter().flat_map(|evaluation| {
        let tests = check::failures(evaluation, &standing.policy).into_iter();
        tests.map(|test| test.describe(evaluation, &standing.policy))
    });
    listed(failed.map(|[name, found, _]| format!("{}: {found}", name.to_lowercase())))
}

fn neighbour(book: &Book, chapter: u32) -> Option<u32> {
    [chapter.saturating_add(1), chapter.saturating_sub(1)]
        .into_iter()
        .find(|&other| book.state().chapter(other).is_some())
}

fn escalation(book: &Book, chapter: u32, standing: &Standing) -> Decision {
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
    commands.push(format!("novel gate reset {chapter}"));
    Decision::new(DecisionKind::Escalation, chapter, reason, commands)
}

/// A failed chapter that the gate may not mend.
fn referral(book: &Book, chapter: u32, standing: &Standing, needs: Licence) -> Result<Decision> {
    let (why, way_out) = match needs {
        _ if book.meta(chapter)?.locked => ("is locked", format!("novel chapter unlock {chapter}")),
        Licence::Rewrite => (
            "is imported, so it is not rewritten unasked",
            format!("novel gate {chapter} --allow-rewrite"),
        ),
        _ => (
            "is imported, so it is not edited unasked",
            format!("novel gate {chapter} --allow-edits"),
        ),
    };
    // A reading that passed the thresholds of its day left a log, but no feedback.
    let iteration = standing.history.iteration();
    let critique = Some(report::feedback_path(chapter, iteration))
        .filter(|path| book.exists(path))
        .unwrap_or_else(|| report::iteration_path(chapter, iteration));
    let reason = format!(
        "Chapter {chapter} fails the gate ({}) and {why}. The critique is in {}.",
        shortfall(standing),
        layout::shown(&critique),
    );
    let commands = [format!("novel gate accept {chapter} --why TEXT"), way_out];
    Ok(Decision::new(
        DecisionKind::Escalation,
        chapter,
        reason,
        commands,
    ))
}

#[cfg(test)]
mod tests;
