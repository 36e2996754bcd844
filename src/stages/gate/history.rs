//! Everything that the gate has seen and done in one chapter. Nothing is ever taken out of it.

use std::cmp::Reverse;
use std::sync::Arc;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::check::passes;
use super::evaluation::{BlindReading, Evaluation, Issue};
use super::policy::Policy;
use super::score::Dimension;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::{Fingerprint, listed};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub cycles: Vec<Cycle>,
    /// A whole rewrite that is under way.
    pub rewrite: Option<Rewrite>,
}

/// The rounds that share one budget.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cycle {
    pub opening: CycleOpening,
    pub rounds: Vec<GateRound>,
    pub escalation: Option<Escalation>,
    pub acceptance: Option<Acceptance>,
}

/// Why a cycle began, which sets its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CycleOpening {
    #[default]
    First,
    PersonEdited,
    Reset,
    Rewritten,
    /// The pipeline edited a settled chapter: one revision.
    TouchedUp,
    /// The pipeline edited an escalated chapter: no revision.
    Rechecked,
}

/// One evaluation, and what was done about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateRound {
    pub prose: Fingerprint,
    #[serde(default)]
    pub date: String,
    pub evaluation: Evaluation,
    /// This prose, or all but a few edits of it, had been read before, and that reading stands.
    #[serde(default)]
    pub carried: bool,
    #[serde(default)]
    pub revision: Option<RevisionAttempt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevisionAttempt {
    pub route: RevisionRoute,
    #[serde(default)]
    pub issues: Vec<Issue>,
    /// Its number in the chapter's record of edits.
    #[serde(default)]
    pub proposal: Option<usize>,
    /// The plan that a loopback replaced, which returns if the older draft does.
    #[serde(default)]
    pub former_plan: Option<ChapterPlan>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RevisionRoute {
    #[display("line edits")]
    Edit,
    /// The one extra edit, aimed at one dimension, outside the budget.
    #[display("near-miss edits to {_0}")]
    NearMiss(Dimension),
    #[display("replanned and rewritten")]
    Loopback,
}

/// A chapter's outline entry and the plans drawn from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChapterPlan {
    pub entry: Option<String>,
    pub scenes: Option<String>,
    pub beats: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rewrite {
    /// What the new version must do differently.
    pub brief: String,
    /// A person asked for it, so it faces no comparison and earns a new budget.
    pub requested: bool,
    pub replanned: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Escalation {
    pub reasons: Vec<EscalationReason>,
    /// The draft that was left in place.
    pub kept: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EscalationReason {
    IterationsExhausted,
    Regression,
    Oscillation,
    StructuralBudget,
}

impl EscalationReason {
    pub fn explain(reasons: &[Self]) -> String {
        listed(reasons.iter().map(|reason| match reason {
            Self::IterationsExhausted => "its revisions are spent",
            Self::Regression => "the last revision lowered two or more dimensions",
            Self::Oscillation => "a dimension keeps changing direction",
            Self::StructuralBudget => "its structure is at fault and no loopback is left",
        }))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Acceptance {
    pub prose: Fingerprint,
    pub why: String,
    #[serde(default)]
    pub date: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateStatus {
    Pending,
    InRevision,
    Passing,
    Escalated,
    Accepted,
    /// The prose has changed since its verdict.
    Stale,
}

displayed_as_stored!(GateStatus, EscalationReason);

impl GateStatus {
    pub fn is_cleared(self) -> bool {
        matches!(self, Self::Passing | Self::Accepted)
    }
}

impl Cycle {
    pub fn opened(opening: CycleOpening) -> Self {
        Self {
            opening,
            ..Self::default()
        }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &RevisionAttempt> {
        self.rounds.iter().flat_map(|round| &round.revision)
    }

    pub fn routes(&self) -> impl Iterator<Item = &RevisionRoute> {
        self.attempts().map(|attempt| &attempt.route)
    }

    /// The last rounds, back to where the prose changed by other than a route that `joins`.
    pub fn since_break(&self, joins: impl Fn(&RevisionRoute) -> bool) -> &[GateRound] {
        let earlier = &self.rounds[..self.rounds.len().saturating_sub(1)];
        let breaks = |round: &GateRound| !round.revision.as_ref().is_some_and(|r| joins(&r.route));
        &self.rounds[earlier.iter().rposition(breaks).map_or(0, |at| at + 1)..]
    }

    /// Highest floor, then highest mean, then earliest. Drafts from before an edit that was not
    /// the gate's are left out, since going back to one would undo that edit.
    pub fn best(&self) -> Option<&GateRound> {
        self.since_break(|_| true).iter().min_by_key(|round| {
            let reading = &round.evaluation.reading;
            Reverse((reading.floor(), reading.total()))
        })
    }

    /// Whether this cycle's latest reading of `prose` passes.
    fn passes(&self, prose: Fingerprint, policy: &Policy) -> bool {
        let read = self.rounds.iter().rfind(|round| round.prose == prose);
        read.is_some_and(|round| passes(&round.evaluation, policy))
    }

    fn last_passes(&self, policy: &Policy) -> bool {
        self.rounds
            .last()
            .is_some_and(|round| passes(&round.evaluation, policy))
    }
}

impl History {
    pub fn path(chapter: u32) -> String {
        layout::chapter_record(chapter, "gate.json")
    }

    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        book.record(&Self::path(chapter))
    }

    /// Changes a chapter's history, and stages the result.
    pub fn amend<T>(book: &mut Book, chapter: u32, edit: impl FnOnce(&mut Self) -> T) -> Result<T> {
        book.amend_record(&Self::path(chapter), edit)
    }

    pub fn rounds(&self) -> impl DoubleEndedIterator<Item = &GateRound> {
        self.cycles.iter().flat_map(|cycle| &cycle.rounds)
    }

    /// The number of the last round, counted from 1 through every cycle.
    pub fn iteration(&self) -> usize {
        self.rounds().count()
    }

    /// The revisions made since the budget was last renewed.
    pub fn revisions(&self) -> usize {
        self.cycles.last().map_or(0, |cycle| cycle.routes().count())
    }

    /// The latest round that read this prose.
    pub fn round_of(&self, prose: Fingerprint) -> Option<&GateRound> {
        self.rounds().rfind(|round| round.prose == prose)
    }

    /// The rewrite to carry on with. A change to the prose cancels a loopback only until the
    /// chapter's plan has been replaced.
    pub fn live_rewrite(&self, prose: Fingerprint) -> Option<&Rewrite> {
        let untouched = self.rounds().next_back().map(|round| round.prose) == Some(prose);
        (self.rewrite.as_ref())
            .filter(|rewrite| rewrite.requested || rewrite.replanned || untouched)
    }

    /// An earlier reading of this prose, if it scored the dimensions now in force.
    pub fn reading_of(&self, prose: Fingerprint, policy: &Policy) -> Option<&BlindReading> {
        let reading = &self.round_of(prose)?.evaluation.reading;
        reading.score(&policy.dimension).map(|_| reading)
    }

    pub fn current(&mut self) -> &mut Cycle {
        if self.cycles.is_empty() {
            self.cycles.push(Cycle::default());
        }
        let last = self.cycles.len() - 1;
        &mut self.cycles[last]
    }

    /// Answers the last evaluation with a revision aimed at `issues`.
    pub fn spend(&mut self, route: RevisionRoute, issues: Vec<Issue>, proposal: Option<usize>) {
        if let Some(round) = self.current().rounds.last_mut() {
            round.revision = Some(RevisionAttempt {
                route,
                issues,
                proposal,
                former_plan: None,
            });
        }
    }

    /// The revision that answered the last evaluation.
    pub fn last_revision(&mut self) -> Option<&mut RevisionAttempt> {
        self.cycles.last_mut()?.rounds.last_mut()?.revision.as_mut()
    }

    /// Computed afresh from the policy, so a change of threshold takes effect at once.
    pub fn status(&self, prose: Fingerprint, policy: &Policy) -> GateStatus {
        if self.live_rewrite(prose).is_some() {
            return GateStatus::InRevision;
        }
        let Some(cycle) = self.cycles.last() else {
            return GateStatus::Pending;
        };
        let unless_edited = |judged, status| match judged == prose {
            true => status,
            false => GateStatus::Stale,
        };
        match (&cycle.acceptance, &cycle.escalation, cycle.rounds.last()) {
            _ if cycle.passes(prose, policy) => GateStatus::Passing,
            (Some(acceptance), ..) => unless_edited(acceptance.prose, GateStatus::Accepted),
            (_, Some(escalation), _) => unless_edited(escalation.kept, GateStatus::Escalated),
            (.., Some(last)) if last.revision.is_some() => GateStatus::InRevision,
            (.., Some(last)) => unless_edited(last.prose, GateStatus::InRevision),
            (.., None) => GateStatus::Pending,
        }
    }

    /// An escalation that no later pass or acceptance has answered. An edit alone does not.
    pub fn open_escalation(&self, policy: &Policy) -> Option<&Escalation> {
        for cycle in self.cycles.iter().rev() {
            match &cycle.escalation {
                _ if cycle.acceptance.is_some() => return None,
                Some(escalation) if cycle.passes(escalation.kept, policy) => return None,
                Some(escalation) => return Some(escalation),
                None if cycle.last_passes(policy) => return None,
                None => {}
            }
        }
        None
    }

    /// The new cycle that a change to the prose opens; `None` if the present cycle goes on.
    pub fn opening_for(
        &self,
        prose: Fingerprint,
        by_person: bool,
        policy: &Policy,
    ) -> Option<CycleOpening> {
        let cycle = self.cycles.last()?;
        let last = cycle.rounds.last().map(|round| round.prose);
        let is_closed = cycle.acceptance.is_some() || cycle.escalation.is_some();
        if !is_closed && last.is_none_or(|last| last == prose) {
            None
        } else if by_person {
            Some(CycleOpening::PersonEdited)
        } else if cycle.escalation.is_some() && self.open_escalation(policy).is_some() {
            Some(CycleOpening::Rechecked)
        } else {
            (is_closed || cycle.last_passes(policy)).then_some(CycleOpening::TouchedUp)
        }
    }
}
