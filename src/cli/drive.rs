//! The provider flags, and the driving of a job, which `run`, `gate` and `qa` share.

use super::console::Console;
use super::envelope::Exit;
use super::next::{show_decisions, show_task};
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use super::{approve, note, spend};
use crate::book::Role;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::provider::{Environment, Money, Overrides, Price, ProviderConfig, Spec};
use crate::run::{Caps, Choices, Models, Run, RunReport, RunStatus};
use crate::task::Job;
use crate::text::listed;

// The flags that choose models. Clap would show a doc comment as the verb's own description.
#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    // Specs are parsed later, because clap's errors would repeat a command line that holds a key.
    /// anthropic:MODEL, openai:MODEL, openrouter:MODEL, gemini:MODEL, ollama:MODEL,
    /// command:PROGRAM, replay:DIR, none, or a name from your config file (or set NOVEL_PROVIDER)
    #[arg(long, value_name = "SPEC")]
    provider: Option<String>,

    /// Give one role its own provider, as in critic=openai:MODEL; may be repeated
    #[arg(long, value_name = "ROLE=SPEC")]
    role_provider: Vec<String>,

    /// The model's context window [default: 100000; for Ollama 16384]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    window: Option<u32>,

    /// Dollars for a million tokens; a third figure is the price of cached input
    #[arg(long, value_name = "IN,OUT")]
    pub price: Option<Price>,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub models: ModelArgs,

    /// Pause before any call that could take the book's total cost past this
    #[arg(long, value_name = "DOLLARS", help_heading = "Limits")]
    max_cost: Option<Money>,

    /// Pause before any call that could take the book's total of tokens past this
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_tokens: Option<u64>,

    /// Pause after this many replies
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_tasks: Option<usize>,

    /// The most calls to make at once [default: 4 for hosted APIs, else 1]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
}

/// Drives `job`. `None` means that it ended, and its command should report on it.
pub fn run(args: &Args, session: &Session, job: Job) -> Result<Option<Outcome>> {
    let report = args.drive(&args.ready_models(session)?, session, job)?;
    Ok((report.status != RunStatus::Finished).then(|| outcome(report)))
}

pub fn environment(session: &Session) -> Environment {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    Environment {
        directory: session.root.clone(),
        variables: std::env::vars_os().filter_map(text).collect(),
    }
}

impl ModelArgs {
    pub fn choices(&self, environment: &Environment) -> Result<Choices> {
        let parse = |source: &str, text: &str| {
            let hint = format!("Correct it; `{}` lists the forms.", Command::RunHelp);
            text.parse::<Spec>()
                .map_err(|why| Error::usage(format!("{source}: {why}"), hint))
        };
        let provider = match (&self.provider, environment.get("NOVEL_PROVIDER")) {
            (Some(flag), _) => Some(parse("--provider", flag)?),
            (None, variable) => variable
                .map(|text| parse("NOVEL_PROVIDER", text))
                .transpose()?,
        };
        let by_role = self.role_provider.iter().map(|pair| {
            let split = pair.split_once('=').and_then(|(role, spec)| {
                Some((Role::all().find(|known| known.to_string() == role)?, spec))
            });
            let (role, spec) = split.ok_or_else(|| {
                let hint = format!("The roles are {}.", listed(Role::all()));
                Error::usage("--role-provider takes ROLE=SPEC", hint)
            })?;
            Ok((role, parse("--role-provider", spec)?))
        });
        Ok(Choices {
            provider,
            by_role: by_role.collect::<Result<_>>()?,
            overrides: Overrides {
                window: self.window.map(u64::from),
                price: self.price,
            },
        })
    }

    pub fn choose(&self, session: &Session) -> Result<Models> {
        let environment = environment(session);
        let choices = self.choices(&environment)?;
        Models::choose(
            &ProviderConfig::load(environment)?,
            &choices,
            &session.project().config()?,
        )
    }
}

impl Args {
    /// The models, once it is certain that they can be called within the caps. Writes nothing.
    pub fn ready_models(&self, session: &Session) -> Result<Models> {
        let models = self.models.choose(session)?;
        self.caps().check_prices(&models)?;
        models.require_keys()?;
        Ok(models)
    }

    pub fn drive(&self, models: &Models, session: &Session, job: Job) -> Result<RunReport> {
        self.drive_after(0, models, session, job)
    }

    /// Drives the book's own job. At a terminal, it asks for each approval and carries on.
    pub fn drive_book(&self, models: &Models, session: &Session, job: &Job) -> Result<Outcome> {
        let before = Vec::from_iter(session.project().author_notes()?.iter().map(note::message));
        let mut report = self.drive(models, session, job.clone())?;
        while approve::ask(&report.decisions, session)? {
            report = self.drive_after(report.tasks_run, models, session, job.clone())?;
        }
        let mut moved = session.project().author_notes()?;
        moved.retain(|it| {
            let has_decision = report.decisions.iter().any(|open| open.subject == it.id);
            !has_decision && !before.contains(&note::message(it))
        });
        let messages = Vec::from_iter(moved.iter().map(note::message));
        Ok(
            (outcome(report).messages(messages)).preceded_by(move |page| {
                moved.iter().for_each(|it| note::show(page, it));
                page.gap();
            }),
        )
    }

    /// Goes on from the `tasks_run` replies that the same command has already submitted.
    fn drive_after(
        &self,
        tasks_run: usize,
        models: &Models,
        session: &Session,
        job: Job,
    ) -> Result<RunReport> {
        Console::watch(|console| {
            let run = Run {
                project: session.project(),
                models,
                caps: self.caps(),
                max_tasks: self.max_tasks.map(|most| most.saturating_sub(tasks_run)),
                jobs: self.jobs.map_or(models.usual_jobs(), usize::from),
                observer: console,
            };
            let mut report = run.drive(job)?;
            report.tasks_run += tasks_run;
            Ok(report)
        })
    }

    fn caps(&self) -> Caps {
        Caps {
            cost: self.max_cost,
            tokens: self.max_tokens,
        }
    }
}

pub fn outcome(report: RunReport) -> Outcome {
    let headline = headline(&report);
    let (exit, messages) = match &report.task {
        Some(task) => (
            Exit::NotYet,
            vec![headline, format!("Next: {}.", task.summary)],
        ),
        None if report.decisions.is_empty() => (Exit::Success, vec![headline]),
        None => {
            let reasons = report.decisions.iter().map(|it| it.reason.clone());
            (Exit::Finding, reasons.collect())
        }
    };
    let outcome = Outcome::new(exit, &report).messages(messages.clone());
    outcome.view(move |page| show(page, &report, &messages))
}

fn headline(report: &RunReport) -> String {
    match (report.shortfall, report.status) {
        (Some(cap), _) => format!("Paused. {cap} Repeat the command with a higher cap to go on."),
        (_, RunStatus::HandedOff) => format!(
            "No model is chosen for the next task. Repeat the command with one, such as `--provider anthropic:MODEL` or `--provider ollama:MODEL`, or answer the task yourself with `{}`.",
            Command::SubmitAny
        ),
        (_, RunStatus::MaxTasks) => "Paused at --max-tasks. Repeat the command to go on.".into(),
        (_, RunStatus::Finished) => "The book is finished.".into(),
        _ => "Stopped. Repeat the command to go on.".into(),
    }
}

fn show(page: &mut Page, report: &RunReport, messages: &[String]) {
    match (report.status, &report.task) {
        (RunStatus::Finished, _) => {
            page.line(Tone::Good.on("The book is finished: working/manuscript/compiled.md"));
            page.command(&Command::CompileEpub);
        }
        (RunStatus::Decisions, _) => show_decisions(page, &report.decisions),
        (RunStatus::HandedOff, Some(task)) => {
            page.paragraph(0, headline(report));
            show_task(page, task);
        }
        _ => (messages.iter()).for_each(|message| page.paragraph(0, message)),
    }
    if report.spend.calls > 0 {
        page.gap();
        page.line(Tone::Faint.on(format!("So far: {}.", spend::summary(report.spend))));
    }
}
