//! One chapter's way from its plan to `done.flag`.

use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::stages::drafting::{back_edit, lint, resize, scene, scene_plan};
use crate::stages::readers::{fangirl, skipped};
use crate::stages::{critic, revision, steering};
use crate::task::{BookOptions, Decision, DecisionKind, Header, Progress};

pub fn progress(book: &Book, chapter: u32, options: &BookOptions) -> Result<Progress> {
    if book.meta(chapter)?.locked && !book.draft(chapter)?.has_prose() {
        let reason = format!("Chapter {chapter} is locked, but has no prose yet.");
        let commands = [Command::ChapterUnlock(chapter)];
        let decision = Decision::new(DecisionKind::Mend, chapter, reason, commands);
        return Ok(Progress::waiting(decision.chapter(chapter)));
    }
    let editable = options.may_edit(book, chapter)?;
    let edit = |step: fn(&Book, u32) -> Result<Progress>| match editable {
        true => step(book, chapter),
        false => Ok(Progress::Settled),
    };
    let written = revision::pending(book, chapter)?
        .then(|| scene_plan::progress(book, chapter))?
        .then(|| scene::progress(book, chapter))?
        .then(|| edit(resize::before_cuts))?
        .then(|| edit(lint::in_chapter))?
        .then(|| skipped::progress(book, chapter, options))?
        .then(|| critic::progress(book, chapter, editable))?
        .then(|| edit(resize::after_cuts))?
        .then(|| edit(back_edit::progress))?;
    if !written.is_settled() {
        return Ok(written);
    }

    // An escalated chapter keeps its best draft, and is read and archived like any other.
    let judged = match options.no_gate {
        true => crate::stages::gate::tasks::rewrite::requested(book, chapter)?,
        false => crate::stages::gate::tasks::chapter(book, chapter, options)?,
    };
    judged
        .meanwhile(|| steering::check::progress(book, chapter))?
        .meanwhile(|| steering::approvals::after_chapter(book, chapter))?
        .meanwhile(|| fangirl::progress(book, chapter))?
        .meanwhile(|| crate::stages::continuity::archivist::chapter(book, chapter))?
        .then(|| Ok(flag(book, chapter, options.no_gate)))?
        .meanwhile(|| critic::blockers(book, chapter, editable))
}

/// Whether any work on the chapter has begun.
pub fn is_begun(book: &Book, chapter: u32) -> Result<bool> {
    let planned = book.exists(&layout::chapter_file(chapter, layout::SCENES));
    Ok(book.draft(chapter)?.has_prose()
        || planned && book.state().drafting.current_chapter >= chapter.into())
}

fn flag(book: &Book, chapter: u32, ungated: bool) -> Progress {
    if book.is_flagged(chapter) {
        return Progress::Settled;
    }
    let how = if ungated {
        ", without the quality gate"
    } else {
        ""
    };
    let header = Header::mechanical("flag", format!("Mark chapter {chapter} done{how}"));
    Progress::mechanical(header.chapter(chapter), move |book| {
        book.write(&layout::chapter_file(chapter, layout::DONE_FLAG), "")?;
        book.log(format!(
            "Chapter {chapter} is done at {} words{how}.",
            book.draft(chapter)?.words()
        ));
        lint::note_habits(book, chapter)?;
        if book.state().chapter(chapter + 1).is_some() && !book.is_flagged(chapter + 1) {
            book.state_mut().set_cursor(chapter + 1, 0, 0);
        }
        Ok(())
    })
}
