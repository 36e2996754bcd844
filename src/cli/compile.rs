//! `novel compile`

use serde_json::json;

use super::envelope::Exit;
use super::outcome::Outcome;
use super::session::Session;
use crate::book::{Book, Compiled, compiled, layout};
use crate::command::Command;
use crate::error::Result;
use crate::text::grouped;

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing; exit 4 if compiled.md is missing or differs from the drafts
    #[arg(long, conflicts_with_all = ["format", "output", "cover"])]
    check: bool,

    #[command(flatten)]
    export: super::export::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    if let Some(format) = args.export.format()? {
        return super::export::run(&args.export, format, session);
    }
    match args.check {
        true => session.project().read(check),
        false => session.project().change(compile),
    }
}

fn compile(book: &mut Book) -> Result<Outcome> {
    let before = compiled::compiled(book)?;
    let bytes = compiled::compile(book)?;
    let (path, chapters) = (layout::shown(layout::COMPILED), book.state().chapters.len());
    let message = format!(
        "Compiled {} words into {path}.",
        grouped(book.words()? as u64)
    );
    if before != Compiled::Current {
        book.log(&message);
    }
    Ok(
        Outcome::success(json!({"compiled": path, "chapters": chapters, "bytes": bytes}))
            .message(message),
    )
}

fn check(book: &Book) -> Result<Outcome> {
    compiled::require_manifest(book)?;
    let (path, compiled) = (layout::shown(layout::COMPILED), compiled::compiled(book)?);
    let message = match compiled {
        Compiled::Current => format!("{path} matches the drafts."),
        Compiled::Stale => format!(
            "{path} differs from the drafts. Run `{}`.",
            Command::Compile
        ),
        Compiled::Absent => format!("{path} is missing. Run `{}`.", Command::Compile),
    };
    let diverged = compiled != Compiled::Current;
    let result =
        json!({"checked": path, "chapters": book.state().chapters.len(), "diverged": diverged});
    Ok(Outcome::new(Exit::finding_if(diverged), result).message(message))
}
