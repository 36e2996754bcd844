//! One chapter's continuity record, as it is stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::Fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Archive {
    /// The prose that was read; `None` until the chapter has been.
    pub prose: Option<Fingerprint>,
    /// The chapter in one line.
    pub gist: String,
    pub summary: String,
    /// When it takes place, in the story's own terms.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub when: String,
    /// Who appears, the viewpoint first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<String>,
    /// The most important first.
    pub facts: Vec<Entry>,
    pub promises: Vec<Entry>,
    pub paid: Vec<Link>,
    pub relies_on: Vec<Link>,
    pub contradictions: Vec<Link>,
    /// What earlier versions of the chapter established and this one does not.
    pub withdrawn_facts: Vec<Entry>,
    pub withdrawn_promises: Vec<Entry>,
}

/// A fact or a promise. Its id is unique in the book, and outlives edits and renumbering.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: String,
    /// The people, places and things that it concerns. None for a passage that is on record only
    /// because another contradicts it.
    pub about: Vec<String>,
    pub text: String,
    pub quote: String,
    /// An earlier fact that the story has made untrue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

/// A passage of this chapter that bears on another chapter's entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub id: String,
    pub quote: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

/// An id as a reply gives it, without the brackets or quote marks around it.
pub fn bare_id(id: &str) -> &str {
    id.trim_matches(|c: char| !c.is_alphanumeric())
}

pub(super) fn path(chapter: u32) -> String {
    layout::chapter_record(chapter, "continuity.json")
}

/// The chapter's record, which is empty until the archivist has read it.
pub fn archive(book: &Book, chapter: u32) -> Result<Arc<Archive>> {
    book.record(&path(chapter))
}

/// Whether the record was made from the chapter's present text.
pub fn is_current(book: &Book, chapter: u32) -> Result<bool> {
    Ok(archive(book, chapter)?.prose == Some(book.draft(chapter)?.fingerprint()))
}
