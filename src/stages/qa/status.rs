//! Where a book stands with QA, read from its records: for `done`, `status` and the reports.

use serde::Serialize;

use super::holds::{HumanHold, HumanHolds};
use super::record::QaRecord;
use super::report::QaReport;
use super::verdict::{Overall, Verdicts};
use crate::book::Book;
use crate::command::Command;
use crate::error::Result;
use crate::task::Subject;

#[derive(Clone, Debug, Serialize)]
#[serde(into = "StatusResult")]
pub struct QaStatus {
    pub subject: Subject,
    /// The report on the present text, or else the last one.
    pub report: Option<QaReport>,
    /// Whether that report is on the present text.
    pub current: bool,
    /// Holds that wait for a person, whatever text they were raised on.
    pub holds: Vec<HumanHold>,
}

/// Whether there is a report, and whether it is on the present text.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Freshness {
    Pending,
    Current,
    Stale,
}

#[derive(Serialize)]
struct StatusResult {
    subject: Subject,
    status: Freshness,
    overall: Option<Overall>,
    verdicts: Option<Verdicts>,
}

impl From<QaStatus> for StatusResult {
    fn from(status: QaStatus) -> Self {
        Self {
            status: status.freshness(),
            overall: status.overall(),
            verdicts: status.present().map(|report| report.verdict.verdicts),
            subject: status.subject,
        }
    }
}

impl QaStatus {
    pub fn of(book: &Book, subject: &Subject) -> Result<Self> {
        let record = QaRecord::of(book, subject)?;
        let last = record.reports().next_back();
        let text = last.map(|_| subject.fingerprint(book)).transpose()?;
        let present = record.reports().rfind(|report| Some(report.text) == text);
        Ok(Self {
            subject: subject.clone(),
            report: present.or(last).cloned(),
            current: present.is_some(),
            holds: HumanHolds::load(book)?
                .open(subject.file())
                .cloned()
                .collect(),
        })
    }

    /// The verdict on the present text, if there is one.
    pub fn overall(&self) -> Option<Overall> {
        if !self.holds.is_empty() {
            return Some(Overall::HoldForHuman);
        }
        Some(self.present()?.verdict.overall)
    }

    pub fn freshness(&self) -> Freshness {
        match (&self.report, self.current) {
            (None, _) => Freshness::Pending,
            (_, true) => Freshness::Current,
            (_, false) => Freshness::Stale,
        }
    }

    pub fn present(&self) -> Option<&QaReport> {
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
            Some(report) if report.verdict.in_force().any(|f| f.liftable) => vec![lift, again],
            _ => vec![again],
        }
    }
}

/// The status of the book, and then of each chapter.
pub fn of_manuscript(book: &Book) -> Result<Vec<QaStatus>> {
    let chapters = book.state().numbers().map(Subject::Chapter);
    let subjects = [Subject::Book].into_iter().chain(chapters);
    subjects
        .map(|subject| QaStatus::of(book, &subject))
        .collect()
}

/// The verdicts that keep the book from being done: an open hold, or a REPAIR or FAIL on the
/// present text of the book or a chapter.
pub fn blockers(book: &Book) -> Result<Vec<QaStatus>> {
    let mut all = of_manuscript(book)?;
    // A hold covers the whole manuscript, so it is listed once, for the book.
    all.retain(|status| status.holds.is_empty() || status.subject == Subject::Book);
    all.retain(|status| status.overall().is_some_and(Overall::blocks));
    Ok(all)
}
