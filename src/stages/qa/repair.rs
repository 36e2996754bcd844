//! Repair briefs, and the change of approach (REDIRECT) proposed when repairs make no progress.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::judgment::{Axis, Ballot};
use super::objections::{Objection, ObjectionLevel, RepairStep};
use super::verdict::Verdict;
use crate::text::Fingerprint;

const LAST_RESORT: &str = "Set this version aside, and write the passage afresh from another \
                           angle: another moment, another speaker, or an idea that was cut.";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repair {
    pub check: String,
    pub step: RepairStep,
    /// Where the quote stands, when a whole book was judged.
    pub chapter: Option<u32>,
    /// The same, when a collection was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub piece: Option<String>,
    /// In a run: its own step, as "step 08 of pair 03".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_to: Option<String>,
    pub problem: String,
    pub quote: Option<String>,
    pub fix: String,
    pub gap: Option<usize>,
    pub redirect: Option<Redirect>,
}

/// A proposal only: the author decides whether to change approach.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Redirect {
    pub because: String,
    pub proposal: String,
}

/// The briefs of one repair that has been spent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// The text that the brief was for.
    pub text: Fingerprint,
    pub repairs: Vec<Repair>,
}

pub fn briefs(verdict: &Verdict, ballots: &[Ballot], attempts: &[Attempt]) -> Vec<Repair> {
    let tried: Vec<&Repair> = attempts
        .iter()
        .flat_map(|attempt| &attempt.repairs)
        .collect();
    let brief = |finding: &Objection| Repair {
        check: finding.check.clone(),
        step: finding.step,
        chapter: None,
        piece: None,
        return_to: finding.return_to.clone(),
        problem: finding.problem.clone(),
        quote: finding.quote.clone(),
        fix: finding.fix.clone(),
        gap: finding.gap,
        redirect: stuck(finding, &tried).map(|because| Redirect {
            because,
            proposal: redirection(finding, ballots, &tried).to_owned(),
        }),
    };
    verdict
        .in_force()
        .filter(|finding| finding.level == ObjectionLevel::Repair)
        .map(brief)
        .collect()
}

fn stuck(finding: &Objection, tried: &[&Repair]) -> Option<String> {
    let last = tried.iter().rfind(|repair| repair.check == finding.check)?;
    match (last.gap, finding.gap) {
        (Some(before), Some(now)) => (before.saturating_sub(now).saturating_mul(4) < before)
            .then(|| format!("the gap went from {before} to {now}, closing by under a quarter")),
        _ => Some("this check has failed before".to_owned()),
    }
}

/// The first counter-move that is not a fix already asked for.
fn redirection<'a>(finding: &Objection, ballots: &'a [Ballot], tried: &[&Repair]) -> &'a str {
    let votes = ballots
        .iter()
        .flat_map(|ballot| Axis::iter().map(|axis| ballot.on(axis)));
    let fresh = |counter_move: &&str| {
        !counter_move.trim().is_empty()
            && *counter_move != finding.fix
            && tried.iter().all(|repair| repair.fix != *counter_move)
    };
    let mut moves = votes.filter_map(|vote| vote.counter_move.as_deref());
    moves.find(fresh).unwrap_or(LAST_RESORT)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirect(
        before: &[Option<usize>],
        now: Option<usize>,
        ballots: &[Ballot],
    ) -> Option<Redirect> {
        let verdict = |gap| Verdict {
            findings: vec![Objection {
                check: "c".into(),
                level: ObjectionLevel::Repair,
                fix: "Cut.".into(),
                gap,
                ..Objection::default()
            }],
            ..Verdict::default()
        };
        let attempt = |gap: &Option<usize>| Attempt {
            repairs: briefs(&verdict(*gap), &[], &[]),
            ..Attempt::default()
        };
        let attempts: Vec<Attempt> = before.iter().map(attempt).collect();
        briefs(&verdict(now), ballots, &attempts).remove(0).redirect
    }

    #[test]
    fn a_brief_goes_sideways_only_when_its_check_is_stuck() {
        let cases: [(&[_], _, bool); 7] = [
            (&[], Some(100), false),
            (&[Some(100)], Some(75), false),
            (&[Some(100)], Some(76), true),
            (&[Some(100)], Some(140), true),
            (&[Some(400), Some(100)], Some(90), true),
            (&[], None, false),
            (&[None], None, true),
        ];
        for (before, now, expected) in cases {
            assert_eq!(
                redirect(before, now, &[]).is_some(),
                expected,
                "{before:?} {now:?}"
            );
        }
    }

    #[test]
    fn the_proposal_is_a_counter_move_that_has_not_been_tried() {
        let mut ballot = Ballot::default();
        ballot.recognition.counter_move = Some("Cut.".into());
        assert_eq!(
            redirect(&[None], None, &[ballot.clone()]).unwrap().proposal,
            LAST_RESORT
        );
        ballot.necessity.counter_move = Some("Let the son tell it.".into());
        assert_eq!(
            redirect(&[None], None, &[ballot]).unwrap().proposal,
            "Let the son tell it."
        );
    }
}
