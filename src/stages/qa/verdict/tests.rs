use super::Overall::{Fail, Hold, HoldForHuman, Repair, Ship};
use super::*;
use crate::stages::qa::evidence::{Integrity, Override};
use crate::stages::qa::fixtures::{approved, read};
use crate::stages::qa::holds;
use crate::stages::qa::judgment::YesNo::{Borderline, No};
use crate::stages::qa::judgment::{Asserted, Grade, QaAudit, Ruling, YesNo};
use crate::stages::qa::measure::Measurement;

type Change = fn(&mut QaEvidence);

fn audit(evidence: &mut QaEvidence) -> &mut QaAudit {
    evidence.audit.as_mut().unwrap()
}

fn integrity(evidence: &mut QaEvidence) -> &mut Integrity {
    evidence.integrity.as_mut().unwrap()
}

fn necessity(evidence: &mut QaEvidence, votes: &[YesNo]) {
    for (ballot, vote) in evidence.ballots.iter_mut().zip(votes) {
        ballot.necessity.vote = *vote;
    }
}

fn measured(evidence: &mut QaEvidence, pass: bool, flag: bool) {
    evidence.measurements.push(Measurement {
        check: "length".into(),
        pass,
        flag,
        ..Measurement::default()
    });
}

/// Each fault, the verdict that it gives, and the verdict after a person overrides everything.
const CASES: &[(&str, Change, Overall, Overall)] = &[
    ("nothing", |_| {}, Ship, Ship),
    ("a lone file", |e| e.integrity = None, Ship, Ship),
    (
        "a profile with no first read",
        |e| e.first_read = BlindState::NotAsked,
        Ship,
        Ship,
    ),
    ("a flag", |e| measured(e, false, true), Ship, Ship),
    ("a hard gate", |e| measured(e, false, false), Repair, Repair),
    (
        "a placeholder",
        |e| e.unwritten.push("chapter 2".into()),
        Fail,
        Fail,
    ),
    (
        "a skipped step",
        |e| integrity(e).missing.push("beats.md".into()),
        Hold,
        Hold,
    ),
    (
        "thread loss",
        |e| integrity(e).thread.lost.push("scene/1".into()),
        Repair,
        Ship,
    ),
    (
        "a changed frozen block",
        |e| integrity(e).thread.versions = 2,
        Ship,
        Ship,
    ),
    (
        "no first read",
        |e| e.first_read = BlindState::Awaited,
        Hold,
        Hold,
    ),
    ("no Stage B", |e| e.audit = None, Hold, Hold),
    ("two skeptics", |e| e.ballots.truncate(2), Hold, Hold),
    (
        "no controls where they are needed",
        |e| e.lacks_controls = true,
        Hold,
        Hold,
    ),
    (
        "beats the decoy alone",
        |e| e.first_read = read("Cd"),
        Ship,
        Ship,
    ),
    (
        "loses to the decoy alone",
        |e| e.first_read = read("dC"),
        Hold,
        Ship,
    ),
    (
        "beats two controls",
        |e| e.first_read = read("kCkkd"),
        Hold,
        Ship,
    ),
    (
        "beats one control",
        |e| e.first_read = read("kkCkd"),
        Hold,
        Ship,
    ),
    (
        "beats only the decoy",
        |e| e.first_read = read("kkkCd"),
        Repair,
        Ship,
    ),
    ("comes last", |e| e.first_read = read("kkkdC"), Repair, Ship),
    (
        "wins before a broken judge",
        |e| e.first_read = read("Ckkdk"),
        Hold,
        Ship,
    ),
    (
        "loses before a broken judge",
        |e| e.first_read = read("dkkkC"),
        Hold,
        Ship,
    ),
    (
        "soul loss",
        |e| audit(e).voice.verdict = Grade::Fail,
        Repair,
        Ship,
    ),
    (
        "a borderline voice",
        |e| audit(e).voice.verdict = Grade::Borderline,
        Hold,
        Ship,
    ),
    (
        "proxy capture",
        |e| audit(e).proxy_capture.verdict = Grade::Fail,
        Repair,
        Ship,
    ),
    (
        "only in the plan",
        |e| audit(e).evidence_boundary.verdict = Grade::Fail,
        Repair,
        Ship,
    ),
    (
        "a failed assertion",
        |e| {
            let ruling = Ruling {
                verdict: Grade::Fail,
                ..Ruling::default()
            };
            audit(e).assertions.push(Asserted {
                id: "world".into(),
                ruling,
            });
        },
        Repair,
        Ship,
    ),
    ("one no on necessity", |e| necessity(e, &[No]), Ship, Ship),
    (
        "two noes on necessity",
        |e| necessity(e, &[No, No]),
        Repair,
        Ship,
    ),
    (
        "a borderline vote",
        |e| necessity(e, &[No, Borderline]),
        Hold,
        Ship,
    ),
    (
        "one no on recognition",
        |e| e.ballots[2].recognition.vote = No,
        Hold,
        Ship,
    ),
    (
        "one no on evidence",
        |e| e.ballots[1].evidence_boundary.vote = No,
        Hold,
        Ship,
    ),
    (
        "single noes on two axes",
        |e| (e.ballots[0].recognition.vote, e.ballots[1].necessity.vote) = (No, No),
        Hold,
        Ship,
    ),
    (
        "a tripwire not yet run",
        |e| e.tripwire = Some(BlindState::Awaited),
        Hold,
        Hold,
    ),
    (
        "a tripwire passed",
        |e| e.tripwire = Some(read("Ckkkd")),
        Ship,
        Ship,
    ),
    (
        "a tripwire failed",
        |e| e.tripwire = Some(read("kkkCd")),
        Hold,
        Ship,
    ),
    (
        "a real person",
        |e| e.holds.push(holds::HumanHold::default()),
        HoldForHuman,
        HoldForHuman,
    ),
];

fn with(changes: &[Change]) -> QaEvidence {
    let mut evidence = approved();
    changes.iter().for_each(|change| change(&mut evidence));
    evidence
}

fn overridden(mut evidence: QaEvidence) -> Overall {
    let lifted = decide(&evidence)
        .findings
        .into_iter()
        .map(|finding| finding.check)
        .collect();
    evidence.overrides.push(Override {
        why: "I stand by it.".into(),
        lifted,
    });
    decide(&evidence).overall
}

#[test]
fn each_fault_has_its_verdict_and_only_some_can_be_overridden() {
    for &(name, change, verdict, after) in CASES {
        assert_eq!(decide(&with(&[change])).overall, verdict, "{name}");
        assert_eq!(overridden(with(&[change])), after, "{name}, overridden");
    }
}

#[test]
fn a_repair_that_outlasts_three_repairs_fails() {
    for &(name, change, verdict, after) in CASES {
        let spent = |repairs_spent| QaEvidence {
            repairs_spent,
            ..with(&[change])
        };
        let at_last = |verdict| if verdict == Repair { Fail } else { verdict };
        assert_eq!(decide(&spent(2)).overall, verdict, "{name}");
        assert_eq!(decide(&spent(3)).overall, at_last(verdict), "{name}");
        assert_eq!(overridden(spent(3)), at_last(after), "{name}");
    }
}

#[test]
fn the_worst_fault_wins_and_a_hold_for_a_human_is_above_all() {
    let hard_gate: Change = |e| measured(e, false, false);
    let real_person: Change = |e| e.holds.push(holds::HumanHold::default());
    for &(name, change, verdict, _) in CASES {
        let worst = if matches!(verdict, Ship | Hold) {
            Repair
        } else {
            verdict
        };
        assert_eq!(decide(&with(&[change, hard_gate])).overall, worst, "{name}");
        assert_eq!(
            overridden(with(&[change, real_person])),
            HoldForHuman,
            "{name}"
        );
    }
}

#[test]
fn no_count_can_produce_ship() {
    for &(name, change, verdict, _) in CASES {
        let mut evidence = with(&[change]);
        (0..50).for_each(|n| measured(&mut evidence, true, n % 2 == 0));
        assert_eq!(decide(&evidence).overall, verdict, "{name}");
        evidence.ballots.clear();
        assert_ne!(overridden(evidence), Ship, "{name}");
    }
    assert_eq!(decide(&QaEvidence::default()).overall, Hold);
}

#[test]
fn an_override_lifts_only_what_the_person_saw() {
    let mut evidence = with(&[
        |e| e.first_read = read("kkkCd"),
        |e| necessity(e, &[Borderline]),
    ]);
    evidence.overrides.push(Override {
        why: "Fine.".into(),
        lifted: vec!["somatic-necessity".into()],
    });
    let verdict = decide(&evidence);
    assert_eq!(
        (verdict.overall, verdict.verdicts.somatic),
        (Repair, GateVerdict::Hold)
    );
}

#[test]
fn each_gate_answers_for_itself() {
    let evidence = with(&[
        |e| integrity(e).missing.push("beats.md".into()),
        |e| measured(e, false, false),
        |e| e.first_read = read("kCkkd"),
    ]);
    let expected = serde_json::json!({
        "pipeline_integrity": "NON-CANONICAL", "package": "REPAIR REQUIRED", "human_subject": "CLEAR",
        "absolute_force": "HOLD", "personality_fidelity": "PASS", "somatic": "PASS",
    });
    assert_eq!(serde_json::json!(decide(&evidence).verdicts), expected);
    assert_eq!(
        decide(&QaEvidence::default()).verdicts.human_subject,
        GateVerdict::NotJudged
    );
}
