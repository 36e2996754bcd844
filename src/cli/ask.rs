//! `novel ask`

use super::drive;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::api::editorial;
use crate::error::Result;
use crate::stages::editorial::Passage;
use crate::stages::editorial::ask::{Answer, Coverage};
use crate::task::Job;

#[derive(clap::Args)]
pub struct Args {
    /// Such as "When does Mara learn about the debt?"
    question: String,
    #[command(flatten)]
    drive: drive::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let question = editorial::request(&args.question, "question")?;
    (session.project()).check_readable(&args.drive.ready_models(session)?)?;
    let job = Job::Ask {
        question: question.clone(),
    };
    match drive::run(&args.drive, session, job)? {
        Some(paused) => Ok(paused),
        None => outcome(&question, session),
    }
}

pub fn outcome(question: &str, session: &Session) -> Result<Outcome> {
    let answer = session.project().answer(question)?;
    let caveat = match answer.book_says {
        Coverage::Yes => None,
        Coverage::Partly => Some("The book answers this only in part."),
        Coverage::No => Some("The book does not say."),
    };
    let outcome = Outcome::success(&answer).messages(caveat.map(str::to_owned));
    let outcome = outcome.message(&answer.answer);
    Ok(outcome.view(move |page| show(page, &answer, caveat)))
}

fn show(page: &mut Page, answer: &Answer, caveat: Option<&str>) {
    caveat.inspect(|caveat| page.line(Tone::Warn.on(*caveat)));
    for paragraph in answer.answer.split("\n\n") {
        page.gap();
        page.paragraph(0, paragraph);
    }
    for passages in answer.passages.chunk_by(|a, b| a.chapter == b.chapter) {
        page.heading(format!("Chapter {}", passages[0].chapter));
        for Passage { quote, .. } in passages {
            page.paragraph(2, format!("• {quote}"));
        }
    }
}
