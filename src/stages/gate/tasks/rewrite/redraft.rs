//! The writer's part of a rewrite: the whole chapter again, to its new plan.

use super::RewriteInputs;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::gate::history::{ChapterPlan, Cycle};
use crate::stages::gate::tasks::plan;
use crate::stages::gate::{CycleOpening, GateState, History};
use crate::stages::revision;
use crate::stages::revision::edit_log::{EditLog, EditOrigin};
use crate::task::{Header, Refusal, Step};
use crate::text;

pub(super) struct Redraft(pub RewriteInputs);

impl Step for Redraft {
    fn header(&self) -> Header {
        let summary = format!("Write chapter {} again", self.0.chapter);
        let header = self.0.header("rewrite", Role::Writer, summary);
        header.target_words(self.0.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let ChapterPlan { scenes, beats, .. } = plan::read(book, self.0.chapter)?;
        Ok((self.0.prompt(book, "rewrite")?)
            .important("Scenes", scenes.unwrap_or_default(), Keep::Start)
            .essential("Beats", beats.unwrap_or_default())
            .reply_words(self.0.words))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let (chapter, words, rewrite) = (self.0.chapter, self.0.words, &self.0.rewrite);
        let prose = reply::prose(reply)?;
        reply::keeps_language(&book.draft(chapter)?.source, &prose)?;
        // A person's note may itself ask for a much shorter or longer chapter.
        let written = text::count_words(&prose);
        if !rewrite.requested && !(words / 2..=words * 2).contains(&written) {
            return Err(Refusal::because(format!(
                "That is {written} words. Write the whole chapter, in about {words}."
            )));
        }
        let origin = match rewrite.requested {
            true => EditOrigin::Rewrite,
            false => EditOrigin::Gate,
        };
        let state = GateState::of(book, chapter)?;
        let hand_edited = state.open_round().is_none() && book.edited_by_person(chapter)?;
        revision::propose_whole(book, chapter, origin, &prose, rewrite.brief.clone())?;
        let proposal = EditLog::of(book, chapter)?.revisions.len();
        Ok(History::amend(book, chapter, |history| {
            history.rewrite = None;
            if rewrite.requested {
                history.cycles.push(Cycle::opened(CycleOpening::Rewritten));
                return;
            }
            if let Some(revision) = history.last_revision() {
                revision.proposal = Some(proposal);
            }
            if hand_edited {
                // In a new cycle, no escalation can put back a draft from before the edit.
                history
                    .cycles
                    .push(Cycle::opened(CycleOpening::PersonEdited));
            }
        })?)
    }
}
