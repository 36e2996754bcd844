//! `novel qa`

mod view;

use std::path::PathBuf;

use super::drive;
use super::envelope::Exit;
use super::input::EncodingArg;
use super::outcome::Outcome;
use super::session::Session;
use crate::api;
use crate::error::Result;
use crate::stages::qa::commands::{self, Assessed, QaTarget};
use crate::stages::qa::verdict::Overall;
use crate::task::{Job, Subject};
use crate::text::listed;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,

    #[command(flatten)]
    target: Target,

    /// story, music, image, video, or the path of your own [default: story]
    #[arg(long, value_name = "NAME|PATH")]
    profile: Option<PathBuf>,

    /// A folder of three or more passages that set the bar [default: working/qa/controls]
    #[arg(long, value_name = "DIR", conflicts_with = "measure_only")]
    controls: Option<PathBuf>,

    /// Run the measured checks alone: needs no model, and never says SHIP
    #[arg(long)]
    measure_only: bool,

    #[command(flatten)]
    drive: drive::Args,
}

#[derive(clap::Args)]
struct Target {
    /// A file of one or more pieces, or the folder of a run, instead of the book
    file: Option<PathBuf>,

    /// One chapter, instead of the book
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "file",
        allow_negative_numbers = true
    )]
    chapter: Option<i64>,
    #[command(flatten)]
    encoding: EncodingArg,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Show the last verdict, and whether it still applies
    Status(Target),
    /// For a person: lift a HOLD or a judged REPAIR, and record why
    Override {
        #[command(flatten)]
        target: Target,

        /// The reason, which the report and `novel done --strict` show
        #[arg(long, value_name = "TEXT")]
        why: String,
    },
}

impl Target {
    fn resolve(&self, session: &Session) -> QaTarget {
        QaTarget {
            files: self.encoding.files(session),
            file: self.file.clone(),
            chapter: self.chapter,
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    match &args.verb {
        Some(Verb::Status(target)) => {
            let overview = commands::overview(project, &target.resolve(session))?;
            Ok(Outcome::success(&overview)
                .message(overview.status.summary())
                .view(move |page| view::status(page, &overview)))
        }
        Some(Verb::Override { target, why }) => {
            let done = api::qa::override_verdict(project, &target.resolve(session), why)?;
            let messages = ["Your decision is recorded.".into(), done.status.summary()];
            Ok(Outcome::success(done).messages(messages))
        }
        None if args.measure_only => {
            let target = args.target.resolve(session);
            commands::measure_only(project, &target, args.profile.as_deref()).map(verdict)
        }
        None => judge(args, session),
    }
}

fn judge(args: &Args, session: &Session) -> Result<Outcome> {
    let (project, target) = (session.project(), args.target.resolve(session));
    let setup = commands::read_setup(
        project,
        &target,
        args.profile.as_deref(),
        args.controls.as_deref(),
    )?;
    args.drive.ready_models(session)?;
    let had_book = project.exists();
    let subject = commands::begin(project, &target, setup)?;
    if !had_book {
        session.progress("There is no book here, so working/ was made to hold the judgments.");
    }
    let job = Job::Qa {
        subject: subject.clone(),
    };
    // The error itself matters more than a failure to write it down.
    let unfinished = drive::run(&args.drive, session, job)
        .inspect_err(|error| drop(commands::note_failed_call(project, &subject, error)))?;
    unfinished.map_or_else(|| outcome(&subject, session), Ok)
}

/// The end of a QA job.
pub fn outcome(subject: &Subject, session: &Session) -> Result<Outcome> {
    let status = commands::status_of(session.project(), subject)?;
    if let Some(report) = status.present() {
        return Ok(verdict(Assessed::new(
            subject.clone(),
            report.clone(),
            true,
        )));
    }
    let next = format!("Run `{}`.", listed(status.commands()));
    Ok(Outcome::new(Exit::Finding, &status).messages([status.summary(), next]))
}

fn verdict(assessed: Assessed) -> Outcome {
    let exit = Exit::finding_if(assessed.report.verdict.overall != Overall::Ship);
    Outcome::new(exit, &assessed)
        .message(assessed.report.summary(&assessed.subject))
        .view(move |page| view::report(page, &assessed))
}
