//! The editor's answer to the critic's last pass.

use super::findings;
use crate::book::annotation::Severity;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::prompt::patch::Patch;
use crate::stages::drafting::record::{CriticLoop, PipelineRecord};
use crate::stages::revision::EditOrigin;
use crate::stages::revision::editing::{self, EditPurpose};
use crate::task::{Header, Refusal, Step};
use crate::text::one_line;

pub struct EditForCritic {
    pub chapter: u32,
    pub so_far: CriticLoop,
}

impl Step for EditForCritic {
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
        let findings = findings::for_editor(&self.so_far.findings).map(|finding| {
            let (severity, quote) = (finding.severity, &finding.quote);
            let (problem, fix) = (&finding.problem, &finding.fix);
            one_line(&format!(
                "{severity}, at \"{quote}\". {problem} Suggested: {fix}"
            ))
        });
        Ok(editing::prompt(book, "critic-edit", self.chapter)?
            .essential("The critic's findings", editing::numbered(findings))
            .var("again", self.so_far.edits > 0)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let purposes = findings::for_editor(&self.so_far.findings).map(|finding| EditPurpose {
            reason: one_line(&finding.problem),
            exempt: finding.severity == Severity::Blocker || finding.contradicts.is_some(),
        });
        let purposes = Vec::from_iter(purposes);
        editing::propose(book, self.chapter, EditOrigin::Critic, &purposes, raw)?;
        Ok(PipelineRecord::amend(book, self.chapter, |record| {
            record.critic.edits += 1
        })?)
    }
}
