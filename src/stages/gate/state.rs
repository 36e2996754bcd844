//! Where a chapter stands with the gate, read from its record.

use std::sync::Arc;

use super::evaluation::Evaluation;
use super::feedback::{self, Feedback};
use super::history::{
    Acceptance, Cycle, Escalation, GateRound, GateStatus, History, RevisionRoute,
};
use super::policy::Policy;
use crate::book::{Book, records};
use crate::error::{Error, Result};
use crate::stages::revision::edit_log::EditLog;
use crate::text::Fingerprint;

#[derive(Clone)]
pub struct GateState {
    pub chapter: u32,
    pub status: GateStatus,
    pub history: Arc<History>,
    pub policy: Policy,
    /// The hash of the chapter's present prose.
    pub prose: Fingerprint,
}

impl GateState {
    pub fn of(book: &Book, chapter: u32) -> Result<Self> {
        let (history, policy) = (History::of(book, chapter)?, Policy::of(book)?);
        let prose = book.draft(chapter)?.fingerprint();
        Ok(Self {
            chapter,
            status: history.status(prose, &policy),
            history,
            policy,
            prose,
        })
    }

    /// Of every chapter in the manifest.
    pub fn all(book: &Book) -> Result<Vec<Self>> {
        let chapters = book.state().numbers();
        chapters.map(|chapter| Self::of(book, chapter)).collect()
    }

    /// The round that read the present prose, or else the last one.
    pub fn latest(&self) -> Option<&GateRound> {
        (self.history.round_of(self.prose)).or_else(|| self.history.rounds().next_back())
    }

    pub fn evaluation(&self) -> Option<&Evaluation> {
        self.latest().map(|round| &round.evaluation)
    }

    /// The present cycle of a chapter that has been read.
    pub fn cycle(&self) -> Result<&Cycle> {
        self.history.cycles.last().ok_or_else(|| self.damaged())
    }

    /// The last round of a chapter in revision, if that round read the present prose.
    pub fn open_round(&self) -> Option<&GateRound> {
        let round = self.history.cycles.last()?.rounds.last()?;
        (self.status == GateStatus::InRevision && round.prose == self.prose).then_some(round)
    }

    /// The feedback on the last round, for whoever `route` sends it to.
    pub fn feedback(&self, book: &Book, route: Option<&RevisionRoute>) -> Result<Feedback> {
        let edits = EditLog::of(book, self.chapter)?;
        feedback::assemble(self.cycle()?, &edits, &self.policy, route).ok_or_else(|| self.damaged())
    }

    /// An escalation that no later pass or acceptance has answered.
    pub fn escalation(&self) -> Option<&Escalation> {
        self.history.open_escalation(&self.policy)
    }

    /// The acceptance that clears the present prose.
    pub fn acceptance(&self) -> Option<&Acceptance> {
        let acceptance = self.history.cycles.last()?.acceptance.as_ref();
        acceptance.filter(|_| self.status == GateStatus::Accepted)
    }

    /// The error for a record that lacks what its own status implies.
    pub(super) fn damaged(&self) -> Error {
        records::damaged(&History::path(self.chapter), "it contradicts itself")
    }
}
