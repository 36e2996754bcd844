//! Takes a reply: finds its task, checks it, and does the mechanical steps that follow.

use std::collections::BTreeSet;

use super::next::{MOST_TRIES, Open};
use super::{jobs, whole_book};
use crate::book::{Author, Book, Role};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::tokens;
use crate::stages::context::samples;
use crate::stages::steering::notes::Unread;
use crate::task::receipts::{self, Receipt};
use crate::task::{Decision, Job, Progress, Refusal, job};
use crate::text::Fingerprint;

const MOST_PROBLEMS: usize = 8;
const LONGEST_PROBLEM: usize = 400;

/// What became of a reply. Either way, the book has a record to commit.
#[derive(Debug)]
pub struct Submitted {
    pub status: ReplyStatus,
    /// The summaries of the mechanical steps that were done.
    pub steps_done: Vec<String>,
    /// A job other than the book's own that this reply brought to its end.
    pub ended: Option<Job>,
}

impl Submitted {
    /// A reply that moved nothing else on.
    pub(super) fn only(status: ReplyStatus) -> Self {
        Self {
            status,
            steps_done: Vec::new(),
            ended: None,
        }
    }
}

#[derive(Debug)]
pub enum ReplyStatus {
    Accepted,
    /// The same reply was accepted earlier.
    Repeated,
    Rejected {
        problems: Vec<String>,
        tries_left: u32,
    },
    /// No open task has this id. The reply is kept at this path.
    Stale {
        kept: String,
    },
    /// The task has had its tries. The reply is kept at this path.
    Stuck {
        decision: Decision,
        kept: String,
    },
}

/// A note that was given while the task was in hand counts as given just after its reply.
pub fn submit(book: &mut Book, id: &str, reply: &str) -> Result<Submitted> {
    check_form(id)?;
    if let Some(unread) = Unread::of(book)?
        && find(book, id)?.is_none()
    {
        let mut earlier = unread.set_aside(book)?;
        let submitted = submit_to_open_task(&mut earlier, id, reply)?;
        if !matches!(
            submitted.status,
            ReplyStatus::Stale { .. } | ReplyStatus::Repeated
        ) {
            unread.put_back(&mut earlier)?;
            *book = earlier;
            return Ok(submitted);
        }
    }
    submit_to_open_task(book, id, reply)
}

fn submit_to_open_task(book: &mut Book, id: &str, reply: &str) -> Result<Submitted> {
    let only = |status| Ok(Submitted::only(status));
    let mut trial = book.clone();
    jobs::close_if_idle(&mut trial)?;
    let mut steps_done = Vec::new();
    let mut found = find(&trial, id)?;
    if found.is_none() {
        if receipts::has_accepted(book, id, Fingerprint::of(reply))? {
            return Ok(Submitted {
                status: ReplyStatus::Repeated,
                steps_done,
                ended: job::ended_by(book, id)?,
            });
        }
        // An edit by hand may have put mechanical steps ahead of a task that it left untouched.
        steps_done = do_mechanical_steps(&mut trial)?.0;
        found = find(&trial, id)?;
    }
    let Some(open) = found else {
        return only(ReplyStatus::Stale {
            kept: receipts::keep_unused(book, id, reply)?,
        });
    };
    if let Some(decision) = open.stuck(&trial)? {
        return only(ReplyStatus::Stuck {
            decision,
            kept: receipts::keep_unused(book, id, reply)?,
        });
    }
    let status = take(book, trial, &open, reply)?;
    if !matches!(status, ReplyStatus::Accepted) {
        return only(status);
    }
    whole_book::keep_derived_files_fresh(book)?;
    let (more, ended) = settle(book)?;
    if let Some(job) = &ended {
        job::note_end(book, job, id)?;
    }
    steps_done.extend(more);
    Ok(Submitted {
        status: ReplyStatus::Accepted,
        steps_done,
        ended,
    })
}

/// Spends a try on a reply that is known to be unfinished, however whole it may look.
pub fn send_back(book: &mut Book, id: &str, reply: &str, problem: &str) -> Result<Submitted> {
    reject(book, id, reply, vec![problem.to_owned()]).map(Submitted::only)
}

/// Does every mechanical step that is due, and returns their summaries. A job other than the
/// book's own that has no work left is closed, and returned.
pub fn settle(book: &mut Book) -> Result<(Vec<String>, Option<Job>)> {
    let (steps_done, ended) = do_mechanical_steps(book)?;
    if ended.is_some() {
        job::close(book)?;
    }
    Ok((steps_done, ended))
}

fn do_mechanical_steps(book: &mut Book) -> Result<(Vec<String>, Option<Job>)> {
    book.set_author(Author::Tool);
    let mut done = Vec::new();
    let mut seen = BTreeSet::new();
    loop {
        let job = job::last_opened(book)?;
        let steps = match jobs::progress(book, &job)? {
            Progress::Work(steps) => steps,
            _ if matches!(job, Job::Book(_)) => return Ok((done, None)),
            _ => return Ok((done, Some(job))),
        };
        let Some(step) = steps.into_iter().find(|step| step.header().role.is_none()) else {
            return Ok((done, None));
        };
        let header = step.header();
        if !seen.insert((header.name.clone(), header.inputs())) {
            return Err(Error::bug(format!(
                "the step {} does not finish",
                header.name
            )));
        }
        book.begin_task(Author::Tool);
        step.accept(book, "").map_err(|refusal| match refusal {
            Refusal::Error(error) => error,
            Refusal::Problems(problems) => Error::bug(problems.0.join(" ")),
        })?;
        whole_book::keep_derived_files_fresh(book)?;
        done.push(header.summary);
    }
}

/// Whether this id names a mechanical step, open or done.
pub fn is_mechanical(book: &Book, id: &str) -> Result<bool> {
    check_form(id)?;
    let found = match (find(book, id)?, Unread::of(book)?) {
        (None, Some(unread)) => find(&unread.set_aside(book)?, id)?,
        (found, _) => found,
    };
    Ok(match found {
        Some(open) => open.header.role.is_none(),
        None => receipts::has_accepted(book, id, Fingerprint::of(""))?,
    })
}

fn find(book: &Book, id: &str) -> Result<Option<Open>> {
    let Progress::Work(steps) = jobs::current(book)?.1 else {
        return Ok(None);
    };
    let named = steps
        .into_iter()
        .find(|step| step.header().name == receipts::name_of(id));
    Ok(named
        .map(|step| Open::new(book, step))
        .transpose()?
        .filter(|open| open.id == id))
}

/// Tries the reply on `trial`, which becomes the book if the reply is accepted.
pub(super) fn take(
    book: &mut Book,
    mut trial: Book,
    open: &Open,
    reply: &str,
) -> Result<ReplyStatus> {
    match accept(&mut trial, open, reply) {
        Ok(()) => *book = trial,
        Err(Refusal::Error(error)) => return Err(error),
        Err(Refusal::Problems(problems)) => return reject(book, &open.id, reply, problems.0),
    }
    Ok(ReplyStatus::Accepted)
}

fn accept(book: &mut Book, open: &Open, reply: &str) -> Result<(), Refusal> {
    let header = &open.header;
    let packed = open.packed(book)?;
    // The voice's definition may quote the samples that it describes.
    if matches!(header.role, Some(Role::Writer | Role::Editor)) && header.kind != "voice" {
        samples::check_not_copied(book, reply)?;
    }
    book.begin_task(header.role.map_or(Author::Tool, Author::Model));
    open.step.accept(book, reply)?;
    book.set_author(Author::Tool);
    book.log(format!("{}: {}", header.name, header.summary));
    let receipt = Receipt {
        id: open.id.clone(),
        kind: header.kind.to_owned(),
        role: header.role,
        chapter: header.chapter,
        reply: Fingerprint::of(reply),
        frozen: packed.as_ref().and_then(|packed| packed.frozen),
        prompt_tokens: packed.as_ref().map_or(0, |packed| tokens(&packed.text)),
        reply_tokens: tokens(reply),
        left_out: packed.map(|packed| packed.left_out).unwrap_or_default(),
    };
    Ok(receipts::accept(book, receipt, reply)?)
}

/// The problems go back into the prompt, so their number and length are bounded.
fn reject(
    book: &mut Book,
    id: &str,
    reply: &str,
    mut problems: Vec<String>,
) -> Result<ReplyStatus> {
    problems.truncate(MOST_PROBLEMS);
    for problem in &mut problems {
        problem.truncate(problem.floor_char_boundary(LONGEST_PROBLEM));
    }
    receipts::keep_unused(book, id, reply)?;
    let tries = receipts::reject(book, id, &problems)?;
    Ok(ReplyStatus::Rejected {
        problems,
        tries_left: MOST_TRIES.saturating_sub(tries),
    })
}

/// An id names files in the record, so nothing else may pass for one.
pub(super) fn check_form(id: &str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    match id.rsplit_once('@') {
        Some((name, hash)) if id.len() <= 160 && name.split('/').all(is_word) && is_word(hash) => {
            Ok(())
        }
        _ => Err(Error::usage(
            format!("`{id}` is not a task id, which looks like `chapter-03/evaluate/2@9f2c41`"),
            format!("Run `{}`, and use the `id` of its task.", Command::Next),
        )),
    }
}
