//! A report with no judge. It spends no repair and records no verdict.

use super::conclusion::unjudged;
use crate::book::Book;
use crate::error::Result;
use crate::stages::qa::evidence::QaEvidence;
use crate::stages::qa::measure::measure;
use crate::stages::qa::publish::publish;
use crate::stages::qa::record::{QaRecord, Setup};
use crate::stages::qa::report::QaReport;
use crate::stages::qa::subject::SubjectText;
use crate::task::Subject;

/// Measures, and publishes the report unless that would hide a judged verdict on the same text.
pub fn measure_only(book: &mut Book, subject: &Subject, setup: &Setup) -> Result<QaReport> {
    let report = measure_with(Some(book), subject, setup)?;
    let record = QaRecord::of(book, subject)?;
    if !record.reports().any(|judged| judged.text == report.text) {
        publish(book, subject, &report)?;
    }
    Ok(report)
}

/// A file needs no book, but one that is there may know of holds on it.
pub fn measure_with(book: Option<&Book>, subject: &Subject, setup: &Setup) -> Result<QaReport> {
    let profile = setup.load_profile()?;
    let report_on = |subject: &Subject, work: SubjectText| {
        let mut evidence = QaEvidence::measured(&profile, &work, measure(&profile, &work.text));
        evidence.from_run.extend(
            setup
                .collection
                .iter()
                .flat_map(|whole| whole.against_each_piece()),
        );
        if let Some(book) = book {
            evidence = unjudged(book, subject, evidence)?;
        }
        Ok(QaReport::new(&profile, &work, evidence, &[]))
    };
    match (&setup.collection, book.filter(|_| subject.file().is_none())) {
        (Some(whole), _) => {
            let reports = whole.pieces.iter().map(|piece| {
                let subject = whole.subject_of(piece);
                report_on(
                    &subject,
                    SubjectText::of_file(&subject.to_string(), &piece.text),
                )
            });
            whole.report(
                &profile,
                reports.collect::<Result<_>>()?,
                QaEvidence::default(),
            )
        }
        (None, Some(book)) => report_on(subject, subject.work(book)?),
        (None, None) => report_on(subject, setup.work(&subject.to_string())),
    }
}
