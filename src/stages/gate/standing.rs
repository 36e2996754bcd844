//! Where a book's chapters stand with the gate, read from its records.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::history::{Acceptance, Cycle, Escalation, History, Round, Status};
use super::policy::{Genre, Overrides, Policy};
use super::systemic::{self, Finding};
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

pub struct Standing {
    pub status: Status,
    pub history: Arc<History>,
    pub policy: Policy,
    /// The hash of the chapter's present prose.
    pub prose: Fingerprint,
}

pub fn standing(book: &Book, chapter: u32) -> Result<Standing> {
    let (history, policy) = (History::of(book, chapter)?, policy(book)?);
    let prose = book.draft(chapter)?.fingerprint();
    Ok(Standing {
        status: history.status(prose, &policy),
        history,
        policy,
        prose,
    })
}

impl Standing {
    /// The evaluation of the present prose, or else the last one.
    pub fn latest(&self) -> Option<&Round> {
        (self.history.round_of(self.prose)).or_else(|| self.history.rounds().next_back())
    }

    /// The cycle in revision and its last round, if that round read the present prose.
    pub fn open_round(&self) -> Option<(&Cycle, &Round)> {
        let cycle = self.history.cycles.last()?;
        let round = cycle.rounds.last()?;
        (self.status == Status::InRevision && round.prose == self.prose).then_some((cycle, round))
    }

    /// An escalation that no later pass or acceptance has answered.
    pub fn escalation(&self) -> Option<&Escalation> {
        self.history.open_escalation(&self.policy)
    }

    /// The acceptance that clears the present prose.
    pub fn acceptance(&self) -> Option<&Acceptance> {
        self.history
            .cycles
            .last()?
            .acceptance
            .as_ref()
            .filter(|_| self.status == Status::Accepted)
    }
}

impl History {
    pub fn path(chapter: u32) -> String {
        layout::chapter_record(chapter, "gate.json")
    }

    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&Self::path(chapter))
    }

    /// Whether the chapter was ever escalated or accepted. This skims the record, and so spares
    /// `done` the building of every evaluation in the book.
    pub fn has_stopped(book: &Book, chapter: u32) -> Result<bool> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Skimmed {
            cycles: Vec<Ending>,
        }
        #[derive(Deserialize)]
        struct Ending {
            escalation: Option<IgnoredAny>,
            acceptance: Option<IgnoredAny>,
        }
        let skimmed = book.record::<Skimmed>(&Self::path(chapter))?;
        let mut endings = skimmed.cycles.iter();
        Ok(endings.any(|ending| ending.escalation.or(ending.acceptance).is_some()))
    }

    /// Changes a chapter's history, and stages the result.
    pub fn amend<T>(
        book: &mut Book,
        chapter: u32,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        book.amend_record(&Self::path(chapter), change)
    }
}

pub fn overrides(book: &Book) -> Result<Overrides> {
    book.state()
        .quality_gate_config
        .clone()
        .try_into()
        .map_err(|cause: toml::de::Error| {
            let cause = crate::text::one_line(&cause.to_string());
            let hint = format!(
                "Correct it there, or run `{}`.",
                Command::GateSet("PARAMETER".into(), "default".into())
            );
            Error::state(format!("[quality_gate_config]: {cause}"), hint)
                .at(layout::shown(layout::STATE))
        })
}

pub fn policy(book: &Book) -> Result<Policy> {
    Ok(overrides(book)?.policy(book.config().genre.as_deref().and_then(Genre::named)))
}

/// The date that records and reports carry, in UTC.
pub fn today(book: &Book) -> String {
    book.now().strftime("%Y-%m-%d").to_string()
}

/// The standing of every chapter in the manifest.
pub fn standings(book: &Book) -> Result<Vec<(u32, Standing)>> {
    book.state()
        .numbers()
        .map(|number| Ok((number, standing(book, number)?)))
        .collect()
}

/// The faults in each chapter's latest evaluation, and how far each has spread.
pub fn findings(book: &Book) -> Result<Vec<Finding>> {
    let standings = standings(book)?;
    let latest = standings
        .iter()
        .filter_map(|(number, standing)| Some((*number, &standing.latest()?.evaluation)));
    Ok(systemic::detect(latest, &policy(book)?))
}
