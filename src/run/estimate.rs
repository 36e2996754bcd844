//! A forecast of the calls, tokens and cost of the rest of a book, from a model of the pipeline.
//!
//! The same model is worked twice: for a book on which all goes smoothly, and for a rough one.

use std::collections::BTreeMap;

use super::Models;
use super::spend::Tally;
use crate::book::Role::*;
use crate::book::state::Phase;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::provider::{Price, Usage};
use crate::task::Windows;

const SHORTEST_CHAPTER: f64 = 800.0;

/// What is left to do.
#[derive(Default)]
pub struct Remaining {
    /// The share of the phases before drafting.
    planning: f64,
    /// Words for which no chapter is planned yet.
    unplanned_words: f64,
    chapters: Vec<Chapter>,
    book_words: f64,
    /// The share of the book that each outstanding knitting circle will read.
    readings: Vec<f64>,
    final_pass: bool,
}

#[derive(Clone, Copy)]
struct Chapter {
    words: f64,
    drafted: bool,
}

impl Remaining {
    pub fn of_new_book(target_words: usize) -> Self {
        Self {
            planning: 1.0,
            unplanned_words: target_words as f64,
            chapters: Vec::new(),
            book_words: target_words as f64,
            readings: vec![0.3, 0.5, 0.8],
            final_pass: true,
        }
    }

    pub fn of(book: &Book) -> Result<Self> {
        let state = book.state();
        let mut remaining = Self::of_new_book(state.target());
        let phases_done = state.phase.current.earlier().len() as f64;
        remaining.planning = (1.0 - phases_done / Phase::Drafting.earlier().len() as f64).max(0.0);
        remaining.final_pass = !state.final_pass_complete();
        let gates = &state.gates.knitting;
        let mut passed = [gates.done_30, gates.done_50, gates.done_80].into_iter();
        remaining.readings.retain(|_| passed.next() == Some(false));
        for chapter in &state.chapters {
            remaining.unplanned_words = 0.0;
            if !book.is_flagged(chapter.number) {
                let written = book.draft(chapter.number)?.words();
                let words = written.max(chapter.target_words) as f64;
                remaining.chapters.push(Chapter {
                    words,
                    drafted: written > 0,
                });
            }
        }
        Ok(remaining)
    }
}

/// One way that a book may go. Sizes are in tokens.
struct Scenario {
    chapter_words: f64,
    /// A short book has shorter chapters rather than fewer than this.
    fewest_chapters: f64,
    /// The share of the work on the chapter in hand that is still to come.
    left_in_hand: f64,
    scene_words: f64,
    tokens_a_word: f64,
    frozen_block: f64,
    /// The share of the frozen block that is read from the provider's cache.
    cache_hits: f64,
    instructions: f64,
    /// Plans, facts and summaries around a chapter.
    context: f64,
    planning_calls: f64,
    plan: f64,
    /// A critique, a verdict or a set of edits.
    notes: f64,
    critic_passes: f64,
    gate_revisions: f64,
    /// Edits of a chapter for its length, the linter and later readers.
    other_edits: f64,
    qa_rounds: f64,
    /// Calls made for each reply that is accepted.
    tries: f64,
}

const BEST_CASE: Scenario = Scenario {
    chapter_words: 4_000.0,
    fewest_chapters: 1.0,
    left_in_hand: 0.0,
    scene_words: 1_500.0,
    tokens_a_word: 1.25,
    frozen_block: 1_500.0,
    cache_hits: 0.9,
    instructions: 500.0,
    context: 500.0,
    planning_calls: 8.0,
    plan: 300.0,
    notes: 100.0,
    critic_passes: 1.0,
    gate_revisions: 0.0,
    other_edits: 0.0,
    qa_rounds: 1.0,
    tries: 1.0,
};

const WORST_CASE: Scenario = Scenario {
    chapter_words: 3_000.0,
    fewest_chapters: 8.0,
    left_in_hand: 1.0,
    scene_words: 600.0,
    tokens_a_word: 1.9,
    frozen_block: 8_000.0,
    cache_hits: 0.0,
    instructions: 1_500.0,
    context: 4_000.0,
    planning_calls: 20.0,
    plan: 2_000.0,
    notes: 1_200.0,
    critic_passes: 4.0,
    gate_revisions: 3.0,
    other_edits: 2.0,
    qa_rounds: 2.0,
    tries: 1.15,
};

pub struct Estimator<'a> {
    pub models: &'a Models,
    /// For the roles that have no model.
    pub price: Option<Price>,
    pub gated: bool,
}

impl Estimator<'_> {
    /// The low and the high end, for each role.
    pub fn range(&self, remaining: &Remaining) -> [BTreeMap<Role, Tally>; 2] {
        [&BEST_CASE, &WORST_CASE].map(|scenario| {
            let mut forecast = Forecast {
                estimator: self,
                scenario,
                sums: BTreeMap::new(),
            };
            forecast.book(remaining);
            forecast
                .sums
                .iter()
                .map(|(role, sum)| (*role, self.tally(*role, sum)))
                .collect()
        })
    }

    fn tally(&self, role: Role, sum: &Sum) -> Tally {
        let usage = Usage {
            cached_tokens: sum.cached as u64,
            ..Usage::uncached(sum.input as u64, sum.output as u64)
        };
        let price = self
            .models
            .by_role
            .get(&role)
            .map_or(self.price, |model| model.price);
        let calls = sum.calls.round() as u64;
        Tally {
            calls,
            usage,
            cost: price.map(|price| price.of(usage)).unwrap_or_default(),
            unpriced_calls: if price.is_some() { 0 } else { calls },
            estimated_calls: calls,
        }
    }

    fn window(&self, role: Role) -> f64 {
        let window =
            (self.models.by_role.get(&role).map(|model| model.window)).or(self.models.window);
        window.map_or(Windows::default().default as f64, |window| window as f64)
    }
}

#[derive(Default)]
struct Sum {
    calls: f64,
    input: f64,
    cached: f64,
    output: f64,
}

struct Forecast<'a> {
    estimator: &'a Estimator<'a>,
    scenario: &'a Scenario,
    sums: BTreeMap<Role, Sum>,
}

impl Forecast<'_> {
    fn book(&mut self, remaining: &Remaining) {
        let scenario = self.scenario;
        let fewest = scenario
            .fewest_chapters
            .min(remaining.unplanned_words / SHORTEST_CHAPTER);
        let unplanned = (remaining.unplanned_words / scenario.chapter_words)
            .max(fewest)
            .ceil();
        let planning_calls = remaining.planning * scenario.planning_calls + unplanned / 10.0;
        self.briefed(Architect, planning_calls, 0.0, scenario.plan);
        if unplanned > 0.0 {
            self.chapters(
                unplanned,
                Chapter {
                    words: remaining.unplanned_words / unplanned,
                    drafted: false,
                },
            );
        }
        for (index, chapter) in remaining.chapters.iter().enumerate() {
            let in_hand = index == 0 && chapter.drafted;
            self.chapters(if in_hand { scenario.left_in_hand } else { 1.0 }, *chapter);
        }

        let whole = remaining.book_words * scenario.tokens_a_word;
        remaining
            .readings
            .iter()
            .for_each(|share| self.reading(KnittingCircle, 1.0, share * whole));
        if remaining.final_pass {
            self.reading(Critic, 1.0, whole);
            self.briefed(
                Editor,
                1.0,
                scenario.chapter_words * scenario.tokens_a_word / 2.0,
                scenario.notes,
            );
        }
        if remaining.final_pass && self.estimator.gated {
            self.reading(Judge, scenario.qa_rounds, whole);
            self.reading(Skeptic, 3.0 * scenario.qa_rounds, whole);
        }
    }

    fn chapters(&mut self, count: f64, Chapter { words, drafted }: Chapter) {
        let scenario = self.scenario;
        let (text, notes) = (words * scenario.tokens_a_word, scenario.notes);
        if !drafted {
            let scenes = (words / scenario.scene_words).clamp(1.0, 12.0);
            self.briefed(Architect, 2.0 * count, 0.0, scenario.plan);
            self.briefed(
                Writer,
                scenes * count,
                (text - text / scenes) / 2.0,
                text / scenes,
            );
        }
        let revisions = if self.estimator.gated {
            scenario.gate_revisions
        } else {
            0.0
        };
        let compared = scenario.critic_passes - 1.0 + revisions;
        self.briefed(Critic, scenario.critic_passes * count, text, notes);
        self.briefed(
            Editor,
            (compared + scenario.other_edits) * count,
            text,
            notes,
        );
        self.add(Judge, 2.0 * compared * count, 0.0, 2.0 * notes, notes / 2.0);
        if self.estimator.gated {
            self.briefed(Evaluator, (1.0 + revisions) * count, text, 2.0 * notes);
        }
        self.briefed(Fangirl, count, text, notes);
        self.add(Archivist, count, 0.0, scenario.context + text, notes);
    }

    /// Calls that open with the frozen block and the chapter's context.
    fn briefed(&mut self, role: Role, calls: f64, text: f64, reply: f64) {
        self.add(
            role,
            calls,
            self.scenario.frozen_block,
            self.scenario.context + text,
            reply,
        );
    }

    /// A reading of a long text, in as many parts as the window demands.
    fn reading(&mut self, role: Role, times: f64, text: f64) {
        let parts = (text / (0.7 * self.estimator.window(role))).ceil().max(1.0);
        self.briefed(role, times * parts, text / parts, self.scenario.notes);
    }

    fn add(&mut self, role: Role, calls: f64, frozen: f64, material: f64, reply: f64) {
        let (scenario, window) = (self.scenario, self.estimator.window(role));
        let calls = calls * scenario.tries;
        let input = (frozen + material + scenario.instructions).min(0.85 * window);
        if calls > 0.0 {
            let sum = self.sums.entry(role).or_default();
            sum.calls += calls;
            sum.input += calls * input;
            sum.cached += calls * frozen.min(input) * scenario.cache_hits;
            sum.output += calls * reply;
        }
    }
}
