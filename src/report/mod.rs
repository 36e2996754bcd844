//! The report: where a book stands and what its readers said of it, as one HTML page.
//!
//! The modules here turn records into plain data, and the template escapes every value, so no
//! text from a book can become markup. Nothing depends on the clock or on where the book lies.

mod bible;
mod chapter;
mod edits;
mod letter;
mod margin;
mod marked;
mod overview;
mod page;
mod quality;
mod scores;
mod slop;
mod suggestions;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::chapter::Chapter;
use crate::book::{Book, layout, length, lint};
use crate::error::Result;
use crate::formats::inline;
use crate::formats::typography::{self, QuoteMarks};
use crate::markdown::sections::Sections;
use crate::stages::continuity;

/// What the calls to models have cost. The run loop keeps that record, so the caller supplies it.
#[derive(Default, Serialize)]
pub struct Spending {
    pub total: Option<Cost>,
    pub by_role: Vec<Cost>,
    pub by_chapter: Vec<Cost>,
}

#[derive(Serialize)]
pub struct Cost {
    pub name: String,
    pub calls: u64,
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// Some of the tokens were estimated, not counted by the provider.
    pub estimated: bool,
    pub price: String,
}

#[derive(Serialize)]
struct Report<'a> {
    title: String,
    author: Option<String>,
    language: &'a str,
    logline: Option<String>,
    length: Length,
    overview: overview::Overview,
    letters: letter::Letters,
    chapters: Vec<Chapter>,
    gate: scores::Summary,
    slop: slop::Summary,
    edits: edits::Summary,
    bible: bible::Bible,
    suggestions: suggestions::Summary,
    promises: Vec<continuity::Promise>,
    qa: Vec<quality::QaSummary>,
    spending: &'a Spending,
}

#[derive(Serialize)]
struct Length {
    words: usize,
    target: usize,
    /// Rounded down, so that 100 is never claimed early.
    percent: u64,
    least: usize,
    most: usize,
}

/// The whole page. The same book gives the same bytes.
pub fn render(book: &Book, spending: &Spending) -> Result<String> {
    let scan = lint::whole_book(book)?;
    let chapters = chapter::all(book, &scan)?;
    let length = length::length(book)?;
    let quotes = QuoteMarks::of(book.config().language());
    let typeset = |text: &str| typography::typeset(text, quotes);
    page::fill(&Report {
        title: typeset(&book.state().novel.title),
        author: book.config().author.as_deref().map(typeset),
        language: book.config().language(),
        logline: logline(book)?.as_deref().map(typeset),
        length: Length {
            words: length.words,
            target: length.target,
            percent: length.percent() as u64,
            least: *length.band().start(),
            most: *length.band().end(),
        },
        overview: overview::Overview::of(book)?,
        letters: letter::Letters::of(book)?,
        gate: scores::Summary::of(book, &chapters)?,
        slop: slop::Summary::of(&scan, &chapters),
        edits: edits::Summary::of(&chapters),
        bible: bible::Bible::of(book)?,
        suggestions: suggestions::Summary::of(book)?,
        promises: continuity::promises(book)?,
        qa: quality::verdicts(book)?,
        chapters,
        spending,
    })
}

fn logline(book: &Book) -> Result<Option<String>> {
    let premise = book.text(layout::PREMISE)?.unwrap_or_default();
    let sections = Sections::of(&crate::text::without_notes(&premise));
    let logline = sections.find("logline").map(|s| s.first_paragraph());
    Ok(logline
        .map(|markdown| inline::plain(&inline::parse(markdown)))
        .filter(|logline| !logline.is_empty()))
}
