//! The planner, which maps what is on disk to the next tasks, and takes their replies.
//!
//! It sets the order of the stages. Nothing here calls a model or touches a disk. Every driver
//! repeats [`next`] and [`submit`], so an agent, an API and a recording make the same book from
//! the same replies.

mod batch;
mod chapter;
pub mod decisions;
mod final_pass;
mod jobs;
mod next;
mod submit;
#[cfg(test)]
pub mod tests;
mod whole_book;

pub use self::batch::Batch;
pub use self::jobs::decisions_of;
pub use self::next::{Next, next};
pub use self::submit::{ReplyStatus, is_mechanical, send_back, settle, submit};
