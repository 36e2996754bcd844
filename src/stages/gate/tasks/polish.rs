//! The evaluator's fixes to a chapter that passed, and the verdict that outlives a few edits.

use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::patch::Patch;
use crate::prompt::{Prompt, reply};
use crate::stages::gate::evaluation::{BlindReading, Issue, IssueClass};
use crate::stages::gate::{GateState, check};
use crate::stages::revision::edit_log::{EditLog, EditRecord};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit, editing, notes};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{self, Fingerprint, count_words};

/// A verdict outlives edits to at most one word in this many.
const WORDS_PER_EDITED_WORD: usize = 10;
const MOST_CARRIES_IN_A_ROW: usize = 2;

/// Once in a chapter's life, before it is marked done, so the archivist reads only the result.
pub(super) fn progress(book: &Book, state: &GateState) -> Result<Progress> {
    let (chapter, log) = (state.chapter, EditLog::of(book, state.chapter)?);
    let is_polished = (log.revisions.iter()).any(|it| it.origin == EditOrigin::Polish);
    let is_due = book.config().effort.fixes_notes() && !is_polished && !book.is_flagged(chapter);
    let Some(evaluation) = state.evaluation().filter(|_| is_due) else {
        return Ok(Progress::Settled);
    };
    let BlindReading {
        mut issues,
        strengths,
        ..
    } = evaluation.reading.clone();
    issues.retain(|issue| issue.class != IssueClass::Structural && !issue.places.is_empty());
    let protected = strengths.into_iter().map(|it| it.place.quote).collect();
    Ok(match issues.is_empty() {
        true => Progress::Settled,
        false => Progress::step(Polish {
            chapter,
            issues,
            protected,
        }),
    })
}

/// The last reading, if it passed and the prose differs from what it read only by a few edits
/// that answer a reader. It no longer lists the issues that those edits mended.
pub(super) fn carried_reading(book: &Book, state: &GateState) -> Result<Option<BlindReading>> {
    let (draft, log) = (
        book.draft(state.chapter)?,
        EditLog::of(book, state.chapter)?,
    );
    let (Some(round), Some(last)) = (state.history.rounds().next_back(), log.revisions.last())
    else {
        return Ok(None);
    };
    let kept = Vec::from_iter(last.edits.iter().filter(|edit| edit.fate.is_kept()));
    let size = |edit: &&EditRecord| count_words(&edit.before).max(count_words(&edit.after));
    let carries = state.history.rounds().rev().take_while(|it| it.carried);
    let was_read = |earlier: String| Fingerprint::of_prose(&earlier) == round.prose;
    let stands = book.config().effort.fixes_facts()
        && matches!(last.origin, EditOrigin::Polish | EditOrigin::BackEdit)
        && kept.iter().map(size).sum::<usize>() * WORDS_PER_EDITED_WORD <= draft.words()
        && carries.count() < MOST_CARRIES_IN_A_ROW
        && check::passes(&round.evaluation, &state.policy)
        && revision::undone(&draft.source, last).is_some_and(was_read);
    let reading = state.history.reading_of(round.prose, &state.policy);
    Ok(reading.filter(|_| stands).cloned().map(|mut reading| {
        let is_mended = |issue: &Issue| kept.iter().any(|edit| edit.reason == issue.problem);
        reading.issues.retain(|issue| !is_mended(issue));
        reading
    }))
}

struct Polish {
    chapter: u32,
    issues: Vec<Issue>,
    protected: Vec<String>,
}

impl Step for Polish {
    fn header(&self) -> Header {
        let summary = format!("Polish chapter {}", self.chapter);
        Header::new("polish", Role::Editor, summary).chapter(self.chapter)
    }

    /// Only the paragraphs concerned are sent, which is what makes this step cheap.
    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let draft = book.draft(self.chapter)?;
        let places = self.issues.iter().flat_map(|issue| &issue.places);
        let prose = text::without_notes(&draft.source);
        let passages = notes::paragraphs_with(&prose, places.map(|place| &place.quote));
        let fixes = self.issues.iter().map(|issue| {
            let quote = issue.places.first().map_or("", |place| &place.quote);
            text::one_line(&format!("At \"{quote}\": {} {}", issue.problem, issue.fix))
        });
        Ok(Prompt::new("polish")
            .essential("Passages of the chapter", passages)
            .essential("Words to keep", self.protected.join("\n"))
            .essential("The fixes", editing::numbered(fixes))
            .reply_words(100 * self.issues.len())
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Patch { edits } = reply::json(raw)?;
        let edits = edits.into_iter().map(|edit| {
            let issue = self.issues.get(edit.issue.wrapping_sub(1));
            let reason = issue.map(|issue| issue.problem.clone()).unwrap_or_default();
            ProposedEdit {
                edit,
                reason,
                exempt: false,
            }
        });
        let proposal = Proposal {
            origin: EditOrigin::Polish,
            edits: edits.collect(),
            protected: self.protected.clone(),
        };
        revision::propose(book, self.chapter, proposal).map(drop)
    }
}
