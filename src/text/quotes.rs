//! Finding a model's quotation in the text that it claims to quote.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem::Finder;

use super::notes::note_spans;

/// A text prepared for look-ups that see through quote marks, dashes, ellipses and white space,
/// and, when that finds nothing, through emphasis marks. Notes are never matched, though a match
/// may span one.
pub struct Quotes {
    source: String,
    marked: OnceLock<Folded>,
    unmarked: OnceLock<Folded>,
}

#[derive(Clone, Copy, PartialEq)]
enum Emphasis {
    Kept,
    Dropped,
}

impl Quotes {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            marked: OnceLock::new(),
            unmarked: OnceLock::new(),
        }
    }

    /// The first place where `quote` stands. An empty quote stands nowhere.
    pub fn find(&self, quote: &str) -> Option<Range<usize>> {
        self.search(quote, 1).pop()
    }

    pub fn find_all(&self, quote: &str) -> Vec<Range<usize>> {
        self.search(quote, usize::MAX)
    }

    /// The place of `quote` that starts nearest to `offset`.
    pub fn find_near(&self, quote: &str, offset: usize) -> Option<Range<usize>> {
        let span = offset..offset.saturating_add(quote.len());
        if !quote.is_empty() && self.source.get(span.clone()) == Some(quote) {
            return Some(span);
        }
        let places = self.find_all(quote).into_iter();
        places.min_by_key(|place| place.start.abs_diff(offset))
    }

    pub fn contains(&self, quote: &str) -> bool {
        self.find(quote).is_some()
    }

    fn search(&self, quote: &str, limit: usize) -> Vec<Range<usize>> {
        let search = |index: &OnceLock<Folded>, emphasis| {
            let folded = index.get_or_init(|| Folded::new(&self.source, emphasis));
            folded.places(Folded::new(quote, emphasis).text.trim(), limit)
        };
        let found = search(&self.marked, Emphasis::Kept);
        if !found.is_empty() {
            return found;
        }
        let found = search(&self.unmarked, Emphasis::Dropped).into_iter();
        found.map(|span| self.balanced(span)).collect()
    }

    /// Takes in the other half of a pair of emphasis marks that the span would split.
    fn balanced(&self, mut span: Range<usize>) -> Range<usize> {
        for mark in ['*', '_'] {
            let runs = self.source[span.clone()].split(|c| c != mark);
            if runs.filter(|run| !run.is_empty()).count() % 2 == 1 {
                let start = self.source[..span.start].trim_end_matches(mark).len();
                let end =
                    self.source.len() - self.source[span.end..].trim_start_matches(mark).len();
                span = if start < span.start {
                    start..span.end
                } else {
                    span.start..end
                };
            }
        }
        span
    }
}

struct Folded {
    text: String,
    /// The source range behind each byte of `text`.
    origins: Vec<(u32, u32)>,
}

impl Folded {
    fn new(source: &str, emphasis: Emphasis) -> Self {
        let mut folded = Self {
            text: String::with_capacity(source.len()),
            origins: Vec::with_capacity(source.len()),
        };
        let (mut at, mut previous) = (0, '\n');
        let end = source.len()..source.len();
        for note in note_spans(source).into_iter().chain([end]) {
            for (offset, c) in source[at..note.start].char_indices() {
                let is_mark = matches!(c, '*' | '_' | '\\') || (c == '>' && previous == '\n');
                if !(is_mark && emphasis == Emphasis::Dropped) {
                    let start = (at + offset) as u32;
                    folded.fold(c, (start, start + c.len_utf8() as u32));
                }
                previous = c;
            }
            at = note.end;
        }
        folded
    }

    fn fold(&mut self, c: char, origin: (u32, u32)) {
        match c {
            '\'' | '"' | '‘'..='‟' | '«' | '»' | '‹' | '›' | 'ʼ' | '′' | '″' => {
                self.push('\'', origin)
            }
            '…' => (0..3).for_each(|_| self.push('.', origin)),
            '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => {}
            '-' | '‐'..='―' | '−' => {
                if self.text.ends_with(' ') {
                    self.text.pop();
                    self.origins.pop();
                }
                match self.origins.last_mut() {
                    Some(last) if self.text.ends_with('-') && last.1 == origin.0 => {
                        last.1 = origin.1
                    }
                    _ => self.push('-', origin),
                }
            }
            _ if !c.is_whitespace() => self.push(c, origin),
            _ if self.text.ends_with([' ', '-']) => {}
            _ => self.push(' ', origin),
        }
    }

    fn push(&mut self, c: char, origin: (u32, u32)) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin);
    }

    fn places(&self, needle: &str, limit: usize) -> Vec<Range<usize>> {
        let (finder, mut places, mut at) = (Finder::new(needle), Vec::new(), 0);
        while !needle.is_empty() && places.len() < limit {
            let Some(offset) = finder.find(&self.text.as_bytes()[at..]) else {
                break;
            };
            let (first, last) = (at + offset, at + offset + needle.len() - 1);
            places.push(self.origins[first].0 as usize..self.origins[last].1 as usize);
            // Overlapping places count, as they make a quote ambiguous. Stepping by a share of
            // its length keeps the search linear.
            at = first + needle.len().div_ceil(16);
        }
        places
    }
}
