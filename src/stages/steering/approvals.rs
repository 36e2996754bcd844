//! The pauses that the author has asked for, and their answers.
//!
//! A pause is recorded when the work reaches it. From then on it holds the whole book, so that an
//! edit by hand starts no task, and can itself be approved.

use serde::{Deserialize, Serialize};

use super::directions::{self, Answer, Direction};
use super::{consent, notes, pick};
use crate::book::author_notes::Milestone;
use crate::book::state::Phase;
use crate::book::{Book, Pause, layout, replaced};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::planning;
use crate::task::{Decision, DecisionKind, Header, Progress, job};
use crate::text::{self, listed};

pub const RECORD: &str = ".novel/approvals.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Approvals {
    asked: Option<Point>,
    approved: Vec<Point>,
}

/// A place at which the work may pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Point {
    pub after: Milestone,
    pub chapter: Option<u32>,
}

impl Point {
    /// As `novel approve` names it.
    fn subject(self) -> String {
        match self.chapter {
            Some(chapter) => format!("chapter-{chapter}"),
            None => self.after.to_string(),
        }
    }

    fn described(self) -> String {
        match self.chapter {
            Some(chapter) => format!("chapter {chapter}"),
            None => format!("the {}", self.after),
        }
    }

    /// Whether the author wants to see it, and the book has not gone past it.
    fn is_wanted(self, book: &Book) -> Result<bool> {
        let (pauses, phase) = (&book.config().approve, book.state().phase.current);
        Ok(match (self.after, self.chapter) {
            (Milestone::Premise, _) => pauses.contains(&Pause::Plan) && phase == Phase::Premise,
            (Milestone::Outline, _) => {
                pauses.contains(&Pause::Plan) && phase == Phase::ChapterPlanning
            }
            (Milestone::Chapter, Some(chapter)) if pauses.contains(&Pause::Chapter) => {
                let meta = book.meta(chapter)?;
                let is_authors = meta.imported || meta.locked;
                !is_authors && !book.is_flagged(chapter) && book.draft(chapter)?.has_prose()
            }
            (Milestone::Chapter, _) => false,
        })
    }

    fn pages(self, book: &Book) -> Result<Vec<String>> {
        let mut pages = match (self.after, self.chapter) {
            (_, Some(chapter)) => vec![layout::draft(chapter)],
            (Milestone::Premise, _) => vec![layout::PREMISE.to_owned()],
            _ => vec![layout::OUTLINE.to_owned()],
        };
        if self.chapter.is_none() && book.has_text(layout::TREATMENT)? {
            pages.push(layout::TREATMENT.to_owned());
        }
        Ok(pages.iter().map(|page| layout::shown(page)).collect())
    }
}

/// Makes these the book's pauses, until it is given others.
pub fn set(book: &mut Book, pauses: &[Pause]) -> Result<()> {
    // `none` cancels whatever was given before it.
    let pauses = (pauses.rsplit(|it| *it == Pause::None).next()).unwrap_or_default();
    let present = book.config().approve.iter();
    if present.filter(|it| **it != Pause::None).eq(pauses) {
        return Ok(());
    }
    book.set_config("approve", &listed(pauses))?;
    directions::record(book, Direction::Pause(pauses.to_vec()))
}

/// To be asked when a phase of planning has no task left.
pub fn after_phase(book: &Book) -> Result<Progress> {
    let after = match book.state().phase.current {
        Phase::Premise => Milestone::Premise,
        _ => Milestone::Outline,
    };
    let chapter = None;
    reach(book, Point { after, chapter })
}

/// To be asked when the chapter's prose is as the pipeline will leave it.
pub fn after_chapter(book: &Book, chapter: u32) -> Result<Progress> {
    let (after, chapter) = (Milestone::Chapter, Some(chapter));
    reach(book, Point { after, chapter })
}

fn reach(book: &Book, point: Point) -> Result<Progress> {
    if !point.is_wanted(book)? || book.record::<Approvals>(RECORD)?.approved.contains(&point) {
        return Ok(Progress::Settled);
    }
    let summary = format!("Pause for you to read {}", point.described());
    let header = Header::mechanical("pause", summary).numbered(point.after);
    let header = point.chapter.into_iter().fold(header, Header::chapter);
    Ok(Progress::mechanical(header, move |book| {
        book.amend_record(RECORD, |all: &mut Approvals| all.asked = Some(point))
    }))
}

fn asked(book: &Book) -> Result<Option<Point>> {
    match book.record::<Approvals>(RECORD)?.asked {
        Some(point) if point.is_wanted(book)? => Ok(Some(point)),
        _ => Ok(None),
    }
}

/// Lets the work go on, until it comes to the same point again.
pub(super) fn ask_later(book: &mut Book) -> Result<()> {
    match book.record::<Approvals>(RECORD)?.asked {
        Some(_) => book.amend_record(RECORD, |all: &mut Approvals| all.asked = None),
        None => Ok(()),
    }
}

pub(super) fn decision(book: &Book) -> Result<Option<Decision>> {
    let Some(point) = asked(book)? else {
        return Ok(None);
    };
    let subject = point.subject();
    let mut lines = vec![format!(
        "{} is ready for you to read, in {}. Change what you like there, and approve it; or have \
         it done again with a note.",
        text::capitalised(&point.described()),
        point.pages(book)?.join(" and ")
    )];
    if point.after == Milestone::Premise {
        let decided = planning::amend::decided(book)?;
        let lead = "Where you were silent, the planner decided:";
        lines.extend((!decided.is_empty()).then(|| lead.to_owned()));
        lines.extend(decided.iter().map(|it| format!("- {it}")));
    }
    let mut commands = vec![
        Command::Approve(subject.as_str().into()),
        Command::ApproveRedo(subject.as_str().into()),
    ];
    let offers = pick::offers(book, point)?;
    if !offers.is_empty() {
        lines.push("You may also pick another of the candidates, by its number:".to_owned());
        lines.extend((1..).zip(&offers).map(|(n, it)| format!("{n}. {it}")));
        commands.push(Command::ApprovePick(subject.as_str().into()));
    }
    Ok(Some(Decision {
        chapter: point.chapter,
        ..Decision::new(DecisionKind::Approval, subject, lines.join("\n"), commands)
    }))
}

/// All that `novel approve` can answer, whatever other work the planner has in hand.
pub fn waiting(book: &Book) -> Result<Vec<Decision>> {
    let mut decisions = super::blocking(book, &job::book_options(book)?)?;
    decisions.extend(consent::missed(book)?);
    Ok(decisions)
}

/// What an answer did.
#[derive(Debug, Serialize)]
pub struct Answered {
    pub subject: String,
    pub answer: Answer,
    #[serde(skip)]
    pub message: String,
}

/// Answers the decision on `subject`, or with none, the only one that waits.
pub fn answer(book: &mut Book, subject: Option<&str>, answer: &Answer) -> Result<Answered> {
    let decision = chosen(waiting(book)?, subject)?;
    let point = asked(book)?.filter(|_| decision.kind == DecisionKind::Approval);
    let message = match (point, answer) {
        (None, Answer::Approve) => consent::approve(book, &decision)?,
        (None, _) => {
            let withdraw = Command::NoteWithdraw(decision.subject.as_str().into());
            let hint = format!("Approve it, or run `{withdraw}` and give another note.");
            let message = "a note has no candidates, and cannot be sent back";
            return Err(Error::usage(message, hint));
        }
        (Some(point), answer) => {
            ask_later(book)?;
            answer_at(book, point, answer)?
        }
    };
    book.log(format!("approve: {message}"));
    let (subject, answer) = (decision.subject, answer.clone());
    let direction = Direction::Answer {
        subject: subject.clone(),
        answer: answer.clone(),
    };
    directions::record(book, direction)?;
    Ok(Answered {
        subject,
        answer,
        message,
    })
}

fn answer_at(book: &mut Book, point: Point, answer: &Answer) -> Result<String> {
    let what = text::capitalised(&point.described());
    Ok(match answer {
        Answer::Redo(text) => {
            let id = notes::redo(book, text, point.after, point.chapter)?;
            format!("{what} will be done again with your {id}, and shown to you once more.")
        }
        Answer::Pick(number) => {
            pick::take(book, point, *number)?;
            let mut said = replaced::notices_blaming(book, "That has")?;
            said.insert(
                0,
                format!("{what} will follow candidate {number}, and be shown to you once more."),
            );
            said.join(" ")
        }
        Answer::Approve => {
            if point.after == Milestone::Outline {
                planning::amend::adopt_outline(book)?;
                notes::forget_cut_chapters(book)?;
            }
            // What a model then adds would otherwise pass as approved.
            if point.chapter.is_none() && planning::work(book)?.needs_model() {
                return Ok(format!(
                    "{what} now lacks something that the next steps need. It will be completed, \
                     and shown to you once more."
                ));
            }
            book.amend_record(RECORD, |all: &mut Approvals| all.approved.push(point))?;
            format!("{what} is approved.")
        }
    })
}

fn chosen(mut waiting: Vec<Decision>, subject: Option<&str>) -> Result<Decision> {
    let names = listed(waiting.iter().map(|decision| &decision.subject));
    if waiting.is_empty() {
        let (status, run) = (Command::Status, Command::RunApprove);
        let hint = format!("`{status}` shows what comes next, and `{run}` asks for pauses.");
        return Err(Error::refused("nothing waits for your approval", hint));
    }
    let hint = format!("Name one of those that wait: {names}.");
    if let Some(subject) = subject {
        let message = format!(
            "{:?} does not wait for approval",
            text::shortened(subject, 40)
        );
        let found = waiting.into_iter().find(|it| it.subject == subject);
        return found.ok_or_else(|| Error::usage(message, hint));
    }
    let holds_the_book = waiting.iter().any(|decision| decision.blocking);
    waiting.retain(|decision| decision.blocking == holds_the_book);
    match (waiting.pop(), waiting.is_empty()) {
        (Some(only), true) => Ok(only),
        _ => Err(Error::usage("several things wait for your approval", hint)),
    }
}
