//! `novel chapter`

mod impact;

use clap::Subcommand;
use serde::Serialize;

use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::book::state::{Chapter, Phase};
use crate::book::{Author, Book, layout};
use crate::chapters::{self, NewChapter};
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

#[derive(Serialize)]
struct Report {
    /// The chapter that was made or changed, by its present number; or the one that was removed.
    chapter: u32,
    phase: Phase,
    chapters: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    entry: Chapter,
    words: usize,
    locked: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let change = match &args.verb {
        Verb::Change(change) => change,
        Verb::Impact { n } => return impact::run(*n, session),
    };
    session.project().change(|book| {
        let (phase, planned) = (book.state().phase.current, planned_words(book));
        book.set_author(Author::Person);
        let (chapter, message) = apply(change, book)?;
        let mut messages = vec![message];
        if book.state().phase.current != phase {
            messages.push(format!("The book is back in the {} phase; `novel next` goes on from there.", book.state().phase.current));
        }
        let (now, target) = (planned_words(book), book.state().target());
        if now.abs_diff(planned) > 1 && now != target {
            messages.push(format!("The chapters now aim at {now} words and the book at {target}; `{}` makes them agree.", Command::StateSetTarget(now)));
        }
        let row = |entry: &Chapter| {
            Ok(Row { entry: entry.clone(), words: book.draft(entry.number)?.words(), locked: book.meta(entry.number)?.locked })
        };
        let report = Report {
            chapter,
            phase: book.state().phase.current,
            chapters: book.state().chapters.iter().map(row).collect::<Result<_>>()?,
        };
        let outcome = Outcome::success(&report).messages(messages.clone());
        Ok(outcome.view(move |page| report.show(page, &messages)))
    })
}

fn apply(change: &Change, book: &mut Book) -> Result<(u32, String)> {
    Ok(match change {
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
            let number = chapters::add(book, &new)?;
            (number, format!("Added chapter {number}."))
        }
        Change::Move { n, to } => (
            chapters::relocate(book, *n, *to)?,
            format!("Chapter {n} is now chapter {to}."),
        ),
        Change::Split { n, at, title } => {
            let number = chapters::split(book, *n, at, title.as_deref())?;
            (
                number,
                format!("Split chapter {n}; its second half is chapter {number}."),
            )
        }
        Change::Merge { n, m } => {
            let number = chapters::merge(book, *n, *m)?;
            (
                number,
                format!("Merged chapters {n} and {m} into chapter {number}."),
            )
        }
        Change::Remove { n } => {
            let number = chapters::remove(book, *n)?;
            (
                number,
                format!(
                    "Removed chapter {n}; `novel history {}` still has its text.",
                    layout::draft(number)
                ),
            )
        }
        Change::Retitle { n, title } => (
            chapters::retitle(book, *n, title)?,
            format!("Retitled chapter {n}."),
        ),
        Change::Rewrite { n, note } => (
            chapters::rewrite(book, *n, note)?,
            format!(
                "Chapter {n} will be written again by `{}` or `{}`.",
                Command::Run,
                Command::Next
            ),
        ),
        Change::Lock { n } => (
            chapters::set_locked(book, *n, true)?,
            format!("Chapter {n} is locked."),
        ),
        Change::Unlock { n } => (
            chapters::set_locked(book, *n, false)?,
            format!("Chapter {n} is unlocked."),
        ),
    })
}

fn planned_words(book: &Book) -> usize {
    book.state()
        .chapters
        .iter()
        .map(|chapter| chapter.target_words)
        .sum()
}

impl Report {
    fn show(&self, page: &mut Page, messages: &[String]) {
        let rows = self.chapters.iter().map(
            |Row {
                 entry,
                 words,
                 locked,
             }| {
                vec![
                    entry.number.to_string().into(),
                    entry.title.as_str().into(),
                    grouped(*words as u64).into(),
                    Tone::Faint.on(if *locked { "locked" } else { "" }),
                ]
            },
        );
        page.table(&[">#", "Title", ">Words", ""], rows);
        page.gap();
        messages.iter().for_each(|message| page.line(message));
    }
}
