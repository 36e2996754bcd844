//! Content hashes, which bind a verdict to the text that it judged.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::notes::note_spans;

/// A SHA-256 hash, shown and stored as 64 hex digits. The default matches no text.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("a fingerprint is 64 hex digits")]
pub struct NotAFingerprint;

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of what a reader sees. Adding a note, with the space around it, does not change
    /// it; nor does space at the ends of lines, between paragraphs or around the text.
    pub fn of_prose(source: &str) -> Self {
        let mut prose = String::with_capacity(source.len());
        let mut at = 0;
        for note in note_spans(source) {
            push_tidily(&mut prose, &source[at..note.start]);
            let rest = source[note.end..].trim_start_matches([' ', '\t']);
            at = match prose.chars().next_back() {
                None | Some('\n') => source.len() - rest.strip_prefix('\n').unwrap_or(rest).len(),
                Some(' ') => source.len() - rest.len(),
                Some(_) => note.end,
            };
        }
        push_tidily(&mut prose, &source[at..]);
        Self::of(prose.trim())
    }

    /// Six hex digits, for ids that people read.
    pub fn short(&self) -> String {
        format!("{:06x}", self.seed() >> 40)
    }

    /// A seed for a shuffle that is the same on every machine.
    pub fn seed(&self) -> u64 {
        let first = self.0.iter().take(8);
        first.fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }
}

/// Appends `text` with no space before a line end, and one blank line at most.
fn push_tidily(prose: &mut String, text: &str) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        prose.push_str(&text[start..end]);
        prose.truncate(prose.trim_end_matches([' ', '\t']).len());
        if !prose.ends_with("\n\n") {
            prose.push('\n');
        }
        start = end + 1;
    }
    prose.push_str(&text[start..]);
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
        let digits = self
            .0
            .iter()
            .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        f.pad(&digits.collect::<String>())
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({})", self.short())
    }
}

impl FromStr for Fingerprint {
    type Err = NotAFingerprint;

    fn from_str(hex: &str) -> Result<Self, NotAFingerprint> {
        if hex.len() != 64 {
            return Err(NotAFingerprint);
        }
        let mut bytes = [0; 32];
        for (index, digit) in hex.chars().enumerate() {
            let nibble = digit.to_digit(16).ok_or(NotAFingerprint)?;
            bytes[index / 2] = bytes[index / 2] << 4 | nibble as u8;
        }
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = NotAFingerprint;

    fn try_from(hex: String) -> Result<Self, NotAFingerprint> {
        hex.parse()
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}
