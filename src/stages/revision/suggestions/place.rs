//! Finding a suggestion's words in a chapter that may have changed since it was made.

use std::ops::Range;

use super::Suggestion;
use crate::prompt::patch::{self, Splice};
use crate::text::{self, Quotes};

/// How much is kept of the text on each side, in bytes.
const CONTEXT: usize = 60;
/// A side is unchanged while this many of its nearest words are.
const NEIGHBOURS: usize = 3;

/// Ties a suggestion to the words at `span`.
pub fn anchor(suggestion: &mut Suggestion, source: &str, span: &Range<usize>) {
    let (lead, tail) = sides(source, span);
    suggestion.before = source[span.clone()].to_owned();
    (suggestion.lead, suggestion.tail) = (lead.to_owned(), tail.to_owned());
}

fn sides<'s>(source: &'s str, span: &Range<usize>) -> (&'s str, &'s str) {
    let start = source.ceil_char_boundary(span.start.saturating_sub(CONTEXT));
    let end = source.floor_char_boundary(span.end + CONTEXT);
    (&source[start..span.start], &source[span.end..end])
}

pub struct Chapter<'s> {
    source: &'s str,
    quotes: Quotes,
    /// The author's notes and locked passages.
    private: Vec<Range<usize>>,
}

impl<'s> Chapter<'s> {
    pub fn new(source: &'s str) -> Self {
        Self {
            source,
            quotes: Quotes::new(source),
            private: [text::note_spans(source), text::locked_spans(source)].concat(),
        }
    }

    /// The one place where its words stand with their neighbours on at least one side.
    pub fn place(&self, suggestion: &Suggestion) -> Option<Range<usize>> {
        let (_, span) = self.best(suggestion)?;
        let is_open = !self.is_made(suggestion, &span) && self.keeps_private(&span, suggestion);
        is_open.then_some(span)
    }

    /// On how many sides its words still have their neighbours.
    pub fn fit(&self, suggestion: &Suggestion) -> usize {
        self.best(suggestion).map_or(0, |(fit, _)| fit)
    }

    pub fn is_same_change(&self, suggestion: &Suggestion, splice: &Splice) -> bool {
        let before = &self.source[splice.span.clone()];
        if change(&suggestion.before, &suggestion.after) != change(before, &splice.text) {
            return false;
        }
        match self.best(suggestion) {
            Some((_, span)) => patch::overlap(&span, &splice.span),
            None => {
                suggestion.state == super::SuggestionState::Refused && suggestion.before == before
            }
        }
    }

    fn best(&self, suggestion: &Suggestion) -> Option<(usize, Range<usize>)> {
        let places = self.occurrences(&suggestion.before).into_iter();
        let mut places = Vec::from_iter(places.map(|span| (self.fit_at(suggestion, &span), span)));
        places.sort_by_key(|(fit, _)| *fit);
        let (fit, span) = places.pop()?;
        (fit > places.last().map_or(0, |(next, _)| *next)).then_some((fit, span))
    }

    /// Word processors change quotation marks and dashes, which leaves the words the same.
    fn occurrences(&self, words: &str) -> Vec<Range<usize>> {
        if words.trim().is_empty() {
            return Vec::new();
        }
        let exact = self.source.match_indices(words);
        let exact = Vec::from_iter(exact.map(|(at, _)| at..at + words.len()));
        if !exact.is_empty() {
            return exact;
        }
        let opening = &words[..words.len() - words.trim_start().len()];
        let closing = &words[words.trim_end().len()..];
        let emphasis = |text: &str| text.matches(['*', '_']).count();
        let with_spaces = |span: Range<usize>| {
            let start = self.source[..span.start].strip_suffix(opening)?.len();
            let rest = self.source[span.end..].strip_prefix(closing)?;
            Some(start..self.source.len() - rest.len())
        };
        (self.quotes.find_all(words).into_iter())
            .filter(|span| emphasis(&self.source[span.clone()]) == emphasis(words))
            .filter_map(with_spaces)
            .collect()
    }

    fn fit_at(&self, suggestion: &Suggestion, span: &Range<usize>) -> usize {
        let (lead, tail) = sides(self.source, span);
        // "cat" has changed when it has become "cats".
        let joins = |lead: &str, tail: &str| {
            let is_letter = char::is_alphanumeric;
            let words = &suggestion.before;
            [
                lead.ends_with(is_letter) && words.starts_with(is_letter),
                tail.starts_with(is_letter) && words.ends_with(is_letter),
            ]
        };
        if joins(lead, tail) != joins(&suggestion.lead, &suggestion.tail) {
            return 0;
        }
        let (old_lead, old_tail) = (words(&suggestion.lead), words(&suggestion.tail));
        let same_lead = (words(lead).rev().take(NEIGHBOURS)).eq(old_lead.rev().take(NEIGHBOURS));
        let same_tail = words(tail).take(NEIGHBOURS).eq(old_tail.take(NEIGHBOURS));
        usize::from(same_lead) + usize::from(same_tail)
    }

    /// Whether the author has already put in the words that it adds.
    fn is_made(&self, Suggestion { before, after, .. }: &Suggestion, span: &Range<usize>) -> bool {
        after.match_indices(before).any(|(at, _)| {
            self.source[..span.start].ends_with(&after[..at])
                && self.source[span.end..].starts_with(&after[at + before.len()..])
        })
    }

    fn keeps_private(&self, span: &Range<usize>, suggestion: &Suggestion) -> bool {
        let mut touched = self.private.iter().filter(|it| patch::overlap(it, span));
        touched.all(|private| {
            span.start <= private.start
                && private.end <= span.end
                && suggestion.after.contains(&self.source[private.clone()])
        })
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    (text.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty())
}

/// The words and marks that an edit takes out and puts in, without those that it only repeats.
fn change(before: &str, after: &str) -> [Vec<String>; 2] {
    let tokens = |text: &str| -> Vec<String> {
        let straight = text.replace(['‘', '’', '“', '”', '"'], "'");
        let chars = Vec::from_iter(straight.chars());
        let runs = chars.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
        runs.filter(|run| run != &[' '])
            .map(String::from_iter)
            .collect()
    };
    let (mut old, mut new) = (tokens(before), tokens(after));
    let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    old.drain(..same);
    new.drain(..same);
    while !old.is_empty() && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    [old, new]
}
