//! `novel snapshot`: marks the whole book, and brings it back.

use clap::Subcommand;

use super::outcome::Outcome;
use super::page::Tone;
use super::session::Session;
use crate::book::saved::{self, Label, Listed, Restored, Saved};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{counted, grouped};

const MOST_NAMED: usize = 20;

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
    let named = done.removed.iter().take(MOST_NAMED);
    let more = done.removed.len().saturating_sub(MOST_NAMED);
    let outcome = outcome
        .messages(named.map(|path| format!("Taken away: {path}")))
        .messages(
            (more > 0)
                .then(|| format!("`{}` marks the other {more} as removed.", Command::History)),
        );
    offering(outcome, "To undo this:", undo)
}
