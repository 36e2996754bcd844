//! Counting words.

use icu_segmenter::LineSegmenter;

use super::blocks::{Block, blocks_of_bare};
use super::markup::markup_spans;
use super::notes::without_notes;

/// Counts the words of Markdown source. Text is split at white space, `—` and `--`; a piece
/// counts if it has a letter or digit, as does any Han or kana character. Thai and its
/// neighbours are split by dictionary. Notes, headings, scene breaks, markup and link targets hold
/// none.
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
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c.is_whitespace() || matches!(c, '—' | '―' | '⸺' | '⸻') {
            in_word = false;
        } else if !c.is_ascii() && is_han_or_kana(c) {
            (words, in_word) = (words + 1, false);
        } else if !c.is_ascii() && is_southeast_asian(c) {
            let phrase = text[at..].split(|c| !is_southeast_asian(c)).next();
            let phrase = phrase.unwrap_or_default();
            (words, in_word) = (words + dictionary_words(phrase), false);
            chars
                .by_ref()
                .take(phrase.chars().count() - 1)
                .for_each(drop);
        } else if !in_word && c.is_alphanumeric() {
            (words, in_word) = (words + 1, true);
        }
    }
    words
}

/// A line may break between any two words of these scripts. The line segmenter is used because the
/// word segmenter would add a large dictionary of Chinese and Japanese to the program.
fn dictionary_words(phrase: &str) -> usize {
    let segmenter = LineSegmenter::new_dictionary(Default::default());
    let breaks = Vec::from_iter(segmenter.segment_str(phrase));
    let pieces = breaks
        .array_windows()
        .map(|[start, end]| &phrase[*start..*end]);
    pieces
        .filter(|piece| piece.contains(char::is_alphanumeric))
        .count()
}

pub fn is_han_or_kana(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{3096}' | '\u{309D}'..='\u{309F}'
        | '\u{30A1}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}'
        | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9D}' | '\u{20000}'..='\u{323AF}')
}

/// Thai, Lao, Burmese and Khmer, which put spaces between phrases and none between words.
pub fn is_southeast_asian(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
}

/// The text with each run of white space made a single space, so that it stays on its line.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
