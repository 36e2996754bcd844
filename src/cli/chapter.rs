//! `novel chapter`

mod impact;

use clap::Subcommand;

use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::book::layout;
use crate::chapters::{self, ChapterChange, NewChapter};
use crate::command::Command;
use crate::error::Result;
use crate::text::grouped;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    #[command(flatten)]
    Change(Change),
    /// List the later passages that relied on what chapter N no longer says
    #[command(allow_negative_numbers = true)]
    Impact {
        /// The chapter's number
        n: i64,
    },
}

#[derive(Subcommand)]
enum Change {
    /// Add an empty chapter, for the loop or for you to write
    #[command(allow_negative_numbers = true)]
    Add {
        /// "Prologue" or "Interlude: Ash" makes a chapter outside the numbering
        title: String,
        /// The number that it takes [default: after the last]
        #[arg(long, value_name = "N")]
        at: Option<i64>,
        /// Its length [default: that of the book's median chapter]
        #[arg(long, value_name = "WORDS")]
        target_words: Option<i64>,
        /// What happens in it, for the outline
        #[arg(long, value_name = "TEXT")]
        premise: Option<String>,
    },
    /// Make chapter N chapter TO
    #[command(allow_negative_numbers = true)]
    Move {
        /// The chapter's number
        n: i64,
        /// The number that it is to have
        to: i64,
    },
    /// Cut chapter N in two
    #[command(allow_negative_numbers = true)]
    Split {
        /// The chapter's number
        n: i64,
        /// The first words of the new chapter
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        at: String,
        /// The new chapter's title
        #[arg(long)]
        title: Option<String>,
    },
    /// Add chapter M to the end of chapter N, after a scene break
    #[command(allow_negative_numbers = true)]
    Merge {
        /// The chapter's number
        n: i64,
        /// The chapter that joins its end
        m: i64,
    },
    /// Take chapter N out of the book; the history keeps it
    #[command(allow_negative_numbers = true)]
    Remove {
        /// The chapter's number
        n: i64,
    },
    /// Give chapter N another title
    #[command(allow_negative_numbers = true)]
    Retitle {
        /// The chapter's number
        n: i64,
        /// The new title
        title: String,
    },
    /// Have the loop plan and write chapter N again
    #[command(allow_negative_numbers = true)]
    Rewrite {
        /// The chapter's number
        n: i64,
        /// What must change
        #[arg(long, value_name = "TEXT")]
        note: String,
    },
    /// Forbid every model to change chapter N
    #[command(allow_negative_numbers = true)]
    Lock {
        /// The chapter's number
        n: i64,
    },
    /// Let models change chapter N again
    #[command(allow_negative_numbers = true)]
    Unlock {
        /// The chapter's number
        n: i64,
    },
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let change = match &args.verb {
        Verb::Change(change) => change,
        Verb::Impact { n } => return impact::run(*n, session),
    };
    let changed = chapters::change(session.project(), |book| match change {
        Change::Add {
            title,
            at,
            target_words,
            premise,
        } => {
            let new = NewChapter {
                title,
                at: *at,
                target_words: *target_words,
                premise: premise.as_deref(),
            };
            chapters::add(book, &new)
        }
        Change::Move { n, to } => chapters::relocate(book, *n, *to),
        Change::Split { n, at, title } => chapters::split(book, *n, at, title.as_deref()),
        Change::Merge { n, m } => chapters::merge(book, *n, *m),
        Change::Remove { n } => chapters::remove(book, *n),
        Change::Retitle { n, title } => chapters::retitle(book, *n, title),
        Change::Rewrite { n, note } => chapters::rewrite(book, *n, note),
        Change::Lock { n } => chapters::set_locked(book, *n, true),
        Change::Unlock { n } => chapters::set_locked(book, *n, false),
    })?;
    let mut messages = vec![summary(change, changed.chapter)];
    if changed.reopened {
        messages.push(format!(
            "The book is back in the {} phase; `{}` goes on from there.",
            changed.phase.in_words(),
            Command::Next
        ));
    }
    if let Some((planned, target)) = changed.targets {
        messages.push(format!("The chapters now aim at {planned} words and the book at {target}; `{}` makes them agree.", Command::StateSetTarget(planned)));
    }
    let outcome = Outcome::success(&changed).messages(messages.clone());
    Ok(outcome.view(move |page| show(page, &changed, &messages)))
}

fn summary(change: &Change, number: u32) -> String {
    match change {
        Change::Add { .. } => format!("Added chapter {number}."),
        Change::Move { n, to } => format!("Chapter {n} is now chapter {to}."),
        Change::Split { n, .. } => {
            format!("Split chapter {n}; its second half is chapter {number}.")
        }
        Change::Merge { n, m } => format!("Merged chapters {n} and {m} into chapter {number}."),
        Change::Remove { n } => {
            let history = Command::HistoryOf(layout::draft(number).into());
            format!("Removed chapter {n}; `{history}` still has its text.")
        }
        Change::Retitle { n, .. } => format!("Retitled chapter {n}."),
        Change::Rewrite { n, .. } => {
            let (run, next) = (Command::Run, Command::Next);
            format!("Chapter {n} will be written again by `{run}` or `{next}`.")
        }
        Change::Lock { n } => format!("Chapter {n} is locked."),
        Change::Unlock { n } => format!("Chapter {n} is unlocked."),
    }
}

fn show(page: &mut Page, changed: &ChapterChange, messages: &[String]) {
    let rows = changed.chapters.iter().map(|row| {
        vec![
            row.entry.number.to_string().into(),
            row.entry.title.as_str().into(),
            grouped(row.words as u64).into(),
            Tone::Faint.on(if row.locked { "locked" } else { "" }),
        ]
    });
    page.table(&[">#", "Title", ">Words", ""], rows);
    page.gap();
    messages.iter().for_each(|message| page.line(message));
}
