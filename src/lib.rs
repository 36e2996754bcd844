//! `novel` takes a premise, or an author's draft, to a finished and critiqued book.
//!
//! A book is a folder of plain files, and a [`Project`] is a handle on that folder. Each method
//! reads the files afresh and makes its change as one commit, so a program may stop at any point,
//! and the `novel` command can go on with the same book.
//!
//! The engine plans one [`Task`] at a time and checks each reply. There are two ways to answer.
//! Implement [`Provider`] and call [`Project::run`], which records the tokens of each call and never
//! pays for a reply twice; `docs/examples/own_provider.rs` is a whole program that does. Or take
//! the tasks yourself:
//!
//! ```no_run
//! use novel::{Format, NewBook, Project};
//!
//! # fn ask_a_model(_: &str) -> String { unimplemented!() }
//! let project = Project::open("my-book");
//! let mut new = NewBook::new("Slack Water", 6_000);
//! new.premise = Some("A ferry pilot hides a debt from her crew.".to_owned());
//! project.start(new)?;
//!
//! let mut next = project.next()?;
//! while let Some(task) = next.tasks.first() {
//!     // A task with no role is done by code, and takes an empty reply.
//!     let reply = task.role.map(|_| ask_a_model(task.prompt())).unwrap_or_default();
//!     next = project.submit(&task.id, &reply)?.next;
//! }
//! for decision in &next.decisions {
//!     println!("{} Try: {:?}", decision.reason, decision.commands());
//! }
//! if project.done(true)?.holds() {
//!     project.export(Format::Epub, "slack-water.epub")?;
//! }
//! # Ok::<(), novel::Error>(())
//! ```
//!
//! To begin from a draft instead, call [`Project::import`]. [`Project::lint`] needs no model.
//!
//! Every item here keeps working in later releases. They may add fields and variants, so make a
//! struct with its constructor or `default()`, and then set its fields. Implementations of `clap`'s
//! and `strum`'s traits are for the command line, and may change.

#![warn(missing_docs)]

/// Shows each variant of an enum under the name that it is stored with.
macro_rules! displayed_as_stored {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

/// Lets `#[serde(try_from = "String")]` read a type through its `FromStr`.
macro_rules! stored_as_parsed {
    ($name:ty) => {
        impl TryFrom<String> for $name {
            type Error = <Self as std::str::FromStr>::Err;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    };
}

mod api;
mod book;
mod chapters;
mod cli;
mod command;
mod error;
mod files;
mod formats;
mod lint;
mod markdown;
mod planner;
mod progress;
mod prompt;
mod provider;
mod references;
mod report;
mod run;
mod stages;
mod storage;
mod task;
#[cfg(test)]
mod testing;
mod text;

pub use self::api::export::Exported;
pub use self::api::import::{ImportOptions, ImportReport};
pub use self::api::lint::summary::{LintHit, LintReport};
pub use self::api::run::RunOptions;
pub use self::api::tasks::Submission;
pub use self::book::{Effort, NewBook, Project, Role};
pub use self::error::{Error, ErrorKind, Result};
pub use self::formats::write::Format;
pub use self::planner::Next;
pub use self::progress::done::Done;
pub use self::provider::{Caller, Failure, Provider, Reply, Request};
pub use self::run::{RunReport, RunStatus};
pub use self::task::{Decision, Task};
pub use self::text::Encoding;

/// Runs the command line of this process, and returns its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
