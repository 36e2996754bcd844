//! Carries out a person's answer to a decision, and records it.

use super::submit;
use crate::book::Book;
use crate::book::waivers::{self, Waiver};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::critic::blockers;
use crate::stages::gate;
use crate::task::{DecisionKind, RESOLUTIONS, Resolution, receipts};

/// Carries out a resolution and records it. Commands and replays both come through here.
pub fn resolve(book: &mut Book, resolution: &Resolution) -> Result<()> {
    if resolution.why.trim().is_empty() {
        return Err(Error::usage(
            "the reason is empty",
            "Give one with `--why TEXT`.",
        ));
    }
    let waive = |book: &mut Book, kind| {
        waivers::add(
            book,
            Waiver::new(kind, &resolution.subject, &resolution.why),
        )
    };
    match resolution.kind {
        DecisionKind::Blocker => blockers::waive(
            book,
            chapter_named(book, &resolution.subject)?,
            &resolution.why,
        )?,
        DecisionKind::Promise => crate::stages::continuity::archivist::waive(
            book,
            waivers::WaiverKind::Promise,
            resolution,
        )?,
        DecisionKind::Contradiction | DecisionKind::Note => {
            crate::stages::readers::fixes::waive(book, resolution)?
        }
        DecisionKind::Lint => {
            crate::book::lint::check_waivable(book, &resolution.subject)?;
            waive(book, waivers::WaiverKind::Lint)?
        }
        DecisionKind::Length => waive(book, waivers::WaiverKind::Length)?,
        DecisionKind::Escalation => gate::tasks::accept(
            book,
            chapter_named(book, &resolution.subject)?,
            &resolution.why,
        )?,
        DecisionKind::Qa => {
            crate::stages::qa::tasks::override_verdict(book, &resolution.subject, &resolution.why)?
        }
        DecisionKind::Retry
        | DecisionKind::Mend
        | DecisionKind::Approval
        | DecisionKind::AuthorNote => {
            let hint = format!(
                "Run one of the commands that `{}` lists for it.",
                Command::Next
            );
            return Err(Error::refused("a reason cannot settle this decision", hint));
        }
    }
    book.amend_record(RESOLUTIONS, |all: &mut Vec<Resolution>| {
        all.push(resolution.clone())
    })
}

/// Gives a task that was sent back its tries again.
pub fn retry(book: &mut Book, id: &str) -> Result<()> {
    submit::check_form(id)?;
    if receipts::rejected(book, id)?.ever == 0 {
        let hint = format!(
            "Run `{}` for the open task, or the decisions that wait.",
            Command::Next
        );
        return Err(Error::refused(
            format!("no reply to {id} has been sent back"),
            hint,
        ));
    }
    book.log(format!("retry: {id}"));
    receipts::restore_tries(book, id)
}

fn chapter_named(book: &Book, subject: &str) -> Result<u32> {
    let number: i64 = subject.parse().map_err(|_| {
        let hint = format!("Name the chapter, as in `{}`.", Command::WaiveBlocker(3));
        Error::usage(format!("`{subject}` is not a chapter's number"), hint)
    })?;
    book.require_chapter(number)
}
