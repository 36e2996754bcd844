//! `novel` takes a premise, or an author's draft, to a finished and critiqued book.
//!
//! The command line is the stable interface, so the library exports only its entry point.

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
