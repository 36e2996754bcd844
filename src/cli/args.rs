//! The top level of the grammar, and what can be learned from a line that does not parse.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use super::outcome::Outcome;
use crate::error::{Error, Result};
use crate::text::{capitalised, one_line};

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

// In the order of an author's tasks: read, write, steer, send, and then what agents use.
// Deferred, so that a quick verb does not wait for the whole grammar to be built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// See a short book being written, from a recording; it needs no model
    Demo(super::demo::Args),
    /// Bring in your own draft, or your revision of it, from Word or another format
    Import(super::import::Args),
    /// Have an editor read the book, write you a letter and mark the margins
    Edit(Box<super::edit::Args>),
    /// Accept, refuse or reword each suggested edit
    Review(super::review::Args),
    /// Ask a question about the book, and get the passages that answer it
    Ask(Box<super::ask::Args>),
    /// Find clichés, crutch words and phrases that models overuse; it needs no model
    Desloppify(super::desloppify::Args),
    /// Have chapters scored and checked for contradictions, and weak ones revised
    Gate(Box<super::gate::Args>),
    /// Write a book from your idea, or go on from where it stands
    Run(super::run::Args),
    /// Show where the book stands, and what comes next
    Status,
    /// Write one web page that shows the book, its scores and its readers' notes
    Report(super::report::Args),
    /// Count the words of each chapter against its target
    Wordcount(super::wordcount::Args),
    /// Say what you want changed, at any time, in your own words
    Note(super::note::Args),
    /// Approve what waits for you, have it done again, or pick another version
    Approve(super::approve::Args),
    /// Have the editor change one chapter as you ask
    Revise(Box<super::revise::Args>),
    /// Rename a character or a place, in the chapters, the plans and the records
    Rename(super::rename::Args),
    /// Add, move, split, merge, remove, retitle, rewrite or lock a chapter
    Chapter(super::chapter::Args),
    /// Let something that a check found stand, and record why
    Waive(super::waive::Args),
    /// List, compare and restore the versions of any file
    History(super::history::Args),
    /// Save the whole book under a name, or bring a saved one back
    Snapshot(super::snapshot::Args),
    /// Put the book, a chapter or a file before a panel of judges who can reject it
    Qa(super::qa::Args),
    /// Have a judge read two unsigned texts, and say which is better
    Compare(Box<super::compare::Args>),
    /// Say whether the book is finished, and if not, why not
    Done(super::done::Args),
    /// Export the book for Word, as an e-book or as a web page, or join its chapters
    Compile(super::compile::Args),
    /// Draft a logline, a blurb, a synopsis and a query letter
    Pitch(Box<super::pitch::Args>),
    /// Show the models that are set up, and anything that is wrong with them
    Doctor(super::doctor::Args),
    /// Show the next task, for an agent or a person to answer
    Next(super::next::Args),
    /// Hand in the reply to a task, and get the next one
    Submit(super::submit::Args),
    /// Give a task three more tries, after its replies were rejected
    Retry(super::retry::Args),
    /// Start an empty book, or check and change its record of progress by hand
    State(super::state::Args),
    /// Teach a coding agent to write books with novel
    #[command(subcommand)]
    Skill(super::skill::Verb),
    /// Print a script that lets your shell complete these commands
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
            let mut parts = cause.trim_start_matches("error:").split("\n  tip: ");
            let cause = one_line(parts.next().unwrap_or_default());
            // Someone who types an unknown `--flag` did not mean it as a value.
            let tips = parts.filter(|tip| !tip.contains("use '-- --"));
            let mut hint = String::from_iter(tips.map(|tip| capitalised(&one_line(tip)) + ". "));
            hint += &format!("See `{} --help`.", command_name(words));
            Err(Error::usage(cause, hint))
        }
    }
}
