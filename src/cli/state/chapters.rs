//! `novel state set-chapters`

use std::path::Path;

use serde::Deserialize;

use crate::book::state::Chapter;
use crate::cli::input::EncodingArg;
use crate::cli::outcome::Outcome;
use crate::cli::page::Tone;
use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::files::{Cap, Files};
use crate::progress::verbs;
use crate::text::grouped;

const PLAN: Cap = Cap {
    mebibytes: 1,
    of: "a plan of chapters",
};
const FORM: &str = r#"Give a JSON array such as [{"number": 1, "slug": "arrival", "title": "Arrival", "target_words": 3000}]."#;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON array of {number, slug, title, target_words}; @FILE or - reads it from there
    #[arg(long, value_name = "JSON")]
    chapters: String,
    #[command(flatten)]
    encoding: EncodingArg,
}

/// Signed, because a number that parses and is out of range is a refusal, not a usage error.
#[derive(Deserialize)]
struct Entry {
    number: i64,
    slug: String,
    title: String,
    target_words: i64,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let plan = entries(&args.encoding.files(session), &args.chapters)?
        .into_iter()
        .map(|entry| Chapter {
            number: entry.number.clamp(0, u32::MAX.into()) as u32,
            slug: entry.slug,
            title: entry.title,
            target_words: entry.target_words.try_into().unwrap_or(0),
            ..Chapter::default()
        });
    let plan = verbs::set_chapters(session.project(), plan.collect())?;
    let planned = plan.chapters.iter().map(|chapter| chapter.target_words);
    let [planned, target] = [planned.sum(), plan.target].map(|words| grouped(words as u64));
    let message =
        format!("Recorded the chapters: {planned} words planned, for a target of {target}.");
    Ok(Outcome::success(&plan).message(&message).view(|page| {
        let rows = plan.chapters.into_iter().map(|chapter| {
            let words = grouped(chapter.target_words as u64);
            vec![
                Tone::Faint.on(chapter.number.to_string()),
                chapter.title.into(),
                words.into(),
            ]
        });
        page.table(&[">#", "chapter", ">target"], rows);
        page.gap();
        page.line(message);
    }))
}

fn entries(files: &Files, argument: &str) -> Result<Vec<Entry>> {
    let malformed = |cause: &serde_json::Error| {
        Error::usage(format!("the chapters cannot be read: {cause}"), FORM)
    };
    let Some(path) = argument
        .strip_prefix('@')
        .or((argument == "-").then_some("-"))
    else {
        return serde_json::from_str(argument).map_err(|cause| malformed(&cause));
    };
    let json = files.text(Path::new(path), PLAN)?;
    serde_json::from_str(&json).map_err(|cause| malformed(&cause).at(path).on_line(cause.line()))
}
