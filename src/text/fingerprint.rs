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
        self.to_string()[..6].to_owned()
    }

    /// A seed for a shuffle that is the same on every machine.
    pub fn seed(&self) -> u64 {
        u64::from_be_bytes(std::array::from_fn(|index| self.0[index]))
    }
}

/// Appends `text` with no space before a line end, and one blank line at most.
fn push_tidily(prose: &mut String, text: &str) {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            prose.truncate(prose.trim_end_matches([' ', '\t']).len());
            prose.extend((!prose.ends_with("\n\n")).then_some('\n'));
        }
        prose.push_str(line);
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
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
        if hex.len() != 64 || !hex.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(NotAFingerprint);
        }
        let mut bytes = [0; 32];
        for (byte, at) in bytes.iter_mut().zip((0..).step_by(2)) {
            *byte = u8::from_str_radix(&hex[at..at + 2], 16).map_err(|_| NotAFingerprint)?;
        }
        Ok(Self(bytes))
    }
}

stored_as_parsed!(Fingerprint);

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}
