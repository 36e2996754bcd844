//! `novel edit`

use serde::Serialize;

use super::drive;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::api::editorial::{self, LetterEstimate, WrittenLetter};
use crate::book::chapter_list;
use crate::command::Command;
use crate::error::Result;
use crate::stages::editorial::letter::Status;
use crate::task::Job;
use crate::text::{counted, grouped};

const CAVEAT: &str = "A reply that is sent back costs extra, and so does a model’s hidden \
    reasoning. `--max-cost` sets a firm cap.";

#[derive(clap::Args)]
pub struct Args {
    /// Something that you want the letter to answer, such as "Does the middle drag?"
    #[arg(long, value_name = "TEXT")]
    question: Option<String>,
    /// Show what it would cost, and call no model
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    drive: drive::Args,
}

#[derive(Serialize)]
struct Estimated {
    estimate: LetterEstimate,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let question = args.question.as_deref();
    let question = (question.map(|it| editorial::request(it, "question"))).transpose()?;
    let models = match args.estimate {
        true => args.drive.models.choose(session)?,
        false => args.drive.ready_models(session)?,
    };
    let project = session.project();
    let estimate = project.estimate_letter(question.as_deref(), &models)?;
    let cost = in_words(&estimate);
    if args.estimate {
        let caveat = (estimate.calls > 0).then(|| CAVEAT.to_owned());
        let outcome = Outcome::success(Estimated { estimate }).message(cost);
        return Ok(outcome.messages(caveat));
    }
    session.progress(&cost);
    let outcome = match drive::run(&args.drive, session, Job::Letter { question })? {
        Some(paused) => paused,
        None => outcome(session)?,
    };
    Ok(outcome.message(cost))
}

fn in_words(estimate: &LetterEstimate) -> String {
    if estimate.calls == 0 {
        return "No chapter has changed since the last letter, so this costs nothing.".to_owned();
    }
    let work = match estimate.chapters_to_read.as_slice() {
        [] => "Every chapter has been read. Writing the letter".to_owned(),
        chapters => format!("Reading {} and writing the letter", chapter_list(chapters)),
    };
    let cost = match estimate.cost {
        Some(cost) => format!("That is about {cost}."),
        None => "Pass `--price IN,OUT` to see that in dollars.".to_owned(),
    };
    let [input, output] = [estimate.input_tokens, estimate.output_tokens]
        .map(|tokens| grouped(tokens.next_multiple_of(1_000)));
    let calls = counted(estimate.calls as u64, "call");
    let advice = (estimate.window_for_whole_book).map_or_else(String::new, |window| {
        format!(
            " The book is too long for this window, so the letter will draw on notes from the \
             reading. If your model can take it, `--window {window}` shows it the whole text."
        )
    });
    format!(
        "{work} will take about {calls}, with {input} tokens in and {output} out. {cost}{advice}"
    )
}

pub fn outcome(session: &Session) -> Result<Outcome> {
    let letter = session.project().letter()?;
    let headline = format!("Your editorial letter is in {}.", letter.letter);
    let outcome = Outcome::success(&letter).message(&headline);
    Ok(outcome.view(move |page| show(page, &letter, headline)))
}

fn show(page: &mut Page, letter: &WrittenLetter, headline: String) {
    page.paragraph(0, Tone::Good.on(headline));
    if !letter.earlier_problems.is_empty() {
        page.heading("Since the letter before");
        let rows = letter.earlier_problems.iter().map(|earlier| {
            let tone = match earlier.status {
                Some(Status::Solved) => Tone::Good,
                _ => Tone::Warn,
            };
            vec![tone.on(earlier.verdict()), earlier.title.as_str().into()]
        });
        page.table(&["", ""], rows);
    }
    if !letter.problems.is_empty() {
        page.heading("What matters most");
    }
    for (number, problem) in (1..).zip(&letter.problems) {
        let place = match problem.chapters.as_slice() {
            [] => String::new(),
            chapters => format!(" ({})", chapter_list(chapters)),
        };
        page.paragraph(2, format!("{number}. {}{place}", problem.title));
    }
    page.gap();
    let notes = counted(letter.margin_notes as u64, "margin note");
    let edits = counted(letter.suggestions as u64, "suggested line edit");
    page.paragraph(
        0,
        format!("The chapters have {notes} and {edits}. None of your words has been changed. To read the letter with the notes beside your text:"),
    );
    page.command(&Command::Report);
    if letter.suggestions > 0 {
        page.line("To accept or refuse each line edit:");
        page.command(&Command::Review);
    }
}
