//! Nonsense with the shape of prose: it never repeats itself, and gives the linter nothing.

use crate::text::Fingerprint;

const SYLLABLES: [&str; 24] = [
    "bar", "den", "fol", "gim", "hal", "jor", "kel", "lum", "mar", "nod", "pel", "quin", "ros",
    "sab", "tor", "ull", "ven", "wick", "yar", "zel", "brock", "cad", "dray", "esk",
];
const COMMON: [&str; 8] = ["the", "of", "with", "that", "to", "in", "was", "it"];

/// A seeded source of numbers.
pub struct Dice(u64);

impl From<&str> for Dice {
    fn from(seed: &str) -> Self {
        Self(Fingerprint::of(seed).seed() | 1)
    }
}

impl Dice {
    /// A number below `sides`.
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % sides
    }

    /// One sentence of exactly this many words.
    pub fn sentence(&mut self, words: usize) -> String {
        let mut sentence = String::new();
        for position in 0..words {
            if position % 3 == 1 && position + 1 < words {
                sentence += COMMON[self.roll(COMMON.len())];
            } else {
                (0..2).for_each(|_| sentence += SYLLABLES[self.roll(SYLLABLES.len())]);
            }
            sentence.push(if position + 1 == words { '.' } else { ' ' });
        }
        sentence[..1].make_ascii_uppercase();
        sentence
    }
}

/// Paragraphs that hold exactly this many words.
pub fn passage(dice: &mut Dice, words: usize) -> String {
    let mut passage = String::new();
    let mut left = words;
    while left > 0 {
        let length = if left < 26 { left } else { 5 + dice.roll(17) };
        passage += &dice.sentence(length);
        passage += if dice.roll(3) == 0 { "\n\n" } else { " " };
        left -= length;
    }
    passage.trim_end().to_owned()
}
