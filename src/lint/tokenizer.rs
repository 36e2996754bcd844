//! Paragraphs to tokens. Quotation marks are read from their neighbours and never from their
//! shape, and contractions are spelled out, so that typography cannot change a finding.

use std::ops::Range;

use super::document::{Token, Tokens};
use super::lexicon::{Classes, Word, class, classify};
use crate::text::{is_abbreviation, is_han_or_kana};

pub const COMMA: Word = Word::of(",");
pub const DASH: Word = Word::of("--");
pub const FULL_STOP: Word = Word::of(".");
pub const QUOTE: Word = Word::of("\"");

#[derive(Clone, Copy, PartialEq)]
enum Speech {
    None,
    Double,
    Single,
}

pub struct Tokenizer<'a> {
    source: &'a str,
    pub tokens: Vec<Token>,
    pub sentences: Vec<Tokens>,
    speech: Speech,
    sentence_start: usize,
    has_word: bool,
    /// Where the next sentence starts, if the next word has a capital.
    after_stop: Option<usize>,
}

impl<'a> Tokenizer<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut tokenizer = Self {
            source,
            tokens: Vec::with_capacity(source.len() / 4),
            sentences: Vec::new(),
            speech: Speech::None,
            sentence_start: 0,
            has_word: false,
            after_stop: None,
        };
        tokenizer.push(Word::NONE, class::BREAK, 0..0);
        tokenizer
    }

    pub fn paragraph(&mut self, span: Range<usize>, hidden: &[(Range<usize>, Option<char>)]) {
        (self.sentence_start, self.has_word) = (self.tokens.len(), false);
        let mut at = span.start;
        for (piece, seen) in hidden {
            self.read(at..piece.start);
            if let Some(seen) = *seen {
                self.mark(seen, piece.clone());
            }
            at = piece.end;
        }
        self.read(at..span.end);
        self.end_sentence(self.tokens.len());
        (self.speech, self.after_stop) = (Speech::None, None);
        self.push(Word::NONE, class::BREAK, span.end..span.end);
    }

    fn read(&mut self, span: Range<usize>) {
        let (text, mut at) = (&self.source[..span.end], span.start);
        while let Some(c) = text[at..].chars().next() {
            let mut end = at + c.len_utf8();
            if c.is_alphanumeric() {
                end = if is_han_or_kana(c) {
                    end
                } else {
                    word_end(text, at)
                };
                self.word(at..end);
                if text[end..].starts_with('.') && is_abbreviation(&text[at..end]) {
                    end += 1;
                }
            } else if c != ' ' {
                if matches!(c, '-' | '—' | '.' | '!' | '?') {
                    end = text.len() - text[end..].trim_start_matches(c).len();
                }
                self.mark(c, at..end);
            }
            at = end;
        }
    }

    fn word(&mut self, span: Range<usize>) {
        let spelling = &self.source[span.clone()];
        let is_capital = spelling.starts_with(char::is_uppercase);
        if let Some(start) = self.after_stop.take()
            && !spelling.starts_with(char::is_lowercase)
        {
            self.end_sentence(start);
        }
        let position = if self.has_word { 0 } else { class::START };
        let capital = if is_capital { class::CAPITAL } else { 0 };
        self.has_word = true;
        match contraction(spelling) {
            Some((head, length, tail)) => {
                let cut = span.start + length;
                self.push_word(head, position | capital, span.start..cut);
                self.push_word(tail, 0, cut..span.end);
            }
            None => self.push_word(spelling, position | capital, span),
        }
    }

    fn push_word(&mut self, spelling: &str, classes: Classes, span: Range<usize>) {
        let word = match spelling.is_ascii() {
            true => Word::of(spelling),
            false => Word::of(
                &spelling
                    .to_lowercase()
                    .replace(['‑', '‐'], "-")
                    .replace('’', "'"),
            ),
        };
        self.push(word, classes | classify(word, spelling), span);
    }

    fn mark(&mut self, c: char, span: Range<usize>) {
        let (before, after) = (&self.source[..span.start], &self.source[span.end..]);
        let (word, classes) = match c {
            ',' | '，' => (COMMA, class::PAUSE),
            ';' => (const { Word::of(";") }, class::PAUSE),
            ':' => (const { Word::of(":") }, class::PAUSE),
            '—' | '―' => (DASH, class::PAUSE),
            '-' if span.len() > 1 => (DASH, class::PAUSE),
            '-' | '–' if before.ends_with([' ', '\u{A0}']) && first(after).is_whitespace() => {
                (DASH, class::PAUSE)
            }
            '.' | '。' if c == '。' || span.len() == 1 => (FULL_STOP, class::STOP),
            '.' | '…' => (const { Word::of("...") }, class::STOP),
            '?' | '？' => (const { Word::of("?") }, class::STOP),
            '!' | '！' => (const { Word::of("!") }, class::STOP),
            '(' | ')' | '[' | ']' => (const { Word::of("()") }, 0),
            '"' | '“' | '”' | '„' | '«' | '»' => return self.quote(Speech::Double, span),
            '\'' | '‘' | '’' => return self.quote(Speech::Single, span),
            _ => return,
        };
        self.push(word, classes, span);
        if classes == class::STOP {
            self.after_stop = Some(self.tokens.len());
        }
    }

    fn quote(&mut self, kind: Speech, span: Range<usize>) {
        let before = self.source[..span.start].trim_end_matches(['*', '_']);
        let previous = before.chars().next_back().unwrap_or(' ');
        let next = first(self.source[span.end..].trim_start_matches(['*', '_']));
        let opens = !next.is_whitespace()
            && (previous.is_whitespace() || matches!(previous, '—' | '-' | '(' | '[' | '>' | ':'));
        let last = self.tokens[self.tokens.len() - 1];
        // A single mark is more often an apostrophe, so it needs the signs of speech around it.
        let is_speech = kind == Speech::Double
            || match opens {
                true => next.is_uppercase() || !last.is(class::WORD),
                false => !previous.is_alphanumeric(),
            };
        if is_speech && opens && (self.speech == Speech::None || self.speech == kind) {
            self.speech = kind;
            self.push(QUOTE, 0, span);
        } else if is_speech && self.speech == kind {
            self.push(QUOTE, 0, span);
            self.speech = Speech::None;
            if self.after_stop.is_some() || last.word == DASH {
                self.after_stop = Some(self.tokens.len());
            }
        }
    }

    fn end_sentence(&mut self, end: usize) {
        if self.has_word {
            self.sentences.push(self.sentence_start..end);
            (self.sentence_start, self.has_word) = (end, false);
        }
    }

    fn push(&mut self, word: Word, classes: Classes, span: Range<usize>) {
        let speech = if self.speech == Speech::None {
            0
        } else {
            class::SPEECH
        };
        self.tokens.push(Token {
            word,
            classes: classes | speech,
            start: span.start as u32,
            end: span.end as u32,
        });
    }
}

fn first(text: &str) -> char {
    text.chars().next().unwrap_or(' ')
}

/// A word runs on through a hyphen or an apostrophe that has a letter after it.
fn word_end(text: &str, start: usize) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() && (c.is_ascii() || !is_han_or_kana(c));
    let mut previous = ' ';
    for (offset, c) in text[start..].char_indices() {
        let next = || first(&text[start + offset + c.len_utf8()..]);
        let joins = match c {
            '-' | '‐' | '‑' | '\'' | '’' | '\u{AD}' => is_letter(next()),
            '.' | ',' | ':' => previous.is_ascii_digit() && next().is_ascii_digit(),
            _ => is_letter(c),
        };
        if !joins {
            return start + offset;
        }
        previous = c;
    }
    text.len()
}

/// The two words of a contraction, and the length of the first as it is written.
fn contraction(spelling: &str) -> Option<(&str, usize, &'static str)> {
    if spelling.eq_ignore_ascii_case("cannot") {
        return Some(("can", 3, "not"));
    }
    let (head, tail) = spelling.rsplit_once(['\'', '’', 'ʼ'])?;
    let tail = match tail {
        "t" | "T" => {
            let verb = head
                .strip_suffix(['n', 'N'])
                .filter(|verb| !verb.is_empty())?;
            let full = match verb.to_ascii_lowercase().as_str() {
                "ca" => "can",
                "wo" => "will",
                "sha" => "shall",
                "ai" => "is",
                _ => verb,
            };
            return Some((full, verb.len(), "not"));
        }
        "s" | "S" => "'s",
        "d" => "'d",
        "m" => "am",
        "re" => "are",
        "ve" => "have",
        "ll" => "will",
        _ => return None,
    };
    Some((head, head.len(), tail))
}
