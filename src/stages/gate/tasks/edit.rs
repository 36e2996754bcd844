//! The editor's turn: feedback goes out, and a patch comes back.

use super::{conclude, lost_track};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::context;
use crate::stages::gate::feedback::{self, Feedback};
use crate::stages::gate::history::{Revision, Route};
use crate::stages::gate::{History, Standing, report};
use crate::stages::revision::ledger::{Fate, Ledger, Origin};
use crate::stages::revision::{self, Change, Proposal};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

struct Edit {
    chapter: u32,
    iteration: usize,
    route: Route,
    feedback: Feedback,
    /// The numbers of this cycle's earlier proposals.
    earlier: Vec<Option<usize>>,
}

pub(super) fn next(
    book: &Book,
    chapter: u32,
    standing: &Standing,
    route: Route,
) -> Result<Progress> {
    let cycle = standing
        .history
        .cycles
        .last()
        .ok_or_else(|| lost_track(chapter))?;
    let ledger = Ledger::of(book, chapter)?;
    let feedback = feedback::assemble(cycle, &ledger, &standing.policy, Some(&route))
        .ok_or_else(|| lost_track(chapter))?;
    let earlier = cycle
        .rounds
        .iter()
        .flat_map(|round| &round.revision)
        .map(|revision| revision.proposal)
        .collect();
    Ok(Progress::step(Edit {
        chapter,
        iteration: standing.history.iteration(),
        route,
        feedback,
        earlier,
    }))
}

impl Edit {
    /// The edits that a judge threw out, so that they are not offered again.
    fn lost_edits(&self, book: &Book) -> Result<String> {
        let ledger = Ledger::of(book, self.chapter)?;
        let patches = self
            .earlier
            .iter()
            .filter_map(|&number| ledger.numbered(number))
            .filter(|revision| !revision.whole);
        let lost = patches
            .flat_map(|revision| &revision.edits)
            .filter(|edit| edit.fate == Fate::Lost);
        Ok(lost
            .map(|edit| format!("- \"{}\" → \"{}\"\n", edit.before, edit.after))
            .collect())
    }
}

impl Step for Edit {
    fn header(&self) -> Header {
        let summary = format!("Revise chapter {} to the gate's feedback", self.chapter);
        Header::new("edit", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.iteration)
    }

    /// No other chapter's prose is in it, since in a batch they are being edited too.
    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let draft = book.draft(self.chapter)?;
        let focus = match &self.route {
            Route::NearMiss(dimension) => Some(dimension),
            _ => None,
        };
        let places: usize = self
            .feedback
            .issues
            .iter()
            .map(|issue| issue.places.len())
            .sum();
        Ok(Prompt::new("edit")
            .frozen(context::frozen(book)?)
            .optional(
                "Habits that this book must avoid",
                material::read(book, context::ANTI_PATTERNS)?,
                Keep::End,
            )
            .optional(
                "Outline entry",
                context::outline_entry(book, self.chapter)?.unwrap_or_default(),
                Keep::Start,
            )
            .essential("Chapter", text::without_notes(&draft.source))
            .important(
                "Locked passages, which no edit may touch",
                patch::locked_passages(&draft.source).join("\n\n"),
                Keep::Start,
            )
            .essential("Feedback", report::instructions(&self.feedback))
            .optional(
                "Earlier edits that were judged worse than the original",
                self.lost_edits(book)?,
                Keep::End,
            )
            .var("chapter", self.chapter)
            .var("focus", focus)
            .var("again", !self.feedback.tried.is_empty())
            .json::<Patch>()
            .reply_words(400 + 50 * places))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Feedback {
            issues, strengths, ..
        } = &self.feedback;
        let change = |edit: patch::Edit| {
            let issue = edit
                .issue
                .checked_sub(1)
                .and_then(|index| issues.get(index));
            let reason = issue.map(|issue| issue.problem.clone()).unwrap_or_default();
            Change {
                exempt: issue.is_some_and(|issue| issue.exempt),
                reason,
                edit,
            }
        };
        let edits = reply::json::<Patch>(reply)?
            .edits
            .into_iter()
            .map(change)
            .collect();
        let protected = strengths
            .iter()
            .map(|strength| strength.place.quote.clone())
            .collect();
        conclude::keep_if_best(book, self.chapter)?;
        revision::propose(
            book,
            self.chapter,
            Proposal {
                origin: Origin::Gate,
                edits,
                protected,
            },
        )?;

        let proposal = Some(Ledger::of(book, self.chapter)?.revisions.len());
        let revision = Revision {
            route: self.route.clone(),
            issues: issues.clone(),
            proposal,
            former_plan: None,
        };
        Ok(History::amend(book, self.chapter, |history| {
            history.spend(revision)
        })?)
    }
}
