//! One name that is spelt in two ways.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::Found;
use crate::lint::document::Document;
use crate::lint::lexicon::{WordMap, class};
use crate::text::times;

/// Only so many of the most used names are looked for under another spelling, which bounds the work.
const MOST_NAMES: usize = 300;
const SHORTEST_NAME: usize = 3;
/// Shorter names that differ by one letter are usually two names.
const SHORTEST_MISTYPED: usize = 5;
/// Spellings of one sound, each with the one that stands for it.
const SOUNDS: [(&str, &str); 8] = [
    ("mac", "mc"),
    ("ph", "f"),
    ("v", "f"),
    ("ck", "k"),
    ("c", "k"),
    ("z", "s"),
    ("ey", "i"),
    ("y", "i"),
];

struct Name<'a> {
    spelling: &'a str,
    letters: Vec<char>,
    sound: String,
    uses: Vec<Use>,
}

struct Use {
    /// The index of its document, and of its sentence there.
    sentence: (usize, usize),
    span: Range<usize>,
    /// The capital is not merely that of a sentence's first word.
    is_name: bool,
}

/// For each text, the rarer spellings in it.
pub fn variants(documents: &[Document], english: &[bool]) -> Vec<Vec<Found>> {
    let names = names(documents, english);
    let mut found = Vec::from_iter(documents.iter().map(|_| Vec::new()));
    for (rank, rare) in names.iter().enumerate() {
        let mut commoner = names[..rank.min(MOST_NAMES)].iter();
        let Some(usual) = commoner.find(|usual| rare.is_variant_of(usual)) else {
            continue;
        };
        for uses in rare.uses.chunk_by(|a, b| a.sentence.0 == b.sentence.0) {
            found[uses[0].sentence.0].push(Found {
                phrase: rare.spelling.to_owned(),
                count: uses.len(),
                message: format!(
                    "\"{}\" is used {} here, but the name is spelt \"{}\" {}.",
                    rare.spelling,
                    times(uses.len()),
                    usual.spelling,
                    times(usual.uses.len())
                ),
                spans: uses.iter().map(|each| each.span.clone()).collect(),
            });
        }
    }
    found
}

/// The words that always take a capital, the most used first.
fn names<'a>(documents: &[Document<'a>], english: &[bool]) -> Vec<Name<'a>> {
    let read = || (documents.iter().enumerate()).filter(|(index, _)| english[*index]);
    let mut uses = WordMap::<Vec<Use>>::default();
    for (index, document) in read() {
        for (number, sentence) in document.sentences.iter().enumerate() {
            let words = document.words_of(sentence);
            for token in words.filter(|it| it.is(class::CAPITAL) && it.is(class::CONTENT)) {
                uses.entry(token.word).or_default().push(Use {
                    sentence: (index, number),
                    span: token.start as usize..token.end as usize,
                    is_name: token.is(class::NAME),
                });
            }
        }
    }
    for token in read().flat_map(|(_, document)| &document.tokens) {
        if token.is(class::CONTENT) && !token.is(class::CAPITAL) {
            uses.remove(&token.word);
        }
    }
    let names = uses.into_values().filter_map(|uses| {
        let spelt = |each: &Use| &documents[each.sentence.0].source[each.span.clone()];
        let mut spellings = uses.iter().filter(|each| each.is_name).map(spelt);
        let spelling = spellings.find(|it| it.contains(char::is_lowercase))?;
        let lower = spelling.to_lowercase();
        let letters = Vec::from_iter(lower.nfd().filter(|c| c.is_alphanumeric()));
        (letters.len() >= SHORTEST_NAME).then(|| Name {
            spelling,
            sound: sound(&letters),
            letters,
            uses,
        })
    });
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| {
        (
            Reverse(name.uses.len()),
            name.uses[0].sentence,
            name.spelling,
        )
    });
    names
}

impl Name<'_> {
    /// Two spellings that share a sentence are two people.
    fn is_variant_of(&self, usual: &Self) -> bool {
        let is_alike = match usual.uses.len() {
            0 | 1 => false,
            _ if self.sound == usual.sound => true,
            _ => is_mistyped(&self.letters, &usual.letters),
        };
        let meets = |own: &Use| {
            let place = (usual.uses).binary_search_by_key(&own.sentence, |each| each.sentence);
            place.is_ok()
        };
        is_alike && !self.uses.iter().any(meets)
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

/// What Katherine and Catherine, Sara and Sarah, or Ann and Anne have in common.
fn sound(letters: &[char]) -> String {
    let letters = match letters {
        [.., a, b, 'e'] if a == b => &letters[..letters.len() - 1],
        _ => letters,
    };
    let is_silent = |at: usize| {
        letters[at] == 'h'
            && at > 0
            && is_vowel(letters[at - 1])
            && letters.get(at + 1).is_none_or(|next| !is_vowel(*next))
    };
    let heard = (0..letters.len()).filter(|at| !is_silent(*at));
    let mut sound = String::from_iter(heard.map(|at| letters[at]));
    for (spelling, standard) in SOUNDS {
        if sound.contains(spelling) {
            sound = sound.replace(spelling, standard);
        }
    }
    sound.chars().dedup().collect()
}

/// One letter dropped, two swapped or a vowel changed, inside the name. A change at either end
/// makes another name (Maria, Mario) or another form of it (America, American).
fn is_mistyped(a: &[char], b: &[char]) -> bool {
    if a.len().min(b.len()) < SHORTEST_MISTYPED || a.first() != b.first() || a.last() != b.last() {
        return false;
    }
    let head = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let is_plural = head > 0 && matches!(a[head - 1..], ['m', 'a' | 'e', 'n']);
    let (a, b) = (&a[head..], &b[head..]);
    let from_end = a.iter().rev().zip(b.iter().rev());
    let tail = from_end.take_while(|(x, y)| x == y).count();
    match (&a[..a.len() - tail], &b[..b.len() - tail]) {
        ([_], []) | ([], [_]) => true,
        ([x], [y]) => is_vowel(*x) && is_vowel(*y) && !is_plural,
        ([a1, a2], [b1, b2]) => (a1, a2) == (b2, b1),
        _ => false,
    }
}
