//! Asking the editor to change a chapter, and what came of it.

use serde::Serialize;

use super::review::{self, WaitingSuggestion};
use crate::book::Project;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::requests::{Answer, Change, revise};
use crate::task::ReviseJob;

#[derive(Serialize)]
pub struct Revised {
    pub chapter: u32,
    pub instruction: String,
    /// What the editor did, or why nothing was done.
    pub explanation: String,
    /// Each passage of the draft that has changed.
    pub changes: Vec<Change>,
    pub undo: Option<Command>,
    pub suggestions: Vec<WaitingSuggestion>,
    /// Null, where a job that has not ended gives its next task.
    task: (),
}

/// Refuses a request that cannot be met. Writes nothing.
pub fn prepare(project: &Project, job: ReviseJob) -> Result<ReviseJob> {
    project.read(|book| revise::prepared(book, job))
}

pub fn result(project: &Project, job: &ReviseJob) -> Result<Revised> {
    project.read(|book| {
        let chapter = book.require_chapter(job.chapter)?;
        let answer: Answer = revise::answer(book, job)?
            .ok_or_else(|| Error::bug("a request ended with no answer"))?;
        let mut suggestions = review::in_chapter(book, chapter)?;
        suggestions.retain(|it| answer.suggestions.contains(&it.id));
        let restore = |version| Command::HistoryRestore(chapter.to_string().into(), version);
        Ok(Revised {
            chapter,
            instruction: answer.instruction,
            explanation: answer.explanation,
            changes: answer.changes,
            undo: answer.earlier_version.map(restore),
            suggestions,
            task: (),
        })
    })
}
