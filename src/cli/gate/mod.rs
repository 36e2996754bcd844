//! `novel gate`

mod calibrate;
mod continuity;
mod history;
mod result;
mod settings;
mod status;

use std::str::FromStr;

pub use self::calibrate::outcome as calibration_outcome;
pub use self::result::outcome;
use super::drive;
use super::outcome::Outcome;
use super::session::Session;
use crate::api;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::gate::state_yaml::warn_of_unread_settings;
use crate::stages::gate::{self, GateStatus, summary};
use crate::task::{GateJob, Job};

#[derive(clap::Args)]
#[command(override_usage = "novel gate <CHAPTER|all> [OPTIONS]\n       novel gate <COMMAND>")]
pub struct Args {
    /// A chapter's number, or `all` for every chapter that has prose
    #[arg(value_name = "CHAPTER|all")]
    target: Option<Chapters>,

    /// Critique, and change no prose
    #[arg(long, conflicts_with_all = ["allow_edits", "allow_rewrite"])]
    evaluate_only: bool,

    /// Only look for contradictions: no scores, and no change to the prose
    #[arg(long, conflicts_with_all = ["allow_edits", "allow_rewrite"])]
    continuity_only: bool,

    /// Critique, and leave the fixes as suggestions for `novel review`
    #[arg(long, conflicts_with_all = ["evaluate_only", "continuity_only", "allow_edits", "allow_rewrite"])]
    suggest: bool,

    /// Let a model make line edits to an imported chapter
    #[arg(long)]
    allow_edits: bool,

    /// Let a model also write an imported chapter again, whole
    #[arg(long)]
    allow_rewrite: bool,

    #[command(flatten)]
    drive: drive::Args,

    #[command(subcommand)]
    command: Option<GateVerb>,
}

#[derive(clap::Subcommand)]
enum GateVerb {
    /// Show where every chapter stands
    Status,
    /// Show the thresholds in force, and the six profiles
    Thresholds,
    /// Change a threshold for this book
    Set(settings::Args),
    /// Show a chapter's evaluations, and what became of each edit
    History {
        /// The chapter's number
        chapter: u32,
    },
    /// Show the faults that several chapters share
    Systemic,
    /// Let a failed chapter through as it stands
    Accept {
        /// The chapter's number
        chapter: u32,
        /// The reason, which `novel done --strict` shows
        #[arg(long, value_name = "TEXT")]
        why: String,
    },
    /// Give a chapter a new budget of revisions; its history is kept
    Reset {
        /// The chapter's number
        chapter: u32,
    },
    /// Test whether your models notice a damaged passage (15 calls)
    Calibrate(calibrate::Args),
}

/// One chapter, or all of them.
#[derive(Clone, Copy)]
struct Chapters(Option<u32>);

impl FromStr for Chapters {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "all" => Ok(Self(None)),
            _ => word
                .parse()
                .map(|number| Self(Some(number)))
                .map_err(|_| "expected a chapter's number, `all` or a command"),
        }
    }
}

impl Args {
    fn has_job_options(&self) -> bool {
        self.evaluate_only
            || self.continuity_only
            || self.suggest
            || self.allow_edits
            || self.allow_rewrite
            || self.drive != drive::Args::default()
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    match (args.target, &args.command) {
        (Some(Chapters(chapter)), None) => run_job(args, chapter, session),
        (None, Some(verb)) if !args.has_job_options() => {
            let outcome = run_verb(verb, session);
            warn_of_unread_settings(session.project());
            outcome
        }
        (None, Some(_)) => {
            let help = Command::GateHelp;
            let hint = format!("Put a command's own options after it; see `{help}`.");
            let message = "the options before this command would have no effect";
            Err(Error::usage(message, hint))
        }
        _ => {
            let (one, all, status) = (Command::Gate(1), Command::GateAll, Command::GateStatus);
            let hint = format!("Try `{one}`, `{all}` or `{status}`.");
            Err(Error::usage("name either a chapter or a command", hint))
        }
    }
}

fn run_verb(verb: &GateVerb, session: &Session) -> Result<Outcome> {
    let project = session.project();
    match verb {
        GateVerb::Status => api::gate::overview(project).map(status::overview),
        GateVerb::Systemic => summary::shared_faults(project).map(status::systemic),
        GateVerb::Thresholds => gate::settings::thresholds(project).map(settings::thresholds),
        GateVerb::Set(args) => settings::set(args, project),
        GateVerb::History { chapter } => {
            api::gate::history(project, *chapter).map(history::outcome)
        }
        GateVerb::Accept { chapter, why } => {
            let summary = api::gate::accept(project, *chapter, why)?;
            let told = match summary.status {
                GateStatus::Passing => "passes, so there is nothing to overrule",
                _ => "is accepted as it stands. An edit to it will reopen the gate",
            };
            Ok(Outcome::success(summary).message(format!("Chapter {chapter} {told}.")))
        }
        GateVerb::Reset { chapter } => {
            let next = Command::Gate(*chapter);
            let message = format!("Chapter {chapter} has a new budget. Run `{next}`.");
            Ok(Outcome::success(summary::reset(project, *chapter)?).message(message))
        }
        GateVerb::Calibrate(args) => calibrate::run(args, session),
    }
}

fn run_job(args: &Args, chapter: Option<u32>, session: &Session) -> Result<Outcome> {
    let job = GateJob {
        chapter,
        evaluate_only: args.evaluate_only || args.continuity_only || args.suggest,
        continuity_only: args.continuity_only,
        suggest: args.suggest,
        allow_edits: args.allow_edits,
        allow_rewrite: args.allow_rewrite,
    };
    job.require_prose(session.project())?;
    match drive::run(&args.drive, session, Job::Gate(job.clone()))? {
        Some(paused) => Ok(paused),
        None => outcome(session.project(), &job),
    }
}
