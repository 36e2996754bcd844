//! `novel compile --format`

use std::path::PathBuf;

use super::outcome::Outcome;
use super::session::Session;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::write::Format;
use crate::text::grouped;

#[derive(clap::Args)]
#[group(id = "export")]
pub struct Args {
    /// Export the book instead of writing compiled.md
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Where to write the export [default: exports/SLUG.FORMAT]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// A JPEG or PNG cover for EPUB and HTML [default: `cover` in config.toml]
    #[arg(long, value_name = "PATH")]
    cover: Option<PathBuf>,

    /// Make a DOCX with every note as a comment and every suggestion as a tracked change
    #[arg(long, conflicts_with = "cover")]
    notes: bool,
}

impl Args {
    /// The format that is asked for, by name or by the output's extension.
    pub fn format(&self) -> Result<Option<Format>> {
        let format = self.format.or(self.output.as_deref().and_then(Format::of));
        if self.notes {
            return match format {
                None | Some(Format::Docx) => Ok(Some(Format::Docx)),
                Some(_) => Err(Error::usage(
                    "only a Word file can hold comments and tracked changes",
                    format!("Run `{}`, or leave --notes out.", Command::CompileNotes),
                )),
            };
        }
        if format.is_none() && (self.output.is_some() || self.cover.is_some()) {
            return Err(Error::usage(
                "an export needs a format",
                "Add --format epub, docx or html.",
            ));
        }
        Ok(format)
    }
}

pub fn run(args: &Args, format: Format, session: &Session) -> Result<Outcome> {
    let (output, cover) = (args.output.as_deref(), args.cover.as_deref());
    let exported = match args.notes {
        true => session.project().export_with_notes(output),
        false => session.project().export_with(format, output, cover),
    }?;
    let (words, path) = (grouped(exported.words as u64), exported.path.display());
    let outcome = Outcome::success(&exported).message(format!("Exported {words} words to {path}."));
    Ok(outcome.messages(exported.notes))
}
