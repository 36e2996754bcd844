//! Where sentences begin and end.

use std::ops::Range;

use super::blocks::blocks_of_bare;
use super::notes::with_notes_blanked;

const ABBREVIATIONS: [&str; 22] = [
    "mr", "mrs", "ms", "mx", "dr", "st", "prof", "sr", "jr", "lt", "sgt", "capt", "col", "gen",
    "rev", "hon", "mt", "fr", "mme", "mlle", "messrs", "vs",
];

/// The sentences of the prose, each with its closing marks. None crosses a paragraph, and a
/// speech tag stays with its speech.
pub fn sentences(source: &str) -> Vec<Range<usize>> {
    let text = with_notes_blanked(source);
    let mut sentences = Vec::new();
    for block in blocks_of_bare(&text).iter().filter(|b| b.is_prose()) {
        let mut start = block.span.start;
        while start < block.span.end {
            let rest = &text[start..block.span.end];
            let length = first_sentence(rest);
            sentences.push(start..start + length);
            start += rest.len() - rest[length..].trim_start().len();
        }
    }
    sentences
}

/// Whether a full stop after `word` marks a title or an initial, not the end of a sentence.
pub fn is_abbreviation(word: &str) -> bool {
    let is_initial = matches!(word.as_bytes(), [b'A'..=b'H' | b'J'..=b'Z']);
    is_initial
        || ABBREVIATIONS
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
}

fn first_sentence(text: &str) -> usize {
    let is_wide_stop = |c| matches!(c, '。' | '！' | '？');
    let is_stop = |c| matches!(c, '.' | '!' | '?' | '…' | '।' | '؟') || is_wide_stop(c);
    let closes = |c| {
        matches!(
            c,
            '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '*' | '_' | '」' | '』'
        )
    };
    let mut at = 0;
    while let Some(offset) = text[at..].find(is_stop) {
        let (before, from_stop) = text.split_at(at + offset);
        let after = from_stop.trim_start_matches(|c| is_stop(c) || closes(c));
        at = text.len() - after.len();
        if from_stop.starts_with(is_wide_stop) {
            return at;
        }
        let next = after.trim_start();
        let word = &before[before.trim_end_matches(char::is_alphanumeric).len()..];
        let goes_on = next.len() == after.len()
            || next.starts_with(|c: char| c.is_lowercase() || c == '.')
            || (from_stop.starts_with(". ") && is_abbreviation(word));
        if !goes_on {
            return at;
        }
    }
    text.len()
}
