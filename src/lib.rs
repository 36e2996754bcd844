//! `novel` takes a premise, or an author's draft, to a finished and critiqued book.
//!
//! The command line is the stable interface, so the library exports only its entry point.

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

/// Runs the command line of this process, and returns its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
