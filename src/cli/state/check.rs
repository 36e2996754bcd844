//! `novel state check` and `novel state reconcile`

use serde_json::json;

use crate::cli::envelope::Exit;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::cli::session::Session;
use crate::error::Result;
use crate::progress::check::{self, Violation};
use crate::progress::reconcile::{self, Action};
use crate::stages::readers::knitting_gates::due_gates;

const COHERENT: &str = "The state matches the files.";

pub fn check(session: &Session) -> Result<Outcome> {
    let (violations, due, reconciliation) = session.project().read(|book| {
        let violations = check::check(book)?;
        let rehearsal = (!violations.is_empty()).then(|| reconcile::reconcile(&mut book.clone()));
        Ok((violations, due_gates(book)?, rehearsal.transpose()?))
    })?;
    let mut result =
        json!({"violations": check::invariants(&violations), "due": due, "details": violations});
    if let Some(reconciliation) = reconciliation {
        result["reconciliation"] = json!(reconciliation);
    }
    let due: Vec<String> = due
        .iter()
        .map(|gate| format!("{gate} is due: the knitting circle should read the book."))
        .collect();
    let outcome = Outcome::new(Exit::finding_if(!violations.is_empty()), result);
    let outcome = outcome.messages(violations.is_empty().then(|| COHERENT.to_owned()));
    Ok(outcome
        .messages(sentences(&violations))
        .messages(due.clone())
        .view(move |page| {
            if violations.is_empty() {
                page.spans([mark(true), " ".into(), COHERENT.into()]);
            }
            show(page, &violations);
            due.into_iter()
                .for_each(|line| page.line(Tone::Warn.on(line)));
        }))
}

pub fn reconcile(session: &Session) -> Result<Outcome> {
    let done = session.project().change(reconcile::reconcile)?;
    let message = match done.action {
        Action::None => COHERENT.to_owned(),
        Action::Refuse => "This needs your judgement. Settle it, then reconcile again.".to_owned(),
        _ => format!("Repaired: {}.", done.detail),
    };
    let outcome = Outcome::new(Exit::finding_if(done.action == Action::Refuse), &done);
    Ok(outcome
        .messages(sentences(&done.refused))
        .message(&message)
        .view(move |page| {
            show(page, &done.refused);
            page.paragraph(0, message);
        }))
}

fn sentences(violations: &[Violation]) -> Vec<String> {
    let sentence = |Violation {
                        invariant,
                        reason,
                        hint,
                    }: &Violation| format!("{invariant}: {reason}. {hint}");
    violations.iter().map(sentence).collect()
}

fn show(page: &mut Page, violations: &[Violation]) {
    for Violation {
        invariant,
        reason,
        hint,
    } in violations
    {
        page.spans([
            mark(false),
            format!(" {reason} ").into(),
            Tone::Faint.on(format!("({invariant})")),
        ]);
        page.paragraph(2, Tone::Accent.on(hint));
    }
}
