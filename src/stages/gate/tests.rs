//! The gate's rules, one table each.

use itertools::Itertools;
use proptest::prelude::*;

use super::check::{self, GateTest};
use super::evaluation::{CasualReader, Evaluation, IssueClass};
use super::feedback::{Feedback, assemble};
use super::fixtures::{issue, place, play, policy, scored};
use super::history::{Cycle, GateRound, RevisionRoute};
use super::pattern::Pattern;
use super::systemic::{self, FaultSource, FaultSpread};
use super::{CycleOpening, Dimension, History, NextAction, Permission, Policy, movement};
use crate::stages::revision::edit_log::EditLog;
use crate::text::Fingerprint;

fn word(action: &NextAction) -> String {
    match action {
        NextAction::Pass => "pass".into(),
        NextAction::Revise(RevisionRoute::Edit) => "edit".into(),
        NextAction::Revise(RevisionRoute::NearMiss(dimension)) => format!("near:{dimension}"),
        NextAction::Revise(RevisionRoute::Loopback) => "loopback".into(),
        NextAction::Refer(permission) => format!("needs:{permission:?}"),
        NextAction::Escalate(reasons) => reasons.iter().join("+"),
    }
}

fn story(
    opening: CycleOpening,
    permission: Permission,
    overrides: &str,
    evaluations: &[Evaluation],
) -> String {
    let actions = play(
        &mut Cycle::opened(opening),
        evaluations,
        &policy(overrides),
        permission,
    );
    actions.iter().map(word).join(" ")
}

fn told(overrides: &str, evaluations: &[Evaluation]) -> String {
    story(
        CycleOpening::First,
        Permission::Rewrite,
        overrides,
        evaluations,
    )
}

fn played(evaluations: &[Evaluation]) -> Cycle {
    let (mut cycle, policy) = (Cycle::default(), Policy::default());
    play(&mut cycle, evaluations, &policy, Permission::Rewrite);
    cycle
}

fn feedback_on(cycle: &Cycle, route: Option<&RevisionRoute>) -> Feedback {
    assemble(cycle, &EditLog::default(), &Policy::default(), route).unwrap()
}

fn pacing(scores: &[f64]) -> Vec<Evaluation> {
    scores
        .iter()
        .map(|&score| scored(&[("pacing", score)]))
        .collect()
}

fn with(mut evaluation: Evaluation, change: impl FnOnce(&mut Evaluation)) -> Evaluation {
    change(&mut evaluation);
    evaluation
}

/// An evaluation with so many hits of each pattern.
fn sighted(hits: &[(u8, usize)]) -> Evaluation {
    let mut evaluation = scored(&[]);
    for &(number, count) in hits {
        let pattern = Pattern::try_from(number).unwrap();
        let places = (0..count).map(place).collect();
        if pattern.is_measured() {
            let excess = evaluation.measures.excess.entry(pattern).or_default();
            (excess.count, excess.places) = (count, places);
        } else {
            evaluation.reading.patterns.insert(pattern, places);
        }
    }
    evaluation
}

fn misbuilt(scores: &[(&str, f64)]) -> Evaluation {
    with(scored(scores), |e| {
        e.reading
            .issues
            .push(issue(IssueClass::Structural, "pacing", 0))
    })
}

#[test]
fn the_budget_counts_revisions() {
    for (opening, overrides, expected) in [
        (
            CycleOpening::First,
            "",
            "edit edit edit iterations-exhausted",
        ),
        (
            CycleOpening::Reset,
            "max_iterations = 1",
            "edit iterations-exhausted",
        ),
        (
            CycleOpening::First,
            "max_iterations = 0",
            "iterations-exhausted",
        ),
        (CycleOpening::TouchedUp, "", "edit iterations-exhausted"),
        (CycleOpening::Rechecked, "", "iterations-exhausted"),
    ] {
        assert_eq!(
            story(opening, Permission::Rewrite, overrides, &pacing(&[6.0; 9])),
            expected
        );
    }
}

#[test]
fn a_passing_evaluation_always_passes() {
    let two_fall = [
        scored(&[("pacing", 6.0)]),
        scored(&[("theme", 7.0), ("emotion", 7.0)]),
    ];
    assert_eq!(told("", &two_fall), "edit pass");
    assert_eq!(
        told("", &pacing(&[6.0, 6.4, 6.0, 7.0])),
        "edit edit edit pass"
    );
    assert_eq!(told("", &[misbuilt(&[])]), "pass");
}

#[test]
fn a_pass_needs_all_six_tests() {
    let judged = [1, 3, 5, 7, 13, 14, 15, 16, 17].map(|number| (number, 1));
    for (evaluation, failures) in [
        (scored(&[("market", 7.0)]), None),
        (scored(&[("market", 6.9)]), Some(GateTest::GenesisFloor)),
        (sighted(&judged[..8]), None),
        (sighted(&judged), Some(GateTest::AntiAi)),
        (sighted(&[(11, 6)]), None),
        (sighted(&[(11, 7)]), Some(GateTest::Pattern11)),
        (with(scored(&[]), |e| e.measures.em_dashes = 8), None),
        (
            with(scored(&[]), |e| e.measures.em_dashes = 9),
            Some(GateTest::EmDash),
        ),
        (
            with(scored(&[]), |e| {
                e.reading.casual_reader = CasualReader::PutDown
            }),
            Some(GateTest::CasualReader),
        ),
        (
            with(scored(&[]), |e| e.reading.fulfils_outline = false),
            Some(GateTest::FulfilsOutline),
        ),
    ] {
        assert_eq!(
            check::failures(&evaluation, &Policy::default()),
            Vec::from_iter(failures)
        );
        assert_eq!(told("", &[evaluation]) == "pass", failures.is_none());
    }
    assert_ne!(told("genesis_floor = 0", &[Evaluation::default()]), "pass");
}

#[test]
fn the_anti_ai_total_counts_patterns_unless_told_to_count_instances() {
    let evaluation = [sighted(&[(3, 4), (12, 5)])];
    assert_eq!(told("anti_ai = 2", &evaluation), "pass");
    assert_eq!(told("anti_ai = 1", &evaluation), "edit");
    assert_eq!(
        told("anti_ai = 9\nanti_ai_unit = 'instances'", &evaluation),
        "pass"
    );
    assert_eq!(told("anti_ai_unit = 'instances'", &evaluation), "edit");
}

#[test]
fn a_near_miss_earns_one_revision_outside_the_budget() {
    for (evaluations, expected) in [
        (
            pacing(&[6.5; 9]),
            "near:pacing edit edit edit iterations-exhausted",
        ),
        (
            pacing(&[6.0, 6.0, 6.0, 6.9, 6.9]),
            "edit edit edit near:pacing iterations-exhausted",
        ),
        (pacing(&[6.4]), "edit"),
        (vec![scored(&[("pacing", 6.9), ("theme", 6.9)])], "edit"),
        (
            vec![with(scored(&[("pacing", 6.9)]), |e| {
                e.measures.em_dashes = 9
            })],
            "edit",
        ),
    ] {
        assert_eq!(told("", &evaluations), expected);
    }
    let issues = vec![
        issue(IssueClass::Connective, "theme", 0),
        issue(IssueClass::Prose, "pacing", 1),
    ];
    let cycle = played(&[with(scored(&[("pacing", 6.9)]), |e| {
        e.reading.issues = issues.clone()
    })]);
    let route = RevisionRoute::NearMiss(Dimension::Pacing);
    assert_eq!(feedback_on(&cycle, Some(&route)).issues, issues[1..]);
}

#[test]
fn two_falls_escalate_and_one_large_fall_is_protected() {
    let after = |theme, emotion| {
        [
            scored(&[("pacing", 6.0)]),
            scored(&[("pacing", 6.0), ("theme", theme), ("emotion", emotion)]),
        ]
    };
    assert_eq!(told("", &after(7.9, 7.9)), "edit regression");
    assert_eq!(
        told("regression_tolerance = 0.3", &after(7.7, 7.0)),
        "edit edit"
    );
    for (theme, protected) in [(7.5, 0), (7.4, 1)] {
        let feedback = feedback_on(&played(&after(theme, 8.0)), None);
        assert_eq!(feedback.protect.len(), protected);
    }
    let tracks = movement::since_baseline(&played(&after(8.5, 9.9)), &Policy::default());
    let leapt: Vec<_> = tracks
        .iter()
        .filter(|track| track.leapt())
        .map(|track| track.scores[1].value())
        .collect();
    assert_eq!(leapt, [9.9]);
}

#[test]
fn two_reversals_escalate_and_level_scores_are_skipped() {
    for (scores, expected) in [
        (&[5.0, 6.0, 5.0, 4.0][..], "edit edit edit edit"),
        (&[5.0, 6.0, 5.0, 6.0], "edit edit edit oscillation"),
        (
            &[5.0, 6.0, 6.0, 5.0, 5.0, 6.0],
            "edit edit edit edit edit oscillation",
        ),
    ] {
        assert_eq!(told("max_iterations = 9", &pacing(scores)), expected);
    }
}

#[test]
fn a_loopback_costs_a_revision_and_resets_the_baseline() {
    let broken = misbuilt(&[("pacing", 6.0)]);
    let lower = scored(&[("pacing", 5.0), ("theme", 5.0)]);
    let rewritten = [broken.clone(), lower.clone(), lower.clone(), lower];
    assert_eq!(
        told("", &rewritten),
        "loopback edit edit iterations-exhausted"
    );
    let twice = [broken.clone(), broken];
    assert_eq!(told("", &twice), "loopback structural-budget");
    assert_eq!(
        told("max_structural_loopbacks = 2", &twice),
        "loopback loopback"
    );
    assert_eq!(
        told(
            "",
            &[with(scored(&[]), |e| e.reading.fulfils_outline = false)]
        ),
        "loopback"
    );
    assert_eq!(
        told("", &[with(misbuilt(&[]), |e| e.measures.em_dashes = 9)]),
        "edit"
    );
}

#[test]
fn nothing_is_done_to_a_chapter_without_permission() {
    let broken = misbuilt(&[("pacing", 6.0)]);
    let mixed = with(broken.clone(), |e| {
        e.reading.issues.push(issue(IssueClass::Prose, "pacing", 1))
    });
    for (opening, permission, evaluation, expected) in [
        (
            CycleOpening::First,
            Permission::Critique,
            &mixed,
            "needs:Edit",
        ),
        (CycleOpening::First, Permission::Edit, &mixed, "edit"),
        (
            CycleOpening::First,
            Permission::Edit,
            &broken,
            "needs:Rewrite",
        ),
        (CycleOpening::First, Permission::Rewrite, &mixed, "loopback"),
        (
            CycleOpening::TouchedUp,
            Permission::Rewrite,
            &broken,
            "edit",
        ),
    ] {
        assert_eq!(
            story(opening, permission, "", std::slice::from_ref(evaluation)),
            expected
        );
    }
}

#[test]
fn feedback_is_five_merged_issues_with_structure_first() {
    let evaluation = with(scored(&[("pacing", 6.0)]), |e| {
        e.measures.em_dashes = 12;
        e.reading.issues = (1..5)
            .map(|at| issue(IssueClass::Connective, "theme", at))
            .collect();
        e.reading.issues.extend([
            issue(IssueClass::Prose, "pacing", 5),
            issue(IssueClass::Factual, "pacing", 5),
        ]);
        e.reading
            .issues
            .push(issue(IssueClass::Structural, "theme", 6));
    });
    let feedback = feedback_on(&played(&[evaluation]), None);
    let listed: Vec<(&str, bool)> = feedback
        .issues
        .iter()
        .map(|issue| (&*issue.problem, issue.exempt))
        .collect();
    assert_eq!(
        listed,
        [
            ("structural 6", false),
            ("connective 1", false),
            ("connective 2", false),
            ("The chapter has 12 em dashes, and may keep 8.", true),
            ("prose 5 Also: factual 5", true),
        ]
    );
}

#[test]
fn later_feedback_says_what_was_tried_and_is_never_empty() {
    let first = with(scored(&[("pacing", 6.0)]), |e| {
        e.reading.issues.push(issue(IssueClass::Prose, "pacing", 0))
    });
    let second = with(scored(&[]), |e| {
        e.reading.casual_reader = CasualReader::PutDown
    });
    let feedback = feedback_on(
        &played(&[first.clone(), second]),
        Some(&RevisionRoute::Edit),
    );
    assert_eq!(
        (feedback.tried, feedback.issues.len()),
        (first.reading.issues, 1)
    );
}

#[test]
fn weak_prose_is_given_its_habits_and_few_issues_made_from_scores() {
    let scores = [
        ("originality", 6.0),
        ("theme", 5.0),
        ("emotion", 4.0),
        ("prose_voice", 6.5),
    ];
    let evaluation = with(sighted(&[(10, 2)]), |e| {
        e.reading.dimensions = scored(&scores).reading.dimensions
    });
    let issues = feedback_on(&played(&[evaluation]), Some(&RevisionRoute::Edit)).issues;
    let [habits, stand_in] = &issues[..] else {
        panic!("{issues:?}")
    };
    assert!(habits.problem.starts_with("Named emotions (¶1, ¶2)") && !habits.exempt);
    assert_eq!(stand_in.problem, "On emotion. Also: On theme.");
}

#[test]
fn prose_that_was_read_keeps_its_reading() {
    let history = History {
        cycles: vec![
            played(&pacing(&[5.0, 6.0])),
            Cycle::opened(CycleOpening::Reset),
        ],
        rewrite: None,
    };
    let floor = |text, overrides| {
        history
            .reading_of(Fingerprint::of(text), &policy(overrides))
            .map(|r| r.floor().value())
    };
    assert_eq!(
        [
            floor("0", ""),
            floor("2", ""),
            floor("0", "dimension = 'humor'")
        ],
        [Some(5.0), None, None]
    );
}

#[test]
fn the_best_draft_has_the_highest_floor_then_mean_and_is_the_earliest() {
    let best = |cycle: &Cycle| {
        cycle
            .rounds
            .iter()
            .position(|round| Some(round.prose) == cycle.best().map(|r: &GateRound| r.prose))
    };
    let richer = scored(&[("pacing", 6.0), ("theme", 9.0)]);
    assert_eq!(best(&played(&pacing(&[5.0, 6.0, 6.0, 5.5]))), Some(1));
    assert_eq!(
        best(&played(&[scored(&[("pacing", 6.0)]), richer.clone()])),
        Some(1)
    );
    assert_eq!(
        best(&played(&[scored(&[("pacing", 6.1)]), richer])),
        Some(0)
    );

    let mut edited_meanwhile = played(&pacing(&[6.0, 5.0]));
    edited_meanwhile.rounds[0].revision = None;
    assert_eq!(best(&edited_meanwhile), Some(1));
}

#[test]
fn a_fault_in_three_chapters_is_traced_to_its_source() {
    let weak = |scores: &[(&str, f64)], hits| {
        with(sighted(hits), |e| {
            e.reading.dimensions = scored(scores).reading.dimensions
        })
    };
    let chapters = [
        weak(
            &[("prose_voice", 6.0), ("characters", 6.0)],
            &[(12, 3), (19, 1)],
        ),
        weak(&[("prose_voice", 6.9), ("characters", 6.0)], &[(12, 1)]),
        weak(&[("prose_voice", 6.0), ("characters", 7.0)], &[(12, 1)]),
    ];
    let faults = systemic::detect((1..).zip(&chapters), &Policy::default(), &[]);
    assert_eq!(
        faults
            .iter()
            .map(|fault| (fault.level, fault.source))
            .collect::<Vec<_>>(),
        [
            (FaultSpread::Systemic, FaultSource::VoiceBank),
            (FaultSpread::Systemic, FaultSource::AntiPatterns),
            (FaultSpread::Watch, FaultSource::Characters),
            (FaultSpread::Local, FaultSource::Outline),
        ]
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded(3))]

    #[test]
    fn every_cycle_ends_within_five_evaluations(
        rounds in prop::collection::vec((60..75u8, 65..80u8, any::<bool>()), 5)
    ) {
        let evaluation = |&(pacing, theme, structural): &(u8, u8, bool)| {
            let scores = [("pacing", f64::from(pacing) / 10.0), ("theme", f64::from(theme) / 10.0)];
            if structural { misbuilt(&scores) } else { scored(&scores) }
        };
        let evaluations: Vec<Evaluation> = rounds.iter().map(evaluation).collect();
        let actions = play(&mut Cycle::default(), &evaluations, &Policy::default(), Permission::Rewrite);
        prop_assert!(matches!(actions.last(), Some(NextAction::Pass | NextAction::Escalate(_))));
    }
}
