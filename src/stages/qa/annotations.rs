//! QA's latest objections to the words of a chapter.

use super::objections::ObjectionLevel;
use super::record::QaRecord;
use crate::book::Book;
use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::error::Result;
use crate::task::Subject;
use crate::text::Quotes;

/// A judge of the whole book names no chapter, so an objection belongs where its quote stands.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let text = Quotes::new(&book.draft(chapter)?.source);
    let mut notes = Vec::new();
    for subject in [Subject::Book, Subject::Chapter(chapter)] {
        let record = QaRecord::of(book, &subject)?;
        let latest = record.reports().next_back().into_iter();
        for found in latest.flat_map(|report| &report.verdict.findings) {
            let quote = found.quote.clone().filter(|quote| text.contains(quote));
            notes.extend(quote.map(|quote| Annotation {
                by: Annotator::Qa,
                severity: Severity::major_if(found.level > ObjectionLevel::Hold),
                topic: found.check.clone(),
                quote,
                problem: found.problem.clone(),
                fix: found.fix.clone(),
                resolved: found.lifted,
                ..Annotation::default()
            }));
        }
    }
    Ok(notes)
}
