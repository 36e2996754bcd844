//! `novel gate history`

use super::status::{score_cell, show_title};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone, mark};
use crate::stages::gate::details::ChapterHistory;
use crate::stages::gate::evaluation::Evaluation;
use crate::stages::gate::history::{Cycle, GateRound};
use crate::stages::gate::{CycleOpening, EscalationReason, Policy, check};
use crate::stages::revision::edit_log::{EditCounts, EditOutcome, EditRecord, Revision};
use crate::text::shortened;

/// Longer passages are cut short for people. The JSON has them whole.
const EXCERPT_CHARS: usize = 240;

pub fn outcome(found: ChapterHistory) -> Outcome {
    let (chapter, count) = (found.state.chapter, found.state.history.iteration());
    let message = format!("Iterations of chapter {chapter}: {count}.");
    Outcome::success(&found).message(message).view(move |page| {
        show_title(page, &found.summary);
        let mut first = 1;
        for cycle in &found.state.history.cycles {
            show_cycle(page, cycle, first, &found.state.policy);
            first += cycle.rounds.len();
        }
        for (number, revision) in (1..).zip(&found.edit_log.revisions) {
            show_revision(page, number, revision);
        }
    })
}

fn show_cycle(page: &mut Page, cycle: &Cycle, first: usize, policy: &Policy) {
    page.heading(match cycle.opening {
        CycleOpening::First => "First cycle",
        CycleOpening::PersonEdited => "After an edit by hand",
        CycleOpening::Reset => "After a reset",
        CycleOpening::Rewritten => "After a rewrite",
        CycleOpening::TouchedUp | CycleOpening::Rechecked => "After an edit by the pipeline",
    });
    show_rounds(page, &cycle.rounds, first, policy);
    if let Some(escalation) = &cycle.escalation {
        let reasons = EscalationReason::explain(&escalation.reasons);
        page.paragraph(2, Tone::Warn.on(format!("Escalated: {reasons}.")));
    }
    if let Some(acceptance) = &cycle.acceptance {
        page.paragraph(2, format!("Accepted: {}", acceptance.why));
    }
}

/// A column for each round, numbered from `first`.
fn show_rounds(page: &mut Page, rounds: &[GateRound], first: usize, policy: &Policy) {
    let Some(last) = rounds.last() else {
        return;
    };
    let numbers = (first..first + rounds.len()).map(|number| format!(">#{number}"));
    let titles: Vec<String> = [String::new()].into_iter().chain(numbers).collect();
    let row = |name: &str, cell: &dyn Fn(&GateRound) -> Span| {
        let cells = rounds.iter().map(cell);
        [name.into()].into_iter().chain(cells).collect()
    };
    let count = |name: &str, count: &dyn Fn(&Evaluation) -> usize| {
        row(name, &|round| count(&round.evaluation).to_string().into())
    };
    let scores = last.evaluation.reading.dimensions.iter().map(|scored| {
        row(scored.name.name(), &|round| {
            score_cell(round.evaluation.reading.score(&scored.name), policy)
        })
    });
    let others = [
        count("anti-AI", &|found| found.anti_ai(policy.anti_ai_unit)),
        count("explained images", &Evaluation::pattern_11),
        count("em dashes", &|found| found.measures.em_dashes),
        row("passes", &|round| {
            mark(check::passes(&round.evaluation, policy))
        }),
        row("then", &|round| {
            let revision = round.revision.as_ref();
            Tone::Faint.on(revision.map_or("", |revision| (&revision.route).into()))
        }),
    ];
    let titles = Vec::from_iter(titles.iter().map(String::as_str));
    page.table(&titles, scores.chain(others));
}

fn show_revision(page: &mut Page, number: usize, revision: &Revision) {
    let outcomes = match revision.is_pending() {
        true => "awaiting its judge".to_owned(),
        false => EditCounts::of([revision]).to_string(),
    };
    page.heading(format!(
        "Revision {number} ({}): {outcomes}",
        revision.origin
    ));
    revision.edits.iter().for_each(|edit| show_edit(page, edit));
}

fn show_edit(page: &mut Page, edit: &EditRecord) {
    let excerpt = |text: &str| match shortened(text, EXCERPT_CHARS) {
        shown if shown.trim().is_empty() => "(cut)".to_owned(),
        shown => shown.into_owned(),
    };
    let tone = match edit.fate {
        EditOutcome::Won => Tone::Good,
        EditOutcome::Lost | EditOutcome::Refused => Tone::Bad,
        _ => Tone::Warn,
    };
    page.gap();
    page.paragraph(2, tone.on(edit.fate.to_string()));
    page.paragraph(4, Tone::Faint.on(format!("- {}", excerpt(&edit.before))));
    page.paragraph(4, format!("+ {}", excerpt(&edit.after)));
    if let Some(refusal) = &edit.refusal {
        page.paragraph(4, Tone::Faint.on(format!("({refusal})")));
    }
}
