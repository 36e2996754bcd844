//! Taking tasks one at a time, and answering the decisions that they stop at.

use serde::Serialize;

use crate::book::Project;
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::planner::{self, Next, ReplyStatus, decisions};
use crate::task::{Job, Resolution};

/// What became of a reply.
#[derive(Debug, Serialize)]
pub struct Submission {
    /// If not, no file of the book changed, and the task's prompt now lists the problems.
    pub accepted: bool,
    /// Why it was sent back.
    pub problems: Vec<String>,
    /// The mechanical steps that followed.
    pub(crate) steps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tries_left: Option<u32>,
    #[serde(skip)]
    pub(crate) was_accepted_earlier: bool,
    /// A job other than the book's own that this reply brought to its end.
    #[serde(skip)]
    pub(crate) ended: Option<Job>,
    /// What there is to do now.
    #[serde(skip)]
    pub next: Next,
}

impl Project {
    /// Plans the next tasks, and writes nothing.
    pub fn next(&self) -> Result<Next> {
        self.read(planner::next)
    }

    /// Checks the reply to a task and commits it. The same reply twice changes nothing.
    ///
    /// A reply to a task whose inputs have changed is kept aside, and the error's kind is
    /// [`ErrorKind::Stale`]. After three are sent back, the task becomes a decision.
    pub fn submit(&self, id: &str, reply: &str) -> Result<Submission> {
        let submitted = self.change(|book| planner::submit(book, id, reply))?;
        let was_accepted_earlier = matches!(submitted.status, ReplyStatus::Repeated);
        let (problems, tries_left) = match submitted.status {
            ReplyStatus::Accepted | ReplyStatus::Repeated => (Vec::new(), None),
            ReplyStatus::Rejected {
                problems,
                tries_left,
            } => (problems, Some(tries_left)),
            ReplyStatus::Stale { kept } => return Err(not_open(id, &kept)),
            ReplyStatus::Stuck { decision, kept } => {
                return Err(out_of_tries(id, &kept).with("decisions", [decision]));
            }
        };
        let accepted = tries_left.is_none();
        let next = match submitted.ended.clone() {
            // A job that has ended hands over no task, so that a critique never runs on into an edit.
            Some(job) => Next {
                decisions: self.read(|book| planner::decisions_of(book, &job))?,
                tasks: Vec::new(),
                job,
            },
            None => (self.next()).map_err(|error| error.with("accepted", accepted))?,
        };
        Ok(Submission {
            accepted,
            problems,
            steps: submitted.steps_done,
            tries_left,
            was_accepted_earlier,
            ended: submitted.ended,
            next,
        })
    }

    pub(crate) fn is_mechanical(&self, id: &str) -> Result<bool> {
        self.read(|book| planner::is_mechanical(book, id))
    }

    pub(crate) fn retry(&self, id: &str) -> Result<()> {
        self.change(|book| decisions::retry(book, id))
    }

    pub(crate) fn resolve(&self, resolution: &Resolution) -> Result<()> {
        self.change(|book| decisions::resolve(book, resolution))
    }
}

fn not_open(id: &str, kept: &str) -> Error {
    let message = format!("{id} is not an open task: it is done, or its inputs have changed");
    let next = Command::Next;
    let hint = format!("Run `{next}` for the task as it now stands. Your reply is kept in {kept}.");
    Error::new(ErrorKind::Stale, message, hint).with("kept", kept)
}

fn out_of_tries(id: &str, kept: &str) -> Error {
    let message = "this task has had its three tries, and waits for a person";
    let retry = Command::Retry(id.to_owned());
    let hint = format!("Run `{retry}`, then submit again. Your reply is kept in {kept}.");
    Error::refused(message, hint).with("kept", kept)
}
