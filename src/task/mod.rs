//! What the planner and the stages share: steps, tasks, decisions, receipts and the open job.

mod decision;
pub mod job;
pub mod receipts;
mod step;

use serde::Serialize;
use serde_json::Value;

pub use self::decision::{Decision, DecisionKind, RESOLUTIONS, Resolution};
pub use self::job::{
    BookOptions, GateJob, Job, OnEscalation, ReviseJob, Subject, Windows, close, open,
    require_open, room, set_windows, window,
};
pub use self::step::{Header, Progress, Refusal, Step};
use crate::book::Role;
use crate::command::Command;

/// One request to a model or a person.
#[derive(Clone, Debug, Serialize)]
pub struct Task {
    /// A readable name, then a hash of the inputs: `chapter-03/evaluate/2@9f2c41`.
    pub id: String,
    /// Such as `premise`, `scene` or `critique`.
    pub kind: &'static str,
    /// `None` for a mechanical step, which code does and which takes an empty reply.
    pub role: Option<Role>,
    /// One line for people.
    pub summary: String,
    /// The chapter that it concerns, if it concerns one.
    pub chapter: Option<u32>,
    /// The length that is asked for, where the reply is prose.
    pub target_words: Option<usize>,
    /// Whether the reply must come from a context that did not write the text.
    pub clean_context: bool,
    /// Absent only when it has been written to a file instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prompt: Option<String>,
    /// The JSON Schema of the reply; `None` where the reply is prose.
    pub schema: Option<Value>,
    pub(crate) command: Command,
    /// The name under which the accepted reply is recorded, unique over the life of the book.
    #[serde(skip)]
    pub(crate) recording: String,
    /// How many replies to this id have been rejected, counting those before a `retry`.
    #[serde(skip)]
    pub(crate) attempt: u32,
    /// Where the prompt's cacheable openings end, in bytes.
    #[serde(skip)]
    pub(crate) cacheable: [usize; 2],
    #[serde(skip)]
    pub(crate) reply_tokens: usize,
}

impl Task {
    /// The material, the instructions and the form of the reply, complete in themselves.
    pub fn prompt(&self) -> &str {
        self.prompt.as_deref().unwrap_or_default()
    }
}
