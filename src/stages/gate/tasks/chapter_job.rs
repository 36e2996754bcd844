//! The chapters that a gate job covers, and its next step in each.

use super::{conclude, edit, evaluate, polish, rewrite, stops};
use crate::book::{Book, Project, chapters_where, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::gate::history::RevisionRoute;
use crate::stages::gate::{GateState, GateStatus, History, NextAction, Permission};
use crate::stages::revision;
use crate::task::{Decision, GateJob, Progress};

/// The order of work within one revision. In a batch the chapters keep in step, so that no task
/// reads a chapter that another is changing, and the order of replies cannot matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RevisionPhase {
    Compare,
    Rewrite,
    Evaluate,
    Conclude,
    Edit,
}

type NextWork = (RevisionPhase, Progress);

const FINISHED: NextWork = (RevisionPhase::Conclude, Progress::Settled);

impl GateJob {
    pub fn chapters(&self, book: &Book) -> Result<Vec<u32>> {
        match self.chapter {
            Some(number) => Ok(vec![number]),
            None => chapters_where(book, |number| Ok(book.draft(number)?.has_prose())),
        }
    }

    /// Refuses a job that has nothing to judge.
    pub fn require_prose(&self, project: &Project) -> Result<()> {
        let (run, import) = (Command::Run, Command::Import);
        let hint =
            format!("Write it, or have it written with `{run}`, or bring it in with `{import}`.");
        project.read(|book| match self.chapter {
            None if self.chapters(book)?.is_empty() => {
                Err(Error::refused("no chapter has prose to judge", hint))
            }
            Some(number)
                if !book.draft(book.require_chapter(number)?)?.has_prose()
                    && History::of(book, number)?.rewrite.is_none() =>
            {
                let error = Error::refused(format!("chapter {number} has no prose to judge"), hint);
                Err(error.at(layout::shown(&layout::draft(number))))
            }
            _ => Ok(()),
        })
    }
}

pub(super) struct ChapterJob<'a> {
    book: &'a Book,
    job: &'a GateJob,
    pub state: GateState,
    pub permission: Permission,
}

impl<'a> ChapterJob<'a> {
    pub fn new(book: &'a Book, job: &'a GateJob, chapter: u32) -> Result<Self> {
        let (state, meta) = (GateState::of(book, chapter)?, book.meta(chapter)?);
        let permission = if job.evaluate_only || meta.locked {
            Permission::Critique
        } else if !meta.imported || job.allow_rewrite {
            Permission::Rewrite
        } else if job.allow_edits {
            Permission::Edit
        } else {
            Permission::Critique
        };
        Ok(Self {
            book,
            job,
            state,
            permission,
        })
    }

    pub fn next(&self) -> Result<NextWork> {
        let (book, state, chapter) = (self.book, &self.state, self.state.chapter);
        if self.permission > Permission::Critique {
            let comparisons = revision::pending(book, chapter)?;
            if !comparisons.is_settled() {
                return Ok((RevisionPhase::Compare, comparisons));
            }
        }
        let rewrite = state.history.live_rewrite(state.prose);
        if let Some(rewrite) = rewrite.filter(|_| !self.job.evaluate_only) {
            let requested = rewrite.requested && !book.meta(chapter)?.locked;
            return match requested || self.permission == Permission::Rewrite {
                true => Ok((RevisionPhase::Rewrite, rewrite::next(book, state, rewrite)?)),
                false => self.refer(Permission::Rewrite),
            };
        }
        match state.status {
            _ if !book.draft(chapter)?.has_prose() => Ok(self.stop(stops::no_prose(chapter))),
            GateStatus::Passing if self.permission > Permission::Critique => {
                Ok((RevisionPhase::Edit, polish::progress(book, state)?))
            }
            GateStatus::Passing | GateStatus::Accepted => Ok(FINISHED),
            GateStatus::Escalated => Ok(self.stop(stops::escalation(book, state))),
            GateStatus::Pending | GateStatus::Stale | GateStatus::InRevision => self.in_cycle(),
        }
    }

    /// Has the present prose read, or else acts on its reading.
    fn in_cycle(&self) -> Result<NextWork> {
        match self.state.open_round().map(|round| &round.revision) {
            Some(None) => self.act(),
            // The revision changed nothing, or still waits for a judge whom this job may not ask.
            Some(Some(_)) if self.permission == Permission::Critique => {
                self.refer(Permission::Edit)
            }
            _ => {
                let alone = self.job.chapter.is_some();
                let evaluation = evaluate::next(self.book, &self.state, self.permission, alone)?;
                Ok((RevisionPhase::Evaluate, evaluation))
            }
        }
    }

    fn act(&self) -> Result<NextWork> {
        use RevisionPhase::{Conclude, Edit};
        let state = &self.state;
        Ok(match rewrite::action(self.book, state, self.permission)? {
            // Only a rewrite that this job may not carry out keeps a passing chapter open.
            NextAction::Pass => FINISHED,
            NextAction::Refer(needs) => self.refer(needs)?,
            NextAction::Escalate(reasons) => (Conclude, conclude::escalate(state, reasons)),
            NextAction::Revise(RevisionRoute::Loopback) => (Conclude, rewrite::loop_back(state)),
            NextAction::Revise(route) => (Edit, edit::next(self.book, state, route)?),
        })
    }

    /// Leaves a chapter that needs a wider permission to its author. A critique asks for none.
    fn refer(&self, needs: Permission) -> Result<NextWork> {
        Ok(match self.job.evaluate_only {
            true => FINISHED,
            false => self.stop(stops::referral(self.book, &self.state, needs)?),
        })
    }

    fn stop(&self, decision: Decision) -> NextWork {
        let decision = decision.chapter(self.state.chapter);
        (RevisionPhase::Conclude, Progress::waiting(decision))
    }
}
