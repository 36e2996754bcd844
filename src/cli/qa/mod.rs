//! `novel qa`

mod inputs;
mod view;

use std::path::PathBuf;

use serde_json::json;

use super::drive;
use super::envelope::Exit;
use super::input::EncodingArg;
use super::outcome::Outcome;
use super::session::Session;
use crate::book::{Book, NewBook, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::planner::decisions;
use crate::stages::qa::case::Setup;
use crate::stages::qa::evidence::Evidence;
use crate::stages::qa::ledger::{self, Incident};
use crate::stages::qa::profile::{self, Profile};
use crate::stages::qa::{self, Overall, Report, Subject, Work, report, tasks};
use crate::task::{DecisionKind, Job, Resolution};
use crate::text::Fingerprint;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,

    #[command(flatten)]
    target: Target,

    /// story, music, image, video, or the path of your own
    #[arg(long, value_name = "NAME|PATH", default_value = profile::DEFAULT)]
    profile: PathBuf,

    /// A folder of three passages that set the bar [default: working/qa/controls]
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
    /// One file, instead of the book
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

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    match &args.verb {
        Some(Verb::Status(target)) => status(target, session),
        Some(Verb::Override { target, why }) => lift(target, why, session),
        None => assess(args, session),
    }
}

fn assess(args: &Args, session: &Session) -> Result<Outcome> {
    let (choice, profile) = inputs::profile(&args.target.encoding.files(session), &args.profile)?;
    let text = match &args.target.file {
        Some(path) => inputs::text(&args.target.encoding.files(session), path)?,
        None => String::new(),
    };
    if args.measure_only {
        return measure(&args.target, &profile, &text, session);
    }
    let controls = match &args.controls {
        Some(folder) => inputs::controls(&args.target.encoding.files(session), folder, &profile)?,
        None => Vec::new(),
    };
    let setup = Setup {
        profile: choice,
        controls,
        text,
    };
    judge(args, setup, session)
}

impl Target {
    /// The subject that the line names, if it names one.
    fn named(&self, book: &Book, session: &Session) -> Result<Option<Subject>> {
        if let Some(path) = &self.file {
            return Ok(Some(Subject::File(inputs::label(path, &session.root))));
        }
        let chapter = |number| book.require_chapter(number).map(Subject::Chapter);
        self.chapter.map(chapter).transpose()
    }

    /// Whether a lone file still holds the text that was judged. Only a file named on the line
    /// is opened, never one that the book's records name.
    fn is_unchanged(&self, session: &Session, book: &Book, subject: &Subject) -> Result<bool> {
        match &self.file {
            Some(path) if session.root.join(path).is_file() => Ok(Fingerprint::of_prose(
                &inputs::text(&self.encoding.files(session), path)?,
            ) == subject
                .fingerprint(book)?),
            _ => Ok(true),
        }
    }

    /// With nothing named: the book if `prefer` likes its standing, else what was last judged.
    fn or_latest(
        &self,
        book: &Book,
        session: &Session,
        prefer: fn(&qa::Standing) -> bool,
    ) -> Result<Subject> {
        if let Some(subject) = self.named(book, session)? {
            return Ok(subject);
        }
        let last = report::last_subject(book)?.unwrap_or_default();
        let judged = qa::standing(book, &last)?;
        let use_last = !prefer(&qa::standing(book, &Subject::Book)?) && judged.report.is_some();
        Ok(if use_last { last } else { Subject::Book })
    }
}

fn measure(target: &Target, profile: &Profile, text: &str, session: &Session) -> Result<Outcome> {
    let project = session.project();
    if let Some(path) = target.file.as_ref().filter(|_| !project.exists()) {
        let name = inputs::label(path, &session.root);
        let work = Work::of_file(&name, text);
        let report = Report::new(profile, &work, Evidence::measured(profile, &work), &[]);
        return Ok(verdict(report, Subject::File(name), false));
    }
    let measured = |book: &mut Book| {
        let subject = target.named(book, session)?.unwrap_or_default();
        let work = match &subject {
            Subject::File(name) => Work::of_file(name, text),
            _ => subject.work(book)?,
        };
        let report = tasks::measure_only(book, &subject, profile, &work)?;
        Ok((report.is_published(book, &subject)?, report, subject))
    };
    match project.change(measured) {
        Ok((published, report, subject)) => Ok(verdict(report, subject, published)),
        // A checkout that cannot be written to can still be measured.
        Err(error) if error.kind() == ErrorKind::Io => {
            let (_, report, subject) = project.read(|book| measured(&mut book.clone()))?;
            Ok(verdict(report, subject, false))
        }
        Err(error) => Err(error),
    }
}

fn judge(args: &Args, setup: Setup, session: &Session) -> Result<Outcome> {
    let project = session.project();
    args.drive.ready_models(session)?;
    let prepare = |book: &mut Book| {
        let subject = args.target.named(book, session)?.unwrap_or_default();
        tasks::prepare(book, &subject, setup).map(|()| subject)
    };
    let subject = match &args.target.file {
        Some(path) if !project.exists() => {
            let title = inputs::label(path, &session.root);
            let subject = project.create(
                NewBook {
                    title,
                    ..NewBook::default()
                },
                |book| crate::book::mark_placeholder(book).and_then(|()| prepare(book)),
            )?;
            session.progress("There is no book here, so working/ was made to hold the judgments.");
            subject
        }
        _ => {
            // A run that is judging this subject must not have its profile changed under it.
            let _claim = project.exists().then(|| project.claim_run()).transpose()?;
            project.change(prepare)?
        }
    };
    match drive::run(
        &args.drive,
        session,
        Job::Qa {
            subject: subject.clone(),
        },
    ) {
        Ok(Some(unfinished)) => Ok(unfinished),
        Ok(None) => outcome(&subject, session),
        Err(error) => {
            // The error itself matters more than a failure to write it down.
            let _ = note_failure(&error, &subject, session);
            Err(error)
        }
    }
}

fn note_failure(error: &Error, subject: &Subject, session: &Session) -> Result<()> {
    use ErrorKind::{
        ContextOverflow, Provider, ProviderAuth, ProviderTimeout, ProviderUnavailable,
    };
    if !matches!(
        error.kind(),
        ContextOverflow | Provider | ProviderAuth | ProviderTimeout | ProviderUnavailable
    ) {
        return Ok(());
    }
    let incident = Incident {
        what_broke: "a call to a judge".to_owned(),
        // The ledger is committed with the book, so it takes none of a provider's own words.
        root_cause: qa::verdict::word(error.kind()),
        infra_fix: format!(
            "check the provider with `{}`, then repeat the command",
            Command::Doctor
        ),
        recovered: false,
    };
    session
        .project()
        .change(|book| ledger::record_incident(book, subject.fingerprint(book)?, &incident))
}

/// The end of a QA job.
pub fn outcome(subject: &Subject, session: &Session) -> Result<Outcome> {
    let standing = session.project().read(|book| qa::standing(book, subject))?;
    Ok(match standing.present() {
        Some(report) => verdict(report.clone(), subject.clone(), true),
        None => unjudged(&standing),
    })
}

fn unjudged(standing: &qa::Standing) -> Outcome {
    let result =
        json!({"subject": standing.subject, "overall": standing.overall(), "verdicts": null});
    let next = format!(
        "Run `{}`.",
        String::from_iter(standing.commands().iter().map(ToString::to_string))
    );
    Outcome::new(Exit::Finding, result).messages([standing.summary(), next])
}

fn verdict(report: Report, subject: Subject, published: bool) -> Outcome {
    let mut result = report.result(&subject);
    result["report"] = json!(published.then(|| layout::shown(report::MARKDOWN)));
    Outcome::new(
        Exit::finding_if(report.verdict.overall != Overall::Ship),
        result,
    )
    .message(report.summary(&subject))
    .view(move |page| view::report(page, &report, &subject, published))
}

fn status(target: &Target, session: &Session) -> Result<Outcome> {
    let (standing, chapters, lessons) = session.project().read(|book| {
        let subject = target.or_latest(book, session, |whole| whole.report.is_some())?;
        let chapters = book
            .state()
            .numbers()
            .map(|n| qa::standing(book, &Subject::Chapter(n)));
        let mut chapters = chapters.collect::<Result<Vec<_>>>()?;
        chapters.retain(|chapter| chapter.report.is_some());
        let mut standing = qa::standing(book, &subject)?;
        standing.current &= target.is_unchanged(session, book, &subject)?;
        Ok((standing, chapters, ledger::lessons(book)?.len()))
    })?;
    let currency = |standing: &qa::Standing| match (&standing.report, standing.current) {
        (None, _) => "pending",
        (_, true) => "current",
        (_, false) => "stale",
    };
    let listed = chapters.iter().map(|chapter| {
        json!({"number": chapter.subject.chapter(), "status": currency(chapter), "overall": chapter.overall()})
    });
    let result = json!({
        "subject": standing.subject,
        "status": currency(&standing),
        "overall": standing.overall(),
        "verdicts": standing.present().map(|report| report.verdict.verdicts),
        "holds": standing.holds,
        "last": standing.report.as_ref().map(|report| report.result(&standing.subject)),
        "chapters": Vec::from_iter(listed),
        "lessons": lessons,
        "commands": standing.commands(),
    });
    Ok(Outcome::success(result)
        .message(standing.summary())
        .view(move |page| view::status(page, &standing, &chapters, lessons)))
}

fn lift(target: &Target, why: &str, session: &Session) -> Result<Outcome> {
    let subject = session.project().change(|book| {
        let waits = |whole: &qa::Standing| {
            whole
                .overall()
                .is_some_and(|overall| overall != Overall::Ship)
        };
        let subject = target.or_latest(book, session, waits)?;
        // A hold for a human is about a person, so it can be decided whatever the text is now.
        let held = !qa::standing(book, &subject)?.holds.is_empty();
        if !held && !target.is_unchanged(session, book, &subject)? {
            let hint = format!("Run `{}` again first.", subject.command());
            return Err(Error::refused(
                format!("{subject} has changed since QA judged it"),
                hint,
            ));
        }
        let name = tasks::subject_name(&subject);
        decisions::resolve(
            book,
            &Resolution {
                kind: DecisionKind::Qa,
                subject: name,
                why: why.to_owned(),
            },
        )?;
        Ok(subject)
    })?;
    let standing = session
        .project()
        .read(|book| qa::standing(book, &subject))?;
    let result = json!({
        "subject": subject,
        "why": why,
        "overall": standing.overall(),
        "verdicts": standing.present().map(|report| report.verdict.verdicts),
        "findings": standing.present().map(|report| &report.verdict.findings),
    });
    Ok(Outcome::success(result)
        .messages(["Your decision is recorded.".to_owned(), standing.summary()]))
}
