//! `novel submit`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::envelope::Exit;
use super::input::EncodingArg;
use super::next::{self, Upcoming};
use super::outcome::Outcome;
use super::page::{Tone, mark};
use super::session::Session;
use crate::api::tasks::Submission;
use crate::error::{Error, Result};
use crate::files::Cap;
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

/// The task comes last, so that its long prompt buries nothing.
#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    submission: &'a Submission,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<serde_json::Value>,
    #[serde(flatten)]
    upcoming: &'a Upcoming,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    args.next.check(session)?;
    let reply = read_reply(args, session)?;
    let submission = session.project().submit(&args.id, &reply)?;
    let outcome = job_outcome(submission.ended.as_ref(), session)?;
    let upcoming = args.next.upcoming(&submission.next, session)?;
    let headline = match submission.tries_left {
        Some(tries) => format!("The reply was sent back. Tries left: {tries}."),
        None if submission.was_accepted_earlier => "This reply was accepted earlier.".to_owned(),
        None => format!("Accepted {}.", args.id),
    };
    let printed = Printed {
        submission: &submission,
        outcome: outcome.as_ref().map(Outcome::embedded),
        upcoming: &upcoming,
    };
    Ok(
        Outcome::new(Exit::finding_if(!submission.accepted), printed)
            .message(&headline)
            .messages(submission.problems.clone())
            .messages(match &outcome {
                Some(outcome) => outcome.said().to_vec(),
                None => upcoming.messages(),
            })
            .view(move |page| {
                page.spans([mark(submission.accepted), " ".into(), headline.into()]);
                for problem in submission.problems {
                    page.paragraph(2, Tone::Warn.on(problem));
                }
                for step in submission.steps {
                    page.spans([mark(true), " ".into(), step.into()]);
                }
                page.gap();
                match outcome {
                    Some(outcome) => outcome.show(page),
                    None => upcoming.show(page),
                }
            }),
    )
}

/// What the command that opened the job would say of it now.
fn job_outcome(ended: Option<&Job>, session: &Session) -> Result<Option<Outcome>> {
    Ok(Some(match ended {
        None | Some(Job::Book(_)) => return Ok(None),
        Some(Job::Gate(job)) => super::gate::outcome(session.project(), job)?,
        Some(Job::Revise(job)) => super::revise::outcome(job, session)?,
        Some(Job::Calibration) => super::gate::calibration_outcome(session.project())?,
        Some(Job::Comparison { id }) => super::compare::outcome(id, session)?,
        Some(Job::Letter { .. }) => super::edit::outcome(session)?,
        Some(Job::Ask { question }) => super::ask::outcome(question, session)?,
        Some(Job::Pitch { .. }) => super::pitch::outcome(session)?,
        Some(Job::PlainDraft) => super::run::plain_outcome(session)?,
        Some(Job::Qa { subject }) => super::qa::outcome(subject, session)?,
    }))
}

/// A mechanical step takes no reply, so standard input is left alone: it may never close.
fn read_reply(args: &Args, session: &Session) -> Result<String> {
    let path = match &args.file {
        Some(path) => path,
        None if session.project().is_mechanical(&args.id)? => {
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
