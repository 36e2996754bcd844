//! `novel revise`

use super::drive;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::review::view;
use super::session::Session;
use crate::api::revise::{self, Revised};
use crate::error::Result;
use crate::task::{Job, ReviseJob};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The chapter's number
    chapter: u32,
    /// What should change, in your own words
    instruction: String,

    /// Change only the paragraph that has these words; "first words ... last words" names a longer passage
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    at: Option<String>,

    /// Ask for this many alternatives (2 to 5), to choose among with `novel review`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=5))]
    options: Option<u8>,

    /// Leave the edits as suggestions, as is always done in an imported chapter
    #[arg(long)]
    suggest: bool,

    #[command(flatten)]
    drive: drive::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let asked = ReviseJob {
        chapter: args.chapter,
        instruction: args.instruction.clone(),
        at: args.at.clone(),
        options: args.options.map(usize::from),
        suggest: args.suggest,
        ..ReviseJob::default()
    };
    let job = revise::prepare(session.project(), asked)?;
    match drive::run(&args.drive, session, Job::Revise(job.clone()))? {
        Some(paused) => Ok(paused),
        None => outcome(&job, session),
    }
}

pub fn outcome(job: &ReviseJob, session: &Session) -> Result<Outcome> {
    let revised = revise::result(session.project(), job)?;
    let chapter = revised.chapter;
    let headline = match (
        revised.changes.len() as u64,
        revised.suggestions.len() as u64,
    ) {
        (0, 0) => format!("Chapter {chapter} is unchanged."),
        (0, count) => {
            let noun = job.options.map_or("suggestion", |_| "alternative");
            let left = counted(count, noun);
            let which = match (count, job.options) {
                (1, _) => "it",
                (_, Some(_)) => "one",
                (_, None) => "some or all of them",
            };
            format!(
                "The editor has left {left}. Chapter {chapter} stays as it is until you accept {which}."
            )
        }
        (count, _) => format!(
            "Chapter {chapter} has changed in {}.",
            counted(count, "place")
        ),
    };
    let explanation = Some(revised.explanation.clone()).filter(|it| !it.is_empty());
    Ok(Outcome::success(&revised)
        .message(&headline)
        .messages(explanation)
        .view(move |page| show(page, &revised, headline)))
}

fn show(page: &mut Page, revised: &Revised, headline: String) {
    page.paragraph(0, Tone::Strong.on(headline));
    if !revised.suggestions.is_empty() {
        return view::list(page, &revised.suggestions);
    }
    page.paragraph(0, &revised.explanation);
    for change in &revised.changes {
        page.gap();
        view::difference(page, &change.before, &change.after);
    }
    if let Some(undo) = &revised.undo {
        page.gap();
        page.line("To bring back the chapter as it was:");
        page.command(undo);
    }
}
