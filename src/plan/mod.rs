//! The planner, which maps what is on disk to the next tasks, and each task's accept step.
//!
//! Nothing here calls a model or touches a disk. Every driver repeats [`next`] and [`submit`], so
//! an agent, an API and a recording make the same book from the same replies.

pub mod archive;
pub mod chapter;
pub mod decisions;
mod final_pass;
pub mod gate;
mod job;
mod phases;
mod plan_files;
pub mod qa;
mod readers;
pub mod receipts;
pub mod revision;
mod step;
mod submit;
mod task;
#[cfg(test)]
mod tests;
mod whole_book;

pub use decisions::{Decision, DecisionKind};
pub use job::{BookOptions, Job, OnEscalation, Windows, close, frozen, open, require_open, window};
pub use step::{Header, Progress, Refusal, Step};
pub use submit::{Submitted, Verdict, is_mechanical, send_back, settle, submit};
pub use task::{Standing, Task, next};
