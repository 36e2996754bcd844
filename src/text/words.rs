//! Counting words.

use super::blocks::{Block, blocks_of_bare};
use super::markup::markup_spans;
use super::notes::without_notes;

/// Counts the words of Markdown source. Text is split at white space, `—` and `--`; a piece
/// counts if it has a letter or digit, as does any Han or kana character. Notes, headings, scene
/// breaks, markup and link targets hold none.
pub fn count_words(source: &str) -> usize {
    words_by_block(&without_notes(source)).sum()
}

/// Whether [`count_words`] would find any, without counting them all.
pub fn has_words(source: &str) -> bool {
    words_by_block(&without_notes(source)).any(|words| words > 0)
}

fn words_by_block(text: &str) -> impl Iterator<Item = usize> {
    let blocks = blocks_of_bare(text).into_iter().filter(Block::is_prose);
    blocks.map(|block| {
        let (prose, mut at) = (&text[block.span], 0);
        let mut counter = Counter::default();
        for (span, seen) in markup_spans(prose) {
            counter.read(&prose[at..span.start]);
            seen.into_iter().for_each(|c| counter.read_char(c));
            at = span.end;
        }
        counter.read(&prose[at..]);
        counter.words
    })
}

pub fn is_han_or_kana(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{3096}' | '\u{309D}'..='\u{309F}'
        | '\u{30A1}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}'
        | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9D}' | '\u{20000}'..='\u{323AF}')
}

const LETTER: u8 = 1;
/// Neither starts a word nor ends one.
const MARK: u8 = 2;
const SPACE: u8 = 0;
const NEEDS_A_LOOK: u8 = 4;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([NEEDS_A_LOOK; 256], 0u8);
    while byte < 0x80 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            b' ' | 0x09..=0x0D => SPACE,
            b'-' => NEEDS_A_LOOK,
            _ => MARK,
        };
        byte += 1;
    }
    classes
};

#[derive(Default)]
struct Counter {
    words: usize,
    /// 1 when the current run has been counted.
    counted: u8,
}

impl Counter {
    fn read(&mut self, text: &str) {
        let mut rest = text;
        loop {
            rest = &rest[self.read_ascii(rest.as_bytes())..];
            let Some(c) = rest.chars().next() else { return };
            self.read_char(if rest.starts_with("--") { ' ' } else { c });
            rest = &rest[c.len_utf8()..];
        }
    }

    /// Reads up to the first byte that needs a look, with no branch on where words end.
    fn read_ascii(&mut self, bytes: &[u8]) -> usize {
        let (mut words, mut counted, mut at) = (self.words, self.counted, 0);
        while at < bytes.len() {
            let class = CLASSES[bytes[at] as usize];
            if class == NEEDS_A_LOOK {
                break;
            }
            words += (class & !counted & LETTER) as usize;
            counted = (class & LETTER) | (counted & (class >> 1));
            at += 1;
        }
        (self.words, self.counted) = (words, counted);
        at
    }

    fn read_char(&mut self, c: char) {
        if matches!(c, '‘'..='”') {
            return;
        }
        if c.is_whitespace() || matches!(c, '—' | '―' | '⸺' | '⸻') {
            self.counted = 0;
        } else if is_han_or_kana(c) {
            self.words += 1;
            self.counted = 0;
        } else if self.counted == 0 && c.is_alphanumeric() {
            self.words += 1;
            self.counted = 1;
        }
    }
}

/// The text with each run of white space made a single space, so that it stays on its line.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
