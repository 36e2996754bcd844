//! The author's verdict on a suggestion, and the change that accepting one makes.

use super::{Placed, Suggestion, SuggestionState, amend, find, place, waiting};
use crate::book::{Author, Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::patch::{self, Splice};
use crate::stages::revision::apply::write_for_author;
use crate::stages::revision::refuse_locked;
use crate::text;

/// Makes the change. Returns the ids of the suggestions that it drops.
pub fn accept(book: &mut Book, id: &str) -> Result<Vec<String>> {
    let (chapter, Placed { suggestion, span }) = placed(book, id)?;
    let (source, text) = (
        book.draft(chapter)?.source.clone(),
        suggestion.after.clone(),
    );
    // The chapter may have been given other quotation marks since.
    let is_restyled = source[span.clone()] != suggestion.before;
    let restyled = is_restyled.then(|| patch::splice_at(&source, span.clone(), &text));
    make(
        book,
        chapter,
        &suggestion,
        &restyled.flatten().unwrap_or(Splice { span, text }),
    )
}

/// Like [`accept`], with the author's own words in place of those suggested.
pub fn reword(book: &mut Book, id: &str, words: &str) -> Result<Vec<String>> {
    let (chapter, Placed { suggestion, span }) = placed(book, id)?;
    let source = book.draft(chapter)?.source.clone();
    // A cut takes a space with it, which other words still need.
    let old = &source[span.clone()];
    let span = span.end - old.trim_start().len()..span.start + old.trim_end().len();
    let words = text::without_controls(words);
    let splice = patch::splice_at(&source, span, words.trim()).ok_or_else(|| {
        let hint = "To keep them, refuse the suggestion.";
        Error::refused("those are the words that the chapter already has", hint)
    })?;
    make(book, chapter, &suggestion, &splice)
}

/// The same change will not be suggested again.
pub fn refuse(book: &mut Book, id: &str) -> Result<()> {
    let (chapter, suggestion) = existing(book, id)?;
    if suggestion.state == SuggestionState::Accepted {
        let history = Command::HistoryOf(layout::draft(chapter).into());
        let hint = format!("`{history}` lists the earlier versions of its chapter.");
        let message = format!("suggestion {id} has already been accepted");
        return Err(Error::refused(message, hint));
    }
    settle(book, id, SuggestionState::Refused)
}

/// Records a verdict without touching the text. Accepting one alternative drops the others.
pub fn settle(book: &mut Book, id: &str, state: SuggestionState) -> Result<()> {
    let (chapter, settled) = existing(book, id)?;
    if settled.state == state {
        return Ok(());
    }
    book.log(format!(
        "Suggestion {id}, in chapter {chapter}, is {state}."
    ));
    amend(book, chapter, |all| {
        for other in all {
            let is_rival =
                other.state == SuggestionState::Waiting && other.is_alternative_to(&settled);
            if other.id == id {
                other.state = state;
            } else if is_rival && state == SuggestionState::Accepted {
                other.state = SuggestionState::Dropped;
            }
        }
    })
}

fn make(book: &mut Book, chapter: u32, made: &Suggestion, splice: &Splice) -> Result<Vec<String>> {
    refuse_locked(book, chapter)?;
    let source = book.draft(chapter)?.source.clone();
    let revised = patch::apply(&source, [splice]);
    let revised = revised.ok_or_else(|| Error::bug("a suggestion does not fit its draft"))?;
    if !text::has_words(&revised) || !patch::keeps_private(&source, &revised) {
        let message = "that would remove all of the chapter's prose, a private note or a lock";
        let hint = "Refuse the suggestion, or make the change in the file itself.";
        return Err(Error::refused(message, hint).at(layout::shown(&layout::draft(chapter))));
    }
    let others = waiting(book, chapter)?.into_iter();
    let (dropped, kept): (Vec<_>, Vec<_>) = others
        .filter(|other| other.suggestion.id != made.id)
        .partition(|it| {
            patch::overlap(&it.span, &splice.span) || it.suggestion.is_alternative_to(made)
        });
    let dropped = Vec::from_iter(dropped.into_iter().map(|other| other.suggestion.id));

    book.credited_to(Author::Person, |book| {
        write_for_author(book, chapter, &revised)
    })?;
    settle(book, &made.id, SuggestionState::Accepted)?;
    amend(book, chapter, |all| {
        for other in all {
            if other.id == made.id {
                other.after.clone_from(&splice.text);
            } else if dropped.contains(&other.id) {
                other.state = SuggestionState::Dropped;
            } else if let Some(Placed { span, .. }) =
                kept.iter().find(|it| it.suggestion.id == other.id)
            {
                // Its neighbours may be the words that have just changed.
                let start = match span.start >= splice.span.end {
                    true => span.start - splice.span.len() + splice.text.len(),
                    false => span.start,
                };
                place::anchor(other, &revised, &(start..start + span.len()));
            }
        }
    })?;
    Ok(dropped)
}

fn existing(book: &Book, id: &str) -> Result<(u32, Suggestion)> {
    find(book, id)?.ok_or_else(|| {
        let message = format!("there is no suggestion {:?}", text::shortened(id, 40));
        Error::usage(message, see_waiting())
    })
}

fn placed(book: &Book, id: &str) -> Result<(u32, Placed)> {
    let (chapter, suggestion) = existing(book, id)?;
    let mut waiting = waiting(book, chapter)?.into_iter();
    let placed = waiting
        .find(|placed| placed.suggestion.id == id)
        .ok_or_else(|| {
            let fate = match suggestion.state {
                SuggestionState::Waiting => "was dropped, because its words have changed",
                SuggestionState::Accepted => "has already been accepted",
                SuggestionState::Refused => "was refused",
                SuggestionState::Dropped => "was dropped when another was accepted in its place",
            };
            Error::refused(format!("suggestion {id} {fate}"), see_waiting())
        })?;
    Ok((chapter, placed))
}

fn see_waiting() -> String {
    format!(
        "`{}` shows the suggestions that are waiting.",
        Command::Review
    )
}
