//! QA as tasks: the sealed first read, Stage B, three skeptics, the verdict, and its repairs.

mod assessment;
mod collection;
mod conclusion;
mod first_read;
mod integrity;
mod judges;
mod measuring;
mod overrides;
mod repairs;
mod rewording;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use self::assessment::Assessment;
pub use self::assessment::prepare;
pub use self::measuring::{measure_only, measure_with};
pub use self::overrides::override_verdict;
pub use self::rewording::keeping_readings;
use super::status::{self, QaStatus};
use super::verdict::Overall;
use crate::book::Book;
use crate::error::Result;
use crate::task::{BookOptions, Decision, DecisionKind, Progress, Subject};

/// Judges a subject as [`prepare`] set it up. Never edits.
pub fn progress(book: &Book, subject: &Subject) -> Result<Progress> {
    if let Subject::Chapter(number) = subject
        && book.state().chapter(*number).is_none()
    {
        return Ok(Progress::Settled);
    }
    let assessment = Rc::new(Assessment::open(book, subject)?);
    let judging = match &assessment.record.setup.collection {
        Some(pieces) => collection::progress(book, &assessment, pieces)?,
        None => judges::progress(&assessment).then(|| conclusion::progress(book, &assessment))?,
    };
    judging.then(|| {
        let status = QaStatus::of(book, subject)?;
        Ok(Progress::waiting_on(Vec::from_iter(decision(&status))))
    })
}

/// Judges the book, and repairs it while the budget lasts and its chapters may be edited.
///
/// Settled means SHIP. A plain HOLD waits on a decision that is not `blocking`.
pub fn final_pass(book: &Book, options: &BookOptions) -> Result<Progress> {
    let verdict = repairs::under_way(book, options)?.then(|| progress(book, &Subject::Book))?;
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
    let statuses = status::blockers(book)?;
    let statuses = statuses.iter().filter(|s| wanted(&s.subject));
    Ok(Progress::waiting_on(
        statuses.filter_map(decision).collect(),
    ))
}

fn decision(status: &QaStatus) -> Option<Decision> {
    let overall = status
        .overall()
        .filter(|overall| *overall != Overall::Ship)?;
    let mut reason = status.summary();
    let mut repairs = (status.present().into_iter()).flat_map(|report| &report.repairs);
    if let Some(redirect) = repairs.find_map(|repair| repair.redirect.as_ref()) {
        reason += &format!(" REDIRECT: {}", redirect.proposal);
    }
    if status.holds.is_empty() {
        reason += " QA gives the same verdict until you change what it judged.";
    }
    let chapter = status.subject.chapter();
    let subject = status.subject.decision_name();
    let decision = Decision::new(DecisionKind::Qa, subject, reason, status.commands());
    Some(Decision {
        chapter,
        blocking: overall.blocks(),
        ..decision
    })
}
