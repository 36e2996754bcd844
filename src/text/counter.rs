//! The inner loop of word counting, which takes plain English a stride at a time.

use super::words::is_han_or_kana;

const STRIDE: usize = 32;
/// A stride, and the two bytes that may finish its last character.
type Window = [u8; STRIDE + 2];

/// Counts the runs between separators that hold a letter or a digit.
#[derive(Default)]
pub struct Counter {
    ended: usize,
    /// Whether the present run has shown itself to be a word.
    in_word: bool,
}

impl Counter {
    pub fn words(&self) -> usize {
        self.ended + usize::from(self.in_word)
    }

    pub fn read(&mut self, text: &str) {
        for at in (0..text.len()).step_by(STRIDE) {
            let rest = &text.as_bytes()[at..];
            let was_plain = match rest.first_chunk() {
                Some(window) => self.read_plain(window),
                None => {
                    // A full stop neither starts a word nor ends one.
                    let mut window = [b'.'; STRIDE + 2];
                    window[..rest.len()].copy_from_slice(rest);
                    self.read_plain(&window)
                }
            };
            if !was_plain {
                let [start, end] = [at, at + STRIDE].map(|at| text.ceil_char_boundary(at));
                self.read_each(&text[start..], end - start);
            }
        }
    }

    /// Reads the characters in the first `length` bytes.
    fn read_each(&mut self, text: &str, length: usize) {
        for (at, c) in text[..length].char_indices() {
            let is_dash = c == '-' && text[at..].starts_with("--");
            self.read_char(if is_dash { ' ' } else { c });
        }
    }

    pub fn read_char(&mut self, c: char) {
        if c.is_whitespace() || matches!(c, '—' | '―' | '⸺' | '⸻') {
            (self.ended, self.in_word) = (self.words(), false);
        } else if !c.is_ascii() && is_han_or_kana(c) {
            (self.ended, self.in_word) = (self.words() + 1, false);
        } else {
            self.in_word = self.in_word || c.is_alphanumeric();
        }
    }

    /// Reads a stride of ASCII, curly quotes and em dashes, or else nothing and returns false.
    /// The first loop has no branch, so that the compiler uses vector instructions.
    fn read_plain(&mut self, window: &Window) -> bool {
        let (mut letters, mut joined, mut is_foreign) = ([0u8; STRIDE], [0u8; STRIDE], false);
        for at in 0..STRIDE {
            let (byte, second, third) = (window[at], window[at + 1], window[at + 2]);
            let is_punctuation = (byte == 0xE2) & (second == 0x80);
            let is_quote = is_punctuation & (third.wrapping_sub(0x98) < 6);
            let is_dash = is_punctuation & (third == 0x94);
            let is_space = (byte == b' ') | (byte.wrapping_sub(b'\t') < 5);
            let separates = is_space | is_dash | ((byte == b'-') & (second == b'-'));
            is_foreign |= (byte >= 0xC0) & !is_quote & !is_dash;
            letters[at] =
                u8::from(((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10));
            joined[at] = if separates { 0 } else { 0xFF };
        }
        if is_foreign {
            return false;
        }
        // A run is a row of ones. Adding its letters to it carries one bit into the separator
        // after it, however many they are, and none if there are none.
        let mut ends = 0;
        for (joined, letters) in joined.as_chunks().0.iter().zip(letters.as_chunks().0) {
            let (joined, letters) = (u64::from_le_bytes(*joined), u64::from_le_bytes(*letters));
            let sum;
            (sum, self.in_word) = joined.carrying_add(letters, self.in_word);
            ends += sum & !joined;
        }
        self.ended += (ends.wrapping_mul(u64::from_le_bytes([1; 8])) >> 56) as usize;
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn strides_count_as_single_characters_do(
            text in "([\\x00-\\x7f]{1,6}|[ -]{1,3}|[‐-‟]|word|\\.{9}){0,60}(é|潮|\u{A0}|)[ a’—-]{0,70}",
        ) {
            let (mut by_strides, mut by_characters) = (Counter::default(), Counter::default());
            by_strides.read(&text);
            by_characters.read_each(&text, text.len());
            prop_assert_eq!(by_strides.words(), by_characters.words());
        }
    }
}
