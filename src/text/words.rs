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
    // No block reaches across a blank line.
    (without_notes(source).split("\n\n").flat_map(words_by_block)).any(|words| words > 0)
}

fn words_by_block(text: &str) -> impl Iterator<Item = usize> {
    let blocks = blocks_of_bare(text).into_iter().filter(Block::is_prose);
    blocks.map(|block| words_in(&visible(&text[block.span])))
}

/// A block without its markup, and with a space for each typed dash.
fn visible(block: &str) -> String {
    let (mut visible, mut at) = (String::new(), 0);
    for (span, seen) in markup_spans(block) {
        visible += &block[at..span.start].replace("--", " ");
        visible.extend(seen);
        at = span.end;
    }
    visible + &block[at..].replace("--", " ")
}

fn words_in(text: &str) -> usize {
    let (mut words, mut in_word) = (0, false);
    for c in text.chars() {
        if c.is_whitespace() || matches!(c, '—' | '―' | '⸺' | '⸻') {
            in_word = false;
        } else if !c.is_ascii() && is_han_or_kana(c) {
            (words, in_word) = (words + 1, false);
        } else if !in_word && c.is_alphanumeric() {
            (words, in_word) = (words + 1, true);
        }
    }
    words
}

pub fn is_han_or_kana(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{3096}' | '\u{309D}'..='\u{309F}'
        | '\u{30A1}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}'
        | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9D}' | '\u{20000}'..='\u{323AF}')
}

/// The text with each run of white space made a single space, so that it stays on its line.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
