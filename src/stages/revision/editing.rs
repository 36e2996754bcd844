//! What every editor's task shares: the chapter as it is shown, and the way its patch is taken.

use super::{Change, Origin, Proposal, Proposed};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Prompt, reply};
use crate::stages::context;
use crate::stages::revision;
use crate::task::Refusal;
use crate::text;

/// Why one numbered issue is being mended, and whether its edits skip the blind comparison.
pub struct Purpose {
    pub reason: String,
    pub exempt: bool,
}

/// The frozen block, then the chapter with whatever in it must not change.
pub fn prompt(book: &Book, template: &'static str, chapter: u32) -> Result<Prompt> {
    with_chapter(
        book,
        Prompt::new(template).frozen(context::frozen(book)?),
        chapter,
    )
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

/// Takes a patch whose edits each name one of `purposes`, counting from 1.
pub fn propose(
    book: &mut Book,
    chapter: u32,
    origin: Origin,
    purposes: &[Purpose],
    raw: &str,
) -> Result<Proposed, Refusal> {
    let Patch { edits } = reply::json(raw)?;
    let changes = edits.into_iter().map(|edit| {
        let purpose = match purposes {
            [only] => Some(only),
            _ => purposes.get(edit.issue.wrapping_sub(1)),
        };
        let unknown = || {
            Refusal::because(format!(
                "There is no issue {}; use the numbers given.",
                edit.issue
            ))
        };
        let Purpose { reason, exempt } = purpose.ok_or_else(unknown)?;
        Ok(Change {
            edit,
            reason: reason.clone(),
            exempt: *exempt,
        })
    });
    let edits = changes.collect::<Result<_, Refusal>>()?;
    let proposed = revision::propose(
        book,
        chapter,
        Proposal {
            origin,
            edits,
            protected: Vec::new(),
        },
    )?;
    if proposed == Proposed::Unchanged {
        book.log(format!("The editor left chapter {chapter} unchanged."));
    }
    Ok(proposed)
}
