//! Decisions to finish a book in spite of a rule, each with its reason.

use serde::{Deserialize, Serialize};

use super::Book;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

const RECORD: &str = ".novel/waivers.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The id is a chapter's number.
    Blocker,
    Promise,
    Contradiction,
    Lint,
    /// Has no id. Also recorded when the final pass is forced outside the band.
    Length,
    /// A phase left with `--force`; the id is its name.
    Phase,
    /// The final pass, completed with `--force` before its phase. Has no id.
    FinalPass,
}

displayed_as_stored!(Kind);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub kind: Kind,
    #[serde(default)]
    pub id: String,
    pub why: String,
    /// The findings that it was given for, where an id could later come to mean others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Fingerprint>,
}

impl Waiver {
    pub fn new(kind: Kind, id: impl ToString, why: impl Into<String>) -> Self {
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
struct Record {
    waivers: Vec<Waiver>,
}

pub fn list(book: &Book) -> Result<Vec<Waiver>> {
    Ok(book.record::<Record>(RECORD)?.waivers.clone())
}

pub fn covers(book: &Book, kind: Kind, id: &str) -> Result<bool> {
    let record = book.record::<Record>(RECORD)?;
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
    replace_all(book, waivers)
}

pub fn replace_all(book: &mut Book, waivers: Vec<Waiver>) -> Result<()> {
    book.write_record(RECORD, &Record { waivers })
}

/// A waiver, an acceptance, an override or a forced step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedWaiver {
    pub kind: String,
    pub id: String,
    pub why: String,
}
