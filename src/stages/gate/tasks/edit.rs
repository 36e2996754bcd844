//! The editor's turn: feedback goes out, and a patch comes back.

use std::collections::BTreeSet;

use super::conclude;
use super::evaluate::MARKET_RESEARCH;
use crate::book::{Book, Role, layout};
use crate::error::{ErrorKind, Result};
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::context;
use crate::stages::gate::feedback::Feedback;
use crate::stages::gate::history::RevisionRoute;
use crate::stages::gate::report::{self, ChapterReport};
use crate::stages::gate::{GateState, History};
use crate::stages::revision::edit_log::{EditLog, EditOutcome};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{self, Quotes};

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
    /// The material that comes before the chapter.
    fn context(&self, book: &Book) -> Result<Prompt> {
        let chapter = self.state.chapter;
        let habits = material::read(book, context::ANTI_PATTERNS)?;
        let market = material::read(book, MARKET_RESEARCH)?;
        let outline = context::outline_entry(book, chapter)?.unwrap_or_default();
        let previous = previous_chapter(book, chapter)?;
        Ok(Prompt::new("edit")
            .frozen(context::frozen(book)?)
            .optional("Habits that this book must avoid", habits, Keep::End)
            .optional("What sells in this field", market, Keep::Start)
            .optional("Outline entry", outline, Keep::Start)
            .optional("The previous chapter", previous, Keep::End))
    }

    /// Adds all that comes after the chapter.
    fn with_feedback(&self, book: &Book, prompt: Prompt) -> Result<Prompt> {
        let (chapter, feedback) = (self.state.chapter, &self.feedback);
        let focus = match &self.route {
            RevisionRoute::NearMiss(dimension) => Some(dimension),
            _ => None,
        };
        let places: usize = feedback.issues.iter().map(|it| it.places.len()).sum();
        let locked = patch::locked_passages(&book.draft(chapter)?.source).join("\n\n");
        let evaluation = ChapterReport::of(book, &self.state)?.evaluation();
        Ok(prompt
            .important(
                "Locked passages, which no edit may touch",
                locked,
                Keep::Start,
            )
            .optional("The full evaluation", evaluation, Keep::Start)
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

    /// The paragraphs that the issues quote, those of the first issue first.
    fn quoted_paragraphs(&self, prose: &str) -> String {
        let (quotes, mut seen) = (Quotes::new(prose), BTreeSet::new());
        let places = self.feedback.issues.iter().flat_map(|issue| &issue.places);
        let paragraphs = places
            .filter_map(|place| quotes.find(&place.quote))
            .map(|span| patch::paragraphs_around(prose, &span))
            .filter(|span| seen.insert(span.start));
        Vec::from_iter(paragraphs.map(|span| &prose[span])).join("\n\n[…]\n\n")
    }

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

/// The chapter before this one, without any gate edit that has not been evaluated yet. In a batch
/// it is being edited too, and that must not change this prompt.
fn previous_chapter(book: &Book, chapter: u32) -> Result<String> {
    let Some(previous) = book.state().numbers().rfind(|number| *number < chapter) else {
        return Ok(String::new());
    };
    let (history, log) = (History::of(book, previous)?, EditLog::of(book, previous)?);
    let attempt = history
        .rounds()
        .next_back()
        .and_then(|round| round.revision.as_ref());
    let source = book.draft(previous)?.source.clone();
    let earlier = attempt.and_then(|it| revision::undone(&source, log.numbered(it.proposal)?));
    Ok(text::without_notes(earlier.as_deref().unwrap_or(&source)).into_owned())
}

impl Step for EditStep {
    fn header(&self) -> Header {
        let chapter = self.state.chapter;
        let summary = format!("Revise chapter {chapter} where it scored too low");
        let header = Header::new("edit", Role::Editor, summary).chapter(chapter);
        header.numbered(self.state.history.iteration())
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prose = material::read(book, &layout::draft(self.state.chapter))?;
        let whole = self.with_feedback(book, self.context(book)?.essential("Chapter", &prose))?;
        // A tenth of the window is kept for the problems of a reply that is sent back.
        let window = task::window(book, Role::Editor)? / 10 * 9;
        match whole.pack(book, window, &[]) {
            Err(error) if error.kind() == ErrorKind::ContextOverflow => {
                let passages = self.quoted_paragraphs(&prose);
                let prompt = self
                    .context(book)?
                    .important("Chapter", passages, Keep::Start);
                self.with_feedback(book, prompt.var("excerpts", true))
            }
            _ => Ok(whole),
        }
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
