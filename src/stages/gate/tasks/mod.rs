//! The gate's loop as steps: evaluate, decide, revise, compare, and evaluate again.

mod batch;
pub mod calibrate;
mod chapter_job;
mod conclude;
mod edit;
mod evaluate;
mod evaluate_parts;
mod plan;
mod polish;
pub mod rewrite;
mod stops;
mod systemic;
#[cfg(test)]
mod tests;

use self::chapter_job::ChapterJob;
pub use self::conclude::{accept, reset, write_final_report};
use crate::book::Book;
use crate::error::Result;
use crate::stages::continuity::archivist;
use crate::task::{BookOptions, GateJob, Progress};

/// Takes one chapter through the gate, as a part of the book's own job.
pub fn chapter(book: &Book, number: u32, options: &BookOptions) -> Result<Progress> {
    let job = GateJob {
        chapter: Some(number),
        allow_edits: options.allow_edits,
        allow_rewrite: options.allow_rewrite,
        ..GateJob::default()
    };
    job.progress(book)
}

impl GateJob {
    /// What one chapter needs next, whatever the others need.
    pub fn progress_of(&self, book: &Book, chapter: u32) -> Result<Progress> {
        Ok(ChapterJob::new(book, self, chapter)?.next()?.1)
    }

    pub fn progress(&self, book: &Book) -> Result<Progress> {
        match self.chapter {
            last if self.continuity_only => archivist::chapters(book, last),
            Some(number) => self.progress_of(book, number),
            // An evaluator sees one chapter, so only the archivist can set it against the others.
            None if self.evaluate_only => {
                batch::progress(book, self)?.meanwhile(|| archivist::chapters(book, None))
            }
            None => batch::progress(book, self),
        }
    }
}
