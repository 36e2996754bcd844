//! What happens next to a chapter: one pure function of its evaluations and the policy.

use super::check::{self, GateTest};
use super::evaluation::{Evaluation, IssueClass};
use super::history::{Cycle, CycleOpening, EscalationReason, RevisionRoute};
use super::movement;
use super::policy::Policy;

/// How much of the chapter the gate may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Critique,
    Edit,
    Rewrite,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextAction {
    Pass,
    Revise(RevisionRoute),
    /// It failed, and mending it takes a permission that the gate was not given.
    Refer(Permission),
    Escalate(Vec<EscalationReason>),
}

impl Cycle {
    /// The revisions that this cycle may spend.
    pub fn budget(&self, policy: &Policy) -> usize {
        match self.opening {
            CycleOpening::TouchedUp => policy.max_iterations.min(1),
            CycleOpening::Rechecked => 0,
            _ => policy.max_iterations,
        }
    }

    /// Whether a near-miss would still earn its one revision outside the budget.
    pub fn has_extra(&self) -> bool {
        self.has_full_budget() && self.spent() == self.routes().count()
    }

    pub fn has_full_budget(&self) -> bool {
        !matches!(
            self.opening,
            CycleOpening::TouchedUp | CycleOpening::Rechecked
        )
    }

    /// The revisions that count against the budget.
    pub fn spent(&self) -> usize {
        self.routes()
            .filter(|route| !matches!(route, RevisionRoute::NearMiss(_)))
            .count()
    }
}

/// Judges the last round of a cycle; `None` if it has none.
///
/// Every [`NextAction::Revise`] spends something finite, so no series of evaluations goes on for ever.
pub fn decide(cycle: &Cycle, policy: &Policy, permission: Permission) -> Option<NextAction> {
    let evaluation = &cycle.rounds.last()?.evaluation;
    if check::passes(evaluation, policy) {
        return Some(NextAction::Pass);
    }
    if permission == Permission::Critique {
        return Some(NextAction::Refer(Permission::Edit));
    }

    let tracks = movement::since_baseline(cycle, policy);
    let regressed = tracks.iter().filter(|track| track.fell()).count() >= 2;
    let oscillates = tracks.iter().any(|track| track.reversals() >= 2);

    if let Some(dimension) = check::near_miss(evaluation, policy)
        && cycle.has_extra()
        && !(regressed || oscillates)
    {
        return Some(NextAction::Revise(RevisionRoute::NearMiss(
            dimension.clone(),
        )));
    }

    // A rewrite would undo the very edit that reopened a settled chapter.
    let structural = cycle.has_full_budget() && needs_restructuring(evaluation, policy);
    let is_loopback = |route: &&RevisionRoute| **route == RevisionRoute::Loopback;
    let loopbacks = cycle.routes().filter(is_loopback).count();
    let exhausted = cycle.spent() >= cycle.budget(policy);
    let no_loopback = structural && loopbacks >= policy.max_structural_loopbacks;
    let reasons = [
        exhausted.then_some(EscalationReason::IterationsExhausted),
        regressed.then_some(EscalationReason::Regression),
        oscillates.then_some(EscalationReason::Oscillation),
        no_loopback.then_some(EscalationReason::StructuralBudget),
    ];
    let reasons = Vec::from_iter(reasons.into_iter().flatten());

    Some(match permission {
        _ if !reasons.is_empty() => NextAction::Escalate(reasons),
        Permission::Rewrite if structural => NextAction::Revise(RevisionRoute::Loopback),
        _ if structural && !has_local_faults(evaluation, policy) => {
            NextAction::Refer(Permission::Rewrite)
        }
        _ => NextAction::Revise(RevisionRoute::Edit),
    })
}

/// A chapter that fails only on counts is not rewritten, even if it has a structural issue.
fn needs_restructuring(evaluation: &Evaluation, policy: &Policy) -> bool {
    let fails = |test: GateTest| !test.holds(evaluation, policy);
    let named = evaluation.reading.has_structural_issue();
    fails(GateTest::FulfilsOutline)
        || (named && (fails(GateTest::GenesisFloor) || fails(GateTest::CasualReader)))
}

fn has_local_faults(evaluation: &Evaluation, policy: &Policy) -> bool {
    let counts = [GateTest::AntiAi, GateTest::Pattern11, GateTest::EmDash];
    let mut issues = evaluation.reading.issues.iter();
    counts.iter().any(|test| !test.holds(evaluation, policy))
        || issues.any(|issue| issue.class != IssueClass::Structural)
}
