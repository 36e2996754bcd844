//! Checks the book's final image against the one that was planned.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{actions, fixes};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::reply::inert_line;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::revision::notes::{NoteKind, NotePlace, ReaderNote};
use crate::task::{BookOptions, Header, Progress, Refusal, Step};
use crate::text::one_line;

const REVIEW: &str = "reviews/ending.md";

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    Ok(match unchecked(book)? {
        Some(chapter) => Progress::step(CheckEnding {
            chapter,
            options: options.clone(),
        }),
        None => Progress::Settled,
    })
}

/// The last chapter, if its ending has yet to be checked.
pub(super) fn unchecked(book: &Book) -> Result<Option<u32>> {
    let Some(chapter) = book.state().numbers().next_back() else {
        return Ok(None);
    };
    // An imported ending is where its treatment came from, so it cannot have drifted.
    let is_due = book.config().effort.reads_whole_book()
        && !book.has_text(REVIEW)?
        && book.has_text(layout::TREATMENT)?
        && !book.meta(chapter)?.imported;
    Ok(is_due.then_some(chapter))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Ending {
    quote: String,
    reason: String,
    verdict: Fit,
    /// Empty unless it drifted.
    #[serde(default)]
    fix: String,
}

#[derive(Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Fit {
    Matches,
    Earned,
    Drifted,
}

struct CheckEnding {
    chapter: u32,
    options: BookOptions,
}

impl Step for CheckEnding {
    fn header(&self) -> Header {
        Header::new(
            "ending",
            Role::Critic,
            "Check the final image against the plan",
        )
        .under("final")
        .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(Prompt::new("ending")
            .important(
                "The treatment",
                material::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .important(
                "The last chapter",
                material::read(book, &layout::draft(self.chapter))?,
                Keep::End,
            )
            .reply_words(250)
            .json::<Ending>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        reply::bounded_json::<Ending>(raw)?.record(book, self.chapter, &self.options)
    }
}

impl Ending {
    /// Writes the review, and asks for a change if the ending has drifted.
    pub(super) fn record(
        self,
        book: &mut Book,
        chapter: u32,
        options: &BookOptions,
    ) -> Result<(), Refusal> {
        let (fit, quote) = (self.verdict, one_line(&self.quote));
        let (reason, fix) = (inert_line(&self.reason), inert_line(&self.fix));
        if !actions::is_quoted(book, chapter, &quote)? {
            return Err(Refusal::because(
                "The quote is not in the last chapter. Copy its words exactly.",
            ));
        }
        let mut review = format!("# The final image: {fit:?}\n\n> {quote}\n\n{reason}\n");
        if fit == Fit::Drifted {
            if fix.is_empty() {
                return Err(Refusal::because("Say in `fix` what should change."));
            }
            review += &format!("\nFor the editor: {fix}\n");
            let places = vec![NotePlace::new(chapter, &quote, fix)];
            let note = ReaderNote::new(NoteKind::Structure, reason, places, fixes::MOST_TRIES);
            actions::request(book, note, options)?;
        }
        Ok(book.write(REVIEW, review)?)
    }
}
