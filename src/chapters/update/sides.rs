//! A chapter as the book has it, and as the file has it.

use crate::book::Draft;
use crate::book::state::Chapter;
use crate::chapters::headings;
use crate::formats::paragraphs::Paragraphs;
use crate::formats::typography::QuoteMarks;
use crate::formats::{self, Division, Edition};
use crate::text::{self, Fingerprint};

pub struct Present<'a> {
    pub entry: &'a Chapter,
    /// All that is under its heading.
    pub body: &'a str,
    pub paragraphs: Paragraphs<'a>,
    pub text: Fingerprint,
    pub words: usize,
    /// As its draft has it, and as an export prints it.
    pub headings: [String; 2],
    /// The part that an export begins with it.
    pub part: Option<String>,
}

pub struct Arriving<'a> {
    pub chapter: &'a formats::Chapter,
    pub paragraphs: Paragraphs<'a>,
    pub text: Fingerprint,
    pub words: usize,
}

impl<'a> Present<'a> {
    pub fn of(entry: &'a Chapter, draft: &'a Draft, printed: &Edition, quotes: QuoteMarks) -> Self {
        let sections = &printed.sections;
        let at = sections
            .iter()
            .position(|it| it.chapter == Some(entry.number));
        let name = at.map_or_else(|| entry.title.clone(), |at| sections[at].name());
        let above = at.and_then(|at| sections[..at].last());
        let body = headings::body(&draft.source);
        let paragraphs = Paragraphs::of(body, quotes);
        Self {
            entry,
            body,
            text: paragraphs.fingerprint(),
            paragraphs,
            words: draft.words(),
            headings: [headings::words(&draft.source).unwrap_or(name.clone()), name],
            part: above
                .filter(|it| it.division == Division::Part)
                .map(|it| it.name()),
        }
    }

    pub fn is_headed(&self, heading: &str) -> bool {
        self.headings
            .iter()
            .any(|own| is_same_heading(own, heading))
    }
}

impl<'a> Arriving<'a> {
    pub fn of(chapter: &'a formats::Chapter, quotes: QuoteMarks) -> Self {
        let paragraphs = Paragraphs::of(&chapter.body, quotes);
        Self {
            chapter,
            text: paragraphs.fingerprint(),
            paragraphs,
            words: text::count_words(&chapter.body),
        }
    }
}

/// Whatever marks part the number from the title, and whichever way its quotation marks curl.
pub fn is_same_heading(a: &str, b: &str) -> bool {
    let words = |heading: &str| {
        let bare = heading.replace(|c| ":.…-–—“”„«»\"".contains(c), " ");
        text::one_line(&bare.replace(['‘', '’'], "'"))
    };
    words(a) == words(b)
}

/// The letters and digits of some words, in lower case.
pub fn letters(words: &str) -> String {
    words
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
