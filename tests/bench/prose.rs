//! Seeded prose with the grammar and punctuation of English, and none of its sense.

use std::sync::LazyLock;

/// A part of speech: its words, and the parts that may follow it.
struct Part {
    words: Vec<&'static str>,
    followers: &'static [usize],
}

const DETERMINER: usize = 0;
const ADJECTIVE: usize = 1;
const NOUN: usize = 2;
const VERB: usize = 3;
const PREPOSITION: usize = 4;
const CONJUNCTION: usize = 5;
const PRONOUN: usize = 6;

static PARTS: LazyLock<[Part; 7]> = LazyLock::new(|| {
    let part = |words: &'static str, followers| Part {
        words: words.split_whitespace().collect(),
        followers,
    };
    [
        part(
            "the the the the a a her his their that this my your one no some every another our",
            &[NOUN, NOUN, ADJECTIVE],
        ),
        part(
            "old wet long small last low cold dark other first brown thin heavy open empty young \
             quiet white narrow second whole bad good late bare green loose warm plain short dry \
             broken careful distant crooked borrowed little black sour new wrong tired",
            &[NOUN],
        ),
        part(
            "door hand boat man water face rope table eyes night voice room river road wife \
             house money window morning coat letter head boy lamp chair wall girl floor town \
             breath silence name wind kitchen bread father mother engine bank shoulder cup key \
             week stair dog rain bed light paper glass knife field bell crew tide debt smile",
            &[VERB, VERB, PREPOSITION, PREPOSITION, CONJUNCTION],
        ),
        part(
            "was was had had said took saw left found made held put kept felt knew heard turned \
             gave opened watched wanted pulled looked came went stood sat asked told carried paid \
             lifted counted dropped crossed sold shut brought remembered wasn’t hadn’t followed \
             pushed reached waited tied wiped folded owed lost caught noticed seemed",
            &[DETERMINER, DETERMINER, PREPOSITION],
        ),
        part(
            "of of of to to in in on at with for from by into over under behind past like across",
            &[DETERMINER],
        ),
        part(
            "and and and but when as because while before until so though if where then",
            &[PRONOUN, PRONOUN, DETERMINER],
        ),
        part(
            "she she he he I it they you we nobody Odile Bram Yevgenia",
            &[VERB],
        ),
    ]
});

/// Coined nouns stand for the long tail of a real vocabulary.
const SYLLABLES: [&str; 20] = [
    "bar", "den", "fol", "ing", "hal", "er", "kel", "um", "mar", "ow", "pel", "et", "ros", "al",
    "tor", "le", "ven", "ick", "an", "sh",
];

/// A seeded source of numbers.
pub struct Dice(u64);

impl From<&str> for Dice {
    fn from(seed: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(seed.bytes().fold(1, mix) | 1)
    }
}

impl Dice {
    /// A number below `sides`.
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        ((self.0 >> 11) % sides as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.roll(choices.len())]
    }

    /// One sentence of exactly this many words.
    pub fn sentence(&mut self, words: usize) -> String {
        let mut sentence = String::new();
        let mut part = self.pick(&[PRONOUN, PRONOUN, DETERMINER, PREPOSITION]);
        for position in 0..words {
            if position > 0 {
                sentence += if part == CONJUNCTION { ", " } else { " " };
            }
            if part == NOUN && self.roll(2) == 0 {
                (0..2 + self.roll(2)).for_each(|_| sentence += self.pick(&SYLLABLES));
            } else {
                sentence += self.pick(&PARTS[part].words);
            }
            part = self.pick(PARTS[part].followers);
        }
        sentence[..1].make_ascii_uppercase();
        sentence + "."
    }

    /// A line of dialogue and its tag, of exactly this many words.
    fn speech(&mut self, words: usize) -> String {
        let said = self.sentence(words - 2);
        let speaker = self.pick(&["she", "he", "Odile", "Bram"]);
        let (mark, verb) = self.pick(&[(',', "said"), (',', "said"), ('?', "asked")]);
        format!("“{}{mark}” {speaker} {verb}.", said.trim_end_matches('.'))
    }
}

/// Paragraphs that hold exactly this many words. Two in five open with speech.
pub fn passage(dice: &mut Dice, words: usize) -> String {
    let mut passage = String::new();
    let mut left = words;
    while left > 0 {
        let length = if left < 32 { left } else { 4 + dice.roll(24) };
        passage += &match passage.ends_with('\n') && dice.roll(5) < 2 {
            true => dice.speech(length),
            false => dice.sentence(length),
        };
        passage += if dice.roll(3) == 0 { "\n\n" } else { " " };
        left -= length;
    }
    passage.trim_end().to_owned()
}

pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive('.')
}
