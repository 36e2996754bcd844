//! Turns an evaluation into the few instructions that an editor or an architect can act on.

mod derived;

use super::evaluation::{DimensionScore, Evaluation, Issue, IssueClass, QuotedPlace, Strength};
use super::history::{Cycle, GateRound, RevisionRoute};
use super::movement;
use super::policy::Policy;
use crate::stages::revision::edit_log::EditLog;

/// More than this in one pass, and the fixes start to damage each other.
const MOST_ISSUES: usize = 5;
/// An issue made from a score is vaguer than one that the evaluator raised, so there are few.
const MOST_STAND_INS: usize = 2;

pub struct Feedback {
    pub issues: Vec<Issue>,
    pub strengths: Vec<Strength>,
    /// What was good, before the last revision, in each dimension that it damaged.
    pub protect: Vec<DimensionScore>,
    /// The fixes of earlier revisions, which did not bring a pass.
    pub tried: Vec<Issue>,
}

/// How directly an issue stands between the chapter and a pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Structure,
    FailedTest,
    WeakDimension,
    Unexplained,
    Other,
}

/// The feedback on a cycle's last round, for whoever `route` sends it to. With no route it is for
/// the author, who gets issues of every class.
pub fn assemble(
    cycle: &Cycle,
    edit_log: &EditLog,
    policy: &Policy,
    route: Option<&RevisionRoute>,
) -> Option<Feedback> {
    let (round, earlier) = cycle.rounds.split_last()?;
    let tracks = movement::since_baseline(cycle, policy);
    let damaged = tracks.iter().filter(|track| track.was_damaged());
    let before = damaged.filter_map(|track| {
        earlier
            .last()?
            .evaluation
            .reading
            .dimension(&track.dimension)
    });
    Some(Feedback {
        protect: before.cloned().collect(),
        tried: tried_in(earlier, edit_log),
        ..on_evaluation(&round.evaluation, policy, route)
    })
}

/// A fix that the editor was offered and passed over was not tried.
fn tried_in(rounds: &[GateRound], edit_log: &EditLog) -> Vec<Issue> {
    let revisions = rounds.iter().flat_map(|round| &round.revision);
    let tried = revisions.flat_map(|revision| {
        let patch = edit_log
            .numbered(revision.proposal)
            .filter(|patch| !patch.whole);
        revision.issues.iter().filter(move |issue| {
            patch.is_none_or(|patch| patch.edits.iter().any(|edit| edit.reason == issue.problem))
        })
    });
    tried.cloned().collect()
}

/// The feedback on one evaluation, with nothing of the rounds around it.
pub fn on_evaluation(
    evaluation: &Evaluation,
    policy: &Policy,
    route: Option<&RevisionRoute>,
) -> Feedback {
    Feedback {
        issues: most_urgent(evaluation, policy, route),
        strengths: evaluation.reading.strengths.clone(),
        protect: Vec::new(),
        tried: Vec::new(),
    }
}

/// The issues that suit `route`, in order of class. A revision is always given at least one.
fn most_urgent(
    evaluation: &Evaluation,
    policy: &Policy,
    route: Option<&RevisionRoute>,
) -> Vec<Issue> {
    let suits = |issue: &Issue| route.is_none_or(|route| can_mend(route, issue));
    let reading = &evaluation.reading;
    let raised: Vec<&Issue> = reading.issues.iter().filter(|issue| suits(issue)).collect();
    let mut weak: Vec<&DimensionScore> = reading.under(policy.limits.genesis_floor).collect();
    weak.sort_by_key(|scored| scored.score);
    let is_weak = |issue: &Issue| weak.iter().any(|scored| issue.concerns(&scored.name));
    let stand_ins: Vec<Issue> = (weak.iter())
        .filter(|scored| !raised.iter().any(|issue| issue.concerns(&scored.name)))
        .map(|scored| derived::from_score(scored))
        .filter(suits)
        .take(MOST_STAND_INS)
        .collect();

    let mut ranked: Vec<(Urgency, Issue)> = Vec::new();
    for issue in merged(raised.iter().copied().chain(&stand_ins)) {
        let urgency = match issue.class {
            _ if issue.fix == derived::STAND_IN_FIX => Urgency::Unexplained,
            IssueClass::Structural => Urgency::Structure,
            IssueClass::Factual => Urgency::WeakDimension,
            _ if is_weak(&issue) => Urgency::WeakDimension,
            _ => Urgency::Other,
        };
        ranked.push((urgency, issue));
    }
    for issue in derived::from_failed_tests(evaluation, policy).filter(suits) {
        let urgency = match issue.class {
            IssueClass::Structural => Urgency::Structure,
            _ => Urgency::FailedTest,
        };
        ranked.push((urgency, issue));
    }
    // Habits within their limits are still the plainest way to lift weak prose.
    let habits =
        derived::from_habits(evaluation, policy).filter(|issue| is_weak(issue) && suits(issue));
    ranked.extend(habits.map(|issue| (Urgency::WeakDimension, issue)));
    ranked.sort_by_key(|(urgency, issue)| (*urgency, issue.class));
    ranked.truncate(MOST_ISSUES);

    let mut issues: Vec<Issue> = ranked.into_iter().map(|(_, issue)| issue).collect();
    issues.sort_by_key(|issue| issue.class);
    if issues.is_empty() && route.is_some() {
        issues.extend(reading.weakest().map(derived::from_score));
    }
    issues
}

fn can_mend(route: &RevisionRoute, issue: &Issue) -> bool {
    let is_structural = issue.class == IssueClass::Structural;
    match route {
        RevisionRoute::Loopback => is_structural,
        RevisionRoute::Edit => !is_structural,
        RevisionRoute::NearMiss(only) => !is_structural && issue.concerns(only),
    }
}

/// Issues whose quotes overlap are one fix, since two edits may not touch the same words.
fn merged<'i>(issues: impl Iterator<Item = &'i Issue>) -> Vec<Issue> {
    let mut merged: Vec<Issue> = Vec::new();
    for issue in issues {
        let mut issue = issue.clone();
        let mut position = merged.len();
        while let Some(at) = merged.iter().position(|other| share_words(other, &issue)) {
            issue = joined(merged.remove(at), issue);
            position = position.min(at);
        }
        merged.insert(position.min(merged.len()), issue);
    }
    merged
}

fn share_words(a: &Issue, b: &Issue) -> bool {
    let overlap =
        |a: &QuotedPlace, b: &QuotedPlace| a.span.start < b.span.end && b.span.start < a.span.end;
    a.places
        .iter()
        .any(|a| b.places.iter().any(|b| overlap(a, b)))
}

fn joined(a: Issue, b: Issue) -> Issue {
    let (mut first, second) = if b.class < a.class { (b, a) } else { (a, b) };
    for (text, more) in [
        (&mut first.problem, second.problem),
        (&mut first.cause, second.cause),
        (&mut first.fix, second.fix),
        (&mut first.verify, second.verify),
    ] {
        if !text.contains(&more) {
            *text = format!("{text} Also: {more}");
        }
    }
    for place in second.places {
        if !first.places.contains(&place) {
            first.places.push(place);
        }
    }
    first.dimension = first.dimension.or(second.dimension);
    first.exempt |= second.exempt;
    first
}
