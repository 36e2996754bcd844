//! The editor's turn: feedback goes out, and a patch comes back.

use super::conclude;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::context;
use crate::stages::gate::feedback::Feedback;
use crate::stages::gate::history::RevisionRoute;
use crate::stages::gate::{GateState, History, report};
use crate::stages::revision::edit_log::{EditLog, EditOutcome};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

struct EditStep {
    state: GateState,
    route: RevisionRoute,
    feedback: Feedback,
}

pub(super) fn next(book: &Book, state: &GateState, route: RevisionRoute) -> Result<Progress> {
    Ok(Progress::step(EditStep {
        state: state.clone(),
        feedback: state.feedback(book, Some(&route))?,
        route,
    }))
}

impl EditStep {
    /// The edits of this cycle that a judge threw out, so that they are not offered again.
    fn lost_edits(&self, book: &Book) -> Result<String> {
        let log = EditLog::of(book, self.state.chapter)?;
        Ok((self.state.cycle()?.attempts())
            .filter_map(|attempt| log.numbered(attempt.proposal))
            .filter(|revision| !revision.whole)
            .flat_map(|revision| &revision.edits)
            .filter(|edit| edit.fate == EditOutcome::Lost)
            .map(|edit| format!("- \"{}\" → \"{}\"\n", edit.before, edit.after))
            .collect())
    }
}

impl Step for EditStep {
    fn header(&self) -> Header {
        let chapter = self.state.chapter;
        let summary = format!("Revise chapter {chapter} to the gate's feedback");
        let header = Header::new("edit", Role::Editor, summary).chapter(chapter);
        header.numbered(self.state.history.iteration())
    }

    /// No other chapter's prose is in it, since in a batch they are being edited too.
    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (chapter, feedback) = (self.state.chapter, &self.feedback);
        let draft = book.draft(chapter)?;
        let focus = match &self.route {
            RevisionRoute::NearMiss(dimension) => Some(dimension),
            _ => None,
        };
        let places: usize = feedback.issues.iter().map(|it| it.places.len()).sum();
        let habits = material::read(book, context::ANTI_PATTERNS)?;
        let outline = context::outline_entry(book, chapter)?.unwrap_or_default();
        let locked = patch::locked_passages(&draft.source).join("\n\n");
        Ok(Prompt::new("edit")
            .frozen(context::frozen(book)?)
            .optional("Habits that this book must avoid", habits, Keep::End)
            .optional("Outline entry", outline, Keep::Start)
            .essential("Chapter", text::without_notes(&draft.source))
            .important(
                "Locked passages, which no edit may touch",
                locked,
                Keep::Start,
            )
            .essential("Feedback", report::instructions(feedback))
            .optional(
                "Earlier edits that were judged worse than the original",
                self.lost_edits(book)?,
                Keep::End,
            )
            .var("chapter", chapter)
            .var("focus", focus)
            .var("again", !feedback.tried.is_empty())
            .json::<Patch>()
            .reply_words(400 + 50 * places))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let (chapter, issues) = (self.state.chapter, &self.feedback.issues);
        let proposed = |edit: patch::Edit| {
            let issue = issues.get(edit.issue.wrapping_sub(1));
            ProposedEdit {
                exempt: issue.is_some_and(|issue| issue.exempt),
                reason: issue.map(|issue| issue.problem.clone()).unwrap_or_default(),
                edit,
            }
        };
        let Patch { edits } = reply::json(reply)?;
        let strengths = self.feedback.strengths.iter();
        let proposal = Proposal {
            origin: EditOrigin::Gate,
            edits: edits.into_iter().map(proposed).collect(),
            protected: strengths.map(|kept| kept.place.quote.clone()).collect(),
        };
        conclude::keep_if_best(book, &self.state)?;
        revision::propose(book, chapter, proposal)?;
        let number = EditLog::of(book, chapter)?.revisions.len();
        Ok(History::amend(book, chapter, |history| {
            history.spend(self.route.clone(), issues.clone(), Some(number))
        })?)
    }
}
