//! From judgments to a published verdict: the tripwire, the report and the ledgers.

use std::rc::Rc;

use super::assessment::Assessment;
use super::first_read::{self, BlindProgress};
use super::integrity;
use crate::book::Book;
use crate::error::Result;
use crate::stages::qa::collection::Collection;
use crate::stages::qa::evidence::{BlindState, QaEvidence};
use crate::stages::qa::holds::HumanHolds;
use crate::stages::qa::ledger::{self, Incident, Lesson};
use crate::stages::qa::measure::measure;
use crate::stages::qa::publish::{is_published, publish};
use crate::stages::qa::record::QaRecord;
use crate::stages::qa::repair::Repair;
use crate::stages::qa::report::QaReport;
use crate::stages::qa::verdict::decide;
use crate::task::{Header, Progress, Subject};
use crate::text::Quotes;

/// So many chapters or pieces without one objection put the judge in question.
pub const TRIPWIRE: usize = 6;

/// The verdict is computed afresh each time, since what is on disk can change under one text.
pub fn progress(book: &Book, assessment: &Rc<Assessment>) -> Result<Progress> {
    let mut evidence = evidence(book, assessment)?;
    match tripwire(book, assessment, &evidence)? {
        Some(BlindProgress::Due(step)) => return Ok(Progress::step(step)),
        Some(BlindProgress::Over(stage)) => evidence.tripwire = Some(stage),
        None => {}
    }
    let report = report(book, assessment, evidence)?;
    let subject = &assessment.subject;
    if assessment.record.reports().next_back() == Some(&report)
        && is_published(book, subject, &report)?
    {
        return Ok(Progress::Settled);
    }
    let (header, assessment) = (header(assessment, &report), assessment.clone());
    Ok(Progress::mechanical(header, move |book| {
        conclude(book, &assessment, &report)
    }))
}

pub fn header(assessment: &Assessment, report: &QaReport) -> Header {
    let (subject, verdict) = (&assessment.subject, report.verdict.overall);
    let summary = format!("Record the judges' verdict on {subject}: {verdict}");
    assessment.placed(Header {
        occasion: format!("{} {}", report.text.short(), report.evidence.repairs_spent),
        ..Header::mechanical("qa-verdict", summary)
    })
}

/// Adds what the book knows of the subject, apart from any judgment.
pub fn unjudged(book: &Book, subject: &Subject, measured: QaEvidence) -> Result<QaEvidence> {
    Ok(QaEvidence {
        integrity: integrity::of(book, subject)?,
        holds: HumanHolds::load(book)?
            .of(subject.file())
            .cloned()
            .collect(),
        ..measured
    })
}

pub fn evidence(book: &Book, assessment: &Rc<Assessment>) -> Result<QaEvidence> {
    let (profile, work) = (&assessment.profile, &assessment.work);
    // A round is keyed by its text and its profile, so its measurements need taking only once.
    // A run may change the limits under both.
    let measurements = match assessment
        .report()
        .filter(|_| assessment.within().is_none())
    {
        Some(report) => report.evidence.measurements.clone(),
        None => measure(profile, &work.text),
    };
    let mut measured = QaEvidence::measured(profile, work, measurements);
    measured.from_run.extend(
        assessment
            .within()
            .into_iter()
            .flat_map(Collection::against_each_piece),
    );
    let unjudged = unjudged(book, &assessment.subject, measured)?;
    let Some(round) = assessment.round().filter(|_| work.unwritten.is_empty()) else {
        return Ok(unjudged);
    };
    let needs_controls = profile.first_read.iter().any(|read| read.needs_controls);
    Ok(QaEvidence {
        lacks_controls: needs_controls && assessment.controls.is_empty(),
        first_read: first_read::of_opening(assessment).state(),
        audit: round.audit.clone(),
        ballots: round.ballots.values().cloned().collect(),
        overrides: round.overrides.clone(),
        ..unjudged
    })
}

/// The blind read of a sampled chapter, if a whole book is about to ship without one objection.
fn tripwire(
    book: &Book,
    assessment: &Rc<Assessment>,
    evidence: &QaEvidence,
) -> Result<Option<BlindProgress>> {
    let chapters = assessment.subject.chapters(book);
    if chapters.len() < TRIPWIRE
        || assessment.record.objected
        || !decide(evidence).findings.is_empty()
    {
        return Ok(None);
    }
    for &number in &chapters {
        if QaRecord::of(book, &Subject::Chapter(number))?.objected {
            return Ok(None);
        }
    }
    // The first chapter has had its blind read.
    let later = &chapters[1..];
    let seed = assessment.round().and_then(|round| round.sample_seed);
    let sample = later[(seed.unwrap_or(assessment.key.text.seed()) % later.len() as u64) as usize];
    let sample = book.draft(sample)?;
    Ok(Some(first_read::of_sample(assessment, &sample.source)))
}

pub fn report(book: &Book, assessment: &Assessment, evidence: QaEvidence) -> Result<QaReport> {
    let attempts = assessment.record.attempts_before(assessment.key.text);
    let mut report = QaReport::new(&assessment.profile, &assessment.work, evidence, &attempts);
    if report.evidence.is_judged() {
        // Counting the parts means cutting up the whole book, so it is done once for a verdict.
        report.read = match assessment.report() {
            Some(earlier) if earlier.evidence == report.evidence => earlier.read.clone(),
            _ => coverage(assessment, &report.evidence.first_read),
        };
    }
    if assessment.subject != Subject::Book {
        return Ok(report);
    }
    let unplaced = |repair: &Repair| repair.chapter.is_none() && repair.quote.is_some();
    for number in book.state().numbers() {
        if !report.repairs.iter().any(unplaced) {
            break;
        }
        let quotes = Quotes::new(&book.draft(number)?.source);
        for repair in report.repairs.iter_mut().filter(|repair| unplaced(repair)) {
            repair.chapter = (repair.quote.iter().any(|q| quotes.contains(q))).then_some(number);
        }
    }
    Ok(report)
}

fn coverage(assessment: &Assessment, first_read: &BlindState) -> String {
    let mut read = String::new();
    if let Some(sealed) = first_read.sealed() {
        let words = sealed.reading.words;
        read += &match sealed.reading.whole {
            true => format!("The blind read saw all {words} words. "),
            false => format!("The blind read saw the first {words} words. "),
        };
    }
    let abridged = assessment.round().is_some_and(|round| round.abridged);
    read += &match (abridged, assessment.parts().len()) {
        (false, _) => "Stage B and each skeptic were given the whole text.".to_owned(),
        (true, parts) => format!(
            "Every word was read in {parts} parts. Stage B and the skeptics could not hold it all: \
             they had the opening, the ending, and as much as their window took of four stretches \
             between and of the notes on the parts."
        ),
    };
    match assessment.round().map_or(0, |round| round.invented_quotes) {
        0 => read,
        invented => format!("{read} Invented quotes dropped: {invented}."),
    }
}

fn conclude(book: &mut Book, assessment: &Assessment, report: &QaReport) -> Result<()> {
    store(book, assessment, report)?;
    publish(book, &assessment.subject, report)
}

/// Records the verdict, and makes its entries in the ledgers.
pub fn store(book: &mut Book, assessment: &Assessment, report: &QaReport) -> Result<()> {
    let parts = assessment.parts();
    QaRecord::amend(book, &assessment.subject, |record| {
        record
            .notes
            .retain(|key, _| parts.iter().any(|(part, _)| part == key));
        record.conclude(assessment.key, report.clone());
    })?;
    book.log(report.summary(&assessment.subject));
    for incident in Incident::all_in(&report.evidence) {
        ledger::record_incident(book, report.text, &incident)?;
    }
    Lesson::of(report).map_or(Ok(()), |lesson| ledger::record_lesson(book, lesson))
}

/// Concludes again, with no new judgment.
pub fn conclude_again(book: &mut Book, assessment: &Rc<Assessment>) -> Result<()> {
    let mut evidence = evidence(book, assessment)?;
    evidence.tripwire = tripwire(book, assessment, &evidence)?.map(BlindProgress::state);
    let report = report(book, assessment, evidence)?;
    conclude(book, assessment, &report)
}
