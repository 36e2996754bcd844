//! `novel state check` and `novel state reconcile`

use crate::book::Project;
use crate::cli::envelope::Exit;
use crate::cli::input::EncodingArg;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::error::Result;
use crate::progress::check::Violation;
use crate::progress::reconcile::Action;
use crate::progress::verbs;

const COHERENT: &str = "The state matches the files.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: EncodingArg,
    /// Rebuild this record under working/.novel/, which an error has called damaged
    #[arg(long, value_name = "PATH")]
    record: Option<String>,
}

pub fn check(project: &Project) -> Result<Outcome> {
    let report = verbs::check(project)?;
    let is_coherent = report.details.is_empty();
    let due = |gate| format!("{gate} is due: the knitting circle should read the book.");
    let copies = report.conflict_copies.iter().map(ToString::to_string);
    let warnings = Vec::from_iter(report.due.iter().map(due).chain(copies));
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

pub fn reconcile(args: &Args, project: &Project) -> Result<Outcome> {
    let result = project.reconcile(args.input.encoding, args.record.as_deref())?;
    let outcome = Outcome::new(
        Exit::finding_if(result.state.action == Action::Refuse),
        &result,
    );
    let converted = (result.converted.iter()).map(|path| format!("Converted {path} to UTF-8."));
    let rebuilt =
        (result.rebuilt.iter()).map(|record| format!("{} {}.", record.path, record.outcome));
    let (mut messages, done) = (Vec::from_iter(converted.chain(rebuilt)), result.state);
    messages.push(match done.action {
        Action::None => COHERENT.to_owned(),
        Action::Refuse => "This needs your judgement. Settle it, then reconcile again.".to_owned(),
        _ => format!("Repaired: {}.", done.detail),
    });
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
