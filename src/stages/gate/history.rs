//! Everything that the gate has seen and done in one chapter. Nothing is ever taken out of it.

use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::check::passes;
use super::decision::Reason;
use super::evaluation::{Evaluation, Issue, Reading};
use super::policy::Policy;
use super::score::Dimension;
use crate::text::Fingerprint;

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
    pub opening: Opening,
    pub rounds: Vec<Round>,
    pub escalation: Option<Escalation>,
    pub acceptance: Option<Acceptance>,
}

/// Why a cycle began, which sets its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Opening {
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
pub struct Round {
    pub prose: Fingerprint,
    #[serde(default)]
    pub date: String,
    pub evaluation: Evaluation,
    /// This prose had been read before, and that reading stands.
    #[serde(default)]
    pub carried: bool,
    #[serde(default)]
    pub revision: Option<Revision>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub route: Route,
    #[serde(default)]
    pub issues: Vec<Issue>,
    /// Its number in the chapter's record of edits.
    #[serde(default)]
    pub proposal: Option<usize>,
    /// The plan that a loopback replaced, which returns if the older draft does.
    #[serde(default)]
    pub former_plan: Option<Plan>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Edit,
    /// The one extra edit, aimed at one dimension, outside the budget.
    NearMiss(Dimension),
    Loopback,
}

/// A chapter's outline entry and the plans drawn from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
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
    pub reasons: Vec<Reason>,
    /// The draft that was left in place.
    pub kept: Fingerprint,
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
pub enum Status {
    Pending,
    InRevision,
    Passing,
    Escalated,
    Accepted,
    /// The prose has changed since its verdict.
    Stale,
}

displayed_as_stored!(Status);

impl Route {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::NearMiss(_) => "near-miss",
            Self::Loopback => "loopback",
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edit => f.write_str("line edits"),
            Self::NearMiss(dimension) => write!(f, "near-miss edits to {dimension}"),
            Self::Loopback => f.write_str("replanned and rewritten"),
        }
    }
}

impl Status {
    pub fn is_cleared(self) -> bool {
        matches!(self, Self::Passing | Self::Accepted)
    }
}

impl Cycle {
    pub fn opened(opening: Opening) -> Self {
        Self {
            opening,
            ..Self::default()
        }
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        self.rounds
            .iter()
            .filter_map(|round| Some(&round.revision.as_ref()?.route))
    }

    /// The last rounds that are joined by revisions for which `joins` holds.
    pub fn since_break(&self, joins: impl Fn(&Route) -> bool) -> &[Round] {
        let earlier = self
            .rounds
            .split_last()
            .map_or(&[][..], |(_, earlier)| earlier);
        let breaks = |round: &Round| !round.revision.as_ref().is_some_and(|r| joins(&r.route));
        &self.rounds[earlier.iter().rposition(breaks).map_or(0, |at| at + 1)..]
    }

    /// Highest floor, then highest mean, then earliest. Drafts from before an edit that was not
    /// the gate's are left out, since going back to one would undo that edit.
    pub fn best(&self) -> Option<&Round> {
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
    pub fn rounds(&self) -> impl DoubleEndedIterator<Item = &Round> {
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
    pub fn round_of(&self, prose: Fingerprint) -> Option<&Round> {
        self.rounds().rfind(|round| round.prose == prose)
    }

    /// The rewrite to carry on with. A loopback gives way to any other change to the chapter.
    pub fn live_rewrite(&self, prose: Fingerprint) -> Option<&Rewrite> {
        let untouched = self
            .rounds()
            .next_back()
            .is_some_and(|round| round.prose == prose);
        self.rewrite
            .as_ref()
            .filter(|rewrite| rewrite.requested || untouched)
    }

    /// A reading that spares this prose from being scored again.
    pub fn reading_of(&self, prose: Fingerprint, policy: &Policy) -> Option<&Reading> {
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

    /// Answers the last evaluation with a revision.
    pub fn spend(&mut self, revision: Revision) {
        if let Some(round) = self.current().rounds.last_mut() {
            round.revision = Some(revision);
        }
    }

    /// The revision that answered the last evaluation.
    pub fn last_revision(&mut self) -> Option<&mut Revision> {
        self.cycles.last_mut()?.rounds.last_mut()?.revision.as_mut()
    }

    /// Computed afresh from the policy, so a change of threshold takes effect at once.
    pub fn status(&self, prose: Fingerprint, policy: &Policy) -> Status {
        if self.live_rewrite(prose).is_some() {
            return Status::InRevision;
        }
        let Some(cycle) = self.cycles.last() else {
            return Status::Pending;
        };
        let unless_edited = |judged, status| match judged == prose {
            true => status,
            false => Status::Stale,
        };
        match (&cycle.acceptance, &cycle.escalation, cycle.rounds.last()) {
            _ if cycle.passes(prose, policy) => Status::Passing,
            (Some(acceptance), ..) => unless_edited(acceptance.prose, Status::Accepted),
            (_, Some(escalation), _) => unless_edited(escalation.kept, Status::Escalated),
            (.., Some(last)) if last.revision.is_some() => Status::InRevision,
            (.., Some(last)) => unless_edited(last.prose, Status::InRevision),
            (.., None) => Status::Pending,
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

    /// The cycle that prose which has just changed belongs to, unless it is the present one.
    pub fn opening_for(
        &self,
        prose: Fingerprint,
        by_person: bool,
        policy: &Policy,
    ) -> Option<Opening> {
        let cycle = self.cycles.last()?;
        let last = cycle.rounds.last().map(|round| round.prose);
        let is_closed = cycle.acceptance.is_some() || cycle.escalation.is_some();
        if !is_closed && last.is_none_or(|last| last == prose) {
            None
        } else if by_person {
            Some(Opening::PersonEdited)
        } else if cycle.escalation.is_some() && self.open_escalation(policy).is_some() {
            Some(Opening::Rechecked)
        } else {
            (is_closed || cycle.last_passes(policy)).then_some(Opening::TouchedUp)
        }
    }
}
