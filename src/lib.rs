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

mod cli;
mod config;
mod continuity;
mod envelope;
mod error;
mod gate;
mod manuscript;
mod markdown;
mod plan;
mod progress;
mod project;
mod provider;
mod qa;
mod references;
mod report;
mod reshape;
mod roles;
mod run;
mod slop;
mod state;
#[cfg(test)]
mod testing;
mod text;
mod workspace;

/// Runs the command line of this process, and returns its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
