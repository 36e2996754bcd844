//! Words as hashes, and the classes that give the rules a rough grammar.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// The FNV-1a hash of a word in lower case. Waiver ids are made of these, so it must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(pub u64);

impl Word {
    pub const NONE: Self = Self(0xcbf2_9ce4_8422_2325);

    pub const fn of(spelling: &str) -> Self {
        let (bytes, mut hash, mut at) = (spelling.as_bytes(), Self::NONE.0, 0);
        while at < bytes.len() {
            hash = (hash ^ bytes[at].to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3);
            at += 1;
        }
        Self(hash)
    }

    /// Six hex digits, for the id of a hit.
    pub fn short(self) -> String {
        format!("{:016x}", self.0)[..6].to_owned()
    }

    /// The hash of a phrase that continues with `next`.
    pub fn then(self, next: Self) -> Self {
        Self((self.0.rotate_left(23) ^ next.0).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

pub type WordMap<T> = FxHashMap<Word, T>;
pub type WordSet = FxHashSet<Word>;

/// A set of the bits in [`class`].
pub type Classes = u32;

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        $($(#[$doc])* pub const $name: Classes = 1 << $bit;)*

        /// The class that patterns and the word list call `name`.
        pub fn named(name: &str) -> Option<Classes> {
            let all = [$((stringify!($name), $name)),*];
            all.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, bit)| bit)
        }
    };
}

pub mod class {
    use super::Classes;

    classes! {
        WORD = 0,
        /// A full stop, a question or exclamation mark, or an ellipsis.
        STOP = 1,
        /// A comma, semicolon, colon or dash.
        PAUSE = 2,
        /// The boundary of a paragraph.
        BREAK = 3,
        /// Inside quotation marks.
        SPEECH = 4,
        /// The first word of a sentence.
        START = 5,
        /// Among the last words of a scene.
        ENDING = 6,
        CAPITAL = 7,
        NAME = 8,
        ING = 9,
        /// A past tense or participle, regular or not.
        PAST = 10,
        ADVERB = 11,
        ADJECTIVE = 12,
        /// Ends like a plural or a verb in the present.
        PLURAL = 13,
        NUMBER = 14,
        SUBJECT = 15,
        OBJECT = 16,
        POSSESSIVE = 17,
        ARTICLE = 18,
        BE = 19,
        AUXILIARY = 20,
        PREPOSITION = 21,
        CONJUNCTION = 22,
        /// Any other word that carries no content.
        PARTICLE = 23,
        /// A word whose ending misleads, such as "morning" or "family".
        NOUN = 24,
        /// A common verb in the present.
        VERB = 25,
        /// A word that carries content.
        CONTENT = 26,
        /// A frequent word of another language.
        FOREIGN = 27,
    }

    pub const GRAMMAR: Classes = SUBJECT
        | OBJECT
        | POSSESSIVE
        | ARTICLE
        | BE
        | AUXILIARY
        | PREPOSITION
        | CONJUNCTION
        | PARTICLE;
}

static LISTED: LazyLock<WordMap<Classes>> = LazyLock::new(|| {
    let mut listed = WordMap::default();
    let mut current = 0;
    let list = include_str!("../../references/packs/word-classes.txt").lines();
    for entry in list
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_ascii_whitespace)
    {
        match entry.strip_suffix(':') {
            Some(name) => current = class::named(name).expect("the word list names real classes"),
            None => *listed.entry(Word::of(entry)).or_default() |= current,
        }
    }
    listed
});

/// The classes of a word: from the list, or else guessed from its ending.
pub fn classify(word: Word, spelling: &str) -> Classes {
    let classes = match LISTED.get(&word) {
        Some(&listed) => listed,
        None => guess(spelling.as_bytes()),
    };
    let content = if classes & class::GRAMMAR == 0 {
        class::CONTENT
    } else {
        0
    };
    classes | content | class::WORD
}

fn guess(spelling: &[u8]) -> Classes {
    match spelling {
        [b'0'..=b'9', ..] => class::NUMBER,
        [_, _, .., b'i', b'n', b'g'] => class::ING,
        [.., b'e', b'e', b'd'] => 0,
        [_, _, .., b'e', b'd'] => class::PAST,
        [_, _, _, .., b'l', b'y'] => class::ADVERB,
        [_, _, .., b'o', b'u', b's']
        | [_, _, .., b'f', b'u', b'l']
        | [_, _, .., b'l', b'e', b's', b's']
        | [_, _, _, .., b'a' | b'i', b'b', b'l', b'e']
        | [_, _, _, .., b's' | b't', b'i', b'v', b'e']
        | [_, _, _, .., b'i', b'c', b'a', b'l']
        | [_, _, _, _, .., b't' | b'l' | b'm', b'i', b'c'] => class::ADJECTIVE,
        [.., b's' | b'u' | b'i', b's'] => 0,
        [_, _, .., b's'] => class::PLURAL,
        _ => 0,
    }
}
