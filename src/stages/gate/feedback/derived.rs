//! The issues that code derives from scores and counts, where the evaluator raised none.

use crate::stages::gate::check::GateTest;
use crate::stages::gate::evaluation::{
    BlindReading, DimensionScore, Evaluation, Issue, IssueClass, QuotedPlace,
};
use crate::stages::gate::pattern::Pattern;
use crate::stages::gate::policy::Policy;
use crate::stages::gate::score::Dimension;

pub const STAND_IN_FIX: &str = "Mend the fault described, here and wherever else it is plainest.";

/// A pattern, and where it occurs.
type PatternPlaces<'e> = (Pattern, &'e Vec<QuotedPlace>);

/// Stands in for a weak dimension that the evaluator scored but raised no issue about.
pub fn from_score(scored: &DimensionScore) -> Issue {
    Issue {
        dimension: Some(scored.name.clone()),
        places: vec![scored.place.clone()],
        problem: scored.reason.clone(),
        fix: STAND_IN_FIX.into(),
        verify: "The description no longer fits the passage.".into(),
        ..Issue::default()
    }
}

pub fn from_failed_tests(evaluation: &Evaluation, policy: &Policy) -> impl Iterator<Item = Issue> {
    let Evaluation { reading, measures } = evaluation;
    let fails = |test: GateTest| !test.holds(evaluation, policy);
    let mut issues = Vec::new();
    if fails(GateTest::FulfilsOutline) && !reading.has_structural_issue() {
        issues.push(outline_unmet(reading));
    }
    if fails(GateTest::CasualReader) {
        issues.extend(reading.stops_at.as_ref().map(put_down));
    }
    if fails(GateTest::EmDash) {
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
    if fails(GateTest::Pattern11) {
        let explained = reading.patterns.get(&Pattern::EXPLAINED_IMAGE);
        issues.extend(explained.map(|places| of_patterns([(Pattern::EXPLAINED_IMAGE, places)])));
    }
    if fails(GateTest::AntiAi) {
        let [measured, judged] = unreported(evaluation, policy);
        for (habits, exempt) in [(measured, true), (judged, false)] {
            if !habits.is_empty() {
                issues.push(Issue {
                    exempt,
                    ..of_patterns(habits)
                });
            }
        }
    }
    issues.into_iter()
}

/// The patterns that count, unless a failed test has already made issues of them.
pub fn from_habits(evaluation: &Evaluation, policy: &Policy) -> Option<Issue> {
    let habits = unreported(evaluation, policy).concat();
    (GateTest::AntiAi.holds(evaluation, policy) && !habits.is_empty()).then(|| of_patterns(habits))
}

/// The measured patterns and the judged ones, less those that fail a test of their own.
fn unreported<'e>(evaluation: &'e Evaluation, policy: &Policy) -> [Vec<PatternPlaces<'e>>; 2] {
    let within_own_limit = |(pattern, _): &PatternPlaces| match *pattern {
        Pattern::EM_DASHES => GateTest::EmDash.holds(evaluation, policy),
        Pattern::EXPLAINED_IMAGE => GateTest::Pattern11.holds(evaluation, policy),
        _ => true,
    };
    let Evaluation { reading, measures } = evaluation;
    let measured = (measures.excess.iter()).map(|(&pattern, excess)| (pattern, &excess.places));
    let judged = (reading.patterns.iter()).map(|(&pattern, places)| (pattern, places));
    [
        measured.filter(within_own_limit).collect(),
        judged.filter(within_own_limit).collect(),
    ]
}

fn outline_unmet(reading: &BlindReading) -> Issue {
    Issue {
        class: IssueClass::Structural,
        places: Vec::from_iter(reading.weakest().map(|scored| scored.place.clone())),
        problem: "The chapter does not do the job that its outline entry gives it.".into(),
        fix: "Put the planned conflict on the page, and let it bring about the planned outcome."
            .into(),
        verify: "A reader could state the outcome from the chapter alone.".into(),
        ..Issue::default()
    }
}

fn put_down(place: &QuotedPlace) -> Issue {
    Issue {
        class: IssueClass::Connective,
        dimension: Some(Dimension::Pacing),
        places: vec![place.clone()],
        problem: "A casual reader would put the book down here.".into(),
        fix:
            "Cut what delays the scene at this point, or bring forward what someone stands to lose."
                .into(),
        verify: "Something is wanted and in doubt all through the passage.".into(),
        ..Issue::default()
    }
}

/// One issue for several patterns, so that they cannot crowd out everything else.
fn of_patterns<'e>(habits: impl IntoIterator<Item = PatternPlaces<'e>>) -> Issue {
    let (mut problems, mut fixes, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (pattern, hits) in habits {
        let mut paragraphs = Vec::from_iter(hits.iter().map(|hit| format!("¶{}", hit.paragraph)));
        paragraphs.dedup();
        let (name, sign) = (pattern.name(), pattern.sign());
        problems.push(format!("{name} ({}): {sign}.", paragraphs.join(", ")));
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
