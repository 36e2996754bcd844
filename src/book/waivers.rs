//! Decisions to finish a book in spite of a rule, each with its reason.

use serde::{Deserialize, Serialize};

use super::Book;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

pub const RECORD: &str = ".novel/waivers.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaiverKind {
    /// The id is a chapter's number.
    Blocker,
    Promise,
    Contradiction,
    /// A reader's note on the book's structure.
    Note,
    Lint,
    /// Has no id. Also recorded when the final pass is forced outside the band.
    Length,
    /// A phase left with `--force`; the id is its name.
    Phase,
    /// The final pass, completed with `--force` before its phase. Has no id.
    FinalPass,
}

displayed_as_stored!(WaiverKind);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub kind: WaiverKind,
    #[serde(default)]
    pub id: String,
    pub why: String,
    /// The findings that it was given for, where an id could later come to mean others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Fingerprint>,
}

impl Waiver {
    pub fn new(kind: WaiverKind, id: impl ToString, why: impl Into<String>) -> Self {
        Self {
            kind,
            id: id.to_string(),
            why: why.into(),
            findings: Vec::new(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct WaiverFile {
    waivers: Vec<Waiver>,
}

pub fn list(book: &Book) -> Result<Vec<Waiver>> {
    Ok(book.record::<WaiverFile>(RECORD)?.waivers.clone())
}

pub fn covers(book: &Book, kind: WaiverKind, id: &str) -> Result<bool> {
    let record = book.record::<WaiverFile>(RECORD)?;
    Ok(record
        .waivers
        .iter()
        .any(|waiver| waiver.kind == kind && waiver.id == id))
}

/// Records a waiver, in place of an earlier one for the same thing.
pub fn add(book: &mut Book, waiver: Waiver) -> Result<()> {
    if waiver.why.trim().is_empty() {
        return Err(Error::usage(
            "the reason is empty",
            "Say why, with --why TEXT.",
        ));
    }
    book.log(format!(
        "Waived {}: {}",
        format!("{} {}", waiver.kind, waiver.id).trim_end(),
        waiver.why
    ));
    let mut waivers = list(book)?;
    waivers.retain(|old| {
        (old.kind, &old.id, &old.findings) != (waiver.kind, &waiver.id, &waiver.findings)
    });
    waivers.push(waiver);
    book.write_record(RECORD, &WaiverFile { waivers })
}

/// A waiver, an acceptance, an override or a forced step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedWaiver {
    pub kind: String,
    pub id: String,
    pub why: String,
}
