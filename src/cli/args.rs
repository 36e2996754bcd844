//! The top level of the grammar, and what can be learned from a line that does not parse.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use super::outcome::Outcome;
use crate::error::{Error, Result};

/// Takes a premise, or your own draft, to a finished and critiqued book.
#[derive(Parser)]
#[command(name = "novel", bin_name = "novel", version, max_term_width = 100)]
pub struct Arguments {
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        help_heading = "Global options"
    )]
    pub directory: Option<PathBuf>,

    /// Print a view for people instead of JSON (or set NOVEL_OUTPUT=human)
    #[arg(
        long,
        global = true,
        overrides_with = "human",
        help_heading = "Global options"
    )]
    human: bool,

    #[command(subcommand)]
    pub verb: Option<Verb>,
}

// Deferred, so that a quick verb does not wait for the whole grammar to be built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Replay a model-written book through the real engine, with no key
    Demo(super::demo::Args),
    /// Write the book with a model, from a premise or from where it stands
    Run(super::run::Args),
    /// Show the next task, for an agent or a person to answer
    Next(super::next::Args),
    /// Hand in the reply to a task, and get the next one
    Submit(super::submit::Args),
    /// Tell the book what you want changed, at any time, in your own words
    Note(super::note::Args),
    /// Approve what waits for you, have it done again, or pick another candidate
    Approve(super::approve::Args),
    /// Give a task whose replies were sent back three more tries
    Retry(super::retry::Args),
    /// Let a finding stand, and record why
    Waive(super::waive::Args),
    /// Show where the book stands, and what comes next
    Status,
    /// Write one web page that shows the book, its scores and its readers' notes
    Report(super::report::Args),
    /// Say whether the book is finished, and if not, why not
    Done(super::done::Args),
    /// Count the words of each chapter against its target
    Wordcount(super::wordcount::Args),
    /// Bring in your own draft: DOCX, EPUB, Markdown or text
    Import(super::import::Args),
    /// Have an editor read the book, write you a letter and mark the margins
    Edit(Box<super::edit::Args>),
    /// Ask a question about the book, and get the passages that answer it
    Ask(Box<super::ask::Args>),
    /// Draft a logline, a blurb, a synopsis and a query letter
    Pitch(Box<super::pitch::Args>),
    /// Have the editor change one chapter as you ask
    Revise(Box<super::revise::Args>),
    /// Accept, refuse or reword the edits that wait as suggestions
    Review(super::review::Args),
    /// Add, move, split, merge, remove, retitle, rewrite or lock a chapter
    Chapter(super::chapter::Args),
    /// Join the chapters into one manuscript, or export them as EPUB, DOCX or HTML
    Compile(super::compile::Args),
    /// List, compare and restore the versions of any file
    History(super::history::Args),
    /// Save the whole book under a name, or bring a saved one back
    Snapshot(super::snapshot::Args),
    /// Rename a character or a place, in the chapters, the plans and the records
    Rename(super::rename::Args),
    /// Start a book, and check or change its state by hand
    State(super::state::Args),
    /// Show the providers that are set up, and what is wrong with them
    Doctor(super::doctor::Args),
    /// Find the tells of model-written prose, in the book or in any files
    Desloppify(super::desloppify::Args),
    /// Score chapters blind, revise them, and keep only the edits that are better
    Gate(Box<super::gate::Args>),
    /// Put the book, a chapter or a file before judges who can say no
    Qa(super::qa::Args),
    /// Have a judge read two texts blind, in both orders, and say which is better
    Compare(Box<super::compare::Args>),

    /// Teach a coding agent to write books with novel
    #[command(subcommand)]
    Skill(super::skill::Verb),
    /// Print a completion script for a shell
    Completions(super::completions::Args),
}

/// Read from the raw words, because a usage error must honour the choice too.
pub fn wants_human(words: &[OsString], output_variable: Option<&OsStr>) -> bool {
    let mut options = words.iter().take_while(|word| *word != "--");
    output_variable.is_some_and(|value| value == "human") || options.any(|word| word == "--human")
}

/// `novel` and the first verb, for the envelope.
pub fn command_name(words: &[OsString]) -> String {
    let mut rest = words.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = rest.next() {
        if word == "-C" {
            rest.next();
        } else if Verb::has_subcommand(&word) {
            return format!("novel {word}");
        } else if !word.starts_with('-') {
            break;
        }
    }
    "novel".to_owned()
}

/// Help, the version and a bare group of verbs are plain text; the rest are usage errors.
pub fn help_or_usage(error: &clap::Error, words: &[OsString]) -> Result<Outcome> {
    let text = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp
        | ErrorKind::DisplayVersion
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Ok(Outcome::plain(text)),
        _ => {
            let cause = text.split("\nUsage:").next().unwrap_or_default();
            let cause = cause
                .split("\nFor more information")
                .next()
                .unwrap_or_default();
            let cause: Vec<&str> = cause
                .trim_start_matches("error:")
                .split_whitespace()
                .collect();
            let hint = format!("See `{} --help`.", command_name(words));
            Err(Error::usage(cause.join(" "), hint))
        }
    }
}
