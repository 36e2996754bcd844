//! `novel gate history`

use serde_json::{Value, json};

use super::status::{Summary, score_cell};
use super::verdict::details;
use crate::book::Book;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone, mark};
use crate::error::Result;
use crate::stages::gate::evaluation::Evaluation;
use crate::stages::gate::history::{Cycle, Round};
use crate::stages::gate::{self, History, Opening, Policy, Standing, check};
use crate::stages::revision::ledger::{Entry, Fate, Ledger, Revision, Tally};
use crate::text::{listed, shortened};

/// Longer passages are cut short for people. The JSON has them whole.
const EXCERPT_CHARS: usize = 240;

pub fn history(book: &Book, chapter: u32) -> Result<Outcome> {
    let Standing {
        history, policy, ..
    } = gate::standing(book, chapter)?;
    let (summary, ledger) = (Summary::of(book, chapter)?, Ledger::of(book, chapter)?);
    let edits = ledger.revisions.iter().flat_map(|revision| {
        revision
            .edits
            .iter()
            .map(|edit| edit_details(revision, edit))
    });
    let result = json!({
        "number": chapter,
        "status": summary.status,
        "cycles": Vec::from_iter(history.cycles.iter().map(cycle_details)),
        "iterations": iterations(&history, &ledger, &policy),
        "edits": Vec::from_iter(edits),
    });
    let message = format!("Iterations of chapter {chapter}: {}.", history.iteration());
    Ok(Outcome::success(result).message(message).view(move |page| {
        summary.show_title(page);
        let mut first = 1;
        for cycle in &history.cycles {
            show_cycle(page, cycle, first, &policy);
            first += cycle.rounds.len();
        }
        for (number, revision) in (1..).zip(&ledger.revisions) {
            show_revision(page, number, revision);
        }
    }))
}

fn cycle_details(cycle: &Cycle) -> Value {
    let reasons = (cycle.escalation.iter()).flat_map(|escalation| &escalation.reasons);
    json!({
        "opened_by": cycle.opening,
        "escalation_reasons": Vec::from_iter(reasons),
        "accepted": cycle.acceptance.as_ref().map(|acceptance| &acceptance.why),
    })
}

fn iterations(history: &History, ledger: &Ledger, policy: &Policy) -> Vec<Value> {
    let mut iterations = Vec::new();
    for (number, cycle) in (1..).zip(&history.cycles) {
        for round in &cycle.rounds {
            let revision = round.revision.as_ref().map(|revision| {
                json!({
                    "route": revision.route.name(),
                    "issues": Vec::from_iter(revision.issues.iter().map(|issue| &issue.problem)),
                    "edits": Tally::of(ledger.numbered(revision.proposal)),
                })
            });
            iterations.push(json!({
                "iteration": iterations.len() + 1,
                "cycle": number,
                "date": round.date,
                "prose": round.prose,
                "carried": round.carried,
                "passed": check::passes(&round.evaluation, policy),
                "evaluation": details(&round.evaluation, policy),
                "revision": revision,
            }));
        }
    }
    iterations
}

fn edit_details(revision: &Revision, edit: &Entry) -> Value {
    let Entry {
        reason,
        before,
        after,
        fate,
        votes,
        refusal,
        ..
    } = edit;
    let votes: Vec<_> = votes.iter().flatten().collect();
    json!({"origin": revision.origin, "fate": fate, "reason": reason, "before": before, "after": after, "votes": votes, "refusal": refusal})
}

fn show_cycle(page: &mut Page, cycle: &Cycle, first: usize, policy: &Policy) {
    page.heading(match cycle.opening {
        Opening::First => "First cycle",
        Opening::PersonEdited => "After an edit by hand",
        Opening::Reset => "After a reset",
        Opening::Rewritten => "After a rewrite",
        Opening::TouchedUp | Opening::Rechecked => "After an edit by the pipeline",
    });
    show_rounds(page, &cycle.rounds, first, policy);
    if let Some(escalation) = &cycle.escalation {
        page.paragraph(
            2,
            Tone::Warn.on(format!(
                "Escalated: {}.",
                listed(escalation.reasons.iter().map(|reason| reason.explanation()))
            )),
        );
    }
    if let Some(acceptance) = &cycle.acceptance {
        page.paragraph(2, format!("Accepted: {}", acceptance.why));
    }
}

/// A column for each round, numbered from `first`.
fn show_rounds(page: &mut Page, rounds: &[Round], first: usize, policy: &Policy) {
    let Some(last) = rounds.last() else {
        return;
    };
    let numbers = (first..first + rounds.len()).map(|number| format!(">#{number}"));
    let titles: Vec<String> = [String::new()].into_iter().chain(numbers).collect();
    let row = |name: &str, cell: &dyn Fn(&Round) -> Span| {
        [name.into()]
            .into_iter()
            .chain(rounds.iter().map(cell))
            .collect()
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
            Tone::Faint.on(revision.map_or("", |revision| revision.route.name()))
        }),
    ];
    page.table(
        &titles.iter().map(String::as_str).collect::<Vec<_>>(),
        scores.chain(others),
    );
}

fn show_revision(page: &mut Page, number: usize, revision: &Revision) {
    let fates = match revision.is_pending() {
        true => "awaiting its judge".to_owned(),
        false => Tally::of([revision]).to_string(),
    };
    page.heading(format!("Revision {number} ({}): {fates}", revision.origin));
    revision.edits.iter().for_each(|edit| show_edit(page, edit));
}

fn show_edit(page: &mut Page, edit: &Entry) {
    let excerpt = |text: &str| match shortened(text, EXCERPT_CHARS) {
        shown if shown.trim().is_empty() => "(cut)".to_owned(),
        shown => shown.into_owned(),
    };
    let tone = match edit.fate {
        Fate::Won => Tone::Good,
        Fate::Lost | Fate::Refused => Tone::Bad,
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
