//! The decisions that a note leaves to its author: whether written chapters may change, and what
//! is to be done where it was not honoured.

use super::cost;
use super::prose::Way;
use crate::book::Book;
use crate::book::author_notes::{AuthorNote, AuthorNotes, ChangeStatus};
use crate::command::Command;
use crate::error::Result;
use crate::task::{BookOptions, Decision, DecisionKind, Progress};
use crate::text::{grouped, shortened_at_word};

const QUOTED_CHARACTERS: usize = 120;

/// A second try needs none: it was agreed with the first, or its chapter is still being written.
pub(super) fn is_needed(book: &Book, note: &AuthorNote, options: &BookOptions) -> Result<bool> {
    for change in (note.chapters.iter()).filter(|it| !note.approved && it.misses == 0) {
        if let Some(Way::Edit | Way::Rewrite) = Way::of(book, change, options)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn decisions(book: &Book, options: &BookOptions) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    for note in AuthorNotes::of(book)?.live() {
        if is_needed(book, note, options)? {
            let commands = [
                Command::Approve(note.id.as_str().into()),
                Command::NoteWithdraw(note.id.as_str().into()),
            ];
            let reason = proposal(book, note, options)?;
            let decision = Decision::new(DecisionKind::AuthorNote, &note.id, reason, commands);
            decisions.push(decision);
        }
    }
    Ok(decisions)
}

/// A line for each thing that would change. The cost comes last, where a run adds its price.
fn proposal(book: &Book, note: &AuthorNote, options: &BookOptions) -> Result<String> {
    let (id, text) = (&note.id, shortened_at_word(&note.text, QUOTED_CHARACTERS));
    let mut lines = vec![format!(
        "Your {id}, “{text}”, would change what is already written. {}",
        note.reading
    )];
    for change in &note.chapters {
        let fate = match Way::of(book, change, options)? {
            Some(Way::Edit) => "would be edited",
            Some(Way::Rewrite) => "would be written again",
            Some(Way::Suggest) => "would get suggestions for you to review",
            Some(Way::Locked) => "is locked, and would stay as it is",
            None if change.status == ChangeStatus::ToPlan => "would be planned again",
            None => continue,
        };
        lines.push(format!(
            "- Chapter {} {fate}. {}",
            change.chapter, change.change
        ));
    }
    for page in note.pages.iter().filter(|page| !page.done) {
        let path = crate::book::layout::shown(&page.path);
        lines.push(format!("- {path} would be revised. {}", page.change));
    }
    let calls = cost::of(book, note, options)?;
    let tokens: u64 = calls.iter().map(|(_, usage)| usage.total()).sum();
    lines.push(format!(
        "With the readings that follow, that is likely to take {} calls and about {} tokens, and \
         more if a chapter needs a second try.",
        calls.len(),
        grouped(tokens.div_ceil(1_000) * 1_000)
    ));
    Ok(lines.join("\n"))
}

/// A decision for each note that has had its tries. None keeps the book from being finished.
pub(super) fn missed(book: &Book) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    for note in AuthorNotes::of(book)?.live() {
        let missed = (note.chapters.iter()).filter(|it| it.status == ChangeStatus::Missed);
        let Some(first) = missed.clone().next().map(|it| it.chapter) else {
            continue;
        };
        let (id, text) = (&note.id, shortened_at_word(&note.text, QUOTED_CHARACTERS));
        let mut lines = vec![format!("Your {id}, “{text}”, was not honoured everywhere.")];
        lines.extend(missed.map(|it| format!("- Chapter {}: {}", it.chapter, it.finding)));
        lines.push(
            "Approve it to let the text stand, as it is or with your own changes. To have it tried \
             afresh, give the note again."
                .to_owned(),
        );
        let commands = [
            Command::Approve(id.as_str().into()),
            Command::NoteWithdraw(id.as_str().into()),
        ];
        let decision = Decision::new(DecisionKind::AuthorNote, id, lines.join("\n"), commands);
        decisions.push(Decision {
            blocking: false,
            ..decision.chapter(first)
        });
    }
    Ok(decisions)
}

/// What remains of the notes once all else is done.
pub fn remaining(book: &Book) -> Result<Progress> {
    missed(book).map(Progress::waiting_on)
}

/// Answers one of the two decisions, and says what follows.
pub(super) fn approve(book: &mut Book, decision: &Decision) -> Result<String> {
    let id = &decision.subject;
    AuthorNotes::amend(book, id, |note| match decision.blocking {
        true => note.approved = true,
        false => (note.chapters.iter_mut())
            .filter(|change| change.status == ChangeStatus::Missed)
            .for_each(|change| change.status = ChangeStatus::Excused),
    })?;
    Ok(match decision.blocking {
        true => format!("The changes for {id} are approved."),
        false => format!("The text stands as it is, and {id} is settled."),
    })
}
