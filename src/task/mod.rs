//! What the planner and the stages share: steps, tasks, decisions, receipts and the open job.

mod decision;
pub mod job;
pub mod receipts;
mod step;

use serde::Serialize;
use serde_json::Value;

pub use self::decision::{Decision, DecisionKind, RESOLUTIONS, Resolution};
pub use self::job::{
    BookOptions, GateJob, Job, OnEscalation, Subject, Windows, close, open, require_open, window,
};
pub use self::step::{Header, Progress, Refusal, Step};
use crate::book::Role;
use crate::command::Command;

#[derive(Clone, Debug, Serialize)]
pub struct Task {
    pub id: String,
    pub kind: &'static str,
    pub role: Option<Role>,
    pub summary: String,
    pub chapter: Option<u32>,
    pub target_words: Option<usize>,
    pub clean_context: bool,
    /// Absent only when it has been written to a file instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub schema: Option<Value>,
    pub command: Command,
    /// The name under which the accepted reply is recorded, unique over the life of the book.
    #[serde(skip)]
    pub recording: String,
    /// How many replies to this id have been rejected, counting those before a `retry`.
    #[serde(skip)]
    pub attempt: u32,
    /// Where the prompt's cacheable openings end, in bytes.
    #[serde(skip)]
    pub cacheable: [usize; 2],
    #[serde(skip)]
    pub reply_tokens: usize,
}
