//! Turning a span into a hit that a person can find and waive.

use std::ops::Range;

use super::document::{Document, Token};
use super::lexicon::{Word, class};
use super::scan::{Hit, InputText};

/// How many words on each side go into a hit's id.
const NEIGHBOURS: usize = 3;
/// Positions are counted on from the nearest checkpoint, so one long line costs no more than many.
const CHECKPOINT_BYTES: usize = 256;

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

    pub fn hit(&self, rule: &str, span: Range<usize>) -> Hit {
        let nearest = span.start / CHECKPOINT_BYTES;
        let since = &self.source.text[checkpoint(&self.source.text, nearest)..span.start];
        let (line, column) = advance(self.checkpoints[nearest], since);
        Hit {
            chapter: self.source.chapter,
            line,
            path: self.source.path.to_owned(),
            column,
            text: self.source.text[span.clone()].to_owned(),
            id: format!("{rule}@{}", self.key(&span).short()),
            points: 0.0,
            fails: false,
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
