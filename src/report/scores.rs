//! The gate's scores: where each chapter stands, and how it moved from one reading to the next.

use serde::Serialize;

use super::chapter::Chapter;
use crate::book::Book;
use crate::error::Result;
use crate::stages::gate::annotations::title;
use crate::stages::gate::evaluation::BlindReading;
use crate::stages::gate::{self, Dimension, GateState, Score, check};

/// A line of movement has room for this many of the latest readings.
const READINGS_DRAWN: usize = 8;

#[derive(Serialize)]
pub struct Summary {
    dimensions: Vec<String>,
    /// What every dimension must reach.
    bar: Score,
    judged: usize,
    cleared: usize,
    /// For each dimension, over the chapters that have a score in it.
    means: Vec<Option<f64>>,
}

#[derive(Serialize)]
pub struct Scorecard {
    /// One for each of the book's dimensions. An older reading may lack the chosen one.
    marks: Vec<Option<Cell>>,
    floor: Score,
    floors: Vec<FloorPoint>,
    /// Each test failed: its name, what was found and what is needed.
    failures: Vec<[String; 3]>,
}

#[derive(Serialize)]
struct Cell {
    score: Score,
    /// From -2, well under the bar, to 3, well over it. Only a failing score is negative.
    shade: i8,
    /// Since the first reading.
    change: f64,
    /// At every reading, oldest first.
    history: Vec<Score>,
    reason: String,
}

#[derive(Serialize)]
struct FloorPoint {
    floor: Score,
    /// Above the bar, in points, and no more than the line has room for.
    height: f64,
    /// This is the reading that the card shows.
    shown: bool,
}

impl Summary {
    pub fn of(book: &Book, chapters: &[Chapter]) -> Result<Self> {
        let policy = gate::Policy::of(book)?;
        let cards: Vec<&Scorecard> = chapters.iter().filter_map(|c| c.scores.as_ref()).collect();
        let mean = |column: usize| {
            let marks = cards.iter().filter_map(|c| c.marks.get(column)?.as_ref());
            let scores: Vec<f64> = marks.map(|mark| mark.score.value()).collect();
            (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
        };
        let dimensions = policy.dimensions();
        Ok(Self {
            means: (0..dimensions.len()).map(mean).collect(),
            dimensions: dimensions.iter().map(title).collect(),
            bar: policy.limits.genesis_floor,
            judged: cards.len(),
            cleared: chapters.iter().filter(|c| c.status.is_cleared()).count(),
        })
    }
}

impl Scorecard {
    /// `None` until the chapter has been evaluated.
    pub fn of(standing: &GateState) -> Option<Self> {
        let (shown, policy) = (&standing.latest()?.evaluation, &standing.policy);
        let bar = policy.limits.genesis_floor;
        let rounds = standing.history.rounds();
        let readings: Vec<&BlindReading> = rounds.map(|round| &round.evaluation.reading).collect();
        let mark = |dimension: &Dimension| {
            let mut marks = shown.reading.dimensions.iter();
            let mark = marks.find(|mark| mark.name == *dimension)?;
            let history: Vec<Score> = readings.iter().filter_map(|r| r.score(dimension)).collect();
            Some(Cell {
                score: mark.score,
                shade: shade(mark.score, bar),
                change: mark.score.minus(*history.first()?).into(),
                history,
                reason: mark.reason.clone(),
            })
        };
        let drawn = readings.iter().rev().take(READINGS_DRAWN).rev();
        let failures = check::failures(shown, policy).into_iter();
        Some(Self {
            marks: policy.dimensions().iter().map(mark).collect(),
            floor: shown.reading.floor(),
            floors: drawn
                .map(|&reading| FloorPoint {
                    floor: reading.floor(),
                    height: f64::from(reading.floor().minus(bar)).clamp(-2.0, 2.0),
                    shown: std::ptr::eq(reading, &shown.reading),
                })
                .collect(),
            failures: failures
                .map(|test| test.describe_plainly(shown, policy))
                .collect(),
        })
    }
}

fn shade(score: Score, bar: Score) -> i8 {
    let half_points = f64::from(score.minus(bar)) * 2.0;
    half_points.floor().clamp(-2.0, 3.0) as i8
}
