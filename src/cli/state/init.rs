//! `novel state init`

use std::path::PathBuf;

use serde_json::json;

use crate::cli::files::read_premise;
use crate::cli::outcome::Outcome;
use crate::cli::page::Tone;
use crate::cli::session::Session;
use crate::error::Result;
use crate::project::{DEFAULT_TARGET, NewBook};
use crate::state::checked_target;
use crate::text::grouped;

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

    /// What the book is about
    #[arg(long, value_name = "TEXT", conflicts_with = "premise_file")]
    premise: Option<String>,

    /// Read the premise from PATH, or from standard input for -
    #[arg(long, value_name = "PATH")]
    premise_file: Option<PathBuf>,

    /// The shelf that the book belongs on, such as literary or thriller
    #[arg(long)]
    genre: Option<String>,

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
        premise: read_premise(args.premise.as_deref(), args.premise_file.as_deref())?,
        author: args.author.clone(),
        language: args.language.clone(),
        genre: args.genre.clone(),
    };
    let novel = session
        .project()
        .create(new, |book| Ok(book.state().novel.clone()))?;
    let words = grouped(novel.target_word_count as u64);
    let message = format!(
        "Started \"{}\" in working/, aiming at {words} words.",
        novel.title
    );
    let result = json!({"working_dir": "working", "slug": novel.slug});
    Ok(Outcome::success(result).message(&message).view(|page| {
        page.line(Tone::Good.on(message));
        page.line("Take it one task at a time, or let a model write it:");
        page.command("novel next");
        page.command("novel run --provider SPEC");
    }))
}
