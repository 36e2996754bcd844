//! The judges who come after the seal: readers of a long work's parts, Stage B, and the skeptics.
//! No skeptic is shown the first read, Stage B or another skeptic.

use std::rc::Rc;

use super::Inquiry;
use super::first_read::{self, Blind};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::qa::case::Round;
use crate::stages::qa::holds::Holds;
use crate::stages::qa::judgment::{Audit, Ballot, Notes, SKEPTICS, Suspicion};
use crate::stages::qa::measure::measure;
use crate::stages::qa::{Case, pages};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, Quotes};

/// Every open task has its prompt built whenever the planner is asked.
const PARTS_AT_ONCE: usize = 8;
const MIDDLE: &str = "The text, continued";

/// The judges who are still to be heard. No other step is built until the first read is sealed.
pub fn progress(inquiry: &Rc<Inquiry>) -> Progress {
    if let Blind::Due(step) = first_read::of_opening(inquiry) {
        return Progress::step(step);
    }
    let round = inquiry.round();
    let steps: Vec<Box<dyn Step>> = if round.is_none_or(|round| round.audit.is_none()) {
        let parts = unread_parts(inquiry);
        if parts.is_empty() {
            vec![Box::new(StageB(inquiry.clone()))]
        } else {
            parts
        }
    } else {
        let voted =
            |seat: &usize| round.is_some_and(|round| round.ballots.contains_key(&seat.to_string()));
        let skeptic = |seat| {
            Box::new(Skeptic {
                inquiry: inquiry.clone(),
                seat,
            }) as Box<dyn Step>
        };
        (1..=SKEPTICS)
            .filter(|seat| !voted(seat))
            .map(skeptic)
            .collect()
    };
    if steps.is_empty() {
        Progress::Settled
    } else {
        Progress::Work(steps)
    }
}

fn unread_parts(inquiry: &Rc<Inquiry>) -> Vec<Box<dyn Step>> {
    let parts = inquiry.parts();
    let unread = (1..)
        .zip(&parts)
        .filter(|(_, (key, _))| !inquiry.case.notes.contains_key(key));
    let reader = |(number, (key, text)): (usize, &(Fingerprint, &str))| {
        let (inquiry, text) = (inquiry.clone(), (*text).to_owned());
        Box::new(PartReader {
            inquiry,
            number,
            of: parts.len(),
            key: *key,
            text,
        }) as Box<dyn Step>
    };
    unread.take(PARTS_AT_ONCE).map(reader).collect()
}

struct PartReader {
    inquiry: Rc<Inquiry>,
    number: usize,
    of: usize,
    key: Fingerprint,
    text: String,
}

impl Step for PartReader {
    fn header(&self) -> Header {
        let summary = format!("Take notes on part {} of {} for QA", self.number, self.of);
        self.inquiry
            .header("qa-notes", Role::Judge, summary)
            .numbered(self.number)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = with_cast(self.inquiry.prompt("qa-notes"), book, &self.inquiry)?;
        Ok(prompt
            .essential("The text", &self.text)
            .json::<Notes>()
            .reply_words(400))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut notes: Notes = reply::json(reply)?;
        let invented = notes.check(&Quotes::new(&self.text))?;
        raise_holds(book, &self.inquiry, &notes.real_people)?;
        Ok(Case::amend(book, &self.inquiry.subject, |case| {
            case.notes.insert(self.key, notes);
            case.amend_round(self.inquiry.key, |round| {
                round.invented_quotes = round.invented_quotes.saturating_add(invented)
            });
        })?)
    }
}

struct StageB(Rc<Inquiry>);

impl Step for StageB {
    fn header(&self) -> Header {
        self.0
            .header("qa-audit", Role::Judge, format!("Audit {}", self.0.subject))
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let inquiry = &self.0;
        let asked = inquiry.profile.assertions.iter();
        let asked: Vec<_> = asked
            .map(|a| serde_json::json!({"id": a.id, "says": a.says}))
            .collect();
        let prompt = with_cast(
            inquiry.prompt("qa-audit").var("assertions", asked),
            book,
            inquiry,
        )?;
        Ok(with_evidence(prompt, book, inquiry)?.json::<Audit>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let inquiry = &self.0;
        let mut audit: Audit = reply::json(reply)?;
        audit.check(
            &inquiry.profile.assertions,
            &Quotes::new(&inquiry.work.text),
        )?;
        raise_holds(book, inquiry, &audit.real_people)?;
        Ok(record(self, Role::Judge, book, inquiry, |round| {
            round.audit = Some(audit)
        })?)
    }
}

struct Skeptic {
    inquiry: Rc<Inquiry>,
    seat: usize,
}

impl Step for Skeptic {
    fn header(&self) -> Header {
        let summary = format!(
            "Vote on {} as skeptic {} of {SKEPTICS}",
            self.inquiry.subject, self.seat
        );
        self.inquiry
            .header("qa-skeptic", Role::Skeptic, summary)
            .numbered(self.seat)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = self.inquiry.prompt("qa-skeptic").var("seat", self.seat);
        Ok(with_evidence(prompt, book, &self.inquiry)?
            .json::<Ballot>()
            .reply_words(600))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut ballot: Ballot = reply::json(reply)?;
        let invented = ballot.check(&Quotes::new(&self.inquiry.work.text))?;
        Ok(record(self, Role::Skeptic, book, &self.inquiry, |round| {
            round.ballots.insert(self.seat.to_string(), ballot);
            round.invented_quotes = round.invented_quotes.saturating_add(invented);
        })?)
    }
}

/// Files a judgment, with whether its judge's window held every page.
fn record(
    step: &dyn Step,
    role: Role,
    book: &mut Book,
    inquiry: &Inquiry,
    judged: impl FnOnce(&mut Round),
) -> Result<()> {
    let packed = step
        .prompt(book)?
        .pack(book, task::window(book, role)?, &[])?;
    Case::amend(book, &inquiry.subject, |case| {
        case.amend_round(inquiry.key, |round| {
            round.abridged |= packed
                .left_out
                .iter()
                .any(|title| title.starts_with(MIDDLE));
            judged(round);
        });
    })
}

/// Adds what the book intends, what was measured, and the text itself.
fn with_evidence(prompt: Prompt, book: &Book, inquiry: &Inquiry) -> Result<Prompt> {
    let intended = match inquiry.subject.file() {
        Some(_) => String::new(),
        None => context::frozen(book)?,
    };
    let measured: String = (measure(&inquiry.profile, &inquiry.work.text).iter())
        .map(|row| format!("- {}: {} ({})\n", row.outcome(), row.says, row.actual))
        .collect();
    let prompt = (prompt.var("intended", !intended.trim().is_empty()))
        .optional("What is intended (not evidence)", intended, Keep::Start)
        .optional("Measurements", measured, Keep::Start);
    let Some(spread) = inquiry.spread() else {
        return Ok(prompt.essential("The text", &inquiry.work.text));
    };

    let mut prompt = prompt
        .var("long", true)
        .essential("The text", spread.opening);
    for (number, stretch) in (1..).zip(spread.middle) {
        prompt = prompt.important(format!("{MIDDLE} ({number})"), stretch, Keep::Start);
    }
    prompt = prompt.essential("The text, to its end", spread.ending);
    let parts = inquiry.parts();
    let noted = (1..)
        .zip(&parts)
        .filter_map(|(number, (key, _)): (usize, _)| {
            let Notes {
                summary,
                most_alive,
                least_alive,
                ..
            } = inquiry.case.notes.get(key)?;
            let of = parts.len();
            Some(format!(
                "Part {number} of {of}: {summary} Most alive: {most_alive} Least: {least_alive}\n"
            ))
        });
    let noted: Vec<String> = noted.collect();
    for (number, notes) in (1..).zip(noted.chunks(noted.len().div_ceil(pages::STRETCHES).max(1))) {
        prompt = prompt.optional(
            format!("Readers' notes ({number})"),
            notes.concat(),
            Keep::Start,
        );
    }
    Ok(prompt)
}

fn with_cast(prompt: Prompt, book: &Book, inquiry: &Inquiry) -> Result<Prompt> {
    Ok(prompt.optional(
        "The declared cast",
        cast(book, inquiry)?.join(", "),
        Keep::Start,
    ))
}

/// The names of the book's character files. A lone file declares no cast.
fn cast(book: &Book, inquiry: &Inquiry) -> Result<Vec<String>> {
    if inquiry.subject.file().is_some() {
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

/// A hold is stored as soon as it is heard, so an edit before the verdict cannot shake it off.
fn raise_holds(book: &mut Book, inquiry: &Inquiry, suspicions: &[Suspicion]) -> Result<()> {
    let cast = cast(book, inquiry)?;
    Holds::amend(book, |holds| {
        for seen in suspicions {
            holds.raise(seen, &cast, inquiry.subject.file(), inquiry.key.text);
        }
    })
}
