//! `novel snapshot`: marks the whole book, and brings it back.

use clap::Subcommand;

use super::outcome::Outcome;
use super::page::Tone;
use super::session::Session;
use crate::book::saved::{self, Label, Listed, Restored, Saved};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, counted, grouped};

const MOST_NAMED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// What to call the book as it stands now [default: the date and time]
    name: Option<String>,

    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List the snapshots, oldest first
    List,
    /// Bring the whole book back as it was; the present book is saved first
    Restore {
        /// The snapshot's name, as `novel snapshot list` shows it
        name: String,
    },
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    Ok(match (&args.verb, &args.name) {
        (None, name) => taken(saved::save(project, name.as_deref())?),
        (Some(_), Some(_)) => {
            let hint = format!("Write it as `{}`.", Command::SnapshotRestore("NAME".into()));
            return Err(Error::usage("the name belongs after the verb", hint));
        }
        (Some(Verb::List), None) => listed(saved::list(project)?),
        (Some(Verb::Restore { name }), None) => restored(saved::restore(project, name)?),
    })
}

fn size(label: &Label) -> String {
    let mut chapters = counted(label.chapters as u64, "chapter");
    if let Some(unwritten) = label.unwritten {
        chapters = format!(
            "{} of {chapters} written",
            label.chapters.saturating_sub(unwritten)
        );
    }
    match label.words {
        Some(words) => format!("{chapters} and {}", counted(words as u64, "word")),
        None => chapters,
    }
}

/// The outcome's messages, and then a command that can be copied whole.
fn offering(outcome: Outcome, purpose: &'static str, command: Command) -> Outcome {
    let said = outcome.said().to_vec();
    outcome.view(move |page| {
        said.iter().for_each(|line| page.line(line));
        page.line(purpose);
        page.command(&command);
    })
}

fn taken(saved: Saved) -> Outcome {
    let (name, size) = (&saved.label.name, size(&saved.label));
    let left_out =
        |path| format!("{path} is a link or is too large, so it is not in the snapshot.");
    let outcome = Outcome::success(&saved)
        .message(format!("Saved the whole book as \"{name}\", with {size}."))
        .messages(saved.left_out.iter().map(left_out));
    offering(outcome, "To bring it back:", saved.restore)
}

fn listed(list: Listed) -> Outcome {
    let (outcome, labels) = (Outcome::success(&list), list.snapshots);
    if labels.is_empty() {
        let take = Command::Snapshot;
        return outcome.message(format!("There are no snapshots yet; `{take}` takes one."));
    }
    outcome.view(move |page| {
        let rows = labels.iter().map(|label| {
            let words = label.words.map(|words| grouped(words as u64));
            vec![
                Tone::Strong.on(&label.name),
                Tone::Faint.on(label.at.strftime("%Y-%m-%d %H:%M").to_string()),
                label.chapters.to_string().into(),
                words.unwrap_or_default().into(),
            ]
        });
        page.table(&["name", "when (UTC)", ">chapters", ">words"], rows);
        page.gap();
        page.line("To bring one back:");
        page.command(&Command::SnapshotRestore("NAME".into()));
    })
}

fn restored(done: Restored) -> Outcome {
    let (outcome, name) = (Outcome::success(&done), &done.label.name);
    let Some(undo) = done.undo else {
        return outcome.message(format!("The book is already as it was in \"{name}\"."));
    };
    let [back, away] = [&done.restored, &done.removed].map(|all| counted(all.len() as u64, "file"));
    let outcome = outcome.message(format!(
        "The book is as it was in \"{name}\", with {}. That brought back {back} and took away {away}.",
        size(&done.label)
    ));
    let outcome = outcome.messages(taken_away(&done.removed));
    offering(outcome, "To undo this:", undo)
}

/// A line for each folder.
fn taken_away(paths: &[String]) -> Vec<String> {
    let mut paths = Vec::from_iter(paths.iter().filter_map(|path| path.rsplit_once('/')));
    paths.sort_unstable();
    let lines = paths.chunk_by(|a, b| a.0 == b.0).map(|files| {
        let names = files
            .iter()
            .take(MOST_NAMED)
            .map(|(_, name)| name.to_string());
        let more =
            (files.len() > MOST_NAMED).then(|| format!("and {} more", files.len() - MOST_NAMED));
        format!(
            "Taken from {}/: {}",
            files[0].0,
            text::listed(names.chain(more))
        )
    });
    lines.collect()
}
