//! One pass of the critic, and the notes and record that it leaves.

use super::findings::{self, Critique};
use super::{MOST_PASSES, end, page};
use crate::book::annotation::{Annotation, Severity};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::continuity::{self, Claim, StoryBible};
use crate::stages::drafting::record::{CriticLoop, PipelineRecord};
use crate::task::{Header, Refusal, Step, receipts};
use crate::text;

pub struct Criticise {
    pub chapter: u32,
    pub pass: u32,
}

impl Step for Criticise {
    fn header(&self) -> Header {
        let summary = format!(
            "Criticise chapter {} (pass {} of at most {MOST_PASSES})",
            self.chapter, self.pass
        );
        Header::new("critique", Role::Critic, summary)
            .chapter(self.chapter)
            .numbered(self.pass)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let earlier = StoryBible::before(book, self.chapter)?;
        Ok(Prompt::new("critique")
            .background(context::frozen(book)?)
            .optional(
                "What this chapter is for",
                context::outline_entry(book, self.chapter)?.unwrap_or_default(),
                Keep::Start,
            )
            .optional(
                "The story so far",
                continuity::summaries(&earlier),
                Keep::End,
            )
            .important(
                "Recorded facts",
                continuity::facts_section(book, self.chapter)?,
                Keep::Start,
            )
            .essential(
                "The chapter",
                text::without_notes(&book.draft(self.chapter)?.source),
            )
            .var("chapter", self.chapter)
            .var("most", findings::MOST_FINDINGS)
            .json::<Critique>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Critique { findings } = reply::json(raw)?;
        if findings.is_empty() && !receipts::was_sent_back(book, &self.header().name)? {
            return Err(Refusal::because(
                "No chapter is faultless. Read it again, and name its weakest place.",
            ));
        }
        let (chapter, draft) = (self.chapter, book.draft(self.chapter)?);
        let (findings, dropped) = findings::verified(findings, &draft.source)?;
        let mut findings = Vec::from_iter(findings.into_iter().map(Annotation::from));
        for finding in &mut findings {
            cite_fact(book, chapter, finding)?;
        }
        findings.sort_by_key(|finding| finding.severity);
        let notes = page::render(chapter, self.pass, &findings, dropped);
        book.write(&page::path(chapter), &notes)?;

        let earlier = if self.pass == 1 {
            0
        } else {
            PipelineRecord::of(book, chapter)?.critic.clean_in_a_row
        };
        let clean = !findings.iter().any(|finding| finding.severity.is_serious());
        let clean_in_a_row = if clean { earlier.saturating_add(1) } else { 0 };
        let converged =
            i64::from(clean_in_a_row) >= book.state().drafting.critic.convergence_target.max(1);
        self.show_in_state(book, clean_in_a_row, &findings);
        let judged = Some(draft.fingerprint());
        let critic = CriticLoop {
            passes: self.pass,
            clean_in_a_row,
            judged,
            findings,
            page: Some(text::Fingerprint::of(&notes)),
            edits: 0,
            ended: false,
        };
        PipelineRecord::amend(book, chapter, |record| record.critic = critic)?;
        if converged || self.pass >= MOST_PASSES {
            end(book, chapter)?;
        }
        Ok(())
    }
}

/// A true contradiction is serious, and cites both passages; a false one loses its claim.
fn cite_fact(book: &Book, chapter: u32, finding: &mut Annotation) -> Result<()> {
    let Some(fact) = finding.contradicts.take() else {
        return Ok(());
    };
    let claim = Claim {
        fact,
        quote: finding.quote.clone(),
        why: finding.problem.clone(),
    };
    if let Some(found) = continuity::verify(book, chapter, &claim)? {
        finding.problem += &format!(
            " Chapter {} has: \"{}\"",
            found.fact_chapter, found.fact_quote
        );
        finding.severity = finding.severity.min(Severity::Major);
        finding.contradicts = Some(found.fact_id);
    }
    Ok(())
}

impl Criticise {
    fn show_in_state(&self, book: &mut Book, clean_in_a_row: u32, findings: &[Annotation]) {
        let state = book.state_mut();
        if state.drafting.current_chapter != i64::from(self.chapter) {
            state.set_cursor(self.chapter, 0, 0);
        }
        // The state may not claim more clean passes than it has chapters with words.
        let drafted = state.word_counts.drafted();
        let critic = &mut state.drafting.critic;
        critic.pass = self.pass.into();
        critic.consecutive_clean = i64::from(clean_in_a_row).min(drafted);
        critic.last_finding_counts = findings::counts(findings);
    }
}
