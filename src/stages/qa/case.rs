//! The record of one subject's dealings with QA. Every judgment in it is filed under the hash of
//! what was judged, so an edit makes it stale and unchanged text is never judged twice.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bracket::Sealed;
use super::evidence::Override;
use super::findings::Finding;
use super::judgment::{Audit, Ballot, Notes};
use super::plates::{Control, Plates};
use super::profile::Choice;
use super::repair::{Attempt, Repair};
use super::{Overall, Report, Subject};
use crate::book::Book;
use crate::error::Result;
use crate::text::Fingerprint;

/// Older rounds live on in the history of the reports.
const ROUNDS_KEPT: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub setup: Setup,
    /// First reads, by the key of their plates.
    pub readings: BTreeMap<Fingerprint, Sealed>,
    /// Notes on the parts of a long work, by the hash of each part.
    pub notes: BTreeMap<Fingerprint, Notes>,
    /// The round that was last concluded comes after every other concluded one.
    pub rounds: Vec<Round>,
    /// The repairs since the budget was last whole.
    pub attempts: Vec<Attempt>,
    /// What is left of the repair in hand.
    pub errands: Vec<Errand>,
    /// Whether a judge has ever said no to this subject.
    pub objected: bool,
}

/// What the command line supplied, copied in so that `next` and `submit` need nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub profile: Choice,
    /// Given with `--controls`. Without any, the book's own folder is read.
    pub controls: Vec<Control>,
    /// The text of a lone file.
    pub text: String,
}

/// One text under one profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoundKey {
    pub text: Fingerprint,
    pub profile: Fingerprint,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Round {
    #[serde(flatten)]
    pub key: RoundKey,
    pub audit: Option<Audit>,
    /// By seat.
    pub ballots: BTreeMap<String, Ballot>,
    /// Some judge's window could not hold every page.
    pub abridged: bool,
    pub invented_quotes: usize,
    pub overrides: Vec<Override>,
    pub report: Option<Report>,
}

/// The repairs due in one chapter, which is known by its prose: if that changes, they lapse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Errand {
    pub prose: Fingerprint,
    pub repairs: Vec<Repair>,
}

impl Case {
    pub fn of(book: &Book, subject: &Subject) -> Result<Arc<Self>> {
        book.record(&subject.record())
    }

    /// Changes a subject's case, and stages the result.
    pub fn amend(book: &mut Book, subject: &Subject, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&subject.record(), change)
    }

    /// The stored first read of these plates. One that was altered after sealing is no read at all.
    pub fn sealed(&self, plates: &Plates) -> Option<&Sealed> {
        self.readings
            .get(&plates.key)
            .filter(|sealed| sealed.is_intact(plates.key))
    }

    pub fn round(&self, key: RoundKey) -> Option<&Round> {
        self.rounds.iter().find(|round| round.key == key)
    }

    pub fn amend_round(&mut self, key: RoundKey, change: impl FnOnce(&mut Round)) {
        if self.round(key).is_none() {
            self.rounds.push(Round {
                key,
                ..Round::default()
            });
        }
        if let Some(round) = self.rounds.iter_mut().find(|round| round.key == key) {
            change(round);
        }
    }

    /// Oldest first.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = &Report> {
        self.rounds.iter().filter_map(|round| round.report.as_ref())
    }

    /// The repairs that led up to `text`. A new text after a REPAIR is one more, whoever made it;
    /// after any other verdict it starts with a whole budget.
    pub fn attempts_before(&self, text: Fingerprint) -> Vec<Attempt> {
        let mut attempts = self.attempts.clone();
        match self.reports().next_back() {
            Some(last) if last.text == text => {}
            Some(last) if last.verdict.overall == Overall::Repair => {
                if attempts
                    .last()
                    .is_none_or(|attempt| attempt.text != last.text)
                {
                    attempts.push(last.attempt());
                }
            }
            _ => attempts.clear(),
        }
        attempts
    }

    pub fn conclude(&mut self, key: RoundKey, report: Report) {
        self.attempts = self.attempts_before(key.text);
        self.objected |= report.verdict.findings.iter().any(Finding::is_objection);
        self.errands.clear();
        self.amend_round(key, |round| round.report = Some(report));
        self.rounds.sort_by_key(|round| round.key == key);
        self.rounds
            .drain(..self.rounds.len().saturating_sub(ROUNDS_KEPT));
    }
}
