//! Writing a chapter again: the architect revises its plan, and the writer starts from that.
//!
//! The gate's structural loopback and `novel chapter rewrite` both come this way.

mod redraft;
mod replan;

use std::fmt::Write;

use self::redraft::Redraft;
use self::replan::Replan;
use super::{conclude, lost_track};
use crate::book::{Book, Role, layout};
use crate::error::{Error, Result};
use crate::prompt::{Keep, Prompt, patch};
use crate::stages::gate::history::{Plan, Revision, Rewrite, Route};
use crate::stages::gate::{self, History, Standing, feedback};
use crate::stages::revision::ledger::Ledger;
use crate::stages::{context, revision};
use crate::task::{Header, Progress};
use crate::text;

/// Records a person's wish to have a chapter written again. Any job that gates the chapter, or
/// that asks [`requested`], carries it out.
pub fn request(book: &mut Book, chapter: u32, note: &str) -> Result<()> {
    if note.trim().is_empty() {
        return Err(Error::usage(
            "the note is empty",
            "Say what must change with `--note TEXT`.",
        ));
    }
    revision::refuse_locked(book, chapter)?;
    conclude::abandon_revision(book, chapter, &gate::standing(book, chapter)?)?;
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
    let standing = gate::standing(book, chapter)?;
    match standing
        .history
        .rewrite
        .as_ref()
        .filter(|rewrite| rewrite.requested)
    {
        Some(rewrite) if !book.meta(chapter)?.locked => next(book, chapter, &standing, rewrite),
        _ => Ok(Progress::Settled),
    }
}

/// Spends a revision on a structural loopback.
pub(super) fn loop_back(chapter: u32, standing: &Standing) -> Progress {
    let summary = format!("Send chapter {chapter} back to the architect");
    let header = Header::mechanical("loop-back", summary)
        .chapter(chapter)
        .numbered(standing.history.iteration());
    Progress::mechanical(header, move |book| {
        let Standing {
            history, policy, ..
        } = gate::standing(book, chapter)?;
        let ledger = Ledger::of(book, chapter)?;
        let feedback = (history.cycles.last())
            .and_then(|cycle| feedback::assemble(cycle, &ledger, &policy, Some(&Route::Loopback)))
            .ok_or_else(|| lost_track(chapter))?;
        // The writer reads this too, so it holds no score and no word of the rubric.
        let mut brief = String::new();
        for issue in &feedback.issues {
            let _ = writeln!(brief, "- {} {} {}", issue.problem, issue.cause, issue.fix);
        }
        for strength in &feedback.strengths {
            let _ = writeln!(brief, "- Worth keeping: \"{}\"", strength.place.quote);
        }
        conclude::keep_if_best(book, chapter)?;
        History::amend(book, chapter, |history| {
            history.spend(Revision {
                route: Route::Loopback,
                issues: feedback.issues,
                proposal: None,
                former_plan: None,
            });
            history.rewrite = Some(Rewrite {
                brief,
                requested: false,
                replanned: false,
            });
        })
    })
}

pub(super) fn next(
    book: &Book,
    chapter: u32,
    standing: &Standing,
    rewrite: &Rewrite,
) -> Result<Progress> {
    let planned = book
        .state()
        .chapter(chapter)
        .map_or(0, |entry| entry.target_words);
    let words = Some(book.draft(chapter)?.words())
        .filter(|&words| words * 2 > planned)
        .unwrap_or(planned);
    let order = Order {
        chapter,
        attempt: standing.history.iteration(),
        words,
        rewrite: rewrite.clone(),
    };
    Ok(if rewrite.replanned {
        Progress::step(Redraft(order))
    } else {
        Progress::step(Replan(order))
    })
}

/// What the architect and the writer are both given.
struct Order {
    chapter: u32,
    attempt: usize,
    words: usize,
    rewrite: Rewrite,
}

impl Order {
    fn header(&self, kind: &'static str, role: Role, summary: String) -> Header {
        Header::new(kind, role, summary)
            .chapter(self.chapter)
            .numbered(self.attempt)
    }

    fn prompt(&self, book: &Book, template: &'static str) -> Result<Prompt> {
        let chapter = self.chapter;
        Ok(context::for_chapter(
            book,
            chapter,
            Prompt::new(template).frozen(context::frozen(book)?),
        )?
        .optional(
            "Outline of the next chapter",
            context::outline_entry(book, chapter.saturating_add(1))?.unwrap_or_default(),
            Keep::Start,
        )
        .important(
            "Earlier version",
            text::without_notes(&book.draft(chapter)?.source),
            Keep::Start,
        )
        .essential(
            "Locked passages",
            patch::locked_passages(&book.draft(chapter)?.source).join("\n\n"),
        )
        .essential("Brief", &self.rewrite.brief)
        .var("chapter", chapter)
        .var("words", self.words))
    }
}

fn plan_of(book: &Book, chapter: u32) -> Result<Plan> {
    let file = |name| {
        Ok::<_, Error>(
            book.text(&layout::chapter_file(chapter, name))?
                .map(|text| text.to_string()),
        )
    };
    Ok(Plan {
        entry: context::outline_entry(book, chapter)?,
        scenes: file(layout::SCENES)?,
        beats: file(layout::BEATS)?,
    })
}

pub(super) fn set_plan(book: &mut Book, chapter: u32, plan: &Plan) -> Result<()> {
    if let Some(entry) = &plan.entry {
        context::replace_outline_entry(book, chapter, entry)?;
    }
    for (name, text) in [(layout::SCENES, &plan.scenes), (layout::BEATS, &plan.beats)] {
        let path = layout::chapter_file(chapter, name);
        match text {
            Some(text) => book.write(&path, text)?,
            None => book.remove(&path)?,
        }
    }
    Ok(())
}
