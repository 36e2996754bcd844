//! `novel run`

use super::input::PremiseArgs;
use super::outcome::Outcome;
use super::session::Session;
use super::{drive, estimate};
use crate::book::state::{Phase, checked_target};
use crate::book::{Author, Book, DEFAULT_TARGET, NewBook, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::task::{BookOptions, Job, OnEscalation};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    premise: PremiseArgs,

    /// The title of a new book
    #[arg(long)]
    title: Option<String>,

    /// The length of a new book [default: 80000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    target_word_count: Option<i64>,

    /// Forecast the calls, tokens and cost of the rest of the book, and make no call
    #[arg(long)]
    estimate: bool,

    /// Skip the quality gate and QA
    #[arg(long)]
    no_gate: bool,

    /// What to do when the gate hands a chapter to you
    #[arg(long, value_enum, value_name = "WHAT", default_value = "continue")]
    on_escalation: Escalation,

    /// Let models patch imported chapters
    #[arg(long)]
    allow_edits: bool,

    /// Let models rewrite imported chapters whole
    #[arg(long)]
    allow_rewrite: bool,

    #[command(flatten)]
    drive: drive::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Escalation {
    Continue,
    Stop,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let target = args.target_word_count.map(checked_target).transpose()?;
    if args.estimate {
        return estimate::run(
            &args.drive.models,
            session,
            target.unwrap_or(DEFAULT_TARGET),
            !args.no_gate,
        );
    }
    let options = BookOptions {
        no_gate: args.no_gate,
        on_escalation: match args.on_escalation {
            Escalation::Continue => OnEscalation::Continue,
            Escalation::Stop => OnEscalation::Stop,
        },
        allow_edits: args.allow_edits,
        allow_rewrite: args.allow_rewrite,
    };
    let premise = args.premise.read(session)?;
    let models = args.drive.ready_models(session)?;
    let notes = match session.project().is_taken() {
        true => session
            .project()
            .change(|book| args.resume(book, premise, target))?,
        false => args.start(session, premise, target).map(|()| Vec::new())?,
    };
    notes.iter().for_each(|note| session.progress(note));
    let report = args.drive.drive(&models, session, Job::Book(options))?;
    Ok(drive::outcome(report, session)?.messages(notes))
}

impl Args {
    fn start(
        &self,
        session: &Session,
        premise: Option<String>,
        target: Option<usize>,
    ) -> Result<()> {
        if premise.is_none() && self.title.is_none() {
            return session.project().read(|_| Ok(())).map_err(|error| {
                // Inside another book's folder, the error already names the way out.
                if error.kind() != ErrorKind::NoBook || error.result().get("root").is_some() {
                    return error;
                }
                let hint = format!(
                    "Start one with `{}`, or name a book's folder with `-C DIR`.",
                    Command::RunWithPremise
                );
                Error::new(ErrorKind::NoBook, error.to_string(), hint)
            });
        }
        let mut new = NewBook {
            premise,
            target_word_count: target.unwrap_or(DEFAULT_TARGET),
            ..NewBook::default()
        };
        new.title = self.title.clone().unwrap_or(new.title);
        session.project().create(new, |_| Ok(()))
    }

    /// The command that started a book also resumes it. Returns notes on the flags that it ignored.
    fn resume(
        &self,
        book: &mut Book,
        premise: Option<String>,
        target: Option<usize>,
    ) -> Result<Vec<String>> {
        let seed = book.text(layout::SEED)?.unwrap_or_default();
        if let Some(premise) = premise.filter(|premise| premise != seed.trim()) {
            if !seed.trim().is_empty() || book.state().phase.current != Phase::Premise {
                return Err(Error::refused(
                    "there is already a book here, with another premise",
                    "Leave the premise out to go on with it, or start the new book in another folder.",
                ));
            }
            book.set_author(Author::Person);
            book.write(layout::SEED, premise + "\n")?;
        }
        let state = book.state();
        let title = (self.title.as_deref()).filter(|title| title.trim() != state.novel.title);
        let title = title.map(|_| format!("The book keeps its title, \"{}\".", state.novel.title));
        let target = target
            .filter(|target| *target != state.target())
            .map(|target| {
                let command = Command::StateSetTarget(target);
                format!(
                    "The book keeps its target of {} words; `{command}` changes it.",
                    state.target()
                )
            });
        Ok(title.into_iter().chain(target).collect())
    }
}
