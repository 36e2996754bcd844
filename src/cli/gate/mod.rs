//! `novel gate`

mod calibrate;
mod history;
mod settings;
mod status;
mod verdict;

use std::str::FromStr;

pub use self::calibrate::outcome as calibration_outcome;
use self::status::Summary;
pub use self::verdict::outcome;
use super::drive;
use super::outcome::Outcome;
use super::session::Session;
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::planner::decisions;
use crate::stages::gate::{self, Status, tasks};
use crate::task::{DecisionKind, GateJob, Job, Resolution};

#[derive(clap::Args)]
#[command(override_usage = "novel gate <CHAPTER|all> [OPTIONS]\n       novel gate <COMMAND>")]
pub struct Args {
    /// A chapter's number, or `all` for every chapter that has prose
    #[arg(value_name = "CHAPTER|all")]
    target: Option<Target>,

    /// Critique, and change no prose
    #[arg(long, conflicts_with_all = ["allow_edits", "allow_rewrite"])]
    evaluate_only: bool,

    /// Let a model make line edits to an imported chapter
    #[arg(long)]
    allow_edits: bool,

    /// Let a model also write an imported chapter again, whole
    #[arg(long)]
    allow_rewrite: bool,

    #[command(flatten)]
    drive: drive::Args,

    #[command(subcommand)]
    command: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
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
struct Target(Option<u32>);

impl FromStr for Target {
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
            || self.allow_edits
            || self.allow_rewrite
            || self.drive != drive::Args::default()
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    let command = match (args.target, &args.command) {
        (Some(Target(chapter)), None) => return run_job(args, chapter, session),
        (None, Some(command)) if !args.has_job_options() => command,
        (None, Some(_)) => {
            let hint = format!(
                "Put a command's own options after it; see `{}`.",
                Command::GateHelp
            );
            return Err(Error::usage(
                "the options before this command would have no effect",
                hint,
            ));
        }
        _ => {
            let hint = format!(
                "Try `{}`, `{}` or `{}`.",
                Command::Gate(1),
                Command::GateAll,
                Command::GateStatus
            );
            return Err(Error::usage("name either a chapter or a command", hint));
        }
    };
    match command {
        Verb::Status => project.read(status::status),
        Verb::Systemic => project.read(status::systemic),
        Verb::Thresholds => project.read(settings::thresholds),
        Verb::Set(args) => project.change(|book| settings::set(book, args)),
        Verb::History { chapter } => {
            project.read(|book| history::history(book, book.require_chapter(*chapter)?))
        }
        Verb::Accept { chapter, why } => project.change(|book| accept(book, *chapter, why)),
        Verb::Reset { chapter } => project.change(|book| reset(book, *chapter)),
        Verb::Calibrate(args) => calibrate::run(args, session),
    }
}

fn accept(book: &mut Book, chapter: u32, why: &str) -> Result<Outcome> {
    let resolution = Resolution {
        kind: DecisionKind::Escalation,
        subject: book.require_chapter(chapter)?.to_string(),
        why: why.to_owned(),
    };
    decisions::resolve(book, &resolution)?;
    let summary = Summary::of(book, chapter)?;
    let fate = match summary.status {
        Status::Passing => "passes, so there is nothing to overrule",
        _ => "is accepted as it stands. An edit to it will reopen the gate",
    };
    Ok(Outcome::success(summary).message(format!("Chapter {chapter} {fate}.")))
}

fn reset(book: &mut Book, chapter: u32) -> Result<Outcome> {
    tasks::reset(book, book.require_chapter(chapter)?)?;
    let message = format!(
        "Chapter {chapter} has a new budget. Run `{}`.",
        Command::Gate(chapter)
    );
    Ok(Outcome::success(Summary::of(book, chapter)?).message(message))
}

fn run_job(args: &Args, chapter: Option<u32>, session: &Session) -> Result<Outcome> {
    let Args {
        evaluate_only,
        allow_edits,
        allow_rewrite,
        ..
    } = *args;
    let job = GateJob {
        chapter,
        evaluate_only,
        allow_edits,
        allow_rewrite,
    };
    session.project().read(|book| require_prose(book, &job))?;
    match drive::run(&args.drive, session, Job::Gate(job.clone()))? {
        Some(paused) => Ok(paused),
        None => session.project().read(|book| outcome(book, &job)),
    }
}

fn require_prose(book: &Book, job: &GateJob) -> Result<()> {
    let hint = format!(
        "Write it, or have it written with `{}`, or bring it in with `{}`.",
        Command::Run,
        Command::Import
    );
    let Some(chapter) = job.chapter else {
        let drafted = !job.chapters(book)?.is_empty();
        return drafted
            .then_some(())
            .ok_or_else(|| Error::refused("no chapter has prose to judge", hint));
    };
    if book.draft(book.require_chapter(chapter)?)?.has_prose()
        || gate::standing(book, chapter)?.history.rewrite.is_some()
    {
        return Ok(());
    }
    let error = Error::refused(format!("chapter {chapter} has no prose to judge"), hint);
    Err(error.at(layout::shown(&layout::draft(chapter))))
}
