//! Carries out what readers of the whole book have asked of one written chapter, and of no other.

use super::PipelineRecord;
use crate::book::annotation::Annotation;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::prompt::patch::Patch;
use crate::stages::revision::EditOrigin;
use crate::stages::revision::editing::{self, EditPurpose};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::one_line;

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let record = PipelineRecord::of(book, chapter)?;
    Ok(match record.requests.is_empty() {
        true => Progress::Settled,
        false => Progress::step(BackEdit {
            chapter,
            round: record.back_edits.saturating_add(1),
            requests: record.requests.clone(),
        }),
    })
}

/// The requests that still wait for the editor.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    Ok(PipelineRecord::of(book, chapter)?.requests.clone())
}

struct BackEdit {
    chapter: u32,
    round: u32,
    requests: Vec<Annotation>,
}

impl Step for BackEdit {
    fn header(&self) -> Header {
        let summary = format!("Make the readers' changes to chapter {}", self.chapter);
        Header::new("back-edit", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.round)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let requests = self.requests.iter().map(|request| {
            let (quote, fix, problem) = (&request.quote, &request.fix, &request.problem);
            one_line(&format!("At \"{quote}\": {fix} Because: {problem}"))
        });
        let prompt = editing::prompt(book, "back-edit", self.chapter)?;
        Ok(prompt
            .essential("The changes asked for", editing::numbered(requests))
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        // A judge of one passage cannot see what the whole book needed, so only the gate checks these.
        let purposes = self.requests.iter().map(|request| EditPurpose {
            reason: one_line(&request.fix),
            exempt: true,
        });
        let purposes = Vec::from_iter(purposes);
        editing::propose(book, self.chapter, EditOrigin::BackEdit, &purposes, raw)?;
        Ok(PipelineRecord::amend(book, self.chapter, |record| {
            record.requests.clear();
            record.back_edits = self.round;
        })?)
    }
}
