//! How each dimension has moved from one evaluation to the next.

use super::history::{Cycle, GateRound, RevisionRoute};
use super::policy::Policy;
use super::score::{Delta, Dimension, Score};

/// One dimension's scores, oldest first.
pub struct ScoreTrack {
    pub dimension: Dimension,
    pub scores: Vec<Score>,
    tolerance: Delta,
}

/// The tracks since the last loopback or outside edit, since earlier scores were of another text.
pub fn since_baseline(cycle: &Cycle, policy: &Policy) -> Vec<ScoreTrack> {
    tracks(
        cycle.since_break(|route| *route != RevisionRoute::Loopback),
        policy,
    )
}

pub fn tracks(rounds: &[GateRound], policy: &Policy) -> Vec<ScoreTrack> {
    let marks = rounds
        .last()
        .map_or(&[][..], |round| &round.evaluation.reading.dimensions);
    (marks.iter())
        .map(|scored| ScoreTrack {
            dimension: scored.name.clone(),
            scores: (rounds.iter())
                .filter_map(|round| round.evaluation.reading.score(&scored.name))
                .collect(),
            tolerance: policy.regression_tolerance.minus(Score::default()),
        })
        .collect()
}

impl ScoreTrack {
    pub fn deltas(&self) -> impl DoubleEndedIterator<Item = Delta> {
        self.scores.windows(2).map(|pair| pair[1].minus(pair[0]))
    }

    fn last_delta(&self) -> Delta {
        self.deltas().next_back().unwrap_or_default()
    }

    pub fn fell(&self) -> bool {
        self.last_delta().reversed() > self.tolerance
    }

    /// Fell by more than noise, so the next revision is told to protect it.
    pub fn was_damaged(&self) -> bool {
        self.last_delta().reversed() > Delta::HALF_POINT
    }

    /// Rose by more than one revision usually earns.
    pub fn leapt(&self) -> bool {
        self.last_delta() > Delta::HALF_POINT
    }

    /// Changes of direction. A move within the tolerance has no direction.
    pub fn reversals(&self) -> usize {
        let moved = |delta: &Delta| *delta.max(&delta.reversed()) > self.tolerance;
        let rises: Vec<bool> = self
            .deltas()
            .filter(moved)
            .map(|delta| delta > Delta::ZERO)
            .collect();
        rises.windows(2).filter(|pair| pair[0] != pair[1]).count()
    }

    /// Whether, in some revision, one of the two rose as the other fell.
    pub fn moves_against(&self, other: &Self) -> bool {
        (self.deltas().zip(other.deltas()))
            .any(|(a, b)| a.min(b) < Delta::ZERO && a.max(b) > Delta::ZERO)
    }

    /// What a person should know of the last move.
    pub fn alerts(&self) -> impl Iterator<Item = String> {
        let (name, delta) = (&self.dimension, self.last_delta());
        let fell =
            format!("{name} regressed ({delta}); a fix for something else may have damaged it.");
        let rose = format!(
            "{name} rose further than one revision usually earns ({delta}); part of that may be noise."
        );
        let turned = format!("{name} has changed direction, so its fix may be unstable.");
        let alerts = [
            self.was_damaged().then_some(fell),
            self.leapt().then_some(rose),
            (self.reversals() > 0).then_some(turned),
        ];
        alerts.into_iter().flatten()
    }

    pub fn trend(&self) -> &'static str {
        let overall = self.scores.last().cmp(&self.scores.first());
        match overall {
            _ if self.reversals() > 0 => "oscillating",
            std::cmp::Ordering::Greater => "improved",
            std::cmp::Ordering::Less => "regressed",
            std::cmp::Ordering::Equal => "stable",
        }
    }
}
