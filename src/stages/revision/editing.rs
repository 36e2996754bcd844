//! What every editor's task shares: the chapter as it is shown, and the way its patch is taken.

use super::apply::Proposed;
use super::edit_log::EditOrigin;
use super::propose::{Proposal, ProposedEdit};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Prompt, reply};
use crate::stages::context;
use crate::task::Refusal;
use crate::text;

/// Why one numbered issue is being mended, and whether its edits skip the blind comparison.
pub struct EditPurpose {
    pub reason: String,
    pub exempt: bool,
}

/// The frozen block, then the chapter with whatever in it must not change.
pub fn prompt(book: &Book, template: &'static str, chapter: u32) -> Result<Prompt> {
    let prompt = Prompt::new(template).frozen(context::frozen(book)?);
    with_chapter(book, prompt, chapter)
}

pub fn with_chapter(book: &Book, prompt: Prompt, chapter: u32) -> Result<Prompt> {
    let draft = book.draft(chapter)?;
    let locked = patch::locked_passages(&draft.source).join("\n\n");
    Ok(prompt
        .essential("The chapter", text::without_notes(&draft.source))
        .essential(
            "Passages that the author has locked against any change",
            locked,
        )
        .var("chapter", chapter))
}

pub fn numbered(items: impl IntoIterator<Item = String>) -> String {
    (1..)
        .zip(items)
        .map(|(number, item)| format!("{number}. {item}\n"))
        .collect()
}

/// Reads a patch whose edits each name one of `purposes`, counting from 1.
pub fn proposal(
    origin: EditOrigin,
    purposes: &[EditPurpose],
    raw: &str,
) -> Result<Proposal, Refusal> {
    let Patch { edits } = reply::json(raw)?;
    let changes = edits.into_iter().map(|edit| {
        let purpose = match purposes {
            [only] => Some(only),
            _ => purposes.get(edit.issue.wrapping_sub(1)),
        };
        let unknown = format!("There is no issue {}; use the numbers given.", edit.issue);
        let EditPurpose { reason, exempt } = purpose.ok_or(Refusal::because(unknown))?;
        Ok(ProposedEdit {
            edit,
            reason: reason.clone(),
            exempt: *exempt,
        })
    });
    Ok(Proposal {
        origin,
        edits: changes.collect::<Result<_, Refusal>>()?,
        protected: Vec::new(),
    })
}

/// Takes such a patch.
pub fn propose(
    book: &mut Book,
    chapter: u32,
    origin: EditOrigin,
    purposes: &[EditPurpose],
    raw: &str,
) -> Result<Proposed, Refusal> {
    let proposed = super::propose::propose(book, chapter, proposal(origin, purposes, raw)?)?;
    if proposed == Proposed::Unchanged {
        book.log(format!("The editor left chapter {chapter} unchanged."));
    }
    Ok(proposed)
}
