//! The stops that only a person can settle, and a person's answers to them.

use serde::{Deserialize, Serialize};

use crate::command::Command;

/// Kept beside the accepted replies, so that a replay can make the same choices.
pub const RESOLUTIONS: &str = ".novel/replies/decisions.json";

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
    /// The subject is the id of a contradiction that a reader found.
    Contradiction,
    /// The subject is the id of a reader's note on structure that was not carried out.
    Note,
    /// The subject is the id of a rule that still fails.
    Lint,
    Length,
    /// A file must be mended by hand.
    Mend,
    /// A pause that the author asked for. The subject is `premise`, `outline` or `chapter-3`.
    Approval,
    /// The author's own note would change written chapters, or was not honoured. The subject is
    /// its id.
    AuthorNote,
}

/// A stop that only a person can settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub(crate) kind: DecisionKind,
    /// What the decision is about, as its commands name it. Empty for the whole book.
    pub(crate) subject: String,
    /// The chapter that it concerns, if it concerns one.
    pub chapter: Option<u32>,
    /// What has stopped, and why.
    pub reason: String,
    /// Any one of these settles it.
    pub(crate) commands: Vec<Command>,
    /// False if the book can be finished while this waits.
    pub blocking: bool,
}

impl Decision {
    pub(crate) fn new(
        kind: DecisionKind,
        subject: impl ToString,
        reason: impl Into<String>,
        commands: impl IntoIterator<Item = Command>,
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

    /// Command lines, any one of which settles it. A word in capitals is to be filled in.
    pub fn commands(&self) -> Vec<String> {
        self.commands.iter().map(Command::to_string).collect()
    }

    pub(crate) fn chapter(self, number: u32) -> Self {
        Self {
            chapter: Some(number),
            ..self
        }
    }
}

/// A person's answer to a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    pub kind: DecisionKind,
    pub subject: String,
    pub why: String,
}

impl Resolution {
    pub fn answers(&self, decision: &Decision) -> bool {
        (self.kind, &self.subject) == (decision.kind, &decision.subject)
    }
}
