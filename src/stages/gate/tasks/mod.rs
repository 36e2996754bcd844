//! The gate's loop as steps: evaluate, decide, revise, compare, and evaluate again.

mod batch;
pub mod calibrate;
mod conclude;
mod edit;
mod evaluate;
pub mod rewrite;
mod stops;
mod systemic;

pub use self::conclude::{accept, file_pass, reset};
pub use self::systemic::Mended;
use super::history::Route;
use super::{History, Licence, Standing, Status, Verdict};
use crate::book::{Book, layout};
use crate::error::{Error, Result};
use crate::stages::gate;
use crate::stages::revision;
use crate::task::{BookOptions, Decision, GateJob, Progress};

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

type Staged = (Stage, Progress);

const FINISHED: Staged = (Stage::Conclude, Progress::Settled);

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

    fn next_step(&self, book: &Book, chapter: u32, standing: &Standing) -> Result<Staged> {
        let licence = self.licence(book, chapter)?;
        if licence > Licence::Critique {
            let comparisons = revision::pending(book, chapter)?;
            if !comparisons.is_settled() {
                return Ok((Stage::Compare, comparisons));
            }
        }
        let rewrite = standing.history.live_rewrite(standing.prose);
        if let Some(rewrite) = rewrite.filter(|_| !self.evaluate_only) {
            let allowed =
                licence == Licence::Rewrite || (rewrite.requested && !book.meta(chapter)?.locked);
            return match allowed {
                true => Ok((
                    Stage::Rewrite,
                    rewrite::next(book, chapter, standing, rewrite)?,
                )),
                false => self.refer(book, chapter, standing, Licence::Rewrite),
            };
        }
        if !book.draft(chapter)?.has_prose() {
            return Ok(stop(chapter, stops::no_prose(chapter)));
        }
        match standing.status {
            Status::Passing | Status::Accepted => Ok(FINISHED),
            Status::Escalated => Ok(stop(chapter, stops::escalation(book, chapter, standing))),
            Status::Pending | Status::Stale | Status::InRevision => {
                self.step_in_cycle(book, chapter, standing, licence)
            }
        }
    }

    /// Has the present prose read, or else acts on its reading.
    fn step_in_cycle(
        &self,
        book: &Book,
        chapter: u32,
        standing: &Standing,
        licence: Licence,
    ) -> Result<Staged> {
        let evaluation = || {
            let alone = self.chapter.is_some();
            Ok((
                Stage::Evaluate,
                evaluate::next(chapter, standing, licence, alone),
            ))
        };
        let Some((cycle, last)) = standing.open_round() else {
            return evaluation();
        };
        if last.revision.is_some() {
            // The revision changed nothing, or still waits for a judge whom this job may not ask.
            return match licence {
                Licence::Critique => self.refer(book, chapter, standing, Licence::Edit),
                _ => evaluation(),
            };
        }
        let verdict = gate::decide(cycle, &standing.policy, licence);
        Ok(match verdict.ok_or_else(|| lost_track(chapter))? {
            // Only a rewrite that this job may not carry out keeps a passing chapter open.
            Verdict::Pass => FINISHED,
            Verdict::Refer(needs) => self.refer(book, chapter, standing, needs)?,
            Verdict::Escalate(reasons) => (
                Stage::Conclude,
                conclude::escalate(chapter, standing, reasons),
            ),
            Verdict::Revise(Route::Loopback) => {
                (Stage::Conclude, rewrite::loop_back(chapter, standing))
            }
            Verdict::Revise(route) => (Stage::Edit, edit::next(book, chapter, standing, route)?),
        })
    }

    /// Leaves a chapter that needs a wider licence to its author. A critique asks for none.
    fn refer(
        &self,
        book: &Book,
        chapter: u32,
        standing: &Standing,
        needs: Licence,
    ) -> Result<Staged> {
        Ok(match self.evaluate_only {
            true => FINISHED,
            false => stop(chapter, stops::referral(book, chapter, standing, needs)?),
        })
    }
}

fn stop(chapter: u32, decision: Decision) -> Staged {
    (
        Stage::Conclude,
        Progress::waiting(decision.chapter(chapter)),
    )
}

fn lost_track(chapter: u32) -> Error {
    let message = format!("the gate's record of chapter {chapter} contradicts itself");
    let hint = "Bring it back from version control, or remove it to have the chapter judged again.";
    Error::state(message, hint).at(layout::shown(&History::path(chapter)))
}

#[cfg(test)]
mod tests;
