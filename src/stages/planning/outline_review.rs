//! A fresh reader criticises the outline before any prose is paid for, a part at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::outline::{BATCH, Batch};
use super::outline_revision::Revision;
use super::record::{Finding, Planning};
use super::schedule::Schedule;
use super::{form, sequences, treatment};
use crate::book::{Book, Role, chapter_list};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Problems, Prompt, material};
use crate::stages::context::outline::Outline;
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::Quotes;

const PAGE: &str = "plan/outline-review.md";
/// A part's entries, at about 250 tokens each, then fill a quarter of the window.
const WINDOW_PER_CHAPTER: usize = 1_000;
const MOST_CHAPTERS: usize = 40;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    findings: Vec<Finding>,
}

/// The next reading or revision of a whole outline. Only entries that stand as a model wrote them
/// are revised.
pub fn progress(book: &Book, assignment: &Assignment) -> Result<Progress> {
    let (planning, outline) = (Planning::of(book)?, Outline::of(book)?);
    let is_ours = |number: &u32| outline.entry(*number).is_some_and(|e| planning.wrote(e));
    let review = &planning.review;
    let numbers = Vec::from_iter(review.to_revise.iter().copied().filter(is_ours).take(BATCH));
    let (assignment, schedule) = (assignment.clone(), Schedule::of(book)?);
    if !numbers.is_empty() {
        let batch = Batch::again(assignment, schedule, numbers);
        return Ok(Progress::step(Revision(batch)));
    }
    let chapters = schedule.chapters();
    let first = (review.read_to + 1..=chapters).find(is_ours);
    let is_due = review.rounds.len() < book.config().effort.outline_reviews()
        && (review.rounds.last()).is_none_or(|findings| !findings.is_empty());
    let Some(first) = first.filter(|_| is_due) else {
        return Ok(Progress::Settled);
    };
    let size = (task::window(book, Role::Critic)? / WINDOW_PER_CHAPTER).clamp(1, MOST_CHAPTERS);
    let last = chapters.min(first + size as u32 - 1);
    Ok(Progress::step(Reading {
        assignment,
        round: review.rounds.len() + 1,
        first,
        last,
        chapters,
        ends_round: !(last + 1..=chapters).any(|number| is_ours(&number)),
    }))
}

/// The entries of these chapters, whole.
pub fn entries(outline: &Outline, numbers: impl IntoIterator<Item = u32>) -> String {
    let entries = numbers.into_iter().filter_map(|n| outline.entry(n));
    material::join(&Vec::from_iter(entries.map(|entry| entry.text.as_str())))
}

struct Reading {
    assignment: Assignment,
    round: usize,
    first: u32,
    last: u32,
    chapters: u32,
    ends_round: bool,
}

impl Reading {
    fn numbers(&self) -> Vec<u32> {
        (self.first..=self.last).collect()
    }

    fn most_findings(&self) -> usize {
        4 + self.numbers().len() / BATCH
    }

    /// Refuses a finding that quotes what is not there, or that no chapter here could mend.
    fn check(&self, findings: &[Finding], shown: &str) -> Result<(), Problems> {
        let (quotes, numbers) = (Quotes::new(shown), self.numbers());
        let mut problems = Problems::default();
        for (index, finding) in findings.iter().enumerate() {
            if !quotes.contains(&finding.quote) {
                problems.push(format!(
                    "`findings[{index}].quote` is not in \"The outline\". Copy a few words exactly."
                ));
            }
            if !finding.chapters.iter().any(|n| numbers.contains(n)) {
                problems.push(format!(
                    "`findings[{index}].chapters` must say which of {} should change.",
                    chapter_list(&numbers)
                ));
            }
        }
        problems.check()
    }
}

impl Step for Reading {
    fn header(&self) -> Header {
        let summary = format!("Criticise the outline of {}", chapter_list(&self.numbers()));
        let header = Header::new("outline-review", Role::Critic, summary).clean_context();
        header.numbered(self.round).numbered(self.first)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let outline = Outline::of(book)?;
        let outcomes = |numbers: std::ops::Range<u32>| -> String {
            let entries = numbers.filter_map(|number| outline.entry(number));
            entries.map(super::outline::outcome_line).collect()
        };
        let plans = &[Plan::TreatmentIfRoom];
        let sequence = sequences::around(book, self.first, self.last)?;
        let later = outcomes(self.last + 1..self.chapters + 1);
        Ok((self.assignment.prompt(book, "outline-review", plans)?)
            .important("The course of the story here", sequence, Keep::Start)
            .important("Earlier chapters", outcomes(1..self.first), Keep::End)
            .essential("The outline", entries(&outline, self.numbers()))
            .optional("Later chapters", later, Keep::Start)
            .var("first", self.first)
            .var("last", self.last)
            .var("chapters", self.chapters)
            .var("most_findings", self.most_findings())
            .var("may_amend", treatment::is_ours(book)?)
            .reply_words(110 * self.most_findings())
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Reply { mut findings } = form::read(reply)?;
        findings.truncate(self.most_findings());
        self.check(&findings, &entries(&*Outline::of(book)?, self.numbers()))?;
        for finding in &mut findings {
            let named = std::mem::replace(&mut finding.chapters, self.numbers());
            finding.chapters.retain(|number| named.contains(number));
        }
        let mut to_revise = self.numbers();
        to_revise.retain(|n| findings.iter().any(|finding| finding.chapters.contains(n)));
        Planning::amend(book, |planning| {
            let review = &mut planning.review;
            review.to_revise = to_revise;
            review.read_to = self.last;
            review.findings.extend(findings);
            if self.ends_round {
                review.read_to = 0;
                review.rounds.push(std::mem::take(&mut review.findings));
            }
        })?;
        Ok(write_page(book)?)
    }
}

fn write_page(book: &mut Book) -> Result<()> {
    let planning = Planning::of(book)?;
    let rounds = (1..).zip(planning.review.rounds_begun());
    let rounds = Vec::from_iter(rounds.map(|(number, findings)| {
        let body = match findings.is_empty() {
            true => "No fault was found.".to_owned(),
            false => markdown::bullets(findings.iter().map(Finding::line)),
        };
        (format!("Reading {number}"), body)
    }));
    let sections = Vec::from_iter(rounds.iter().map(|(title, body)| (title.as_str(), body)));
    book.write(PAGE, markdown::page("Review of the outline", &sections))
}
