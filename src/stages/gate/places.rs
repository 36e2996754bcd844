//! Turns quotes and spans into places in one chapter.

use std::ops::Range;

use super::evaluation::QuotedPlace;
use crate::text::{self, Quotes};

pub struct PlaceFinder<'s> {
    source: &'s str,
    quotes: Quotes,
    paragraph_starts: Vec<usize>,
    /// Where a quote must begin.
    region: Range<usize>,
}

impl<'s> PlaceFinder<'s> {
    pub fn new(source: &'s str) -> Self {
        let paragraph_starts = (text::blocks(source).into_iter())
            .filter(|block| block.is_prose())
            .map(|block| block.span.start)
            .collect();
        Self {
            source,
            quotes: Quotes::new(source),
            paragraph_starts,
            region: 0..source.len(),
        }
    }

    /// Finds quotes only in this part of the source. Places still count from the chapter's start.
    pub fn within(self, region: Range<usize>) -> Self {
        Self { region, ..self }
    }

    pub fn at(&self, span: Range<usize>) -> QuotedPlace {
        let words = text::without_notes(self.source.get(span.clone()).unwrap_or_default());
        let starts = &self.paragraph_starts;
        QuotedPlace {
            quote: text::one_line(&words),
            paragraph: starts.partition_point(|&at| at <= span.start).max(1),
            span,
        }
    }

    /// Every place of a quote. Bare punctuation is evidence of nothing, and has none.
    pub fn all(&self, quote: &str) -> impl Iterator<Item = QuotedPlace> {
        let has_words = quote.chars().any(char::is_alphanumeric);
        let spans = has_words.then(|| self.quotes.find_all(quote));
        (spans.into_iter().flatten())
            .filter(|span| self.region.contains(&span.start))
            .map(|span| self.at(span))
    }

    pub fn find(&self, quote: &str) -> Option<QuotedPlace> {
        self.all(quote).next()
    }
}
