//! `novel submit`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::envelope::Exit;
use super::input::EncodingArg;
use super::next;
use super::outcome::Outcome;
use super::page::{Tone, mark};
use super::session::Session;
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Cap;
use crate::planner::{self, Next, ReplyStatus, Submitted};
use crate::task::Job;

const REPLY: Cap = Cap {
    mebibytes: 8,
    of: "a reply",
};

#[derive(clap::Args)]
pub struct Args {
    /// The task's id, as `novel next` gives it
    id: String,

    /// Read the reply from PATH instead of standard input
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingArg,

    #[command(flatten)]
    next: next::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    args.next.check(session)?;
    let project = session.project();
    let reply = read_reply(args, session)?;
    let Submitted {
        verdict,
        steps_done,
        ended,
    } = project.change(|book| planner::submit(book, &args.id, &reply))?;

    let (exit, headline, problems) = told(&verdict, &args.id)?;

    // A job that has just ended hands over no task, so that a critique never runs on into an edit.
    let (standing, outcome) = match ended {
        Some(job) => {
            let decisions = project.read(|book| planner::decisions_of(book, &job))?;
            let outcome = job_outcome(&job, session)?;
            (
                Next {
                    job,
                    tasks: Vec::new(),
                    decisions,
                },
                outcome,
            )
        }
        None => {
            let standing = project.read(planner::next);
            (
                standing.map_err(|error| error.with("accepted", exit == Exit::Success))?,
                None,
            )
        }
    };
    let ahead = args.next.ahead(standing, session)?;
    let mut result =
        json!({"accepted": exit == Exit::Success, "problems": problems, "steps": steps_done});
    if let ReplyStatus::Rejected { tries_left, .. } = verdict {
        result["tries_left"] = json!(tries_left);
    }
    if let Some(outcome) = &outcome {
        result["outcome"] = outcome.embedded();
    }
    let result = ahead.after(result);
    let messages = [headline.clone()]
        .into_iter()
        .chain(problems.clone())
        .chain(match &outcome {
            Some(outcome) => outcome.said().to_vec(),
            None => ahead.messages(),
        });
    Ok(Outcome::new(exit, result)
        .messages(messages)
        .view(move |page| {
            page.spans([mark(exit == Exit::Success), " ".into(), headline.into()]);
            problems
                .into_iter()
                .for_each(|problem| page.paragraph(2, Tone::Warn.on(problem)));
            steps_done
                .into_iter()
                .for_each(|step| page.spans([mark(true), " ".into(), step.into()]));
            page.gap();
            match outcome {
                Some(outcome) => outcome.show(page),
                None => ahead.show(page),
            }
        }))
}

/// The exit, the headline and the problems. A reply that could not be considered is an error.
fn told(verdict: &ReplyStatus, id: &str) -> Result<(Exit, String, Vec<String>)> {
    Ok(match verdict {
        ReplyStatus::Accepted => (Exit::Success, format!("Accepted {id}."), Vec::new()),
        ReplyStatus::Repeated => (
            Exit::Success,
            "This reply was accepted earlier.".to_owned(),
            Vec::new(),
        ),
        ReplyStatus::Rejected {
            problems,
            tries_left,
        } => (
            Exit::Finding,
            format!("The reply was sent back. Tries left: {tries_left}."),
            problems.clone(),
        ),
        ReplyStatus::Stale { kept } => {
            let message =
                format!("{id} is not an open task: it is done, or its inputs have changed");
            let hint = format!(
                "Run `{}` for the task as it now stands. Your reply is kept in {kept}.",
                Command::Next
            );
            return Err(Error::new(ErrorKind::Stale, message, hint).with("kept", kept));
        }
        ReplyStatus::Stuck { decision, kept } => {
            let hint = format!(
                "Run `{}`, then submit again. Your reply is kept in {kept}.",
                Command::Retry(id.into())
            );
            let error = Error::refused(
                "this task has had its three tries, and waits for a person",
                hint,
            );
            return Err(error.with("kept", kept).with("decisions", [decision]));
        }
    })
}

/// What the command that opened the job would say of it now.
fn job_outcome(job: &Job, session: &Session) -> Result<Option<Outcome>> {
    match job {
        Job::Book(_) => Ok(None),
        Job::Gate(job) => session
            .project()
            .read(|book| super::gate::outcome(book, job))
            .map(Some),
        Job::Calibration => session
            .project()
            .read(super::gate::calibration_outcome)
            .map(Some),
        Job::Qa { subject } => super::qa::outcome(subject, session).map(Some),
    }
}

/// A mechanical step takes no reply, so standard input is left alone: it may never close.
fn read_reply(args: &Args, session: &Session) -> Result<String> {
    let path = match &args.file {
        Some(path) => path,
        None if session
            .project()
            .read(|book| planner::is_mechanical(book, &args.id))? =>
        {
            return Ok(String::new());
        }
        None if std::io::stdin().is_terminal() => {
            let hint = "Pass the reply with `--file PATH`, or pipe it in.";
            return Err(Error::usage("this task needs a reply", hint));
        }
        None => Path::new("-"),
    };
    args.encoding.files(session).text(path, REPLY)
}
