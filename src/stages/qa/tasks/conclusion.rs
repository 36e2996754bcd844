//! From judgments to a published verdict: the tripwire, the report, the ledgers and overrides.

use std::rc::Rc;

use super::first_read::{self, Blind};
use super::{Inquiry, integrity, subject_named};
use crate::book::Book;
use crate::error::{Error, Result};
use crate::stages::qa::bracket::Standing;
use crate::stages::qa::evidence::{Evidence, Override, Stage};
use crate::stages::qa::holds::Holds;
use crate::stages::qa::ledger::{self, Incident, Lesson};
use crate::stages::qa::profile::Profile;
use crate::stages::qa::verdict::decide;
use crate::stages::qa::{self, Case, Overall, Report, Subject, Work};
use crate::task::{Header, Progress};
use crate::text::Quotes;

/// So many chapters without one objection put the judge in question.
const TRIPWIRE_CHAPTERS: usize = 6;

/// The verdict is computed afresh each time, since what is on disk can change under one text.
pub fn progress(book: &Book, inquiry: &Rc<Inquiry>) -> Result<Progress> {
    let mut evidence = evidence(book, inquiry)?;
    match tripwire(book, inquiry, &evidence)? {
        Some(Blind::Due(step)) => return Ok(Progress::step(step)),
        Some(Blind::Over(stage)) => evidence.tripwire = Some(stage),
        None => {}
    }
    let report = report(book, inquiry, evidence)?;
    let subject = &inquiry.subject;
    if inquiry.case.reports().next_back() == Some(&report) && report.is_published(book, subject)? {
        return Ok(Progress::Settled);
    }
    let summary = format!(
        "Record QA's verdict of {} on {subject} (text {}, {} repairs spent)",
        report.verdict.overall,
        report.text.short(),
        report.evidence.repairs_spent
    );
    let header = inquiry.placed(Header::mechanical("qa-verdict", summary));
    let inquiry = inquiry.clone();
    Ok(Progress::mechanical(header, move |book| {
        conclude(book, &inquiry, &report)
    }))
}

fn unjudged(book: &Book, subject: &Subject, measured: Evidence) -> Result<Evidence> {
    Ok(Evidence {
        integrity: integrity::of(book, subject)?,
        holds: Holds::load(book)?.of(subject.file()).cloned().collect(),
        ..measured
    })
}

fn evidence(book: &Book, inquiry: &Rc<Inquiry>) -> Result<Evidence> {
    let Inquiry {
        subject,
        profile,
        work,
        ..
    } = &**inquiry;
    // A round is keyed by its text and its profile, so its measurements need taking only once.
    let measured = match inquiry.round().and_then(|round| round.report.as_ref()) {
        Some(report) => Evidence::of(profile, work, report.evidence.measurements.clone()),
        None => Evidence::measured(profile, work),
    };
    let unjudged = unjudged(book, subject, measured)?;
    let Some(round) = inquiry
        .round()
        .filter(|_| inquiry.work.unwritten.is_empty())
    else {
        return Ok(unjudged);
    };
    let needs_controls = inquiry
        .profile
        .first_read
        .as_ref()
        .is_some_and(|read| read.needs_controls);
    Ok(Evidence {
        lacks_controls: needs_controls && inquiry.controls.is_empty(),
        first_read: first_read::of_opening(inquiry).stage(),
        audit: round.audit.clone(),
        ballots: round.ballots.values().cloned().collect(),
        overrides: round.overrides.clone(),
        ..unjudged
    })
}

/// The blind read of a sampled chapter, if a whole book is about to ship without one objection.
fn tripwire(book: &Book, inquiry: &Rc<Inquiry>, evidence: &Evidence) -> Result<Option<Blind>> {
    let chapters = inquiry.subject.chapters(book);
    if chapters.len() < TRIPWIRE_CHAPTERS
        || inquiry.case.objected
        || !decide(evidence).findings.is_empty()
    {
        return Ok(None);
    }
    for &number in &chapters {
        if Case::of(book, &Subject::Chapter(number))?.objected {
            return Ok(None);
        }
    }
    // The first chapter has had its blind read.
    let later = &chapters[1..];
    let sample = later[(inquiry.key.text.seed() % later.len() as u64) as usize];
    let sample = book.draft(sample)?;
    Ok(Some(first_read::of_sample(inquiry, &sample.source)))
}

fn report(book: &Book, inquiry: &Inquiry, evidence: Evidence) -> Result<Report> {
    let attempts = inquiry.case.attempts_before(inquiry.key.text);
    let mut report = Report::new(&inquiry.profile, &inquiry.work, evidence, &attempts);
    if report.evidence.is_judged() {
        // Counting the parts means cutting up the whole book, so it is done once for a verdict.
        report.read = match inquiry.round().and_then(|round| round.report.as_ref()) {
            Some(earlier) if earlier.evidence == report.evidence => earlier.read.clone(),
            _ => coverage(inquiry, &report.evidence.first_read),
        };
    }
    if inquiry.subject != Subject::Book {
        return Ok(report);
    }
    for number in book.state().numbers() {
        let mut unplaced = report
            .repairs
            .iter_mut()
            .filter(|r| r.chapter.is_none() && r.quote.is_some())
            .peekable();
        if unplaced.peek().is_none() {
            break;
        }
        let quotes = Quotes::new(&book.draft(number)?.source);
        for repair in unplaced {
            repair.chapter = repair
                .quote
                .as_ref()
                .filter(|quote| quotes.contains(quote))
                .map(|_| number);
        }
    }
    Ok(report)
}

fn coverage(inquiry: &Inquiry, first_read: &Stage) -> String {
    let mut read = String::new();
    if let Some(sealed) = first_read.sealed() {
        read += &format!(
            "The blind read saw the first {} words. ",
            sealed.reading().words
        );
    }
    read += &match (
        inquiry.round().is_some_and(|round| round.abridged),
        inquiry.parts().len(),
    ) {
        (false, _) => "Stage B and each skeptic were given the whole text.".to_owned(),
        (true, parts) => format!(
            "Every word was read in {parts} parts. Stage B and the skeptics could not hold it all: \
             they had the opening, the ending, and as much as their window took of four stretches \
             between and of the notes on the parts."
        ),
    };
    match inquiry.round().map_or(0, |round| round.invented_quotes) {
        0 => read,
        invented => format!("{read} Invented quotes dropped: {invented}."),
    }
}

fn conclude(book: &mut Book, inquiry: &Inquiry, report: &Report) -> Result<()> {
    let parts = inquiry.parts();
    Case::amend(book, &inquiry.subject, |case| {
        case.notes
            .retain(|key, _| parts.iter().any(|(part, _)| part == key));
        case.conclude(inquiry.key, report.clone());
    })?;
    report.publish(book, &inquiry.subject)?;
    book.log(report.summary(&inquiry.subject));
    for incident in incidents(&report.evidence) {
        ledger::record_incident(book, report.text, &incident)?;
    }
    Lesson::of(report).map_or(Ok(()), |lesson| ledger::record_lesson(book, lesson))
}

fn incidents(evidence: &Evidence) -> Vec<Incident> {
    let incident = |what_broke: &str, root_cause: String, infra_fix: &str, recovered| Incident {
        what_broke: what_broke.to_owned(),
        root_cause,
        infra_fix: infra_fix.to_owned(),
        recovered,
    };
    let mut incidents = Vec::new();
    for stage in [&evidence.first_read].into_iter().chain(&evidence.tripwire) {
        if let Stage::Read {
            sealed,
            rerun: true,
        } = stage
        {
            let recovered = sealed.reading().standing() != Standing::JudgeBroken;
            let cause = "the judge ranked the decoy above a control".to_owned();
            incidents.push(incident(
                "the bracket",
                cause,
                "one re-run with a new shuffle",
                recovered,
            ));
        }
    }
    if let [first, ..] = evidence.missing() {
        let cause = format!(
            "{} files are absent, the first being {first}",
            evidence.missing().len()
        );
        incidents.push(incident(
            "steps were skipped",
            cause,
            "run the skipped steps",
            false,
        ));
    }
    if let Some(task) = evidence
        .integrity
        .iter()
        .find_map(|integrity| integrity.thread.lost.first())
    {
        let cause = format!("{task} was written without it");
        incidents.push(incident(
            "the frozen block",
            cause,
            "draft the passage again",
            false,
        ));
    }
    incidents
}

/// Measures with no judge. It spends no repair and records no verdict, and it publishes its
/// report only where that hides no judged verdict on the same text.
pub fn measure_only(
    book: &mut Book,
    subject: &Subject,
    profile: &Profile,
    work: &Work,
) -> Result<Report> {
    let report = Report::new(
        profile,
        work,
        unjudged(book, subject, Evidence::measured(profile, work))?,
        &[],
    );
    if !Case::of(book, subject)?
        .reports()
        .any(|judged| judged.text == work.fingerprint)
    {
        report.publish(book, subject)?;
    }
    Ok(report)
}

/// A person's override. An open hold for a human is settled by itself, so that a decision about
/// a real person never waves the judges' findings through with it.
pub fn lift(book: &mut Book, subject: &str, why: &str) -> Result<()> {
    let subject = subject_named(subject);
    let people = Holds::amend(book, |holds| holds.decide(subject.file(), why))?;
    if people.is_empty() {
        lift_findings(book, &subject, why)?;
        return refresh(book, &subject);
    }
    book.log(format!(
        "A person lifted QA's hold on {}: {why}",
        people.join(", ")
    ));
    // The manuscript's holds stand in the verdict of the book and of every chapter.
    let chapters = book.state().numbers().map(Subject::Chapter);
    for other in chapters
        .chain([Subject::Book])
        .filter(|other| *other != subject)
    {
        let report = qa::standing(book, &other)?.report;
        if report.is_some_and(|report| report.verdict.overall == Overall::HoldForHuman) {
            refresh(book, &other)?;
        }
    }
    refresh(book, &subject)
}

fn lift_findings(book: &mut Book, subject: &Subject, why: &str) -> Result<()> {
    let again = subject.command();
    let inquiry = Rc::new(Inquiry::open(book, subject)?);
    let Some(report) = concluded(&inquiry) else {
        let message = format!("QA has no verdict on {subject} as it now stands");
        return Err(Error::refused(message, format!("Run `{again}` first.")));
    };
    let liftable = report.verdict.standing().filter(|finding| finding.liftable);
    let lifted: Vec<String> = liftable.map(|finding| finding.check.clone()).collect();
    if lifted.is_empty() {
        return Err(match report.verdict.standing().next() {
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
    Case::amend(book, subject, |case| {
        case.amend_round(inquiry.key, |round| round.overrides.push(decision))
    })
}

/// The report on the present text, unless new controls have called for another first read.
fn concluded(inquiry: &Rc<Inquiry>) -> Option<&Report> {
    let report = inquiry.round()?.report.as_ref()?;
    let due =
        report.evidence.is_judged() && matches!(first_read::of_opening(inquiry), Blind::Due(_));
    (!due).then_some(report)
}

/// Concludes again, if the present text has been concluded before.
fn refresh(book: &mut Book, subject: &Subject) -> Result<()> {
    let inquiry = Rc::new(Inquiry::open(book, subject)?);
    if concluded(&inquiry).is_none() {
        return Ok(());
    }
    let mut evidence = evidence(book, &inquiry)?;
    evidence.tripwire = tripwire(book, &inquiry, &evidence)?.map(Blind::stage);
    let report = report(book, &inquiry, evidence)?;
    conclude(book, &inquiry, &report)
}
