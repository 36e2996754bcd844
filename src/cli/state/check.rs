//! `novel state check` and `novel state reconcile`

use crate::book::Project;
use crate::cli::envelope::Exit;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::error::Result;
use crate::progress::check::Violation;
use crate::progress::reconcile::Action;
use crate::progress::verbs;
use crate::text::Encoding;

const COHERENT: &str = "The state matches the files.";

pub fn check(project: &Project) -> Result<Outcome> {
    let report = verbs::check(project)?;
    let is_coherent = report.details.is_empty();
    let due = |gate| format!("{gate} is due: the knitting circle should read the book.");
    let warnings = Vec::from_iter(report.due.iter().map(due));
    Ok(Outcome::new(Exit::finding_if(!is_coherent), &report)
        .messages(is_coherent.then(|| COHERENT.to_owned()))
        .messages(report.details.iter().map(sentence))
        .messages(warnings.clone())
        .view(move |page| {
            if is_coherent {
                page.spans([mark(true), " ".into(), COHERENT.into()]);
            }
            show(page, &report.details);
            for warning in warnings {
                page.paragraph(0, Tone::Warn.on(warning));
            }
        }))
}

pub fn reconcile(project: &Project, encoding: Option<Encoding>) -> Result<Outcome> {
    let done = verbs::reconcile(project, encoding)?;
    let converted = |path| format!("Converted {path} to UTF-8.");
    let mut messages = Vec::from_iter(done.converted.iter().map(converted));
    messages.push(match done.action {
        Action::None => COHERENT.to_owned(),
        Action::Refuse => "This needs your judgement. Settle it, then reconcile again.".to_owned(),
        _ => format!("Repaired: {}.", done.detail),
    });
    let outcome = Outcome::new(Exit::finding_if(done.action == Action::Refuse), &done);
    let outcome = outcome.messages(done.refused.iter().map(sentence));
    Ok(outcome.messages(messages.clone()).view(move |page| {
        show(page, &done.refused);
        for message in messages {
            page.paragraph(0, message);
        }
    }))
}

fn sentence(found: &Violation) -> String {
    format!("{}: {}. {}", found.invariant, found.reason, found.hint)
}

fn show(page: &mut Page, violations: &[Violation]) {
    for found in violations {
        let name = Tone::Faint.on(format!("({})", found.invariant));
        page.spans([mark(false), format!(" {} ", found.reason).into(), name]);
        page.paragraph(2, Tone::Accent.on(&found.hint));
    }
}
