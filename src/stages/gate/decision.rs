//! What happens next to a chapter: one pure function of its evaluations and the policy.

use serde::{Deserialize, Serialize};

use super::check::{self, Test};
use super::evaluation::{Class, Evaluation};
use super::history::{Cycle, Opening, Route};
use super::movement;
use super::policy::Policy;

/// How much of the chapter the gate may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Licence {
    Critique,
    Edit,
    Rewrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    IterationsExhausted,
    Regression,
    Oscillation,
    StructuralBudget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Revise(Route),
    /// It failed, and mending it takes a licence that the gate was not given.
    Refer(Licence),
    Escalate(Vec<Reason>),
}

displayed_as_stored!(Reason);

impl Reason {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::IterationsExhausted => "its revisions are spent",
            Self::Regression => "the last revision lowered two or more dimensions",
            Self::Oscillation => "a dimension keeps changing direction",
            Self::StructuralBudget => "its structure is at fault and no loopback is left",
        }
    }
}

impl Cycle {
    /// The revisions that this cycle may spend.
    pub fn budget(&self, policy: &Policy) -> usize {
        match self.opening {
            Opening::TouchedUp => policy.max_iterations.min(1),
            Opening::Rechecked => 0,
            _ => policy.max_iterations,
        }
    }

    /// Whether a near-miss would still earn its one revision outside the budget.
    pub fn has_extra(&self) -> bool {
        self.has_full_budget()
            && !self
                .routes()
                .any(|route| matches!(route, Route::NearMiss(_)))
    }

    fn has_full_budget(&self) -> bool {
        !matches!(self.opening, Opening::TouchedUp | Opening::Rechecked)
    }

    pub fn spent(&self) -> usize {
        self.routes()
            .filter(|route| !matches!(route, Route::NearMiss(_)))
            .count()
    }
}

/// Judges the last round of a cycle; `None` if it has none.
///
/// Every [`Verdict::Revise`] spends something finite, so no series of evaluations goes on for ever.
pub fn decide(cycle: &Cycle, policy: &Policy, licence: Licence) -> Option<Verdict> {
    let evaluation = &cycle.rounds.last()?.evaluation;
    if check::passes(evaluation, policy) {
        return Some(Verdict::Pass);
    }
    if licence == Licence::Critique {
        return Some(Verdict::Refer(Licence::Edit));
    }

    let tracks = movement::since_baseline(cycle, policy);
    let regressed = tracks.iter().filter(|track| track.fell()).count() >= 2;
    let oscillates = tracks.iter().any(|track| track.reversals() >= 2);

    if let Some(dimension) = check::near_miss(evaluation, policy)
        && cycle.has_extra()
        && !(regressed || oscillates)
    {
        return Some(Verdict::Revise(Route::NearMiss(dimension.clone())));
    }

    // A rewrite would undo the very edit that reopened a settled chapter.
    let structural = cycle.has_full_budget() && needs_restructuring(evaluation, policy);
    let loopbacks = cycle
        .routes()
        .filter(|route| **route == Route::Loopback)
        .count();
    let reasons: Vec<Reason> = [
        (
            Reason::IterationsExhausted,
            cycle.spent() >= cycle.budget(policy),
        ),
        (Reason::Regression, regressed),
        (Reason::Oscillation, oscillates),
        (
            Reason::StructuralBudget,
            structural && loopbacks >= policy.max_structural_loopbacks,
        ),
    ]
    .into_iter()
    .filter_map(|(reason, applies)| applies.then_some(reason))
    .collect();

    Some(match licence {
        _ if !reasons.is_empty() => Verdict::Escalate(reasons),
        Licence::Rewrite if structural => Verdict::Revise(Route::Loopback),
        _ if structural && !has_local_faults(evaluation, policy) => {
            Verdict::Refer(Licence::Rewrite)
        }
        _ => Verdict::Revise(Route::Edit),
    })
}

/// A chapter that fails only on counts is not torn down for a structural remark.
fn needs_restructuring(evaluation: &Evaluation, policy: &Policy) -> bool {
    let fails = |test: Test| !test.holds(evaluation, policy);
    let named = evaluation.reading.has_structural_issue();
    fails(Test::FulfilsOutline)
        || (named && (fails(Test::GenesisFloor) || fails(Test::CasualReader)))
}

fn has_local_faults(evaluation: &Evaluation, policy: &Policy) -> bool {
    let counts = [Test::AntiAi, Test::Pattern11, Test::EmDash];
    counts.iter().any(|test| !test.holds(evaluation, policy))
        || evaluation
            .reading
            .issues
            .iter()
            .any(|issue| issue.class != Class::Structural)
}
