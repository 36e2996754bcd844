//! Turns quotes and spans into places in one chapter.

use std::ops::Range;

use super::evaluation::Place;
use crate::text::{self, Quotes};

pub struct Locator<'s> {
    source: &'s str,
    quotes: Quotes,
    paragraph_starts: Vec<usize>,
}

impl<'s> Locator<'s> {
    pub fn new(source: &'s str) -> Self {
        let paragraph_starts = (text::blocks(source).into_iter())
            .filter(|block| block.is_prose())
            .map(|block| block.span.start)
            .collect();
        Self {
            source,
            quotes: Quotes::new(source),
            paragraph_starts,
        }
    }

    pub fn at(&self, span: Range<usize>) -> Place {
        let words = text::without_notes(self.source.get(span.clone()).unwrap_or_default());
        Place {
            quote: text::one_line(&words),
            paragraph: (self
                .paragraph_starts
                .partition_point(|&start| start <= span.start))
            .max(1),
            span,
        }
    }

    /// Every place of a quote. Bare punctuation is evidence of nothing, and has none.
    pub fn all(&self, quote: &str) -> impl Iterator<Item = Place> {
        let has_words = quote.chars().any(char::is_alphanumeric);
        let spans = if has_words {
            self.quotes.find_all(quote)
        } else {
            Vec::new()
        };
        spans.into_iter().map(|span| self.at(span))
    }

    pub fn find(&self, quote: &str) -> Option<Place> {
        self.all(quote).next()
    }
}
