//! Gets the answer to one task: from the record if it is there, else by calls that are each
//! checked against the caps and stored before anything is done with them.

mod caller;
mod output_cap;
mod request;
mod task;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use derive_more::From;

use self::task::TaskFetch;
use super::budget::Budget;
use super::calls::{self, Answer, Need};
use super::spend::{self, Tally};
use super::{Run, RunStatus, Shortfall};
use crate::book::Book;
use crate::error::{Error, ErrorKind, Result};
use crate::provider::FallbackKind;
use crate::storage::locked;
use crate::task::Task;

const TRIES_TO_STORE: u32 = 6;

/// Why a task got no answer.
#[derive(From)]
pub enum NoAnswer {
    Pause(RunStatus),
    OverCap(Shortfall),
    Error(Error),
}

pub struct Fetcher<'a> {
    run: &'a Run<'a>,
    budget: Budget,
    /// Parallel calls queue here, and not on the book's lock, which gives up after a few seconds.
    turn: Mutex<()>,
    /// The largest output cap that each model's server takes, once it has rejected one.
    output_limits: Mutex<BTreeMap<String, u64>>,
    /// The fallbacks that are already among the run's messages, by provider.
    reported: Mutex<BTreeSet<(String, FallbackKind)>>,
}

impl<'a> Fetcher<'a> {
    pub fn new(run: &'a Run<'a>) -> Result<Self> {
        let spent = run.project.read(spend::of)?.total;
        Ok(Self {
            run,
            budget: Budget::new(run.caps, spent),
            turn: Mutex::default(),
            output_limits: Mutex::default(),
            reported: Mutex::default(),
        })
    }

    pub fn spent(&self) -> Tally {
        self.budget.spent()
    }

    pub fn stored_answer(&self, task: &Task) -> Result<Option<Answer>> {
        Ok(
            match self.read(|book| calls::load(book, task))?.need(task) {
                Need::Nothing(answer) => Some(answer),
                _ => None,
            },
        )
    }

    pub fn answer(&self, task: &Task) -> Result<Answer, NoAnswer> {
        if let Some(model) = self.run.paid_model(task) {
            return TaskFetch::new(self, task, model).until_answered();
        }
        match (self.stored_answer(task)?, self.run.models.model_for(task)) {
            (Some(answer), _) => Ok(answer),
            (None, Some(recording)) => TaskFetch::new(self, task, recording).replay(),
            (None, None) => Err(NoAnswer::Pause(RunStatus::HandedOff)),
        }
    }

    fn read<T>(&self, look: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let _turn = locked(&self.turn);
        self.run.project.read(look)
    }

    /// A reply that has been paid for is worth a longer wait for the lock than anything else.
    fn change_patiently(&self, change: impl Fn(&mut Book) -> Result<()>) -> Result<()> {
        let _turn = locked(&self.turn);
        let attempt = || self.run.project.change(&change);
        let busy = |outcome: &Result<()>| {
            (outcome.as_ref()).is_err_and(|error| error.kind() == ErrorKind::Busy)
        };
        (1..TRIES_TO_STORE)
            .map(|_| attempt())
            .find(|outcome| !busy(outcome))
            .unwrap_or_else(attempt)
    }
}
