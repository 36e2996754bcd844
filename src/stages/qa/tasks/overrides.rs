//! A person's override of a verdict.

use std::rc::Rc;

use super::assessment::Assessment;
use super::collection;
use super::conclusion::conclude_again;
use super::first_read::{self, BlindProgress};
use crate::book::Book;
use crate::error::{Error, Result};
use crate::stages::qa::evidence::Override;
use crate::stages::qa::holds::HumanHolds;
use crate::stages::qa::record::QaRecord;
use crate::stages::qa::report::QaReport;
use crate::stages::qa::status;
use crate::stages::qa::verdict::Overall;
use crate::task::Subject;

/// An open hold for a human is settled alone, so that a decision about a real person never lifts
/// the judges' objections with it.
pub fn override_verdict(book: &mut Book, subject: &str, why: &str) -> Result<()> {
    let subject = Subject::from_decision_name(subject);
    let people = HumanHolds::amend(book, |holds| holds.decide(subject.file(), why))?;
    if people.is_empty() {
        override_objections(book, &subject, why)?;
        return refresh(book, &subject);
    }
    let people = people.join(", ");
    book.log(format!("A person lifted QA's hold on {people}: {why}"));
    // The manuscript's holds are part of the verdict on every chapter and, last, on the book.
    let mut others = status::of_manuscript(book)?;
    others.rotate_left(1);
    for other in others.iter().filter(|other| other.subject != subject) {
        if (other.report.iter()).any(|report| report.verdict.overall == Overall::HoldForHuman) {
            refresh(book, &other.subject)?;
        }
    }
    refresh(book, &subject)
}

fn override_objections(book: &mut Book, subject: &Subject, why: &str) -> Result<()> {
    let again = subject.command();
    let assessment = Rc::new(Assessment::open(book, subject)?);
    let Some(report) = concluded(&assessment) else {
        let message = format!("QA has no verdict on {subject} as it now stands");
        return Err(Error::refused(message, format!("Run `{again}` first.")));
    };
    let liftable = report.verdict.in_force().filter(|finding| finding.liftable);
    let lifted: Vec<String> = liftable.map(|finding| finding.check.clone()).collect();
    if lifted.is_empty() {
        return Err(match report.verdict.in_force().next() {
            Some(worst) => Error::refused(
                format!("an override cannot lift this. {}", worst.problem),
                format!("{} Then run `{again}`.", worst.fix),
            ),
            None => Error::refused(
                format!("QA already says SHIP of {subject}"),
                "There is nothing to lift.",
            ),
        });
    }
    book.log(format!(
        "A person overrode QA on {subject} ({}): {why}",
        lifted.join(", ")
    ));
    let decision = Override {
        why: why.to_owned(),
        lifted,
    };
    QaRecord::amend(book, subject, |record| {
        record.amend_round(assessment.key, |round| round.overrides.push(decision))
    })
}

/// The report on the present text, unless new controls have called for another first read.
fn concluded(assessment: &Rc<Assessment>) -> Option<&QaReport> {
    let report = assessment.report()?;
    let due = report.evidence.is_judged()
        && matches!(first_read::of_opening(assessment), BlindProgress::Due(_));
    (!due).then_some(report)
}

/// Concludes again, if the present text has been concluded before. A piece is concluded with the
/// rest of its collection.
fn refresh(book: &mut Book, subject: &Subject) -> Result<()> {
    let whole = QaRecord::of(book, subject)?
        .setup
        .within
        .clone()
        .map(Subject::File);
    let assessment = Rc::new(Assessment::open(book, whole.as_ref().unwrap_or(subject))?);
    match (concluded(&assessment), &assessment.record.setup.collection) {
        (None, _) => Ok(()),
        (_, None) => conclude_again(book, &assessment),
        (_, Some(pieces)) => collection::conclude_again(book, &assessment, pieces),
    }
}
