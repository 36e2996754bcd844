//! The little that `done` must know of a subject's case, read without building its judgments.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Overall, Subject};
use crate::book::Book;
use crate::error::Result;

/// A [`super::Case`] with most of its fields left out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Skimmed {
    rounds: Vec<Round>,
}

#[derive(Deserialize)]
struct Round {
    report: Option<Report>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    verdict: Verdict,
    evidence: Evidence,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Verdict {
    overall: Overall,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Evidence {
    overrides: Vec<IgnoredAny>,
}

impl Skimmed {
    pub fn of(book: &Book, subject: &Subject) -> Result<Arc<Self>> {
        book.record(&subject.record())
    }

    pub fn ever_blocked(&self) -> bool {
        self.reports().any(|report| report.verdict.overall.blocks())
    }

    pub fn ever_overridden(&self) -> bool {
        self.reports()
            .any(|report| !report.evidence.overrides.is_empty())
    }

    fn reports(&self) -> impl Iterator<Item = &Report> {
        self.rounds.iter().flat_map(|round| &round.report)
    }
}
