//! Evaluations and cycles for tests.

use super::decision::{Licence, Verdict, decide};
use super::evaluation::{CasualReader, Class, Evaluation, Issue, Mark, Place, Reading};
use super::history::{Cycle, Revision, Round};
use super::policy::{Overrides, Policy};
use super::score::{Dimension, Score};
use crate::text::Fingerprint;

/// Places with different numbers do not overlap.
pub fn place(number: usize) -> Place {
    Place {
        quote: format!("passage {number}"),
        paragraph: number + 1,
        span: number * 10..number * 10 + 9,
    }
}

/// An evaluation that passes everything, with 8.0 wherever no score is given.
pub fn scored(scores: &[(&str, f64)]) -> Evaluation {
    let mark = |name: Dimension| {
        let score = scores
            .iter()
            .find(|(given, _)| *given == name.name())
            .map_or(8.0, |(_, score)| *score);
        Mark {
            reason: format!("On {name}."),
            name,
            score: Score::try_from(score).unwrap(),
            place: place(99),
        }
    };
    let reading = Reading {
        dimensions: Policy::default()
            .dimensions()
            .into_iter()
            .map(mark)
            .collect(),
        fulfils_outline: true,
        casual_reader: CasualReader::KeepReading,
        ..Reading::default()
    };
    Evaluation {
        reading,
        ..Evaluation::default()
    }
}

pub fn issue(class: Class, dimension: &str, at: usize) -> Issue {
    Issue {
        class,
        dimension: Some(Dimension::named(dimension)),
        places: vec![place(at)],
        problem: format!("{class} {at}"),
        exempt: class == Class::Factual,
        ..Issue::default()
    }
}

pub fn policy(overrides: &str) -> Policy {
    toml::from_str::<Overrides>(overrides).unwrap().policy(None)
}

/// Feeds evaluations to `cycle` for as long as it asks for revisions, and returns every verdict.
pub fn play(
    cycle: &mut Cycle,
    evaluations: &[Evaluation],
    policy: &Policy,
    licence: Licence,
) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for (number, evaluation) in evaluations.iter().enumerate() {
        match (verdicts.last(), cycle.rounds.last_mut()) {
            (Some(Verdict::Revise(route)), Some(round)) => {
                let issues = round.evaluation.reading.issues.clone();
                round.revision = Some(Revision {
                    route: route.clone(),
                    issues,
                    proposal: None,
                    former_plan: None,
                });
            }
            (Some(_), _) => break,
            _ => {}
        }
        cycle.rounds.push(Round {
            prose: Fingerprint::of(&number.to_string()),
            date: String::new(),
            evaluation: evaluation.clone(),
            carried: false,
            revision: None,
        });
        verdicts.extend(decide(cycle, policy, licence));
    }
    verdicts
}
