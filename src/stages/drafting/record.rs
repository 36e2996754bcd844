//! What the files of a chapter cannot say: how much of each budget has been spent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::{Book, layout};
use crate::error::Result;
use crate::stages::critic::Finding;
use crate::text::Fingerprint;

const FILE: &str = "pipeline.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub scenes_written: usize,
    /// The last planned scene has been written.
    pub drafted: bool,
    pub expanded: bool,
    /// The chapter's words as it went to the line editor and the critic.
    pub before_cuts: Option<usize>,
    /// Its length was taken again after the critic, and mended if need be.
    pub remeasured: bool,
    pub lint_rounds: u32,
    pub critic: CriticLoop,
    /// Changes that readers of the whole book have asked for, not yet made.
    pub orders: Vec<Order>,
    pub back_edits: u32,
    pub book_lint_rounds: u32,
    /// The book's target at each time that the final pass changed this chapter's length.
    pub resized_for: Vec<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CriticLoop {
    pub passes: u32,
    pub clean_in_a_row: u32,
    /// The prose that the last pass read.
    pub judged: Option<Fingerprint>,
    pub findings: Vec<Finding>,
    /// The editor's tries at these findings.
    pub edits: u32,
    pub ended: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub what: String,
    pub why: String,
    pub quote: String,
}

impl Record {
    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&layout::chapter_record(chapter, FILE))
    }

    pub fn amend(book: &mut Book, chapter: u32, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&layout::chapter_record(chapter, FILE), change)
    }
}
