//! The stops that only a person can settle, and the record of how they were settled.

use serde::{Deserialize, Serialize};

use super::{receipts, submit};
use crate::error::{Error, Result};
use crate::project::Book;
use crate::project::waivers::{self, Waiver};

/// Kept beside the accepted replies, so that a replay can make the same choices.
pub const RULINGS: &str = ".novel/replies/decisions.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecisionKind {
    /// A task whose replies were all sent back. The subject is its id.
    Retry,
    /// The gate escalated. The subject is the chapter's number.
    Escalation,
    /// QA will not ship the text.
    Qa,
    /// A blocker is live at the critic's cap. The subject is the chapter's number.
    Blocker,
    /// The subject is the id of an unpaid promise.
    Promise,
    /// The subject is the id of a contradiction that the archivist found.
    Contradiction,
    /// The subject is the id of a rule that still fails.
    Lint,
    Length,
    /// A file must be mended by hand.
    Mend,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub kind: DecisionKind,
    /// What the decision is about, as its commands name it. Empty for the whole book.
    pub subject: String,
    pub chapter: Option<u32>,
    pub reason: String,
    /// Any one of these settles it.
    pub commands: Vec<String>,
    /// False if the book can be finished while this waits.
    pub blocking: bool,
}

impl Decision {
    pub fn new(
        kind: DecisionKind,
        subject: impl ToString,
        reason: impl Into<String>,
        commands: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            kind,
            subject: subject.to_string(),
            chapter: None,
            reason: reason.into(),
            commands: commands.into_iter().collect(),
            blocking: true,
        }
    }

    pub fn chapter(self, number: u32) -> Self {
        Self {
            chapter: Some(number),
            ..self
        }
    }
}

/// A person's answer to a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub kind: DecisionKind,
    pub subject: String,
    pub why: String,
}

impl Ruling {
    pub fn answers(&self, decision: &Decision) -> bool {
        (self.kind, &self.subject) == (decision.kind, &decision.subject)
    }
}

/// Carries out a ruling and records it. Commands and replays both come through here.
pub fn rule(book: &mut Book, ruling: &Ruling) -> Result<()> {
    if ruling.why.trim().is_empty() {
        return Err(Error::usage(
            "the reason is empty",
            "Give one with `--why TEXT`.",
        ));
    }
    let waive =
        |book: &mut Book, kind| waivers::add(book, Waiver::new(kind, &ruling.subject, &ruling.why));
    match ruling.kind {
        DecisionKind::Blocker => {
            let not_a_number = |_| {
                let message = format!("`{}` is not a chapter's number", ruling.subject);
                Error::usage(
                    message,
                    "Name the chapter, as in `novel waive blocker 3 --why TEXT`.",
                )
            };
            let chapter = ruling.subject.parse().map_err(not_a_number)?;
            crate::progress::blockers::waive(book, chapter, &ruling.why)?
        }
        DecisionKind::Promise => super::archive::waive(book, waivers::Kind::Promise, ruling)?,
        DecisionKind::Contradiction => {
            super::archive::waive(book, waivers::Kind::Contradiction, ruling)?
        }
        DecisionKind::Lint => {
            crate::progress::lint::check_waivable(book, &ruling.subject)?;
            waive(book, waivers::Kind::Lint)?
        }
        DecisionKind::Length => waive(book, waivers::Kind::Length)?,
        DecisionKind::Escalation => {
            let unknown = |_| {
                Error::input(
                    format!("`{}` is not a chapter", ruling.subject),
                    "Give its number.",
                )
            };
            super::gate::accept(book, ruling.subject.parse().map_err(unknown)?, &ruling.why)?
        }
        DecisionKind::Qa => super::qa::lift(book, &ruling.subject, &ruling.why)?,
        DecisionKind::Retry | DecisionKind::Mend => {
            let hint = "Run one of the commands that `novel next` lists for it.";
            return Err(Error::refused("a reason cannot settle this decision", hint));
        }
    }
    book.amend_record(RULINGS, |all: &mut Vec<Ruling>| all.push(ruling.clone()))
}

/// Gives a task that was sent back its tries again.
pub fn retry(book: &mut Book, id: &str) -> Result<()> {
    submit::check_form(id)?;
    if receipts::rejected(book, id)?.ever == 0 {
        let hint = "Run `novel next` for the open task, or the decisions that wait.";
        return Err(Error::refused(
            format!("no reply to {id} has been sent back"),
            hint,
        ));
    }
    book.log(format!("retry: {id}"));
    receipts::restore_tries(book, id)
}
