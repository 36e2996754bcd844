//! `novel rename`

use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::chapters::rename::{self, Chosen, Passage, Renamed, Request};
use crate::command::Command;
use crate::error::Result;
use crate::text::{counted, times};

/// The JSON result has them all.
const MOST_DOUBTS_SHOWN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The name of a character or a place, in quote marks if it has several words
    old: String,
    /// What it is to be called
    new: String,

    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Change these doubtful uses too, by their numbers, as in 2,5
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    also: Vec<usize>,

    /// Change every doubtful use too
    #[arg(long, conflicts_with = "also")]
    all: bool,

    /// Go on although the new name is already in the book
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let request = Request {
        old: args.old.clone(),
        new: args.new.clone(),
        dry_run: args.dry_run,
        force: args.force,
        chosen: match (args.all, args.also.is_empty()) {
            (true, _) => Chosen::All,
            (false, true) => Chosen::None,
            (false, false) => Chosen::Numbers(args.also.clone()),
        },
    };
    let renamed = rename::rename(session.project(), &request)?;
    let outcome = Outcome::success(&renamed).message(summary(&renamed));
    let outcome = outcome.messages(renamed.warnings.clone());
    Ok(outcome.view(move |page| view(page, &renamed)))
}

fn summary(renamed: &Renamed) -> String {
    let Renamed { old, new, .. } = renamed;
    if renamed.in_chapters + renamed.elsewhere + renamed.moved.len() == 0 {
        return format!("Every use of \"{old}\" is doubtful, so nothing has changed.");
    }
    let [prose, rest] = [renamed.in_chapters, renamed.elsewhere].map(times);
    let places = match (renamed.in_chapters, renamed.elsewhere) {
        (_, 0) => format!("{prose} in the chapters"),
        (0, _) => format!("{rest} in the plans and records"),
        _ => format!("{prose} in the chapters, and {rest} in the plans and records"),
    };
    match renamed.dry_run {
        true => format!("\"{old}\" would become \"{new}\" {places}. Nothing has changed yet."),
        false => format!("\"{old}\" became \"{new}\" {places}."),
    }
}

fn view(page: &mut Page, renamed: &Renamed) {
    page.line(summary(renamed));
    for moved in &renamed.moved {
        let verb = if renamed.dry_run {
            "would become"
        } else {
            "is now"
        };
        page.line(format!("{} {verb} {}.", moved.from, moved.to));
    }
    if renamed.ordinary_words > 0 {
        let times = times(renamed.ordinary_words);
        page.line(format!(
            "The ordinary word in lower case comes {times}, and is never changed."
        ));
    }
    if renamed.dry_run && !renamed.examples.is_empty() {
        page.gap();
        page.heading("The first changes");
        for passage in &renamed.examples {
            page.line(Tone::Faint.on(format!("  {}", place(passage))));
            quote(page, passage, &passage.replacement);
        }
    }
    if !renamed.doubtful.is_empty() {
        doubts(page, renamed);
    }
    for warning in &renamed.warnings {
        page.gap();
        page.line(Tone::Warn.on(warning));
    }
    if let Some(undo) = &renamed.undo {
        page.gap();
        page.line("To undo the rename, with anything done after it:");
        page.command(undo);
    }
}

fn doubts(page: &mut Page, renamed: &Renamed) {
    let count = renamed.doubtful.len();
    page.gap();
    page.heading(format!(
        "{} left alone",
        counted(count as u64, "doubtful use")
    ));
    for doubt in renamed.doubtful.iter().take(MOST_DOUBTS_SHOWN) {
        let why = format!("{}: {}", place(&doubt.passage), doubt.why);
        page.spans([format!("{:>3} ", doubt.number).into(), Tone::Faint.on(why)]);
        quote(page, &doubt.passage, &doubt.passage.found);
    }
    if count > MOST_DOUBTS_SHOWN {
        let more = count - MOST_DOUBTS_SHOWN;
        page.line(format!(
            "There are {more} more, which the result without --human lists."
        ));
    }
    page.gap();
    page.line("To change some of them too, give their numbers, or --all:");
    page.command(&Command::RenameAlso(
        (&renamed.old).into(),
        (&renamed.new).into(),
        renamed.doubtful[0].number,
    ));
}

fn place(passage: &Passage) -> String {
    let path = passage.path.trim_start_matches("working/");
    format!(
        "{}:{}",
        path.trim_start_matches("manuscript/"),
        passage.line
    )
}

fn quote(page: &mut Page, passage: &Passage, name: &str) {
    let before = format!("      {}", passage.before.trim_start());
    page.spans([
        before.into(),
        Tone::Accent.on(name),
        passage.after.as_str().into(),
    ]);
}
