//! Which stage does each job, and which job comes next.

use super::whole_book;
use crate::book::Book;
use crate::error::Result;
use crate::stages::comparison;
use crate::stages::editorial::{ask, letter, pitch};
use crate::stages::{gate, qa, requests};
use crate::task::{BookOptions, Decision, Job, Progress, job};

pub(super) fn progress(book: &Book, job: &Job) -> Result<Progress> {
    match job {
        Job::Book(options) => {
            let no_gate = options.no_gate || !book.config().effort.has_gate();
            whole_book::progress(
                book,
                &BookOptions {
                    no_gate,
                    ..*options
                },
            )?
            .meanwhile(|| requests::fixes::for_book(book, options))
        }
        Job::Gate(job) => (job.progress(book)?).meanwhile(|| requests::fixes::for_gate(book, job)),
        Job::Revise(job) => requests::revise::progress(book, job),
        Job::Calibration => gate::tasks::calibrate::progress(book),
        Job::Comparison { id } => comparison::progress(book, id),
        Job::Letter { question } => letter::progress(book, question.as_deref()),
        Job::Ask { question } => ask::progress(book, question),
        Job::Pitch { note } => pitch::progress(book, note.as_deref()),
        Job::PlainDraft => comparison::plain_draft::progress(book),
        Job::Qa { subject } => qa::tasks::progress(book, subject),
    }
}

/// The decisions that this job has stopped at, if it has stopped.
pub fn decisions_of(book: &Book, job: &Job) -> Result<Vec<Decision>> {
    Ok(match progress(book, job)? {
        Progress::Waiting(decisions) => decisions,
        _ => Vec::new(),
    })
}

/// The job to go on with, and how far it has come. One with no work left gives way to the book's.
pub(super) fn current(book: &Book) -> Result<(Job, Progress)> {
    let job = job::last_opened(book)?;
    let so_far = progress(book, &job)?;
    if matches!(job, Job::Book(_)) || matches!(so_far, Progress::Work(_)) {
        return Ok((job, so_far));
    }
    let own = job::of_book(book)?;
    progress(book, &own).map(|so_far| (own, so_far))
}

/// Closes a job that was left with no work by something other than a reply, such as `gate accept`.
pub(super) fn close_if_idle(book: &mut Book) -> Result<()> {
    match job::last_opened(book)? {
        Job::Book(_) => Ok(()),
        job if matches!(progress(book, &job)?, Progress::Work(_)) => Ok(()),
        _ => job::close(book),
    }
}
