//! The contents of a file, cheap to clone.

use std::ops::Deref;
use std::sync::Arc;

/// Bytes that are UTF-8 are held as text, so that a book is not in memory twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(Held);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Held {
    Utf8(Arc<str>),
    Other(Arc<[u8]>),
}

impl Bytes {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self(match simdutf8::basic::from_utf8(bytes) {
            Ok(text) => Held::Utf8(text.into()),
            Err(_) => Held::Other(bytes.into()),
        })
    }

    /// Whether these are exactly the pieces, end to end.
    pub fn is_made_of(&self, pieces: &[&[u8]]) -> bool {
        let rest = (pieces.iter()).try_fold(&**self, |rest, piece| rest.strip_prefix(*piece));
        rest.is_some_and(<[u8]>::is_empty)
    }

    pub fn as_utf8(&self) -> Option<&Arc<str>> {
        match &self.0 {
            Held::Utf8(text) => Some(text),
            Held::Other(_) => None,
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::new("")
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Held::Utf8(text) => text.as_bytes(),
            Held::Other(bytes) => bytes,
        }
    }
}
