//! Evaluations and a chapter's history as programs see them, which is not how they are stored.

use std::sync::Arc;

use serde::Serialize;

use super::check::{self, GateTest};
use super::cvi::Cvi;
use super::evaluation::{CasualReader, DimensionScore, Discovery, Evaluation};
use super::history::{Cycle, CycleOpening, EscalationReason, GateStatus};
use super::pattern::Pattern;
use super::policy::{AntiAiUnit, Policy};
use super::score::{Dimension, Score};
use super::state::GateState;
use super::summary::GateSummary;
use crate::book::Book;
use crate::error::Result;
use crate::stages::revision::edit_log::{
    EditCounts, EditLog, EditOrigin, EditOutcome, JudgeVote, Revision,
};
use crate::text::Fingerprint;

#[derive(Serialize)]
pub struct EvaluationDetails {
    genesis_floor: Score,
    dimensions: Vec<ScoreDetails>,
    anti_ai: AntiAiCounts,
    patterns: Vec<PatternCount>,
    pattern_11: usize,
    em_dash: usize,
    casual_reader: CasualReader,
    fulfils_outline: bool,
    failed_tests: Vec<GateTest>,
    anchors: Vec<String>,
    discovery: Option<Discovery>,
    residue: Option<String>,
    cvi: Option<Cvi>,
    invented_quotes: usize,
}

#[derive(Serialize)]
struct ScoreDetails {
    name: Dimension,
    score: Score,
    reason: String,
    quote: String,
}

#[derive(Serialize)]
struct AntiAiCounts {
    patterns: usize,
    instances: usize,
}

#[derive(Serialize)]
struct PatternCount {
    pattern: Pattern,
    name: &'static str,
    count: usize,
}

impl EvaluationDetails {
    pub fn of(evaluation: &Evaluation, policy: &Policy) -> Self {
        let reading = evaluation.reading.clone();
        let score = |it: DimensionScore| ScoreDetails {
            name: it.name,
            score: it.score,
            reason: it.reason,
            quote: it.place.quote,
        };
        let count = |(pattern, count)| PatternCount {
            pattern,
            name: Pattern::name(pattern),
            count,
        };
        Self {
            genesis_floor: reading.floor(),
            cvi: reading.cvi(),
            dimensions: reading.dimensions.into_iter().map(score).collect(),
            anti_ai: AntiAiCounts {
                patterns: evaluation.anti_ai(AntiAiUnit::Patterns),
                instances: evaluation.anti_ai(AntiAiUnit::Instances),
            },
            patterns: evaluation.patterns().into_iter().map(count).collect(),
            pattern_11: evaluation.pattern_11(),
            em_dash: evaluation.measures.em_dashes,
            casual_reader: reading.casual_reader,
            fulfils_outline: reading.fulfils_outline,
            failed_tests: check::failures(evaluation, policy),
            anchors: reading.anchors.into_iter().map(|it| it.quote).collect(),
            discovery: reading.discovery,
            residue: reading.residue,
            invented_quotes: reading.invented_quotes,
        }
    }
}

#[derive(Serialize)]
pub struct ChapterHistory {
    number: u32,
    status: GateStatus,
    cycles: Vec<CycleDetails>,
    iterations: Vec<Iteration>,
    edits: Vec<EditDetails>,
    #[serde(skip)]
    pub summary: GateSummary,
    #[serde(skip)]
    pub state: GateState,
    #[serde(skip)]
    pub edit_log: Arc<EditLog>,
}

#[derive(Serialize)]
struct CycleDetails {
    opened_by: CycleOpening,
    escalation_reasons: Vec<EscalationReason>,
    accepted: Option<String>,
}

#[derive(Serialize)]
struct Iteration {
    iteration: usize,
    cycle: usize,
    date: String,
    prose: Fingerprint,
    carried: bool,
    passed: bool,
    evaluation: EvaluationDetails,
    revision: Option<AttemptDetails>,
}

#[derive(Serialize)]
struct AttemptDetails {
    route: &'static str,
    issues: Vec<String>,
    edits: EditCounts,
}

#[derive(Serialize)]
struct EditDetails {
    origin: EditOrigin,
    fate: EditOutcome,
    reason: String,
    before: String,
    after: String,
    votes: Vec<JudgeVote>,
    refusal: Option<String>,
}

pub fn history(book: &Book, chapter: u32) -> Result<ChapterHistory> {
    let state = GateState::of(book, book.require_chapter(chapter)?)?;
    let edit_log = EditLog::of(book, chapter)?;
    Ok(ChapterHistory {
        number: chapter,
        status: state.status,
        cycles: state.history.cycles.iter().map(cycle).collect(),
        iterations: iterations(&state, &edit_log),
        edits: edit_log.revisions.iter().flat_map(edits).collect(),
        summary: GateSummary::of(book, chapter)?,
        state,
        edit_log,
    })
}

fn cycle(cycle: &Cycle) -> CycleDetails {
    CycleDetails {
        opened_by: cycle.opening,
        escalation_reasons: cycle.escalation.clone().map_or(Vec::new(), |it| it.reasons),
        accepted: cycle.acceptance.clone().map(|acceptance| acceptance.why),
    }
}

fn iterations(state: &GateState, log: &EditLog) -> Vec<Iteration> {
    let cycles = (1..).zip(&state.history.cycles);
    let rounds = cycles.flat_map(|(n, cycle)| cycle.rounds.iter().map(move |round| (n, round)));
    let iterations = (1..).zip(rounds).map(|(n, (cycle, round))| Iteration {
        iteration: n,
        cycle,
        date: round.date.clone(),
        prose: round.prose,
        carried: round.carried,
        passed: check::passes(&round.evaluation, &state.policy),
        evaluation: EvaluationDetails::of(&round.evaluation, &state.policy),
        revision: round.revision.clone().map(|attempt| AttemptDetails {
            route: attempt.route.into(),
            issues: attempt.issues.into_iter().map(|it| it.problem).collect(),
            edits: EditCounts::of(log.numbered(attempt.proposal)),
        }),
    });
    iterations.collect()
}

fn edits(revision: &Revision) -> impl Iterator<Item = EditDetails> {
    revision.edits.iter().cloned().map(|edit| EditDetails {
        origin: revision.origin,
        fate: edit.fate,
        reason: edit.reason,
        before: edit.before,
        after: edit.after,
        votes: edit.votes.into_iter().flatten().collect(),
        refusal: edit.refusal,
    })
}
