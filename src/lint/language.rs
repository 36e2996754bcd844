//! Telling English from other languages, since the built-in rules know only English.

use super::document::{Document, Tokens};
use super::lexicon::class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    English,
    OtherLatin,
    /// Another script, named by the Unicode block that stands for it.
    Script(u32),
}

pub fn is_english(document: &Document) -> bool {
    language(document, &(0..document.tokens.len())) == Language::English
}

/// A text is taken for English until it shows that it is not.
pub fn language(document: &Document, tokens: &Tokens) -> Language {
    let (mut words, mut english, mut foreign) = (0, 0, 0);
    let (mut other_script, mut script) = (0, 0);
    for token in document.words_of(tokens) {
        words += 1;
        english += usize::from(token.is(class::GRAMMAR));
        foreign += usize::from(token.is(class::FOREIGN) && !token.is(class::NAME));
        let letter = document.source[token.start as usize..].chars().next();
        if let Some(block) = letter.and_then(script_of) {
            (other_script, script) = (other_script + 1, block);
        }
    }
    if other_script * 2 > words {
        Language::Script(script)
    } else if foreign > english.max(1) || is_unlike_english(document, tokens, english, words) {
        Language::OtherLatin
    } else {
        Language::English
    }
}

/// For languages that the word list lacks: almost no English grammar, and accents throughout.
fn is_unlike_english(document: &Document, tokens: &Tokens, english: usize, words: usize) -> bool {
    let accents = || {
        document.source[document.span(tokens)]
            .chars()
            .filter(|c| !c.is_ascii() && c.is_alphabetic())
    };
    english * 8 < words && accents().count() * 10 > words.max(20)
}

fn script_of(letter: char) -> Option<u32> {
    match letter as u32 {
        ..0x370 | 0x1E00..0x1F00 => None,
        0x1F00..0x2000 => Some(0x03),
        0x3000..0xA000 | 0xF900..0xFB00 | 0xFF00.. => Some(0x4E),
        0xAC00..0xD800 => Some(0xAC),
        code => Some(code / 0x100),
    }
}
