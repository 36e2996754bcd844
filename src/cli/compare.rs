//! `novel compare`

use std::path::PathBuf;

use super::drive;
use super::input::PremiseArgs;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::api::compare::ComparisonRequest;
use crate::error::Result;
use crate::stages::comparison::result::{ComparisonResult, Preferred};
use crate::task::Job;
use crate::text::grouped;

#[derive(clap::Args)]
pub struct Args {
    /// A manuscript in any format that can be imported, or the folder of a book
    a: PathBuf,
    /// The text to set against it
    b: PathBuf,
    #[command(flatten)]
    premise: PremiseArgs,
    /// The genre that both are meant to be
    #[arg(long)]
    genre: Option<String>,
    /// Ask again, even if these texts have been compared here before
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    drive: drive::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    args.drive.ready_models(session)?;
    let project = session.project();
    let had_book = project.exists();
    let id = project.begin_comparison(ComparisonRequest {
        files: args.premise.encoding.files(session),
        paths: [&args.a, &args.b],
        premise: args.premise.read(session)?,
        genre: args.genre.clone(),
        again: args.again,
    })?;
    if !had_book {
        session.progress("There is no book here, so working/ was made to hold the judgments.");
    }
    match drive::run(&args.drive, session, Job::Comparison { id: id.clone() })? {
        Some(paused) => Ok(paused),
        None => outcome(&id, session),
    }
}

pub fn outcome(id: &str, session: &Session) -> Result<Outcome> {
    let result = session.project().comparison(id)?;
    let headline = match result.preferred {
        Preferred::A => format!("The judge prefers A, {}.", result.a.path),
        Preferred::B => format!("The judge prefers B, {}.", result.b.path),
        Preferred::Neither => "The judge finds nothing to choose between them.".to_owned(),
        Preferred::Split => {
            "The judge changed its mind with the order, so they are close.".to_owned()
        }
    };
    let outcome = Outcome::success(&result).message(&headline);
    Ok(outcome.view(move |page| show(page, &result, headline)))
}

fn show(page: &mut Page, result: &ComparisonResult, headline: String) {
    page.paragraph(0, Tone::Strong.on(headline));
    page.gap();
    let sides = [("A", &result.a), ("B", &result.b)].map(|(side, about)| {
        let words = format!("{} words", grouped(about.words as u64));
        vec![
            Tone::Strong.on(side),
            Tone::Faint.on(words),
            about.path.as_str().into(),
        ]
    });
    page.table(&["", ">", ""], sides);
    for judged in &result.criteria {
        page.heading(format!(
            "{}: {}",
            judged.criterion,
            in_words(judged.preferred)
        ));
        for reading in &result.readings {
            let opinion = reading.criteria.get(&judged.criterion);
            opinion.inspect(|opinion| page.paragraph(2, format!("• {}", opinion.reason)));
        }
    }
    page.heading(format!("Overall: {}", in_words(result.preferred)));
    for (reading, first) in result.readings.iter().zip(["A", "B"]) {
        let choice = match reading.overall.preferred {
            Some(side) => format!("{side:?}, by a {} margin", reading.margin),
            None => "neither".to_owned(),
        };
        page.paragraph(
            2,
            format!("• With {first} first: {choice}. {}", reading.overall.reason),
        );
    }
}

fn in_words(preferred: Preferred) -> &'static str {
    match preferred {
        Preferred::A => "A",
        Preferred::B => "B",
        Preferred::Neither => "neither",
        Preferred::Split => "the two readings disagree",
    }
}
