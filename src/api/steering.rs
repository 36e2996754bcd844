//! Giving notes, and answering the pauses for approval. None needs a model, or the lock of a run.

use crate::book::{Author, Pause, Project};
use crate::error::{Error, Result};
use crate::stages::steering::approvals::{self, Answered};
use crate::stages::steering::directions::Answer;
use crate::stages::steering::notes;
use crate::stages::steering::summary::{self, NoteSummary};

impl Project {
    pub(crate) fn give_note(&self, text: &str, chapter: Option<i64>) -> Result<NoteSummary> {
        self.change(|book| {
            let chapter = chapter.map(|n| book.require_chapter(n)).transpose()?;
            let id = notes::give(book, text, chapter.map(|chapter| (chapter, "")))?;
            only(summary::all(book)?, &id)
        })
    }

    pub(crate) fn withdraw_note(&self, id: &str) -> Result<NoteSummary> {
        self.change(|book| {
            let id = notes::withdraw(book, id)?;
            only(summary::all(book)?, &id)
        })
    }

    pub(crate) fn author_notes(&self) -> Result<Vec<NoteSummary>> {
        self.read(summary::all)
    }

    /// With no pauses given, those that the book has stand.
    pub(crate) fn set_pauses(&self, pauses: &[Pause]) -> Result<()> {
        if pauses.is_empty() {
            return Ok(());
        }
        self.change(|book| {
            book.set_author(Author::Person);
            approvals::set(book, pauses)
        })
    }

    pub(crate) fn answer_approval(
        &self,
        subject: Option<&str>,
        answer: &Answer,
    ) -> Result<Answered> {
        self.change(|book| approvals::answer(book, subject, answer))
    }

    pub(crate) fn awaits_approval(&self, subject: &str) -> Result<bool> {
        Ok((self.read(approvals::waiting)?.iter()).any(|decision| decision.subject == subject))
    }

    /// Approves, in one commit, everything that holds the book up.
    pub(crate) fn approve_all(&self) -> Result<Vec<Answered>> {
        self.change(|book| {
            let waiting = approvals::waiting(book)?;
            let subjects = waiting.iter().filter(|it| it.blocking);
            let mut subjects = Vec::from_iter(subjects.map(|it| Some(&*it.subject)));
            if subjects.is_empty() {
                subjects.push(None);
            }
            let approve = |subject| approvals::answer(book, subject, &Answer::Approve);
            subjects.into_iter().map(approve).collect()
        })
    }
}

fn only(all: Vec<NoteSummary>, id: &str) -> Result<NoteSummary> {
    let found = all.into_iter().find(|note| note.id == id);
    found.ok_or_else(|| Error::bug(format!("{id} was not stored")))
}
