//! Judging a collection: each piece as a lone file would be, and then the run as a whole.

use std::rc::Rc;

use super::assessment::Assessment;
use super::first_read::{self, BlindProgress};
use super::{conclusion, judges};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::stages::qa::collection::Collection;
use crate::stages::qa::evidence::{BlindState, QaEvidence};
use crate::stages::qa::excerpts::first_words;
use crate::stages::qa::judgment::Ruling;
use crate::stages::qa::ledger::{self, Incident};
use crate::stages::qa::objections::{self, Objection, ObjectionLevel, QaGate, RepairStep};
use crate::stages::qa::publish::{is_published, publish};
use crate::stages::qa::record::QaRecord;
use crate::stages::qa::report::QaReport;
use crate::stages::qa::run::layout::RunLayout;
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, Quotes};

/// Kept small, since the planner builds the prompt of every open task each time it runs.
const TASKS_AT_ONCE: usize = 8;
const WORDS_OF_A_SAMPLE: usize = 700;

pub fn progress(book: &Book, whole: &Rc<Assessment>, collection: &Collection) -> Result<Progress> {
    let (mut pieces, mut steps) = (Vec::new(), Vec::new());
    for piece in &collection.pieces {
        let piece = Rc::new(whole.piece(book, &collection.subject_of(piece))?);
        if let Progress::Work(more) = judges::progress(&piece) {
            steps.extend(more);
        }
        if steps.len() >= TASKS_AT_ONCE {
            break;
        }
        pieces.push(piece);
    }
    if !steps.is_empty() {
        return Ok(Progress::Work(steps));
    }

    let mut evidence = QaEvidence::default();
    evidence.overrides.extend(
        whole
            .round()
            .into_iter()
            .flat_map(|round| round.overrides.clone()),
    );
    let layout = whole.profile.layout()?;
    if let Some(step) = JudgeVariety::of(whole, collection, &layout) {
        let Some(ruling) = whole.record.variety.get(&step.key()) else {
            return Ok(Progress::step(step));
        };
        let objection = objections::ruled(
            ruling,
            "variety",
            QaGate::Package,
            RepairStep::ScenePlanning,
        );
        evidence
            .from_run
            .extend(objection.map(|found| found.returning_to(None, Some(layout.return_to.plan))));
        evidence.variety = Some(ruling.clone());
    }
    let report_on = |piece: &Rc<Assessment>| {
        conclusion::report(book, piece, conclusion::evidence(book, piece)?)
    };
    let reports: Vec<QaReport> = pieces.iter().map(report_on).collect::<Result<_>>()?;
    if evidence.from_run.is_empty() && refused_nothing(collection, &pieces, &reports) {
        let sample = &pieces[(whole.key.text.seed() % pieces.len() as u64) as usize];
        match first_read::again(sample) {
            BlindProgress::Due(step) => return Ok(Progress::step(step)),
            BlindProgress::Over(state) => {
                evidence.from_run.extend(tripwire(sample, &state));
                evidence.tripwire = Some(state);
            }
        }
    }

    let report = collection.report(&whole.profile, reports.clone(), evidence)?;
    if whole.record.reports().next_back() == Some(&report)
        && is_published(book, &whole.subject, &report)?
    {
        return Ok(Progress::Settled);
    }
    let (header, whole) = (conclusion::header(whole, &report), whole.clone());
    Ok(Progress::mechanical(header, move |book| {
        for (piece, report) in pieces.iter().zip(&reports) {
            if piece.record.reports().next_back() != Some(report) {
                conclusion::store(book, piece, report)?;
            }
        }
        conclude(book, &whole, &report)
    }))
}

/// Concludes again, unless a judge is still to be heard.
pub fn conclude_again(
    book: &mut Book,
    whole: &Rc<Assessment>,
    collection: &Collection,
) -> Result<()> {
    let Progress::Work(steps) = progress(book, whole, collection)? else {
        return Ok(());
    };
    let verdict = steps.iter().find(|step| step.header().role.is_none());
    match verdict.map(|step| step.accept(book, "")) {
        Some(Err(Refusal::Error(error))) => Err(error),
        _ => Ok(()),
    }
}

fn conclude(book: &mut Book, whole: &Assessment, report: &QaReport) -> Result<()> {
    conclusion::store(book, whole, report)?;
    // Each piece keeps its own history and its own budget of repairs.
    QaRecord::amend(book, &whole.subject, |record| {
        record.rounds.retain(|round| round.key == whole.key);
        record.attempts.clear();
    })?;
    for pair in report.run.iter().flat_map(|run| &run.quarantined) {
        let incident = Incident::new(
            "a pair was quarantined",
            format!("pair {pair:02}"),
            "run it again",
        );
        ledger::record_incident(book, report.text, &incident)?;
    }
    publish(book, &whole.subject, report)
}

/// Whether a run is about to ship whole, with nothing in it ever repaired, held or quarantined.
fn refused_nothing(
    collection: &Collection,
    pieces: &[Rc<Assessment>],
    reports: &[QaReport],
) -> bool {
    let was_refused = |piece: &Rc<Assessment>| {
        piece.record.objected
            || piece
                .record
                .reports()
                .any(|report| report.verdict.overall.blocks())
    };
    (collection.run.iter()).any(|run| run.objections.is_empty() && run.facts.quarantined.is_empty())
        && pieces.len() >= conclusion::TRIPWIRE
        && reports
            .iter()
            .all(|report| report.verdict.findings.is_empty())
        && !pieces.iter().any(was_refused)
}

/// With no bracket to run again, only a person can audit the judge.
fn tripwire(sample: &Assessment, state: &BlindState) -> Option<Objection> {
    let found = match state.sealed().map(|sealed| &sealed.reading) {
        Some(read) if read.result().is_win() => return None,
        Some(read) => format!(
            "A second blind read disagreed. {} ({})",
            read.result().meaning(),
            read.ranking()
        ),
        None => "This profile has no bracket with which to test them.".to_owned(),
    };
    let problem = format!("The judges refused nothing in the whole run. {found}");
    let fix = format!(
        "Read {} yourself, and decide whether you agree with them.",
        sample.subject
    );
    let doubt = Objection::new(QaGate::Judge, "tripwire", ObjectionLevel::Hold, problem);
    Some(doubt.fix(RepairStep::Judging, fix).liftable())
}

/// One judge compares the pairs, by the first piece of each.
struct JudgeVariety {
    whole: Rc<Assessment>,
    distinct: String,
    samples: Vec<(u32, String)>,
}

impl JudgeVariety {
    fn of(whole: &Rc<Assessment>, collection: &Collection, layout: &RunLayout) -> Option<Self> {
        let mut samples = Vec::from_iter(collection.pieces.iter().filter_map(|piece| {
            let sample = first_words(whole.profile.body(&piece.text), WORDS_OF_A_SAMPLE);
            Some((
                piece.pair.filter(|_| !sample.is_empty())?,
                sample.to_owned(),
            ))
        }));
        samples.dedup_by_key(|(pair, _)| *pair);
        (samples.len() > 1 && !layout.distinct.is_empty()).then(|| Self {
            whole: whole.clone(),
            distinct: layout.distinct.clone(),
            samples,
        })
    }

    fn text(&self) -> String {
        self.samples
            .iter()
            .flat_map(|(_, sample)| [sample, "\n\n"])
            .collect()
    }

    fn key(&self) -> Fingerprint {
        Fingerprint::of(&(self.text() + &self.distinct))
    }
}

impl Step for JudgeVariety {
    fn header(&self) -> Header {
        let summary = format!(
            "Compare the {} pairs of {}",
            self.samples.len(),
            self.whole.subject
        );
        self.whole.header("qa-variety", Role::Judge, summary)
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let mut prompt = self
            .whole
            .prompt("qa-variety")
            .var("distinct", &self.distinct);
        for (pair, sample) in &self.samples {
            prompt = prompt.important(format!("Pair {pair:02}"), sample, Keep::Start);
        }
        Ok(prompt.json::<Ruling>().reply_words(250))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let (ruling, mut problems) = (reply::json::<Ruling>(reply)?, Problems::default());
        ruling.check("variety", &Quotes::new(&self.text()), &mut problems);
        problems.check()?;
        Ok(QaRecord::amend(book, &self.whole.subject, |record| {
            record.variety.insert(self.key(), ruling);
        })?)
    }
}
