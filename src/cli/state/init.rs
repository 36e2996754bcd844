//! `novel state init`

use crate::book::Effort;
use crate::book::state::checked_target;
use crate::book::{DEFAULT_TARGET, NewBook};
use crate::cli::input::PremiseArgs;
use crate::cli::outcome::Outcome;
use crate::cli::page::Tone;
use crate::cli::session::Session;
use crate::command::Command;
use crate::error::Result;
use crate::progress::verbs::{self, Changed};

#[derive(clap::Args)]
pub struct Args {
    /// A working title will do
    #[arg(long)]
    title: String,

    /// A short name for files [default: made from the title]
    #[arg(long)]
    slug: Option<String>,

    /// The length to aim at
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TARGET as i64, allow_negative_numbers = true)]
    target_word_count: i64,

    #[command(flatten)]
    premise: PremiseArgs,

    /// The shelf that the book belongs on, such as literary or thriller
    #[arg(long)]
    genre: Option<String>,

    /// How much work the book is given
    #[arg(long, value_enum, value_name = "LEVEL")]
    effort: Option<Effort>,

    /// The name for the title page
    #[arg(long, value_name = "NAME")]
    author: Option<String>,

    /// A language tag, such as en-GB or fr
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let new = NewBook {
        title: args.title.clone(),
        slug: args.slug.clone(),
        target_word_count: checked_target(args.target_word_count)?,
        premise: args.premise.read(session)?,
        author: args.author.clone(),
        language: args.language.clone(),
        genre: args.genre.clone(),
        effort: args.effort.unwrap_or(NewBook::default().effort),
    };
    let Changed { values, summary } = verbs::init(session.project(), new)?;
    let message = summary.concat();
    let note = session.project().genre_note()?;
    let outcome = Outcome::success(values).message(&message);
    Ok(outcome.messages(note.clone()).view(|page| {
        page.line(Tone::Good.on(message));
        if let Some(note) = note {
            page.line(Tone::Warn.on(note));
        }
        page.line("Take it one task at a time, or let a model write it:");
        page.command(&Command::Next);
        page.command(&Command::RunWithProvider);
    }))
}
