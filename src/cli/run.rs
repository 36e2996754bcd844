//! `novel run`

use std::path::PathBuf;

use super::input::PremiseArgs;
use super::outcome::Outcome;
use super::session::Session;
use super::{drive, estimate};
use crate::api::start::BookRequest;
use crate::api::voice::Style;
use crate::book::DEFAULT_TARGET;
use crate::book::Effort;
use crate::book::state::checked_target;
use crate::book::style::{Spelling, Tense};
use crate::error::Result;
use crate::run::estimate::Intent;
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

    /// The kind of book, such as thriller or "romantic comedy"
    #[arg(long)]
    genre: Option<String>,

    /// How much work the book is given; the book remembers it [default for a new book: standard]
    #[arg(long, value_enum, value_name = "LEVEL")]
    effort: Option<Effort>,

    /// Pause for your approval; may be repeated, and the book remembers it
    #[arg(long, value_enum, value_name = "WHEN", value_delimiter = ',')]
    approve: Vec<crate::book::Pause>,

    /// A few pages of your own prose for the writer to imitate, in any format that import reads
    #[arg(long, value_name = "FILE")]
    voice: Option<PathBuf>,

    /// Who tells the story, such as "first person, Mara"; the book remembers it
    #[arg(long, value_name = "TEXT")]
    viewpoint: Option<String>,

    /// The tense of the narration; the book remembers it
    #[arg(long, value_enum, ignore_case = true)]
    tense: Option<Tense>,

    /// The spelling of the prose; the book remembers it
    #[arg(long, value_enum, ignore_case = true)]
    spelling: Option<Spelling>,

    /// A limit on content, such as "no harm to animals"; each one is added to the book's
    #[arg(long = "limit", value_name = "TEXT")]
    limits: Vec<String>,

    /// Write only a plain draft, with no plans or readers, for `novel compare` to measure against
    #[arg(long, conflicts_with_all = ["estimate", "no_gate", "allow_edits", "allow_rewrite"])]
    plain: bool,

    /// Forecast the calls, tokens and cost of the rest of the book, and make no call
    #[arg(long)]
    estimate: bool,

    /// Skip the quality gate and QA
    #[arg(long)]
    no_gate: bool,

    /// What to do when the gate hands a chapter to you
    #[arg(long, value_enum, value_name = "WHAT", default_value = "continue")]
    on_escalation: Escalation,

    /// Leave the fixes to imported chapters as suggestions for `novel review`
    #[arg(long, conflicts_with_all = ["plain", "allow_edits", "allow_rewrite"])]
    suggest: bool,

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
    let options = BookOptions {
        no_gate: args.no_gate,
        on_escalation: match args.on_escalation {
            Escalation::Continue => OnEscalation::Continue,
            Escalation::Stop => OnEscalation::Stop,
        },
        allow_edits: args.allow_edits,
        allow_rewrite: args.allow_rewrite,
        suggest: args.suggest,
    };
    let premise = args.premise.read(session)?;
    if args.estimate {
        let intent = Intent {
            premise,
            effort: args.effort,
            options,
        };
        let target = target.unwrap_or(DEFAULT_TARGET);
        return estimate::run(&args.drive.models, session, target, &intent);
    }
    let sample = (args.voice.as_ref()).map(|file| session.project().read_sample(file));
    let style = Style {
        sample: sample.transpose()?,
        viewpoint: args.viewpoint.clone(),
        tense: args.tense,
        spelling: args.spelling,
        limits: args.limits.clone(),
    };
    let models = args.drive.ready_models(session)?;
    let request = BookRequest {
        premise,
        title: args.title.clone(),
        target,
        genre: args.genre.clone(),
        effort: args.effort,
        style,
        usual_effort: models.usual_effort(),
    };
    let notes = session.project().start_or_resume(request)?;
    notes.iter().for_each(|note| session.progress(note));
    session.project().set_pauses(&args.approve)?;
    if args.plain {
        let paused = drive::run(&args.drive, session, Job::PlainDraft)?;
        return paused.map_or_else(|| plain_outcome(session), Ok);
    }
    let outcome = args
        .drive
        .drive_book(&models, session, &Job::Book(options))?;
    let outcome = outcome.messages(notes);
    match args.suggest {
        true => super::review::with_count(outcome, session.project()),
        false => Ok(outcome),
    }
}

pub fn plain_outcome(session: &Session) -> Result<Outcome> {
    let draft = session.project().plain_draft()?;
    let message = format!(
        "The plain draft has {} words, in {}.",
        draft.words, draft.path
    );
    Ok(Outcome::success(draft).message(message))
}
