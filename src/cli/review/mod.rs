//! `novel review`

mod step_through;
pub mod view;

use clap::Subcommand;
use serde::Serialize;

use super::outcome::Outcome;
use super::question;
use super::session::Session;
use crate::api::review::{self, Reviewed, Selection, Verdict, WaitingSuggestion};
use crate::book::Project;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// Only the suggestions in this chapter
    #[arg(long, value_name = "N")]
    chapter: Option<u32>,

    /// List them and ask nothing, as is always done without a terminal
    #[arg(long)]
    list: bool,

    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Make the suggested changes
    Accept(Which),
    /// Keep your text; the same changes will not be suggested again
    Refuse(Which),
    /// Put in your own words, in place of those suggested
    Edit {
        /// The suggestion's id
        id: String,
        /// What is to stand in place of all the words that it would replace
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Which {
    /// The ids, as `novel review` lists them
    #[arg(value_name = "ID", conflicts_with_all = ["all", "chapter"])]
    ids: Vec<String>,
    /// All that are waiting; alternatives are never accepted unless you name one
    #[arg(long)]
    all: bool,
    /// All that are waiting in this chapter
    #[arg(long, value_name = "N")]
    chapter: Option<u32>,
}

#[derive(Serialize)]
struct Listed<'a> {
    suggestions: &'a [WaitingSuggestion],
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    let decide = |verdict, which: &Which| {
        let selection = match which.ids.is_empty() {
            true => Selection::All(which.chapter),
            false => Selection::Ids(&which.ids),
        };
        review::decide(project, verdict, &selection)
    };
    let reviewed = match &args.verb {
        Some(_) if args.list || args.chapter.is_some() => {
            let hint = format!(
                "Put its own options after it, or leave it out: `{}`.",
                Command::Review
            );
            return Err(Error::usage(
                "the options before this command would have no effect",
                hint,
            ));
        }
        Some(Verb::Accept(which)) => decide(Verdict::Accept, which)?,
        Some(Verb::Refuse(which)) => decide(Verdict::Refuse, which)?,
        Some(Verb::Edit { id, text }) => review::reword(project, id, text)?,
        None => {
            let waiting = review::waiting(project, args.chapter)?;
            if args.list || waiting.is_empty() || !question::can_ask() {
                return Ok(listed(waiting, args.chapter));
            }
            step_through::run(project, args.chapter)?
        }
    };
    Ok(decided(&reviewed))
}

/// Tells, at the end of another command's outcome, how many suggestions wait.
pub fn with_count(outcome: Outcome, project: &Project) -> Result<Outcome> {
    let sentence = still_waiting(review::count(project)?);
    Ok(outcome.message(&sentence).followed_by(move |page| {
        page.gap();
        page.line(sentence);
    }))
}

fn waiting(count: usize) -> String {
    match count {
        0 => "No suggestion is waiting".to_owned(),
        1 => "1 suggestion is waiting".to_owned(),
        _ => format!("{} are waiting", counted(count as u64, "suggestion")),
    }
}

fn still_waiting(count: usize) -> String {
    match count {
        0 => format!("{}.", waiting(0)),
        _ => format!("{}. Run `{}` to decide.", waiting(count), Command::Review),
    }
}

fn listed(suggestions: Vec<WaitingSuggestion>, chapter: Option<u32>) -> Outcome {
    let place = chapter
        .map(|n| format!(" in chapter {n}"))
        .unwrap_or_default();
    let headline = format!("{}{place}.", waiting(suggestions.len()));
    let outcome = Outcome::success(Listed {
        suggestions: &suggestions,
    });
    outcome.message(&headline).view(move |page| {
        page.line(headline);
        if suggestions.is_empty() {
            page.line("To get some, ask for a change, or for a critique with its fixes:");
            page.command(&Command::ReviseAny);
            page.command(&Command::GateAllSuggest);
        } else {
            view::list(page, &suggestions);
        }
    })
}

fn decided(reviewed: &Reviewed) -> Outcome {
    let count = |ids: &[String]| counted(ids.len() as u64, "suggestion");
    let Reviewed {
        accepted,
        refused,
        dropped,
        ..
    } = reviewed;
    let done = match (accepted.len(), refused.len()) {
        (0, 0) => "Nothing has changed.".to_owned(),
        (_, 0) => format!("You accepted {}.", count(accepted)),
        (0, _) => format!("You refused {}.", count(refused)),
        (_, refused) => format!("You accepted {} and refused {refused}.", count(accepted)),
    };
    let dropped = (!dropped.is_empty())
        .then(|| format!("That ruled out {} for the same passage.", count(dropped)));
    Outcome::success(reviewed)
        .message(done)
        .messages(dropped)
        .message(still_waiting(reviewed.waiting))
}
