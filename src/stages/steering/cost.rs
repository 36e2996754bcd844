//! The calls that a note is likely to take, if every step goes through at its first try.

use std::collections::BTreeMap;

use super::prose::Way;
use crate::book::author_notes::{AuthorNote, ChangeStatus};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{material, tokens};
use crate::provider::Usage;
use crate::stages::context;
use crate::stages::planning::amend::BATCH;
use crate::task::BookOptions;
use crate::task::receipts::{self, Receipt};

/// The instructions and small sections of a prompt, in tokens.
const FRAME: usize = 1_000;
/// The plans and facts that go with a chapter's or an outline's.
const SURROUNDINGS: usize = 2_500;
const SCENE_PLAN: usize = 800;
const ENTRY: usize = 250;
const VERDICT: usize = 100;
/// The readings of a chapter that a change to its prose makes stale.
const OF_CHAPTER: [&str; 2] = ["evaluate", "archive"];
const OF_BOOK: [&str; 4] = ["qa-first-read", "qa-notes", "qa-audit", "qa-skeptic"];

pub fn of(book: &Book, note: &AuthorNote, options: &BookOptions) -> Result<Vec<(Role, Usage)>> {
    let opening = tokens(&context::frozen(book)?) + FRAME;
    let (mut calls, mut changed) = (Vec::new(), Vec::new());
    for page in note.pages.iter().filter(|page| !page.done) {
        let size = tokens(&material::read(book, &page.path)?);
        calls.push((Role::Architect, opening + size, size));
    }
    for batch in note.chapters_in(&[ChangeStatus::ToPlan]).chunks(BATCH) {
        let size = batch.len() * ENTRY;
        calls.push((Role::Architect, FRAME + SURROUNDINGS + size, size));
    }
    for change in &note.chapters {
        let size = tokens(&book.draft(change.chapter)?.source);
        let way = Way::of(book, change, options)?;
        match way {
            None | Some(Way::Locked) => continue,
            Some(Way::Suggest | Way::Edit) => calls.push((Role::Editor, opening + size, size / 3)),
            Some(Way::Rewrite) => calls.extend([
                (Role::Architect, opening + SURROUNDINGS + size, SCENE_PLAN),
                (Role::Writer, opening + SURROUNDINGS + size, size),
            ]),
        }
        if way != Some(Way::Suggest) {
            calls.push((Role::Critic, FRAME + size, VERDICT));
            changed.push(change.chapter);
        }
    }
    let read_again = readings(book, &changed, options)?.into_iter();
    calls.extend(read_again.filter_map(|it| Some((it.role?, it.prompt_tokens, it.reply_tokens))));
    let call = |(role, sent, back)| (role, Usage::uncached(sent as u64, back as u64));
    Ok(calls.into_iter().map(call).collect())
}

/// The readings that these chapters, and the whole book, have had and would need again.
fn readings(book: &Book, chapters: &[u32], options: &BookOptions) -> Result<Vec<Receipt>> {
    let mut latest = BTreeMap::new();
    for receipt in receipts::of_kinds(book, &[&OF_CHAPTER[..], &OF_BOOK].concat())? {
        let is_of_book = OF_BOOK.contains(&&*receipt.kind);
        let key = match receipt.chapter {
            _ if options.no_gate && receipt.kind != "archive" => continue,
            Some(chapter) if chapters.contains(&chapter) && !is_of_book => {
                format!("{chapter}/{}", receipt.kind)
            }
            None if is_of_book => receipts::name_of(&receipt.id).to_owned(),
            _ => continue,
        };
        latest.insert(key, receipt);
    }
    Ok(latest.into_values().collect())
}
