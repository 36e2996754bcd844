//! QA as tasks: the sealed first read, Stage B, three skeptics, the verdict, and its repairs.

mod conclusion;
mod first_read;
mod inquiry;
mod integrity;
mod judges;
mod repairs;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use self::conclusion::{lift, measure_only};
use self::inquiry::Inquiry;
pub use self::inquiry::{check_controls, prepare};
use super::{Overall, Standing, Subject};
use crate::book::Book;
use crate::error::Result;
use crate::stages::qa;
use crate::task::{BookOptions, Decision, DecisionKind, Progress};

/// Judges a subject as [`prepare`] set it up. Never edits.
pub fn progress(book: &Book, subject: &Subject) -> Result<Progress> {
    if let Subject::Chapter(number) = subject
        && book.state().chapter(*number).is_none()
    {
        return Ok(Progress::Settled);
    }
    let inquiry = Rc::new(Inquiry::open(book, subject)?);
    let judging = match inquiry.work.unwritten.is_empty() {
        true => judges::progress(&inquiry),
        false => Progress::Settled,
    };
    (judging.then(|| conclusion::progress(book, &inquiry))?).then(|| {
        let standing = qa::standing(book, subject)?;
        Ok(Progress::waiting_on(Vec::from_iter(decision(&standing))))
    })
}

/// Judges the book, and repairs it while the budget lasts and its chapters may be edited.
///
/// Settled means SHIP. A plain HOLD waits on a decision that is not `blocking`.
pub fn final_pass(book: &Book, options: &BookOptions) -> Result<Progress> {
    let verdict = repairs::in_hand(book, options)?.then(|| progress(book, &Subject::Book))?;
    let mut progress = verdict.meanwhile(|| repairs::begin(book, options))?;
    if let Progress::Waiting(decisions) = &mut progress {
        let permissions = repairs::permissions(book, options)?;
        for decision in decisions {
            decision.commands.extend(permissions.clone());
        }
    }
    progress.meanwhile(|| blocking(book, |subject| *subject != Subject::Book))
}

/// The verdicts already given on these subjects that keep the book from being done.
pub fn blocking(book: &Book, wanted: fn(&Subject) -> bool) -> Result<Progress> {
    let standings = qa::blockers(book)?;
    let standings = standings.iter().filter(|s| wanted(&s.subject));
    Ok(Progress::waiting_on(
        standings.filter_map(decision).collect(),
    ))
}

fn decision(standing: &Standing) -> Option<Decision> {
    let overall = standing
        .overall()
        .filter(|overall| *overall != Overall::Ship)?;
    let mut reason = standing.summary();
    let mut repairs = standing
        .present()
        .into_iter()
        .flat_map(|report| &report.repairs);
    if let Some(redirect) = repairs.find_map(|repair| repair.redirect.as_ref()) {
        reason += &format!(" REDIRECT: {}", redirect.proposal);
    }
    if standing.holds.is_empty() {
        reason += " QA gives the same verdict until you change what it judged.";
    }
    let chapter = standing.subject.chapter();
    let subject = subject_name(&standing.subject);
    let decision = Decision::new(DecisionKind::Qa, subject, reason, standing.commands());
    Some(Decision {
        chapter,
        blocking: overall.blocks(),
        ..decision
    })
}

/// The name by which decisions and resolutions know a subject.
pub fn subject_name(subject: &Subject) -> String {
    match subject {
        Subject::Book => String::new(),
        Subject::Chapter(number) => number.to_string(),
        Subject::File(name) => format!("file:{name}"),
    }
}

fn subject_named(name: &str) -> Subject {
    match name.strip_prefix("file:") {
        Some(file) => Subject::File(file.to_owned()),
        None => name.parse().map_or(Subject::Book, Subject::Chapter),
    }
}
