//! Running a job with providers.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::book::{Config, Project, Role};
use crate::error::Result;
use crate::provider::{Model, Provider};
use crate::run::spend::{self, Tally};
use crate::run::{Caps, Event, Models, Observer, Pause, Report, Run, Shortfall, Stop};
use crate::task::{BookOptions, Decision, Job, Task};

/// The limits of a run. By default there are none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The model's context window, in tokens. The default is 100,000.
    pub window: Option<u64>,
    /// Pause before any call that could take the book's total of tokens past this.
    pub max_tokens: Option<u64>,
    /// Pause after this many replies.
    pub max_tasks: Option<usize>,
}

/// Why a run ended. After a pause, another run goes on from the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RunStatus {
    /// Nothing is left to do.
    Finished,
    /// Only decisions for a person are left.
    Decisions,
    /// No provider answers the next task.
    HandedOff,
    /// Paused at the limit of replies.
    MaxTasks,
    /// Paused at the limit of cost.
    MaxCost,
    /// Paused at the limit of tokens.
    MaxTokens,
    /// Paused on request, as by Ctrl-C.
    Interrupted,
}

/// How a run ended. It serialises as the result of `novel run`.
#[derive(Debug, Serialize)]
pub struct RunReport {
    /// Why it ended.
    pub status: RunStatus,
    /// The replies that it submitted, accepted or not.
    pub tasks_run: usize,
    /// After a pause, the task that comes next.
    pub task: Option<Task>,
    /// What waits for a person.
    pub decisions: Vec<Decision>,
    pub(crate) spend: Tally,
    #[serde(skip)]
    pub(crate) shortfall: Option<Shortfall>,
}

impl Project {
    /// Works on the book with `provider` in every role, until it is finished or must stop.
    pub fn run(
        &self,
        provider: impl Provider + 'static,
        options: &RunOptions,
    ) -> Result<RunReport> {
        let mut model = Model::new(std::any::type_name_of_val(&provider), provider);
        model.window = options.window.unwrap_or(model.window);
        let model = Arc::new(model);
        let run = Run {
            project: self,
            models: &Models {
                by_role: Role::all().map(|role| (role, model.clone())).collect(),
                ..Models::default()
            },
            caps: Caps {
                tokens: options.max_tokens,
                cost: None,
            },
            max_tasks: options.max_tasks,
            jobs: 1,
            observer: &Unwatched,
        };
        run.report(Job::Book(BookOptions::default()))
    }

    /// The book's settings, or the defaults where there is no book yet.
    pub(crate) fn config(&self) -> Result<Config> {
        match self.exists() {
            true => self.read(|book| Ok(book.config().clone())),
            false => Ok(Config::default()),
        }
    }
}

impl Run<'_> {
    /// Drives `job`, and says how it ended.
    pub fn report(&self, job: Job) -> Result<RunReport> {
        let Report { stop, tasks_run } = self.drive(job)?;
        let mut report = RunReport {
            status: RunStatus::Finished,
            tasks_run,
            task: None,
            decisions: Vec::new(),
            spend: self.project.read(spend::of)?.total,
            shortfall: None,
        };
        match stop {
            Stop::Finished => {}
            Stop::Decisions(decisions) => {
                (report.status, report.decisions) = (RunStatus::Decisions, decisions);
            }
            Stop::Paused(pause, task) => {
                report.task = Some(*task);
                (report.status, report.shortfall) = match pause {
                    Pause::HandOff => (RunStatus::HandedOff, None),
                    Pause::MaxTasks => (RunStatus::MaxTasks, None),
                    Pause::Interrupted => (RunStatus::Interrupted, None),
                    Pause::Cap(cap @ Shortfall::Cost { .. }) => (RunStatus::MaxCost, Some(cap)),
                    Pause::Cap(cap) => (RunStatus::MaxTokens, Some(cap)),
                };
            }
        }
        Ok(report)
    }
}

struct Unwatched;

impl Observer for Unwatched {
    fn notice(&self, _: Event) {}

    fn wants_to_stop(&self) -> bool {
        false
    }

    fn sleep(&self, wait: Duration) {
        std::thread::sleep(wait);
    }
}
