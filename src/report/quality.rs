//! What adversarial QA said of the book, and of any chapter that it judged alone.

use serde::Serialize;

use crate::book::Book;
use crate::command::Command;
use crate::error::Result;
use crate::stages::qa::objections::Objection;
use crate::stages::qa::status::QaStatus;
use crate::stages::qa::verdict::{GateVerdict, Overall};
use crate::task::Subject;

#[derive(Serialize)]
pub struct QaSummary {
    /// `None` for the whole book.
    chapter: Option<u32>,
    /// `None` when the present text has not been judged.
    overall: Option<Overall>,
    summary: String,
    gates: Vec<(&'static str, GateVerdict)>,
    findings: Vec<Objection>,
    commands: Vec<Command>,
}

/// The book's verdict comes first, and is always there.
pub fn verdicts(book: &Book) -> Result<Vec<QaSummary>> {
    let mut verdicts = vec![QaSummary::of(book, None)?];
    for number in book.state().numbers() {
        verdicts.extend(Some(QaSummary::of(book, Some(number))?).filter(|v| !v.gates.is_empty()));
    }
    Ok(verdicts)
}

impl QaSummary {
    fn of(book: &Book, chapter: Option<u32>) -> Result<Self> {
        let standing = QaStatus::of(book, &chapter.map_or(Subject::Book, Subject::Chapter))?;
        let verdict = standing.present().map(|report| &report.verdict);
        Ok(Self {
            chapter,
            overall: standing.overall(),
            summary: standing.summary(),
            gates: verdict.map_or_else(Vec::new, |verdict| verdict.verdicts.rows().into()),
            findings: verdict.map_or_else(Vec::new, |verdict| verdict.findings.clone()),
            commands: standing.commands(),
        })
    }
}
