//! Writing a chapter again: the architect revises its plan, and the writer starts from that.
//!
//! The gate's structural loopback and `novel chapter rewrite` both come this way.

mod redraft;
mod replan;

use self::redraft::Redraft;
use self::replan::Replan;
use super::conclude;
use crate::book::{Book, Role};
use crate::error::{Error, Result};
use crate::prompt::{Keep, Prompt, patch};
use crate::stages::gate::decision::decide;
use crate::stages::gate::history::{RevisionRoute, Rewrite};
use crate::stages::gate::{Dimension, GateState, History, NextAction, Permission};
use crate::stages::{context, revision};
use crate::task::{Header, Progress};
use crate::text;

/// Records a person's wish to have a chapter written again. Any job that gates the chapter, or
/// that asks [`requested`], carries it out.
pub fn request(book: &mut Book, chapter: u32, note: &str) -> Result<()> {
    if note.trim().is_empty() {
        let hint = "Say what must change with `--note TEXT`.";
        return Err(Error::usage("the note is empty", hint));
    }
    revision::refuse_locked(book, chapter)?;
    conclude::abandon_revision(book, &GateState::of(book, chapter)?)?;
    let rewrite = Rewrite {
        brief: note.trim().to_owned(),
        requested: true,
        replanned: false,
    };
    History::amend(book, chapter, |history| history.rewrite = Some(rewrite))?;
    book.log(format!("chapter rewrite: chapter {chapter}: {note}"));
    Ok(())
}

/// The steps of a requested rewrite alone, for a job that skips the gate.
pub fn requested(book: &Book, chapter: u32) -> Result<Progress> {
    let state = GateState::of(book, chapter)?;
    match &state.history.rewrite {
        Some(it) if it.requested && !book.meta(chapter)?.locked => next(book, &state, it),
        _ => Ok(Progress::Settled),
    }
}

/// What the gate does next. Line edits cannot make a chapter original, so one that would be
/// escalated for that is first written again, once.
pub(super) fn action(book: &Book, state: &GateState, permission: Permission) -> Result<NextAction> {
    let (cycle, policy) = (state.cycle()?, &state.policy);
    let action = decide(cycle, policy, permission).ok_or_else(|| state.damaged())?;
    let originality = (state.evaluation()).and_then(|it| it.reading.score(&Dimension::Originality));
    let earns_rewrite = matches!(action, NextAction::Escalate(_))
        && originality.is_some_and(|score| score < policy.limits.genesis_floor)
        && book.config().effort.fixes_notes()
        && permission == Permission::Rewrite
        && cycle.has_full_budget()
        && policy.max_structural_loopbacks > 0
        && cycle
            .routes()
            .all(|route| *route != RevisionRoute::Loopback);
    Ok(if earns_rewrite {
        NextAction::Revise(RevisionRoute::Loopback)
    } else {
        action
    })
}

/// Spends a revision on a structural loopback.
pub(super) fn loop_back(state: &GateState) -> Progress {
    let (chapter, state) = (state.chapter, state.clone());
    let summary = format!("Send chapter {chapter} back to be planned again");
    let header = Header::mechanical("loop-back", summary).chapter(chapter);
    Progress::mechanical(header.numbered(state.history.iteration()), move |book| {
        let feedback = state.feedback(book, Some(&RevisionRoute::Loopback))?;
        // The writer reads this too, so it holds no score and no word of the rubric.
        let faults = (feedback.issues.iter())
            .map(|issue| format!("- {} {} {}\n", issue.problem, issue.cause, issue.fix));
        let strengths = (feedback.strengths.iter())
            .map(|strength| format!("- Worth keeping: \"{}\"\n", strength.place.quote));
        let rewrite = Rewrite {
            brief: faults.chain(strengths).collect(),
            ..Rewrite::default()
        };
        conclude::keep_if_best(book, &state)?;
        History::amend(book, chapter, |history| {
            history.spend(RevisionRoute::Loopback, feedback.issues, None);
            history.rewrite = Some(rewrite);
        })
    })
}

pub(super) fn next(book: &Book, state: &GateState, rewrite: &Rewrite) -> Result<Progress> {
    let entry = book.state().chapter(state.chapter);
    let planned = entry.map_or(0, |entry| entry.target_words);
    let drafted = book.draft(state.chapter)?.words();
    let inputs = RewriteInputs {
        chapter: state.chapter,
        attempt: state.history.iteration(),
        words: if drafted * 2 > planned {
            drafted
        } else {
            planned
        },
        rewrite: rewrite.clone(),
    };
    Ok(match rewrite.replanned {
        true => Progress::step(Redraft(inputs)),
        false => Progress::step(Replan(inputs)),
    })
}

/// What the architect and the writer are both given.
struct RewriteInputs {
    chapter: u32,
    attempt: usize,
    words: usize,
    rewrite: Rewrite,
}

impl RewriteInputs {
    fn header(&self, kind: &'static str, role: Role, summary: String) -> Header {
        Header::new(kind, role, summary)
            .chapter(self.chapter)
            .numbered(self.attempt)
    }

    fn prompt(&self, book: &Book, template: &'static str) -> Result<Prompt> {
        let (chapter, draft) = (self.chapter, book.draft(self.chapter)?);
        let prompt = Prompt::new(template).frozen(context::frozen(book)?);
        let next = context::outline_entry(book, chapter.saturating_add(1))?.unwrap_or_default();
        let earlier = text::without_notes(&draft.source);
        let locked = patch::locked_passages(&draft.source).join("\n\n");
        Ok(context::for_chapter(book, chapter, prompt)?
            .optional("Outline of the next chapter", next, Keep::Start)
            .important("Earlier version", earlier, Keep::Start)
            .essential("Locked passages", locked)
            .essential("Brief", &self.rewrite.brief)
            .var("chapter", chapter)
            .var("words", self.words))
    }
}
