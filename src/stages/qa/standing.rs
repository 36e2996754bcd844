//! Where a book stands with QA, read from its records: for `done`, `status` and the reports.

use super::holds::{Hold, Holds};
use super::skim::Skimmed;
use super::{Case, Overall, Report, Subject};
use crate::book::Book;
use crate::command::Command;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Standing {
    pub subject: Subject,
    /// The report on the present text, or else the last one.
    pub report: Option<Report>,
    /// Whether that report is on the present text.
    pub current: bool,
    /// Holds that wait for a person, whatever text they were raised on.
    pub holds: Vec<Hold>,
}

pub fn standing(book: &Book, subject: &Subject) -> Result<Standing> {
    let case = Case::of(book, subject)?;
    let last = case.reports().next_back();
    let text = last.map(|_| subject.fingerprint(book)).transpose()?;
    let present = case.reports().rfind(|report| Some(report.text) == text);
    Ok(Standing {
        subject: subject.clone(),
        report: present.or(last).cloned(),
        current: present.is_some(),
        holds: Holds::load(book)?.open(subject.file()).cloned().collect(),
    })
}

impl Standing {
    /// The verdict on the present text, if there is one.
    pub fn overall(&self) -> Option<Overall> {
        if !self.holds.is_empty() {
            return Some(Overall::HoldForHuman);
        }
        Some(self.present()?.verdict.overall)
    }

    pub fn present(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| self.current)
    }

    /// One line on the verdict and its chief cause.
    pub fn summary(&self) -> String {
        let subject = &self.subject;
        match (self.holds.first(), self.present(), &self.report) {
            (Some(hold), ..) => format!(
                "QA says HOLD-FOR-HUMAN: {} may be a real private person.",
                hold.who
            ),
            (_, Some(report), _) => report.summary(subject),
            (_, _, Some(_)) => format!("QA last judged {subject} before its text changed."),
            _ => format!("QA has not judged {subject}."),
        }
    }

    /// The commands that can change the verdict.
    pub fn commands(&self) -> Vec<Command> {
        let (again, lift) = (self.subject.command(), self.subject.override_command());
        match self.present() {
            _ if !self.holds.is_empty() => vec![lift],
            Some(report) if report.verdict.overall == Overall::Ship => Vec::new(),
            Some(report) if report.verdict.standing().any(|f| f.liftable) => vec![lift, again],
            _ => vec![again],
        }
    }
}

fn manuscript(book: &Book) -> impl Iterator<Item = Subject> {
    [Subject::Book]
        .into_iter()
        .chain(book.state().numbers().map(Subject::Chapter))
}

/// The verdicts that keep the book from being done: an open hold, or a REPAIR or FAIL on the
/// present text of the book or a chapter.
pub fn blockers(book: &Book) -> Result<Vec<Standing>> {
    if Holds::load(book)?.open(None).next().is_some() {
        return Ok(vec![standing(book, &Subject::Book)?]);
    }
    let mut blocking = Vec::new();
    for subject in manuscript(book) {
        // Hashing the text is the slow part, and is needless if no verdict on any text blocks.
        if !Skimmed::of(book, &subject)?.ever_blocked() {
            continue;
        }
        let standing = standing(book, &subject)?;
        if standing.overall().is_some_and(Overall::blocks) {
            blocking.push(standing);
        }
    }
    Ok(blocking)
}

/// What people have let stand in the present manuscript, each with the reason given.
pub fn overrides(book: &Book) -> Result<Vec<(String, String)>> {
    let holds = Holds::load(book)?;
    let decided = holds
        .of(None)
        .filter_map(|hold| Some((hold.who.clone(), hold.decision.clone()?)));
    let mut all: Vec<(String, String)> = decided.collect();
    for subject in manuscript(book) {
        if Skimmed::of(book, &subject)?.ever_overridden()
            && let Some(report) = standing(book, &subject)?.present()
        {
            all.extend(
                report
                    .evidence
                    .overrides
                    .iter()
                    .map(|o| (subject.to_string(), o.why.clone())),
            );
        }
    }
    Ok(all)
}
