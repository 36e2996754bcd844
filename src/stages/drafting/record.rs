//! What the files of a chapter cannot say: how much of each budget has been spent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::annotation::Annotation;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::{Fingerprint, one_line};

const FILE: &str = "pipeline.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineRecord {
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
    #[serde(rename = "orders", with = "stored_requests")]
    pub requests: Vec<Annotation>,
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
    /// Worst first.
    pub findings: Vec<Annotation>,
    /// The hash of the page that was rendered from them.
    pub page: Option<Fingerprint>,
    /// The editor's tries at these findings.
    pub edits: u32,
    pub ended: bool,
}

impl PipelineRecord {
    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&layout::chapter_record(chapter, FILE))
    }

    pub fn amend(book: &mut Book, chapter: u32, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&layout::chapter_record(chapter, FILE), change)
    }
}

impl CriticLoop {
    /// The labels of the serious findings of the last pass.
    pub fn serious_faults(&self) -> Vec<String> {
        let serious = self.findings.iter().filter(|f| f.severity.is_serious());
        serious.map(|finding| one_line(&finding.label)).collect()
    }
}

/// Format 1 has its own names for the parts of a request.
mod stored_requests {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Annotation;

    #[derive(Default, Serialize, Deserialize)]
    #[serde(default)]
    struct Stored {
        what: String,
        why: String,
        quote: String,
        /// The id of the note that it is a part of.
        #[serde(skip_serializing_if = "String::is_empty")]
        note: String,
    }

    pub fn serialize<S: Serializer>(requests: &[Annotation], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(requests.iter().cloned().map(|request| Stored {
            what: request.fix,
            why: request.problem,
            quote: request.quote,
            note: request.label,
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Annotation>, D::Error> {
        let request = |stored: Stored| Annotation {
            label: stored.note,
            ..Annotation::request(stored.quote, stored.why, stored.what)
        };
        Ok(Vec::deserialize(from)?.into_iter().map(request).collect())
    }
}
