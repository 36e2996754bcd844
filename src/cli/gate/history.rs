//! `novel gate history`

use serde_json::{Value, json};

use super::status::Summary;
use super::verdict::details;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone, mark};
use crate::error::Result;
use crate::gate::edits::{Entry, Fate, Ledger, Revision, Tally};
use crate::gate::history::{Cycle, Round};
use crate::gate::{self, Opening, Policy, Standing, check};
use crate::project::Book;
use crate::text::{listed, shortened};

/// Longer passages are cut short for people. The JSON has them whole.
const EXCERPT_CHARS: usize = 240;

pub fn history(book: &Book, chapter: u32) -> Result<Outcome> {
    let Standing {
        history, policy, ..
    } = gate::standing(book, chapter)?;
    let (summary, ledger) = (Summary::of(book, chapter)?, Ledger::of(book, chapter)?);
    let in_cycles = (1..)
        .zip(&history.cycles)
        .flat_map(|(number, cycle)| cycle.rounds.iter().map(move |round| (number, round)));
    let iterations = (1..).zip(in_cycles).map(|(iteration, (cycle, round)): (usize, (usize, &Round))| {
        let revision = round.revision.as_ref().map(|revision| {
            let issues: Vec<&String> = revision.issues.iter().map(|issue| &issue.problem).collect();
            json!({"route": revision.route.name(), "issues": issues, "edits": Tally::of(ledger.numbered(revision.proposal))})
        });
        json!({
            "iteration": iteration, "cycle": cycle, "date": round.date, "prose": round.prose, "carried": round.carried,
            "passed": check::passes(&round.evaluation, &policy),
            "evaluation": details(&round.evaluation, &policy), "revision": revision,
        })
    });
    let cycles = history.cycles.iter().map(|cycle| {
        let reasons = cycle.escalation.iter().flat_map(|escalation| &escalation.reasons);
        let accepted = cycle.acceptance.as_ref().map(|acceptance| &acceptance.why);
        json!({"opened_by": cycle.opening, "escalation_reasons": reasons.collect::<Vec<_>>(), "accepted": accepted})
    });
    let edits = ledger.revisions.iter().flat_map(|revision| {
        revision
            .edits
            .iter()
            .map(|edit| edit_details(revision, edit))
    });
    let result = json!({
        "number": chapter, "status": summary.status, "cycles": cycles.collect::<Vec<_>>(),
        "iterations": iterations.collect::<Vec<_>>(), "edits": edits.collect::<Vec<_>>(),
    });
    let message = format!("Iterations of chapter {chapter}: {}.", history.iteration());
    Ok(Outcome::success(result).message(message).view(move |page| {
        page.spans([
            Tone::Strong.on(format!("Chapter {chapter}, {}: ", summary.title)),
            summary.badge(),
        ]);
        let mut first = 1;
        for cycle in &history.cycles {
            show_cycle(page, cycle, first, &policy);
            first += cycle.rounds.len();
        }
        for (number, revision) in (1..).zip(&ledger.revisions) {
            page.heading(format!(
                "Revision {number} ({}): {}",
                revision.origin,
                if revision.is_pending() {
                    "awaiting its judge".to_owned()
                } else {
                    Tally::of([revision]).to_string()
                }
            ));
            revision.edits.iter().for_each(|edit| show_edit(page, edit));
        }
    }))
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
    if let Some(last) = cycle.rounds.last() {
        let numbers = (first..first + cycle.rounds.len()).map(|number| format!(">#{number}"));
        let titles: Vec<String> = [String::new()].into_iter().chain(numbers).collect();
        let row = |name: &str, cell: &dyn Fn(&Round) -> Span| {
            [name.into()]
                .into_iter()
                .chain(cycle.rounds.iter().map(cell))
                .collect()
        };
        let scores = last.evaluation.reading.dimensions.iter().map(|scored| {
            row(scored.name.name(), &|round| {
                let score = round.evaluation.reading.score(&scored.name);
                let tone = if score < Some(policy.limits.genesis_floor) {
                    Tone::Bad
                } else {
                    Tone::Plain
                };
                tone.on(listed(score))
            })
        });
        let counts = [
            row("anti-AI", &|round| {
                round
                    .evaluation
                    .anti_ai(policy.anti_ai_unit)
                    .to_string()
                    .into()
            }),
            row("explained images", &|round| {
                round.evaluation.pattern_11().to_string().into()
            }),
            row("em dashes", &|round| {
                round.evaluation.measures.em_dashes.to_string().into()
            }),
            row("passes", &|round| {
                mark(check::passes(&round.evaluation, policy))
            }),
            row("then", &|round| {
                Tone::Faint.on(round
                    .revision
                    .as_ref()
                    .map_or("", |revision| revision.route.name()))
            }),
        ];
        page.table(
            &titles.iter().map(String::as_str).collect::<Vec<_>>(),
            scores.chain(counts),
        );
    }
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
