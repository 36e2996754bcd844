//! `novel done`

use serde::Serialize;
use serde_json::{Map, json};

use super::envelope::Exit;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use crate::book::Unmet;
use crate::book::waivers::ListedWaiver;
use crate::error::Result;
use crate::progress::done::{self, Done};

/// The human view lists no more than this for one clause.
const MOST_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// Also require the evidence of quality: length, plans, lint, gate, promises and QA
    #[arg(long)]
    strict: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    clause: &'a str,
    #[serde(flatten)]
    unmet: &'a Unmet,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let (title, done, waivers) = session.project().read(|book| {
        let title = book.state().novel.title.clone();
        Ok((
            title,
            done::done(book, args.strict)?,
            done::listed_waivers(book)?,
        ))
    })?;
    let exit = match done.holds() {
        true => Exit::Success,
        false if done.only_stale_compile => Exit::Finding,
        false => Exit::NotYet,
    };
    let clauses = done
        .clauses
        .iter()
        .map(|judged| (judged.clause.to_owned(), judged.unmet.is_empty().into()));
    let mut result = Map::from_iter(clauses);
    let unmet: Vec<Entry> = done
        .unmet()
        .map(|(clause, unmet)| Entry { clause, unmet })
        .collect();
    result.insert("unmet".to_owned(), json!(unmet));
    result.insert("waivers".to_owned(), json!(waivers));
    let verdict = format!(
        "\"{title}\" is {}.",
        if done.holds() {
            "finished"
        } else {
            "not finished yet"
        }
    );
    let reasons = done
        .unmet()
        .map(|(clause, unmet)| format!("{clause}: {}", unmet.reason));
    let outcome = Outcome::new(exit, result)
        .message(&verdict)
        .messages(reasons);
    Ok(outcome.view(move |page| show(page, verdict, &done, waivers)))
}

fn show(page: &mut Page, verdict: String, done: &Done, waivers: Vec<ListedWaiver>) {
    page.heading(verdict);
    page.gap();
    for judged in &done.clauses {
        let name = judged.clause.replace('_', " ");
        page.spans([
            "  ".into(),
            mark(judged.unmet.is_empty()),
            format!(" {name}").into(),
        ]);
        for unmet in judged.unmet.iter().take(MOST_SHOWN) {
            page.paragraph(6, Tone::Faint.on(&unmet.reason));
        }
        if judged.unmet.len() > MOST_SHOWN {
            page.paragraph(
                6,
                Tone::Faint.on(format!("and {} more", judged.unmet.len() - MOST_SHOWN)),
            );
        }
    }
    if !waivers.is_empty() {
        page.heading("Allowed to stand");
        let rows = waivers.into_iter().map(|ListedWaiver { kind, id, why }| {
            vec![Tone::Warn.on(format!("{kind} {id}").trim_end()), why.into()]
        });
        page.table(&["", ""], rows);
    }
    if let Some(command) = done.next_command() {
        page.heading("Next");
        page.command(command);
    }
}
