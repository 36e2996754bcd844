//! How near the book is to finished, what waits for a person, and what comes next.

use serde::Serialize;

use crate::book::state::Phase;
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Unmet};
use crate::error::Result;
use crate::planner;
use crate::progress::done;
use crate::progress::imported::{self, Offer};
use crate::stages::gate::{self, GateStatus, tasks};
use crate::stages::readers::fixes;
use crate::task::{BookOptions, Decision, Job, Progress};

#[derive(Serialize)]
pub struct Overview {
    phase: &'static str,
    phases: Vec<&'static str>,
    /// `novel done` holds.
    done: bool,
    /// `novel done --strict` holds.
    strictly_done: bool,
    clauses: Vec<Clause>,
    waivers: Vec<ListedWaiver>,
    decisions: Vec<Decision>,
    next: Option<String>,
    /// Only for an imported manuscript, which the checks of a finished book do not concern.
    offers: Vec<Offer>,
    /// Why the planner cannot say what comes next. The rest of the page is still worth having.
    obstacle: Option<[String; 2]>,
}

#[derive(Serialize)]
struct Clause {
    name: &'static str,
    label: String,
    applies: bool,
    unmet: Vec<Unmet>,
}

impl Overview {
    pub fn of(book: &Book) -> Result<Self> {
        let strict = done::done(book, true)?;
        let (next, decisions, obstacle) = match whats_next(book) {
            Ok((next, decisions)) => (next, decisions, None),
            Err(error) => (None, Vec::new(), Some(error)),
        };
        Ok(Self {
            phase: book.state().phase.current.in_words(),
            phases: Phase::ALL.iter().map(|phase| phase.in_words()).collect(),
            done: done::done(book, false)?.holds(),
            strictly_done: strict.holds(),
            clauses: (strict.clauses.into_iter())
                .map(|judged| Clause {
                    name: judged.clause,
                    label: judged.sentence,
                    applies: judged.applies,
                    unmet: judged.unmet,
                })
                .collect(),
            waivers: done::listed_waivers(book)?,
            decisions,
            next,
            offers: imported::offers(book)?,
            obstacle: obstacle.map(|error| [error.located(), error.hint().to_owned()]),
        })
    }
}

/// The next task, and the decisions. The planner lists a chapter's only once no work is left, so
/// the gate is asked too: an author can settle an escalation while later chapters are written.
fn whats_next(book: &Book) -> Result<(Option<String>, Vec<Decision>)> {
    let planned = planner::next(book)?;
    let (options, gate_is_at_work) = match planned.job {
        Job::Book(options) => (options, false),
        _ => (BookOptions::default(), true),
    };
    let mut decisions = planned.decisions;
    if !imported::offers(book)?.is_empty() {
        if let Progress::Waiting(found) = fixes::decisions(book)? {
            decisions.extend(found);
        }
        let task = planned.tasks.into_iter().next().filter(|_| gate_is_at_work);
        return Ok((task.map(|task| task.summary), decisions));
    }
    for number in book.state().numbers() {
        let may_wait = match gate::GateState::of(book, number)?.status {
            GateStatus::Escalated => true,
            GateStatus::InRevision => !gate_is_at_work,
            _ => false,
        };
        let is_listed = |decision: &Decision| decision.chapter == Some(number);
        if may_wait
            && !decisions.iter().any(is_listed)
            && let Progress::Waiting(waiting) = tasks::chapter(book, number, &options)?
        {
            decisions.extend(waiting);
        }
    }
    let next = planned.tasks.into_iter().next().map(|task| task.summary);
    Ok((next, decisions))
}
