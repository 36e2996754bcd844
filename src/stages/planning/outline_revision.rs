//! The outline's entries are written again, a batch at a time, to mend what its review found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::Plan;
use super::form;
use super::outline::{BATCH, Batch, Planned, entry_words};
use super::outline_review::entries;
use super::record::{Finding, Planning};
use super::treatment::{self, NewEnding};
use crate::book::{Book, Role, chapter_list};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt};
use crate::stages::context::outline::Outline;
use crate::task::{Header, Refusal, Step};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    chapters: Vec<Planned>,
    treatment: Option<NewEnding>,
}

pub struct Revision(pub Batch);

impl Revision {
    /// Whether these chapters may change how the treatment ends.
    fn may_amend(&self, book: &Book) -> Result<bool> {
        let is_near_end = self.0.ends().1 + BATCH as u32 > self.0.schedule.chapters();
        Ok(is_near_end && treatment::is_ours(book)?)
    }
}

impl Step for Revision {
    fn header(&self) -> Header {
        let summary = format!("Revise the outline of {}", chapter_list(&self.0.numbers));
        Header::new("outline-revision", Role::Architect, summary).numbered(self.0.ends().0)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (batch, planning, outline) = (&self.0, Planning::of(book)?, Outline::of(book)?);
        let (numbers, (first, last)) = (&batch.numbers, batch.ends());
        let latest = planning.review.rounds_begun().last().into_iter().flatten();
        let findings = latest.filter(|found| found.chapters.iter().any(|n| numbers.contains(n)));
        let findings = markdown::bullets(findings.map(Finding::line));
        let before = entries(&outline, first.saturating_sub(BATCH as u32)..first);
        let others = (first..=last + BATCH as u32).filter(|n| !numbers.contains(n));
        let others = entries(&outline, others);
        let old = entries(&outline, numbers.iter().copied());
        let slots = numbers.iter().map(|&n| batch.slot(n, None, false));
        let plans = &[Plan::TreatmentIfRoom, Plan::CastList];
        let words = entry_words(book) + 20;
        Ok((batch.assignment.prompt(book, "outline-revision", plans)?)
            .optional("Earlier chapters, which stand", before, Keep::End)
            .essential("The entries to revise", old)
            .optional("Other chapters, which stand", others, Keep::Start)
            .essential("Findings", findings)
            .essential("Chapters to plan", markdown::bullets(slots))
            .var("may_amend", self.may_amend(book)?)
            .var("entry_words", words)
            .reply_words(words * numbers.len() + 200)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        if let Some(ending) = &reply.treatment {
            if !self.may_amend(book)? {
                return Err(Refusal::because(
                    "The treatment's ending stands. Agree with it, and give null under `treatment`.",
                ));
            }
            treatment::amend_ending(book, ending)?;
        }
        self.0.write(book, reply.chapters)?;
        Ok(Planning::amend(book, |planning| {
            (planning.review.to_revise).retain(|number| !self.0.numbers.contains(number));
        })?)
    }
}
