//! The list of export formats. A new one is a variant here, and a writer beside this file.

use std::path::Path;

use serde::Serialize;

use super::{docx, epub, html};
use crate::error::Result;
use crate::formats::Edition;

/// A kind of file that a book can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// An EPUB 3 e-book
    Epub,
    /// Standard manuscript format, for an agent or an editor
    Docx,
    /// One web page that prints as a book
    Html,
}

// Its name is also the ending of its files.
displayed_as_stored!(Format);

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub(crate) fn has_cover(self) -> bool {
        self != Self::Docx
    }

    pub(crate) fn write(self, edition: &Edition) -> Result<Vec<u8>> {
        match self {
            Self::Epub => epub::write(edition),
            Self::Docx => docx::write(edition),
            Self::Html => Ok(html::write(edition)),
        }
    }
}
