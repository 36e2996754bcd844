//! Whether the pipeline really ran: what each chapter's steps left, and how its prompts began.

use std::collections::{BTreeMap, BTreeSet};

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::stages::context;
use crate::stages::gate::History;
use crate::stages::qa::evidence::{Integrity, Thread};
use crate::task::Subject;
use crate::task::receipts::{self, Receipt};

/// The tasks in which the writer adds to a chapter.
const WRITING: [&str; 3] = ["scene", "expand", "rewrite"];

/// `None` for a lone file.
pub fn of(book: &Book, subject: &Subject) -> Result<Option<Integrity>> {
    if subject.file().is_some() {
        return Ok(None);
    }
    let chapters = subject.chapters(book);
    let mut missing = Vec::new();
    for &number in &chapters {
        let owed: &[&str] = match book.meta(number)?.imported {
            true => &[layout::CRITIC_NOTES],
            false => &[
                layout::SCENES,
                layout::BEATS,
                layout::CRITIC_NOTES,
                layout::FANGIRL_NOTES,
            ],
        };
        for path in owed.iter().map(|name| layout::chapter_file(number, name)) {
            if !book.has_text(&path)? {
                missing.push(layout::shown(&path));
            }
        }
        if History::of(book, number)?.rounds().next().is_none() {
            missing.push(layout::shown(&History::path(number)));
        }
    }
    let thread = thread(&receipts::of_kinds(book, &WRITING)?, &chapters);
    // A book with no premise, voice, cast or world has no block to lose.
    let thread = match !thread.lost.is_empty() && context::frozen(book)?.trim().is_empty() {
        true => Thread::default(),
        false => thread,
    };
    Ok(Some(Integrity { missing, thread }))
}

/// A task that was done again is judged by its last prompt, whose words are the ones in the book.
pub(super) fn thread(receipts: &[Receipt], chapters: &[u32]) -> Thread {
    let wrote = |receipt: &&Receipt| {
        receipt.role == Some(Role::Writer) && receipt.chapter.is_some_and(|n| chapters.contains(&n))
    };
    let last: BTreeMap<&str, _> = (receipts.iter().filter(wrote))
        .map(|receipt| (receipts::name_of(&receipt.id), receipt.frozen))
        .collect();
    let bare = last.iter().filter(|(_, frozen)| frozen.is_none());
    Thread {
        prompts: last.len(),
        lost: bare.map(|(name, _)| (*name).to_owned()).collect(),
        versions: last.values().flatten().collect::<BTreeSet<_>>().len(),
    }
}
