//! `novel pitch`

use super::drive;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::api::editorial::{self, WrittenPitch};
use crate::error::Result;
use crate::task::Job;
use crate::text::counted;

const HEADLINE: &str = "Your logline, blurb, synopsis and query letter are drafted.";
const BLANKS: &str =
    "Before you send the query letter, complete each place that is marked FILL IN.";

#[derive(clap::Args)]
pub struct Args {
    /// Say how to pitch it, such as "Lead with the sister"; a new note gets a new draft
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    drive: drive::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let note = args.note.as_deref();
    let note = (note.map(|it| editorial::request(it, "note"))).transpose()?;
    (session.project()).check_readable(&args.drive.ready_models(session)?)?;
    match drive::run(&args.drive, session, Job::Pitch { note })? {
        Some(paused) => Ok(paused),
        None => outcome(session),
    }
}

pub fn outcome(session: &Session) -> Result<Outcome> {
    let pitch = session.project().pitch()?;
    let kept = pitch.documents.iter().filter_map(|document| {
        let (own, new) = (document.beside.as_ref()?, &document.path);
        Some(format!(
            "You have edited {own}, so it was left alone. The new draft is {new}."
        ))
    });
    let advice = Vec::from_iter(kept.chain([BLANKS.to_owned()]));
    let outcome = Outcome::success(&pitch).message(HEADLINE);
    let outcome = outcome.messages(advice.clone());
    Ok(outcome.view(move |page| show(page, &pitch, advice)))
}

fn show(page: &mut Page, pitch: &WrittenPitch, advice: Vec<String>) {
    page.line(Tone::Good.on(HEADLINE));
    page.gap();
    let rows = pitch.documents.iter().map(|document| {
        let words = counted(document.words as u64, "word");
        vec![document.path.as_str().into(), Tone::Faint.on(words)]
    });
    page.table(&["", ">"], rows);
    page.gap();
    advice.into_iter().for_each(|line| page.paragraph(0, line));
}
