//! `novel note`

use clap::Subcommand;
use serde::Serialize;

use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::book::author_notes::NoteState;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::steering::summary::NoteSummary;
use crate::text::shortened;

const ECHO_CHARACTERS: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    /// What you want, in your own words; put `--` first if it is only "list" or starts with a dash
    text: Option<String>,

    /// The chapter that the note is about
    #[arg(
        long,
        value_name = "N",
        requires = "text",
        allow_negative_numbers = true
    )]
    chapter: Option<i64>,

    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Show your notes, and what has come of each (the default)
    List,
    /// Stop work on a note, and lift its rule; what it has changed stays changed
    Withdraw {
        /// The note's id, such as note-3
        id: String,
    },
}

#[derive(Serialize)]
struct One<'a> {
    note: &'a NoteSummary,
}

#[derive(Serialize)]
struct All<'a> {
    notes: &'a [NoteSummary],
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    match (&args.text, &args.verb) {
        (Some(_), Some(_)) => {
            let hint = format!(
                "Put the whole note in quote marks, as in `{}`.",
                Command::Note
            );
            Err(Error::usage("a note is one argument", hint))
        }
        (Some(text), None) => {
            if let (Some(verb), None) = (mistyped_verb(text), args.chapter) {
                let message =
                    format!("{text:?} looks like a command, so it was not taken as a note");
                let hint =
                    format!("Did you mean `{verb}`? If it is a note, end it with a full stop.");
                return Err(Error::usage(message, hint));
            }
            let note = project.give_note(text, args.chapter)?;
            let message = format!(
                "Your {} is “{}”",
                note.id,
                shortened(&note.text, ECHO_CHARACTERS)
            );
            let next = format!(
                "A run that is going takes it up next; otherwise, start `{}`. To take it back, run `{}`.",
                Command::Run,
                Command::NoteWithdraw(note.id.as_str().into())
            );
            Ok(Outcome::success(One { note: &note }).messages([message, next]))
        }
        (None, Some(Verb::Withdraw { id })) => {
            let note = project.withdraw_note(id)?;
            Ok(Outcome::success(One { note: &note })
                .message(format!("Your {} is withdrawn.", note.id))
                .messages(note.progress))
        }
        (None, Some(Verb::List) | None) => Ok(list(project.author_notes()?)),
    }
}

/// The command that a one-word note was probably meant to be. A verb itself comes only after `--`.
fn mistyped_verb(text: &str) -> Option<Command> {
    if ["list", "withdraw"].contains(&text) || !text.chars().all(char::is_alphabetic) {
        return None;
    }
    let word = text.to_lowercase();
    let resembles = |verb: &str, synonyms: &[&str]| {
        strsim::osa_distance(&word, verb) <= verb.len() / 4 || synonyms.contains(&&*word)
    };
    match resembles("withdraw", &["rm", "remove", "delete", "cancel", "undo"]) {
        true => Some(Command::NoteWithdraw("ID".into())),
        false => resembles("list", &["ls", "show", "all", "status"]).then_some(Command::NoteList),
    }
}

fn list(notes: Vec<NoteSummary>) -> Outcome {
    let outcome = Outcome::success(All { notes: &notes });
    if notes.is_empty() {
        return outcome.message(format!(
            "You have given no notes. Give one with `{}`.",
            Command::Note
        ));
    }
    outcome
        .messages(notes.iter().map(message))
        .view(move |page| notes.iter().for_each(|note| show(page, note)))
}

pub fn message(note: &NoteSummary) -> String {
    let NoteSummary { id, state, .. } = note;
    let line = format!("Your {id} is {state}. {}", note.progress.join(" "));
    line.trim_end().to_owned()
}

pub fn show(page: &mut Page, note: &NoteSummary) {
    let tone = match note.state {
        NoteState::Waiting => Tone::Warn,
        NoteState::Applied | NoteState::Standing => Tone::Good,
        NoteState::Withdrawn => Tone::Faint,
    };
    let place = note
        .chapter
        .map(|chapter| format!("  on chapter {chapter}"));
    page.gap();
    page.spans([
        Tone::Strong.on(format!("{}  ", note.id)),
        tone.on(note.state.to_string()),
        Tone::Faint.on(place.unwrap_or_default()),
    ]);
    page.paragraph(2, format!("“{}”", note.text));
    if !note.reading.is_empty() {
        page.paragraph(2, Tone::Faint.on(&note.reading));
    }
    (note.progress.iter()).for_each(|line| page.paragraph(2, line));
}
