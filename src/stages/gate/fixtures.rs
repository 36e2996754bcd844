//! Evaluations and cycles for tests.

use super::decision::{NextAction, Permission, decide};
use super::evaluation::{
    BlindReading, CasualReader, DimensionScore, Evaluation, Issue, IssueClass, QuotedPlace,
};
use super::history::{Cycle, GateRound, RevisionAttempt};
use super::policy::{Overrides, Policy};
use super::score::{Dimension, Score};
use crate::text::Fingerprint;

/// Places with different numbers do not overlap.
pub fn place(number: usize) -> QuotedPlace {
    QuotedPlace {
        quote: format!("passage {number}"),
        paragraph: number + 1,
        span: number * 10..number * 10 + 9,
    }
}

/// An evaluation that passes everything, with 8.0 wherever no score is given.
pub fn scored(scores: &[(&str, f64)]) -> Evaluation {
    let scored = |name: Dimension| {
        let score = scores
            .iter()
            .find(|(given, _)| *given == name.name())
            .map_or(8.0, |(_, score)| *score);
        DimensionScore {
            reason: format!("On {name}."),
            name,
            score: Score::try_from(score).unwrap(),
            place: place(99),
        }
    };
    let reading = BlindReading {
        dimensions: Policy::default()
            .dimensions()
            .into_iter()
            .map(scored)
            .collect(),
        fulfils_outline: true,
        casual_reader: CasualReader::KeepReading,
        ..BlindReading::default()
    };
    Evaluation {
        reading,
        ..Evaluation::default()
    }
}

pub fn issue(class: IssueClass, dimension: &str, at: usize) -> Issue {
    Issue {
        class,
        dimension: Some(Dimension::named(dimension)),
        places: vec![place(at)],
        problem: format!("{class} {at}"),
        exempt: class == IssueClass::Factual,
        ..Issue::default()
    }
}

pub fn policy(overrides: &str) -> Policy {
    toml::from_str::<Overrides>(overrides).unwrap().policy(None)
}

/// Feeds evaluations to `cycle` for as long as it asks for revisions, and returns every action.
pub fn play(
    cycle: &mut Cycle,
    evaluations: &[Evaluation],
    policy: &Policy,
    permission: Permission,
) -> Vec<NextAction> {
    let mut actions = Vec::new();
    for (number, evaluation) in evaluations.iter().enumerate() {
        match (actions.last(), cycle.rounds.last_mut()) {
            (Some(NextAction::Revise(route)), Some(round)) => {
                round.revision = Some(RevisionAttempt {
                    route: route.clone(),
                    issues: round.evaluation.reading.issues.clone(),
                    proposal: None,
                    former_plan: None,
                });
            }
            (Some(_), _) => break,
            _ => {}
        }
        cycle.rounds.push(GateRound {
            prose: Fingerprint::of(&number.to_string()),
            date: String::new(),
            evaluation: evaluation.clone(),
            carried: false,
            revision: None,
        });
        actions.extend(decide(cycle, policy, permission));
    }
    actions
}
