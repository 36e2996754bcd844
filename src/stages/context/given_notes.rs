//! The author's notes as later tasks are told them, so that none undoes what was done for one.

use crate::book::author_notes::{AuthorNotes, ChangeStatus, Triage};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt};
use crate::task::Header;

/// So many rules are never cut from a prompt. Older ones go in if the window has room.
const FIRM_RULES: usize = 12;

/// The standing rules, oldest first: those that may be cut, and those that may not.
pub(super) fn rules(book: &Book) -> Result<(Vec<String>, Vec<String>)> {
    let all = AuthorNotes::of(book)?;
    let mut older = Vec::from_iter(all.live().filter_map(|note| note.rule.clone()));
    let firm = older.split_off(older.len().saturating_sub(FIRM_RULES));
    Ok((older, firm))
}

/// Work on a chapter is told the notes that shaped it, and planning those on the whole book.
pub fn bind(book: &Book, header: &Header, prompt: Prompt) -> Result<Prompt> {
    let Some(role @ (Role::Architect | Role::Writer | Role::Editor)) = header.role else {
        return Ok(prompt);
    };
    let (mut lines, _) = rules(book)?;
    for note in AuthorNotes::of(book)?.live() {
        let Some(chapter) = header.chapter else {
            let is_on_book = note.chapter.is_none() && note.triage != Triage::Due;
            lines.extend((is_on_book && role == Role::Architect).then(|| note.text.clone()));
            continue;
        };
        let made = note.chapters.iter().filter(|change| {
            let is_made = matches!(
                change.status,
                ChangeStatus::ToCheck | ChangeStatus::Honoured
            );
            let is_rule_alone = change.change.is_empty() && note.rule.is_some();
            change.chapter == chapter && is_made && !is_rule_alone
        });
        lines.extend(made.map(|change| note.request(change)));
    }
    if lines.is_empty() {
        return Ok(prompt);
    }
    let title = "Notes that the author has given";
    Ok((prompt.important(title, markdown::bullets(lines), Keep::End)).also("author-notes"))
}
