//! `novel waive`

use serde::Serialize;

use super::outcome::Outcome;
use super::session::Session;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::task::{DecisionKind, Resolution};

#[derive(clap::Args)]
pub struct Args {
    /// What to let stand
    kind: Kind,

    /// Which one: a chapter's number, a promise's id, or the id of a lint rule or of one hit
    id: Option<String>,

    /// The reason, which `novel done --strict` shows
    #[arg(long, value_name = "TEXT")]
    why: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// The blockers that are now live in a chapter
    Blocker,
    /// A promise that the book leaves unpaid
    Promise,
    /// Two passages that the archivist thinks cannot both be true
    Contradiction,
    /// A reader's note on the book's structure that was not carried out
    Note,
    /// A finding of `novel desloppify`
    Lint,
    /// A length outside 97–103% of the target
    Length,
}

#[derive(Serialize)]
struct Waived {
    waiver: Waiver,
}

#[derive(Serialize)]
struct Waiver {
    kind: DecisionKind,
    id: String,
    why: String,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let kind = match args.kind {
        Kind::Blocker => DecisionKind::Blocker,
        Kind::Promise => DecisionKind::Promise,
        Kind::Contradiction => DecisionKind::Contradiction,
        Kind::Note => DecisionKind::Note,
        Kind::Lint => DecisionKind::Lint,
        Kind::Length => DecisionKind::Length,
    };
    let subject = match (kind, &args.id) {
        (DecisionKind::Length, None) => String::new(),
        (DecisionKind::Length, Some(_)) => {
            return Err(Error::usage(
                "a length waiver takes no id",
                format!("Run `{}`.", Command::WaiveLength),
            ));
        }
        (_, Some(id)) => id.trim().to_owned(),
        (_, None) => {
            let hint = format!(
                "Give its id: `{}` and `{}` list the commands in full.",
                Command::Next,
                Command::DoneStrict
            );
            return Err(Error::usage("it is not clear which one to waive", hint));
        }
    };
    let resolution = Resolution {
        kind,
        subject,
        why: args.why.clone(),
    };
    session.project().resolve(&resolution)?;
    let result = Waived {
        waiver: Waiver {
            kind,
            id: resolution.subject,
            why: resolution.why,
        },
    };
    Ok(Outcome::success(result).message(format!(
        "Waived. `{}` will list the reason.",
        Command::DoneStrict
    )))
}
