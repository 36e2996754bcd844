//! The editor's answer to the critic's last pass.

use super::findings::{self, Finding, Severity};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::prompt::patch::Patch;
use crate::stages::drafting::record::{CriticLoop, Record};
use crate::stages::revision::Origin;
use crate::stages::revision::editing::{self, Purpose};
use crate::task::{Header, Refusal, Step};
use crate::text::one_line;

pub struct Mend {
    pub chapter: u32,
    pub so_far: CriticLoop,
}

impl Step for Mend {
    fn header(&self) -> Header {
        let summary = format!("Mend what the critic found in chapter {}", self.chapter);
        let header = Header::new("critic-edit", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.so_far.passes);
        if self.so_far.edits == 0 {
            header
        } else {
            header.numbered("again")
        }
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let findings = findings::to_mend(&self.so_far.findings)
            .into_iter()
            .map(|finding| {
                let Finding {
                    quote,
                    problem,
                    fix,
                    severity,
                    ..
                } = finding;
                one_line(&format!(
                    "{}, at \"{quote}\". {problem} Suggested: {fix}",
                    severity.name()
                ))
            });
        Ok(editing::prompt(book, "critic-edit", self.chapter)?
            .essential("The critic's findings", editing::numbered(findings))
            .var("again", self.so_far.edits > 0)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let purposes = findings::to_mend(&self.so_far.findings)
            .into_iter()
            .map(|finding| Purpose {
                reason: one_line(&finding.problem),
                exempt: finding.severity == Severity::Blocker || finding.contradicts.is_some(),
            });
        editing::propose(
            book,
            self.chapter,
            Origin::Critic,
            &purposes.collect::<Vec<_>>(),
            raw,
        )?;
        Ok(Record::amend(book, self.chapter, |record| {
            record.critic.edits += 1
        })?)
    }
}
