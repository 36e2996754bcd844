//! The critic's one pass over the finished book, for faults that no single chapter shows.

use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{self, Action};
use super::ending::{self, Ending};
use super::fixes;
use super::whole_book::WholeBook;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::context;
use crate::stages::revision::notes::{NoteKind, NotePlace, ReaderNote, ReaderNotes};
use crate::task::{BookOptions, Header, Progress, Refusal, Step};

pub const REVIEW: &str = "reviews/final-critic.md";
const MOST_CONTRADICTIONS: usize = 20;

/// How many actions are carried out. Where all are, a longer book earns more.
fn back_edits(book: &Book) -> usize {
    match book.config().effort.fixes_notes() {
        true => (book.state().chapters.len() / 3).clamp(3, 8),
        false => 2,
    }
}

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    if !book.config().effort.reads_whole_book() || book.has_text(REVIEW)? {
        return Ok(Progress::Settled);
    }
    let reader = "a critic who will judge the book from end to end";
    let whole_book = WholeBook {
        name: "final".to_owned(),
        role: Role::Critic,
        reader,
    };
    let unread = whole_book.parts_unread(book)?;
    unread.then(|| {
        Ok(Progress::step(CriticiseBook {
            whole_book,
            options: options.clone(),
        }))
    })
}

#[derive(Deserialize, JsonSchema)]
struct BookCritique {
    verdict: String,
    actions: Vec<Action>,
    #[serde(default)]
    contradictions: Vec<Conflict>,
    #[serde(default)]
    ending: Option<Ending>,
}

#[derive(Deserialize, JsonSchema)]
struct Conflict {
    chapter: u32,
    quote: String,
    other_chapter: u32,
    other_quote: String,
    why: String,
}

/// Keeps the contradictions whose two quotes are true. Returns them as a section of the review.
fn record_conflicts(book: &mut Book, conflicts: Vec<Conflict>) -> Result<String> {
    let mut listed = String::new();
    for found in conflicts.into_iter().take(MOST_CONTRADICTIONS) {
        let against = NotePlace::new(found.other_chapter, &found.other_quote, "");
        let (other, fact) = (against.chapter, &against.quote);
        let fix = format!("Make this agree with \"{fact}\" in chapter {other}.");
        let place = NotePlace::new(found.chapter, &found.quote, fix);
        let (chapter, quote) = (place.chapter, &place.quote);
        if !actions::is_quoted(book, chapter, quote)? || !actions::is_quoted(book, other, fact)? {
            listed += "- One was dropped, because its quotes are not in the book.\n";
            continue;
        }
        let problem = reply::inert_line(&format!(
            "Chapter {chapter} has “{quote}”, but chapter {other} has “{fact}”. {}",
            found.why
        ));
        listed += &format!("- {problem}\n");
        if super::contradictions::are_binding(book) {
            let note = ReaderNote::new(
                NoteKind::Contradiction,
                problem,
                vec![place],
                fixes::MOST_TRIES,
            );
            ReaderNotes::save(
                book,
                ReaderNote {
                    against: vec![against],
                    ..note
                },
            )?;
        }
    }
    Ok(match listed.is_empty() {
        true => listed,
        false => format!("\n## Contradictions\n\n{listed}"),
    })
}

struct CriticiseBook {
    whole_book: WholeBook,
    options: BookOptions,
}

impl CriticiseBook {
    /// The last chapter, if this call is to check its ending too. Notes on parts cannot show one.
    fn ending(&self, book: &Book) -> Result<Option<u32>> {
        let is_asked =
            book.config().effort.last_critic_checks_ending() && self.whole_book.fits(book)?;
        Ok(ending::unchecked(book)?.filter(|_| is_asked))
    }
}

impl Step for CriticiseBook {
    fn header(&self) -> Header {
        Header::new("book-critique", Role::Critic, "Criticise the whole book")
            .under("final")
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let carried_out = book.config().effort.fixes_notes();
        let prompt = self.whole_book.show(book, Prompt::new("book-critique"))?;
        Ok(context::author::have_checked(book, prompt)?
            .optional(
                "What the book set out to be",
                context::for_judge(book)?,
                Keep::Start,
            )
            .optional(
                "The treatment",
                material::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .var("back_edits", back_edits(book))
            .var("most", if carried_out { back_edits(book) } else { 5 })
            .var("carried_out", carried_out)
            .var("ending", self.ending(book)?.is_some())
            .json::<BookCritique>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let BookCritique {
            verdict,
            actions,
            contradictions,
            ending,
        } = reply::bounded_json(raw)?;
        if verdict.trim().is_empty() {
            return Err(Refusal::because("The verdict is empty."));
        }
        if let Some((ending, chapter)) = ending.zip(self.ending(book)?) {
            ending.record(book, chapter, &self.options)?;
        }
        let most = back_edits(book);
        let actions = actions::route(book, actions, most, &self.options)?;
        let conflicts = record_conflicts(book, contradictions)?;
        let verdict = reply::inert_line(&verdict);
        let review = format!("# The critic on the whole book\n\n{verdict}\n\n{actions}{conflicts}");
        book.write(REVIEW, review)?;
        Ok(WholeBook::close(book)?)
    }
}
