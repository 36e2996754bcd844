//! `novel waive`

use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::{Error, Result};
use crate::plan::DecisionKind;
use crate::plan::decisions::{self, Ruling};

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
    /// A finding of `novel desloppify`
    Lint,
    /// A length outside 97–103% of the target
    Length,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let kind = match args.kind {
        Kind::Blocker => DecisionKind::Blocker,
        Kind::Promise => DecisionKind::Promise,
        Kind::Contradiction => DecisionKind::Contradiction,
        Kind::Lint => DecisionKind::Lint,
        Kind::Length => DecisionKind::Length,
    };
    let subject = match (kind, &args.id) {
        (DecisionKind::Length, None) => String::new(),
        (DecisionKind::Length, Some(_)) => {
            return Err(Error::usage(
                "a length waiver takes no id",
                "Run `novel waive length --why TEXT`.",
            ));
        }
        (_, Some(id)) => id.trim().to_owned(),
        (_, None) => {
            let hint =
                "Give its id: `novel next` and `novel done --strict` list the commands in full.";
            return Err(Error::usage("it is not clear which one to waive", hint));
        }
    };
    let ruling = Ruling {
        kind,
        subject,
        why: args.why.clone(),
    };
    session
        .project()
        .change(|book| decisions::rule(book, &ruling))?;
    let result = json!({"waiver": {"kind": kind, "id": ruling.subject, "why": ruling.why}});
    Ok(Outcome::success(result).message("Waived. `novel done --strict` will list the reason."))
}
