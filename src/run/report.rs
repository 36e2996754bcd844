//! How a run ended.

use serde::Serialize;

use super::{Shortfall, Tally};
use crate::task::{Decision, Task};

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
