//! The flags that say how to read what the user hands in.

use std::path::PathBuf;

use super::session::Session;
use crate::error::{Error, Result};
use crate::files::{Cap, Files};
use crate::text::Encoding;

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct EncodingArg {
    /// The encoding of any text file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "LABEL", value_parser = parse_label)]
    pub encoding: Option<Encoding>,
}

fn parse_label(label: &str) -> Result<Encoding, String> {
    (label.parse()).map_err(|error: Error| format!("{error}. {}", error.hint()))
}

impl EncodingArg {
    pub fn files(&self, session: &Session) -> Files {
        Files {
            encoding: self.encoding.unwrap_or_default(),
            ..session.project().files()
        }
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct PremiseArgs {
    /// What the book is about
    #[arg(long, value_name = "TEXT", conflicts_with = "premise_file")]
    premise: Option<String>,
    /// Read the premise from PATH, or from standard input for -
    #[arg(long, value_name = "PATH")]
    premise_file: Option<PathBuf>,
    #[command(flatten)]
    pub encoding: EncodingArg,
}

impl PremiseArgs {
    pub fn read(&self, session: &Session) -> Result<Option<String>> {
        const PREMISE: Cap = Cap {
            mebibytes: 1,
            of: "a premise",
        };
        let premise = match (&self.premise, &self.premise_file) {
            (_, Some(path)) => self.encoding.files(session).text(path, PREMISE)?,
            (Some(premise), None) => premise.replace("\r\n", "\n"),
            (None, None) => return Ok(None),
        };
        match premise.trim() {
            "" => Err(Error::input(
                "the premise is empty",
                "Say in a sentence or two what the book is about.",
            )),
            premise => Ok(Some(premise.to_owned())),
        }
    }
}
