//! `novel done`

use super::envelope::Exit;
use super::next::show_decisions;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use crate::book::waivers::ListedWaiver;
use crate::command::Command;
use crate::error::Result;
use crate::progress::done::Done;

/// The human view lists no more than this for one clause.
const MOST_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// Also check the length, plans, stock phrases, scores, continuity, your notes and QA
    #[arg(long)]
    strict: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let done = session.project().done(args.strict)?;
    let exit = match done.holds() {
        true => Exit::Success,
        false if done.only_stale_compile => Exit::Finding,
        false => Exit::NotYet,
    };
    let verdict = format!(
        "\"{}\" is {}.",
        done.title,
        if done.holds() {
            "finished"
        } else {
            "not finished yet"
        }
    );
    let aside = done.is_imported.then(|| {
        format!(
            "These checks are for a book that `{}` is to finish. If you only want your manuscript read, `{}` shows what you can do.",
            Command::Run,
            Command::Status
        )
    });
    let outcome = Outcome::new(exit, &done)
        .message(&verdict)
        .messages(done.reasons());
    Ok(outcome.view(move |page| {
        show(page, verdict, &done);
        if let Some(aside) = aside {
            page.gap();
            page.paragraph(0, aside);
        }
    }))
}

fn show(page: &mut Page, verdict: String, done: &Done) {
    page.heading(verdict);
    page.gap();
    for checked in &done.clauses {
        let sign = match checked.applies {
            true => mark(checked.unmet.is_empty()),
            false => Tone::Faint.on("–"),
        };
        page.spans(["  ".into(), sign, format!(" {}.", checked.sentence).into()]);
        for unmet in checked.unmet.iter().take(MOST_SHOWN) {
            page.paragraph(6, Tone::Faint.on(&unmet.reason));
        }
        if checked.unmet.len() > MOST_SHOWN {
            page.paragraph(
                6,
                Tone::Faint.on(format!("and {} more", checked.unmet.len() - MOST_SHOWN)),
            );
        }
    }
    if !done.waivers.is_empty() {
        page.heading("Allowed to stand");
        let rows = done.waivers.iter().map(|ListedWaiver { kind, id, why }| {
            vec![Tone::Warn.on(format!("{kind} {id}").trim_end()), why.into()]
        });
        page.table(&["", ""], rows);
    }
    if !done.approvals.is_empty() {
        show_decisions(page, &done.approvals);
    }
    let must_approve = done.approvals.iter().any(|it| it.blocking);
    if let Some(command) = done.next_command().filter(|_| !must_approve) {
        page.heading("Next");
        page.command(command);
    }
}
