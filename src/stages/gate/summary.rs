//! The chapters and their shared faults at a glance.

use serde::Serialize;

use super::check::{self, GateTest};
use super::evaluation::CasualReader;
use super::history::{EscalationReason, GateStatus};
use super::policy::{GateGenre, Policy};
use super::score::{Dimension, Score};
use super::state::GateState;
use super::systemic::{self, SharedFault};
use super::tasks;
use crate::book::{Book, Project};
use crate::error::Result;
use crate::stages::revision::edit_log::{EditCounts, EditLog};

/// One chapter. The scores are those of its latest evaluation.
#[derive(Clone, Serialize)]
pub struct GateSummary {
    pub number: u32,
    pub title: String,
    pub status: GateStatus,
    /// Made since its budget was last renewed.
    pub revisions: usize,
    pub genesis_floor: Option<Score>,
    pub weakest: Option<Dimension>,
    pub anti_ai: Option<usize>,
    casual_reader: Option<CasualReader>,
    pub failed_tests: Vec<GateTest>,
    pub near_miss: bool,
    escalation_reasons: Vec<EscalationReason>,
    systemic_flags: Vec<String>,
    /// Every edit ever proposed for it, the critic's included.
    pub edits: EditCounts,
    /// What other readers hold against it. The gate cannot know, so its caller fills this in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_fault: Option<OpenFault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OpenFault {
    Blocker,
    Contradiction,
}

#[derive(Serialize)]
pub struct GateOverview {
    pub genre: GateGenre,
    #[serde(skip)]
    pub floor: Score,
    pub chapters: Vec<GateSummary>,
}

#[derive(Serialize)]
pub struct SharedFaults {
    /// The number of chapters that have an evaluation.
    pub evaluated: usize,
    pub issues: Vec<SharedFault>,
}

pub fn status(book: &Book) -> Result<GateOverview> {
    let (policy, faults) = (Policy::of(book)?, systemic::faults(book)?);
    let summary = |number| GateSummary::among(book, number, &faults);
    Ok(GateOverview {
        genre: policy.genre,
        floor: policy.limits.genesis_floor,
        chapters: book.state().numbers().map(summary).collect::<Result<_>>()?,
    })
}

pub fn shared_faults(project: &Project) -> Result<SharedFaults> {
    project.read(|book| {
        let states = GateState::all(book)?;
        Ok(SharedFaults {
            evaluated: states.iter().filter_map(GateState::latest).count(),
            issues: systemic::faults(book)?,
        })
    })
}

/// Gives a chapter a new budget, and says where that leaves it.
pub fn reset(project: &Project, chapter: u32) -> Result<GateSummary> {
    project.change(|book| {
        tasks::reset(book, book.require_chapter(chapter)?)?;
        GateSummary::of(book, chapter)
    })
}

impl GateSummary {
    pub fn of(book: &Book, number: u32) -> Result<Self> {
        Self::among(book, number, &systemic::faults(book)?)
    }

    /// `faults` are those of the whole book.
    pub fn among(book: &Book, number: u32, faults: &[SharedFault]) -> Result<Self> {
        let state = GateState::of(book, number)?;
        let (policy, latest) = (&state.policy, state.evaluation());
        let reading = latest.map(|latest| &latest.reading);
        let title = book.state().chapter(number).map(|it| it.title.clone());
        let reasons = state.escalation().map(|it| it.reasons.clone());
        let shared = (faults.iter())
            .filter(|it| it.is_systemic() && it.chapters.binary_search(&number).is_ok());
        Ok(Self {
            number,
            title: title.unwrap_or_default(),
            status: state.status,
            revisions: state.history.revisions(),
            genesis_floor: reading.map(|reading| reading.floor()),
            weakest: reading.and_then(|reading| Some(reading.weakest()?.name.clone())),
            anti_ai: latest.map(|latest| latest.anti_ai(policy.anti_ai_unit)),
            casual_reader: reading.map(|reading| reading.casual_reader),
            failed_tests: latest.map_or(Vec::new(), |latest| check::failures(latest, policy)),
            near_miss: latest.is_some_and(|latest| check::near_miss(latest, policy).is_some()),
            escalation_reasons: reasons.unwrap_or_default(),
            systemic_flags: shared.map(|fault| fault.name.clone()).collect(),
            edits: EditCounts::of(&EditLog::of(book, number)?.revisions),
            open_fault: None,
        })
    }
}
