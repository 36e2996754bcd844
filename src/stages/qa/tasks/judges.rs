//! The judges who come after the seal: readers of a long work's parts, Stage B, and the skeptics.
//! No skeptic is shown the first read, Stage B or another skeptic.

use std::rc::Rc;

use super::assessment::Assessment;
use super::first_read::{self, BlindProgress};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::qa::holds::HumanHolds;
use crate::stages::qa::judgment::{Ballot, PartSummary, QaAudit, SKEPTICS, Suspicion};
use crate::stages::qa::measure::measure;
use crate::stages::qa::pages;
use crate::stages::qa::record::{QaRecord, QaRound};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, Quotes};

/// Kept small, since the planner builds the prompt of every open task each time it runs.
const PARTS_AT_ONCE: usize = 8;
const MIDDLE: &str = "The text, continued";

/// The judges who are still to be heard. No other step is built until the first read is sealed.
pub fn progress(assessment: &Rc<Assessment>) -> Progress {
    if !assessment.work.unwritten.is_empty() {
        return Progress::Settled;
    }
    if let BlindProgress::Due(step) = first_read::of_opening(assessment) {
        return Progress::step(step);
    }
    let Some(round) = assessment.round().filter(|round| round.audit.is_some()) else {
        return match unread_parts(assessment) {
            Progress::Settled => Progress::step(StageB(assessment.clone())),
            parts => parts,
        };
    };
    let unheard = (1..=SKEPTICS).filter(|seat| !round.ballots.contains_key(&seat.to_string()));
    Progress::steps(unheard.map(|seat| Skeptic {
        assessment: assessment.clone(),
        seat,
    }))
}

fn unread_parts(assessment: &Rc<Assessment>) -> Progress {
    let parts = assessment.parts();
    let unread = (1..)
        .zip(&parts)
        .filter(|(_, (key, _))| !assessment.record.notes.contains_key(key));
    let reader = |(number, (key, text)): (usize, &(Fingerprint, &str))| {
        let (assessment, text) = (assessment.clone(), (*text).to_owned());
        PartReader {
            assessment,
            number,
            of: parts.len(),
            key: *key,
            text,
        }
    };
    Progress::steps(unread.take(PARTS_AT_ONCE).map(reader))
}

struct PartReader {
    assessment: Rc<Assessment>,
    number: usize,
    of: usize,
    key: Fingerprint,
    text: String,
}

impl Step for PartReader {
    fn header(&self) -> Header {
        let summary = format!("Take notes on part {} of {} for QA", self.number, self.of);
        self.assessment
            .header("qa-notes", Role::Judge, summary)
            .numbered(self.number)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = with_cast(self.assessment.prompt("qa-notes"), book, &self.assessment)?;
        Ok(prompt
            .essential("The text", &self.text)
            .json::<PartSummary>()
            .reply_words(400))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut notes: PartSummary = reply::json(reply)?;
        let invented = notes.check(&Quotes::new(&self.text))?;
        raise_holds(book, &self.assessment, &notes.real_people)?;
        Ok(QaRecord::amend(book, &self.assessment.subject, |record| {
            record.notes.insert(self.key, notes);
            record.amend_round(self.assessment.key, |round| {
                round.invented_quotes = round.invented_quotes.saturating_add(invented)
            });
        })?)
    }
}

struct StageB(Rc<Assessment>);

impl Step for StageB {
    fn header(&self) -> Header {
        self.0
            .header("qa-audit", Role::Judge, format!("Audit {}", self.0.subject))
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let assessment = &self.0;
        let asked = serde_json::to_value(&assessment.profile.assertions).unwrap_or_default();
        let prompt = assessment.prompt("qa-audit").var("assertions", asked);
        let prompt = with_cast(prompt, book, assessment)?;
        Ok(with_evidence(prompt, book, assessment)?.json::<QaAudit>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let assessment = &self.0;
        let mut audit: QaAudit = reply::json(reply)?;
        audit.check(
            &assessment.profile.assertions,
            &Quotes::new(&assessment.work.text),
        )?;
        raise_holds(book, assessment, &audit.real_people)?;
        Ok(store_judgment(
            self,
            Role::Judge,
            book,
            assessment,
            |round| round.audit = Some(audit),
        )?)
    }
}

struct Skeptic {
    assessment: Rc<Assessment>,
    seat: usize,
}

impl Step for Skeptic {
    fn header(&self) -> Header {
        let summary = format!(
            "Vote on {} as skeptic {} of {SKEPTICS}",
            self.assessment.subject, self.seat
        );
        self.assessment
            .header("qa-skeptic", Role::Skeptic, summary)
            .numbered(self.seat)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = self.assessment.prompt("qa-skeptic").var("seat", self.seat);
        Ok(with_evidence(prompt, book, &self.assessment)?
            .json::<Ballot>()
            .reply_words(600))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut ballot: Ballot = reply::json(reply)?;
        let invented = ballot.check(&Quotes::new(&self.assessment.work.text))?;
        Ok(store_judgment(
            self,
            Role::Skeptic,
            book,
            &self.assessment,
            |round| {
                round.ballots.insert(self.seat.to_string(), ballot);
                round.invented_quotes = round.invented_quotes.saturating_add(invented);
            },
        )?)
    }
}

/// Files a judgment, with whether its judge's window held every page.
fn store_judgment(
    step: &dyn Step,
    role: Role,
    book: &mut Book,
    assessment: &Assessment,
    judged: impl FnOnce(&mut QaRound),
) -> Result<()> {
    let packed = step
        .prompt(book)?
        .pack(book, task::window(book, role)?, &[])?;
    QaRecord::amend(book, &assessment.subject, |record| {
        record.amend_round(assessment.key, |round| {
            round.abridged |= (packed.left_out.iter()).any(|title| title.starts_with(MIDDLE));
            judged(round);
        });
    })
}

/// Adds what the book intends, what was measured, and the text itself.
fn with_evidence(prompt: Prompt, book: &Book, assessment: &Assessment) -> Result<Prompt> {
    let run = assessment.within().and_then(|whole| whole.run.as_ref());
    let intended = match assessment.subject.file() {
        Some(_) => run.map(|run| run.context.clone()).unwrap_or_default(),
        None => context::frozen(book)?,
    };
    let mut measured: String = (measure(&assessment.profile, &assessment.work.text).iter())
        .map(|row| format!("- {}: {} ({})\n", row.outcome(), row.says, row.actual))
        .collect();
    let pair = |id: &str| id.split('.').next()?.parse::<u32>().ok();
    let own_pair = assessment.subject.as_piece().and_then(|(_, id)| pair(id));
    for row in run.iter().flat_map(|run| &run.facts.validator_rows) {
        if row.pass != "true" && pair(&row.pair) == own_pair {
            let (check, actual, expected) = (&row.check, &row.actual, &row.expected);
            measured += &format!("- FLAG on its pair: {check} is {actual} (expected {expected})\n");
        }
    }
    let prompt = (prompt.var("intended", !intended.trim().is_empty()))
        .optional("What is intended (not evidence)", intended, Keep::Start)
        .optional("Measurements", measured, Keep::Start);
    let Some(abridged) = assessment.abridged() else {
        return Ok(prompt.essential("The text", &assessment.work.text));
    };

    let mut prompt = prompt
        .var("long", true)
        .essential("The text", abridged.opening);
    for (number, stretch) in (1..).zip(abridged.middle) {
        prompt = prompt.important(format!("{MIDDLE} ({number})"), stretch, Keep::Start);
    }
    prompt = prompt.essential("The text, to its end", abridged.ending);
    let parts = assessment.parts();
    let mut noted = Vec::new();
    for (number, (key, _)) in (1..).zip(&parts) {
        if let Some(notes) = assessment.record.notes.get(key) {
            let (of, most, least) = (parts.len(), &notes.most_alive, &notes.least_alive);
            let summary = &notes.summary;
            noted.push(format!(
                "Part {number} of {of}: {summary} Most alive: {most} Least: {least}\n"
            ));
        }
    }
    for (number, notes) in
        (1..).zip(noted.chunks(noted.len().div_ceil(pages::MIDDLE_PIECES).max(1)))
    {
        prompt = prompt.optional(
            format!("Readers' notes ({number})"),
            notes.concat(),
            Keep::Start,
        );
    }
    Ok(prompt)
}

fn with_cast(prompt: Prompt, book: &Book, assessment: &Assessment) -> Result<Prompt> {
    Ok(prompt.optional(
        "The declared cast",
        cast(book, assessment)?.join(", "),
        Keep::Start,
    ))
}

/// The names of the book's character files. A lone file declares no cast.
fn cast(book: &Book, assessment: &Assessment) -> Result<Vec<String>> {
    if assessment.subject.file().is_some() {
        return Ok(Vec::new());
    }
    let is_person = |file: &String| {
        let path = format!("{}/{file}", layout::CHARACTERS);
        path != layout::CHARACTER_INDEX && path != layout::RELATIONSHIPS
    };
    let files = book.list(layout::CHARACTERS)?.into_iter().filter(is_person);
    Ok(files
        .filter_map(|file| Some(file.strip_suffix(".md")?.replace('-', " ")))
        .collect())
}

/// A hold is stored as soon as it is heard, so that an edit before the verdict cannot clear it.
fn raise_holds(book: &mut Book, assessment: &Assessment, suspicions: &[Suspicion]) -> Result<()> {
    let cast = cast(book, assessment)?;
    HumanHolds::amend(book, |holds| {
        for seen in suspicions {
            holds.raise(seen, &cast, assessment.subject.file(), assessment.key.text);
        }
    })
}
