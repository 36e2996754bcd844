//! `novel gate history`

use super::status::{dimension, score_cell, show_title};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone, mark};
use crate::stages::gate::details::ChapterHistory;
use crate::stages::gate::evaluation::Evaluation;
use crate::stages::gate::history::{Cycle, GateRound};
use crate::stages::gate::{CycleOpening, EscalationReason, Policy, check};
use crate::stages::revision::edit_log::{
    EditCounts, EditOrigin, EditOutcome, EditRecord, Revision,
};
use crate::text::shortened_at_word;

/// Longer passages are cut short for people. The JSON has them whole.
const EXCERPT_CHARS: usize = 240;

pub fn outcome(found: ChapterHistory) -> Outcome {
    let (chapter, count) = (found.state.chapter, found.state.history.iteration());
    let message = format!("Readings of chapter {chapter}: {count}.");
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
        CycleOpening::First => "As first written",
        CycleOpening::PersonEdited => "After an edit by hand",
        CycleOpening::Reset => "After a reset",
        CycleOpening::Rewritten => "After a rewrite",
        CycleOpening::TouchedUp | CycleOpening::Rechecked => "After a model's edit",
    });
    match &cycle.rounds[..] {
        [only] if only.carried && first > 1 && only.revision.is_none() => {
            let verdict = match check::passes(&only.evaluation, policy) {
                true => "passes",
                false => "fails",
            };
            let lowest = only.evaluation.reading.floor();
            let line = format!(
                "It was not scored again. Earlier scores were carried over (the lowest is \
                 {lowest}), and it {verdict}."
            );
            page.paragraph(2, line);
        }
        rounds => show_rounds(page, rounds, first, policy),
    }
    if let Some(escalation) = &cycle.escalation {
        let reasons = EscalationReason::explain(&escalation.reasons);
        page.paragraph(
            2,
            Tone::Warn.on(format!("It was left to you, because {reasons}.")),
        );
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
        row(&dimension(&scored.name), &|round| {
            score_cell(round.evaluation.reading.score(&scored.name), policy)
        })
    });
    let others = [
        count("machine patterns", &|found| {
            found.anti_ai(policy.anti_ai_unit)
        }),
        count("explained images", &Evaluation::pattern_11),
        count("em dashes", &|found| found.measures.em_dashes),
        row("passes", &|round| {
            mark(check::passes(&round.evaluation, policy))
        }),
    ];
    let titles = Vec::from_iter(titles.iter().map(String::as_str));
    page.table(&titles, scores.chain(others));
    for (number, round) in (first..).zip(rounds) {
        if round.carried {
            let line =
                format!("The scores of #{number} were carried over from an earlier reading.");
            page.paragraph(2, Tone::Faint.on(line));
        }
        if let Some(revision) = &round.revision {
            let line = format!("After #{number}: {}.", revision.route);
            page.paragraph(2, Tone::Faint.on(line));
        }
    }
}

/// As "2 kept, 1 dropped".
pub fn fates(edits: EditCounts) -> String {
    let kept = edits.won + edits.split + edits.exempt;
    format!("{kept} kept, {} dropped", edits.lost + edits.refused)
}

fn purpose(origin: EditOrigin) -> &'static str {
    match origin {
        EditOrigin::Critic => "for the critic",
        EditOrigin::Gate => "to raise its scores",
        EditOrigin::Lint => "to remove stock phrases",
        EditOrigin::BackEdit => "for a reader of the whole book",
        EditOrigin::Polish => "to polish it once it had passed",
        EditOrigin::Length => "for its length",
        EditOrigin::Qa => "for QA's judges",
        EditOrigin::Rewrite | EditOrigin::Request => "at your request",
    }
}

fn fate(outcome: EditOutcome) -> &'static str {
    match outcome {
        EditOutcome::Pending => "Waiting for the judge.",
        EditOutcome::Won => "Kept: the judge preferred it.",
        EditOutcome::Split => "Kept: the judge had no clear preference.",
        EditOutcome::Exempt => "Kept without being judged.",
        EditOutcome::Lost => "Dropped: the judge preferred the old text.",
        EditOutcome::Refused => "Dropped: it broke a rule.",
        EditOutcome::Lapsed => "Dropped: the chapter changed before it was judged.",
    }
}

fn show_revision(page: &mut Page, number: usize, revision: &Revision) {
    let outcomes = match EditCounts::of([revision]) {
        _ if revision.is_pending() => "waiting for the judge".to_owned(),
        edits if edits == EditCounts::default() => "nothing changed".to_owned(),
        edits => fates(edits),
    };
    let purpose = purpose(revision.origin);
    page.heading(format!("Revision {number}, {purpose}: {outcomes}"));
    revision.edits.iter().for_each(|edit| show_edit(page, edit));
}

fn show_edit(page: &mut Page, edit: &EditRecord) {
    let excerpt = |text: &str| match shortened_at_word(text, EXCERPT_CHARS) {
        shown if shown.trim().is_empty() => "(cut)".to_owned(),
        shown => shown.into_owned(),
    };
    let tone = match edit.fate {
        EditOutcome::Won => Tone::Good,
        EditOutcome::Lost | EditOutcome::Refused => Tone::Bad,
        _ => Tone::Warn,
    };
    page.gap();
    page.paragraph(2, tone.on(fate(edit.fate)));
    page.paragraph(4, Tone::Faint.on(format!("- {}", excerpt(&edit.before))));
    page.paragraph(4, format!("+ {}", excerpt(&edit.after)));
    if let Some(refusal) = &edit.refusal {
        page.paragraph(4, Tone::Faint.on(format!("({refusal})")));
    }
}
