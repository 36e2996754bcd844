//! Turning a span into a hit that a person can find and waive.

use std::ops::Range;

use super::document::{Document, Spans, Token};
use super::lexicon::{Word, class};
use super::scan::{Hit, InputText};

/// How many words on each side go into a hit's id.
const NEIGHBOURS: usize = 3;
/// Positions are counted on from the nearest checkpoint, so one long line costs no more than many.
const CHECKPOINT_BYTES: usize = 256;

/// A located hit takes a hundred times the memory of its words, so a scan lists only about this
/// many. It still counts them all.
const MOST_LISTED: usize = 20_000;
const ALWAYS_LISTED: usize = 100;

/// How many hits of one rule are listed for one text. Only the longest lists are cut.
pub fn list_limit(found: &[Spans]) -> usize {
    let lengths = || found.iter().flatten().map(Vec::len);
    let mut limit = MOST_LISTED;
    while limit > ALWAYS_LISTED && lengths().map(|n| n.min(limit)).sum::<usize>() > MOST_LISTED {
        limit = ALWAYS_LISTED.max(limit / 2);
    }
    limit
}

pub struct Locator<'a> {
    index: usize,
    source: &'a InputText,
    document: &'a Document<'a>,
    checkpoints: Vec<Position>,
}

/// A line and a column.
type Position = (usize, usize);

impl<'a> Locator<'a> {
    pub fn new(index: usize, source: &'a InputText, document: &'a Document<'a>) -> Self {
        let mut checkpoints = vec![(1, 1)];
        for next in 1..=source.text.len() / CHECKPOINT_BYTES {
            let [start, end] = [next - 1, next].map(|index| checkpoint(&source.text, index));
            checkpoints.push(advance(checkpoints[next - 1], &source.text[start..end]));
        }
        Self {
            index,
            source,
            document,
            checkpoints,
        }
    }

    pub fn id(&self, rule: &str, span: &Range<usize>) -> String {
        format!("{rule}@{}", self.key(span).short())
    }

    /// The first `limit` of these spans, as hits.
    pub fn hits(&self, rule: &str, spans: &[Range<usize>], limit: usize) -> Vec<Hit> {
        let listed = spans.iter().take(limit);
        listed.map(|span| self.hit(rule, span.clone())).collect()
    }

    fn hit(&self, rule: &str, span: Range<usize>) -> Hit {
        let nearest = span.start / CHECKPOINT_BYTES;
        let since = &self.source.text[checkpoint(&self.source.text, nearest)..span.start];
        let (line, column) = advance(self.checkpoints[nearest], since);
        Hit {
            chapter: self.source.chapter,
            line,
            path: self.source.path.to_owned(),
            column,
            text: self.source.text[span.clone()].to_owned(),
            id: self.id(rule, &span),
            points: 0.0,
            fails: false,
            is_over: false,
            source: self.index,
            sentence: self.document.surroundings(&span),
            span,
        }
    }

    /// The words of the span and its neighbours in the paragraph, which edits elsewhere leave alone.
    fn key(&self, span: &Range<usize>) -> Word {
        fn near<'t>(side: impl Iterator<Item = &'t Token>, key: Word) -> Word {
            let side = side
                .take(4 * NEIGHBOURS)
                .take_while(|token| !token.is(class::BREAK));
            let words = side.filter(|token| token.is(class::WORD)).take(NEIGHBOURS);
            words.fold(key, |key, token| key.then(token.word))
        }
        let (all, held) = (&self.document.tokens, self.document.touching(span));
        let key = near(all[..held.start].iter().rev(), self.document.phrase(&held));
        near(all[held.end..].iter(), key)
    }
}

fn checkpoint(text: &str, index: usize) -> usize {
    text.floor_char_boundary(index * CHECKPOINT_BYTES)
}

fn advance((line, column): Position, text: &str) -> Position {
    match text.rsplit_once('\n') {
        Some((_, last)) => (line + text.matches('\n').count(), 1 + last.chars().count()),
        None => (line, column + text.chars().count()),
    }
}
