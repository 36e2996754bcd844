//! Pictures: their bytes, and the links by which a draft shows them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::text::{Fingerprint, Link, one_line};

/// Where a draft finds the pictures that an import stores.
const FROM_A_DRAFT: &str = "../pictures";
/// The hex digits of its hash that name a stored picture.
const NAME_LENGTH: usize = 16;

/// A JPEG, PNG or GIF: the kinds that every e-reader and word processor shows. Cheap to clone.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub bytes: Arc<[u8]>,
    pub media_type: &'static str,
    pub extension: &'static str,
    /// A file name made from its content, so that equal pictures are stored once.
    pub name: String,
}

impl Picture {
    /// The most that a picture in the text may hold.
    pub const MEBIBYTES: u64 = 16;

    /// `None` for bytes of any other kind.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let (media_type, extension) = match bytes {
            [0xFF, 0xD8, 0xFF, ..] => ("image/jpeg", "jpg"),
            [0x89, b'P', b'N', b'G', ..] => ("image/png", "png"),
            [b'G', b'I', b'F', b'8', ..] => ("image/gif", "gif"),
            _ => return None,
        };
        let hash = Fingerprint::of_bytes(bytes).to_string();
        Some(Self {
            bytes: bytes.into(),
            media_type,
            extension,
            name: format!("{}.{extension}", &hash[..NAME_LENGTH]),
        })
    }

    /// The same, but `None` too if it is over [`Self::MEBIBYTES`].
    pub fn within_limit(bytes: &[u8]) -> Option<Self> {
        (bytes.len() as u64 <= Self::MEBIBYTES << 20).then(|| Self::new(bytes))?
    }

    /// Its width and height, if its header can be read.
    pub fn pixels(&self) -> Option<(usize, usize)> {
        let size = imagesize::blob_size(&self.bytes).ok()?;
        (size.width > 0 && size.height > 0).then_some((size.width, size.height))
    }

    /// The Markdown that shows it in a draft, once it is stored.
    pub fn markdown(&self, description: &str) -> String {
        let description = description.replace(['[', ']', '\\', '<', '%', '~'], " ");
        format!(
            "![{}]({FROM_A_DRAFT}/{})",
            one_line(&description),
            self.name
        )
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

/// A `![description](target)` or `![[target]]` in Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PictureLink {
    pub span: Range<usize>,
    pub description: String,
    /// With its `%20` and the like decoded.
    pub target: String,
}

pub fn links(markdown: &str) -> Vec<PictureLink> {
    let link = |(start, _): (usize, &str)| {
        let text = &markdown[start + 1..];
        let link = Link::opening(text).filter(|_| !text.starts_with("[^"))?;
        // In the short form, what follows the name is a size.
        let description = if text.starts_with("[[") {
            ""
        } else {
            &text[link.shown]
        };
        Some(PictureLink {
            span: start..start + 1 + link.end,
            description: one_line(description),
            target: percent_decoded(&text[link.target]),
        })
    };
    markdown.match_indices("![").filter_map(link).collect()
}

pub fn percent_decoded(link: &str) -> String {
    let mut pieces = link.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
