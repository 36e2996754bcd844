//! Turns an evaluation into the few instructions that an editor or an architect can act on.

use super::check::Test;
use super::evaluation::{Class, Evaluation, Issue, Mark, Place, Strength};
use super::history::{Cycle, Route};
use super::movement;
use super::pattern::Pattern;
use super::policy::Policy;
use super::score::Dimension;

/// More than this in one pass, and the fixes start to damage each other.
const MOST_ISSUES: usize = 5;
/// An issue made from a score is vaguer than one that the evaluator raised, so there are few.
const MOST_STAND_INS: usize = 2;
const STAND_IN_FIX: &str = "Mend the fault described, here and wherever else it is plainest.";

pub struct Feedback {
    pub issues: Vec<Issue>,
    pub strengths: Vec<Strength>,
    /// What was good, before the last revision, in each dimension that it damaged.
    pub protect: Vec<Mark>,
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
pub fn assemble(cycle: &Cycle, policy: &Policy, route: Option<&Route>) -> Option<Feedback> {
    let (round, earlier) = cycle.rounds.split_last()?;
    let evaluation = &round.evaluation;
    let suits = |issue: &Issue| match route {
        None => true,
        Some(Route::Loopback) => issue.class == Class::Structural,
        Some(Route::Edit) => issue.class != Class::Structural,
        Some(Route::NearMiss(only)) => {
            issue.class != Class::Structural && issue.dimension.as_ref() == Some(only)
        }
    };
    let reading = &evaluation.reading;
    let raised: Vec<&Issue> = reading.issues.iter().filter(|issue| suits(issue)).collect();
    let mut weak: Vec<&Mark> = reading.under(policy.limits.genesis_floor).collect();
    weak.sort_by_key(|mark| mark.score);
    let is_weak = |issue: &Issue| {
        weak.iter()
            .any(|mark| Some(&mark.name) == issue.dimension.as_ref())
    };
    let unexplained = weak.iter().filter(|mark| {
        raised
            .iter()
            .all(|issue| issue.dimension.as_ref() != Some(&mark.name))
    });
    let stand_ins: Vec<Issue> = unexplained
        .map(|mark| from_mark(mark))
        .filter(suits)
        .take(MOST_STAND_INS)
        .collect();

    let mut ranked: Vec<(Urgency, Issue)> = Vec::new();
    for issue in merged(raised.iter().copied().chain(&stand_ins)) {
        let urgency = match issue.class {
            _ if issue.fix == STAND_IN_FIX => Urgency::Unexplained,
            Class::Structural => Urgency::Structure,
            Class::Factual => Urgency::WeakDimension,
            _ if is_weak(&issue) => Urgency::WeakDimension,
            _ => Urgency::Other,
        };
        ranked.push((urgency, issue));
    }
    for issue in from_failed_tests(evaluation, policy)
        .into_iter()
        .filter(suits)
    {
        ranked.push((
            if issue.class == Class::Structural {
                Urgency::Structure
            } else {
                Urgency::FailedTest
            },
            issue,
        ));
    }
    // Habits within their limits are still the plainest way to lift weak prose.
    let habits = habits(evaluation, policy).filter(|issue| is_weak(issue) && suits(issue));
    ranked.extend(habits.map(|issue| (Urgency::WeakDimension, issue)));
    ranked.sort_by_key(|(urgency, issue)| (*urgency, issue.class));
    let mut issues: Vec<Issue> = ranked
        .into_iter()
        .take(MOST_ISSUES)
        .map(|(_, issue)| issue)
        .collect();
    issues.sort_by_key(|issue| issue.class);
    if issues.is_empty() && route.is_some() {
        issues.extend(evaluation.reading.weakest().map(from_mark));
    }

    let damaged = movement::since_baseline(cycle, policy)
        .into_iter()
        .filter(|track| track.was_damaged());
    let before = earlier
        .last()
        .map_or(&[][..], |round| &round.evaluation.reading.dimensions);
    Some(Feedback {
        issues,
        strengths: evaluation.reading.strengths.clone(),
        protect: damaged
            .filter_map(|track| before.iter().find(|mark| mark.name == track.dimension))
            .cloned()
            .collect(),
        tried: (earlier.iter().filter_map(|round| round.revision.as_ref()))
            .flat_map(|revision| revision.issues.iter().cloned())
            .collect(),
    })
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
    let overlap = |a: &Place, b: &Place| a.span.start < b.span.end && b.span.start < a.span.end;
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

/// Stands in for a weak dimension that the evaluator scored but raised no issue about.
fn from_mark(mark: &Mark) -> Issue {
    Issue {
        dimension: Some(mark.name.clone()),
        places: vec![mark.place.clone()],
        problem: mark.reason.clone(),
        fix: STAND_IN_FIX.into(),
        verify: "The description no longer fits the passage.".into(),
        ..Issue::default()
    }
}

fn from_failed_tests(evaluation: &Evaluation, policy: &Policy) -> Vec<Issue> {
    let Evaluation { reading, measures } = evaluation;
    let fails = |test: Test| !test.holds(evaluation, policy);
    let mut issues = Vec::new();
    if fails(Test::FulfilsOutline)
        && reading
            .issues
            .iter()
            .all(|issue| issue.class != Class::Structural)
    {
        issues.push(Issue {
            class: Class::Structural,
            places: reading
                .weakest()
                .map(|mark| mark.place.clone())
                .into_iter()
                .collect(),
            problem: "The chapter does not do the job that its outline entry gives it.".into(),
            fix:
                "Put the planned conflict on the page, and let it bring about the planned outcome."
                    .into(),
            verify: "A reader could state the outcome from the chapter alone.".into(),
            ..Issue::default()
        });
    }
    if let Some(place) = reading
        .stops_at
        .as_ref()
        .filter(|_| fails(Test::CasualReader))
    {
        issues.push(Issue {
            class: Class::Connective,
            dimension: Some(Dimension::Pacing),
            places: vec![place.clone()],
            problem: "A casual reader would put the book down here.".into(),
            fix: "Cut what delays the scene at this point, or bring forward what someone stands to lose.".into(),
            verify: "Something is wanted and in doubt all through the passage.".into(),
            ..Issue::default()
        });
    }
    if fails(Test::EmDash) {
        let (count, limit) = (measures.em_dashes, policy.limits.em_dash as usize);
        issues.push(Issue {
            problem: format!("The chapter has {count} em dashes, and may keep {limit}."),
            verify: format!(
                "At least {} are gone. Those that stay mark speech broken off.",
                count - limit
            ),
            exempt: true,
            ..of_patterns([(Pattern::EM_DASHES, &measures.dashed)])
        });
    }
    let explained = reading
        .patterns
        .get_key_value(&Pattern::EXPLAINED_IMAGE)
        .filter(|_| fails(Test::Pattern11));
    issues.extend(explained.map(|(&pattern, places)| of_patterns([(pattern, places)])));

    if fails(Test::AntiAi) {
        let measured: Vec<_> = (measures.excess.iter())
            .filter(|(pattern, _)| **pattern != Pattern::EM_DASHES || !fails(Test::EmDash))
            .map(|(&pattern, excess)| (pattern, &excess.places))
            .collect();
        let judged: Vec<_> = (reading.patterns.iter())
            .filter(|(pattern, _)| **pattern != Pattern::EXPLAINED_IMAGE || explained.is_none())
            .map(|(&pattern, places)| (pattern, places))
            .collect();
        for (patterns, exempt) in [(measured, true), (judged, false)] {
            if !patterns.is_empty() {
                issues.push(Issue {
                    exempt,
                    ..of_patterns(patterns)
                });
            }
        }
    }
    issues
}

/// The patterns that count, unless a failed test has already made issues of them.
fn habits(evaluation: &Evaluation, policy: &Policy) -> Option<Issue> {
    let unreported = |(pattern, _): &(Pattern, _)| match *pattern {
        Pattern::EM_DASHES => Test::EmDash.holds(evaluation, policy),
        Pattern::EXPLAINED_IMAGE => Test::Pattern11.holds(evaluation, policy),
        _ => true,
    };
    let measured = evaluation
        .measures
        .excess
        .iter()
        .map(|(&pattern, excess)| (pattern, &excess.places));
    let judged = evaluation
        .reading
        .patterns
        .iter()
        .map(|(&pattern, places)| (pattern, places));
    let patterns: Vec<_> = measured.chain(judged).filter(unreported).collect();
    (Test::AntiAi.holds(evaluation, policy) && !patterns.is_empty()).then(|| of_patterns(patterns))
}

/// One issue for several patterns, so that they cannot crowd out everything else.
fn of_patterns<'p>(patterns: impl IntoIterator<Item = (Pattern, &'p Vec<Place>)>) -> Issue {
    let (mut problems, mut fixes, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (pattern, hits) in patterns {
        let mut paragraphs: Vec<String> = hits
            .iter()
            .map(|place| format!("¶{}", place.paragraph))
            .collect();
        paragraphs.dedup();
        problems.push(format!(
            "{} ({}): {}.",
            pattern.name(),
            paragraphs.join(", "),
            pattern.sign()
        ));
        fixes.push(pattern.remedy());
        places.extend(hits.iter().cloned());
    }
    places.sort_by_key(|place| place.span.start);
    places.dedup();
    Issue {
        dimension: Some(Dimension::ProseVoice),
        places,
        problem: problems.join(" "),
        cause: "A habit of drafting, repeated until a reader notices it.".into(),
        fix: fixes.join(" "),
        verify: "The quoted passages no longer show the habit, and no other has replaced it."
            .into(),
        ..Issue::default()
    }
}
