//! Which later passages lean on a chapter, and which of them lean on something it no longer says.

use std::collections::BTreeSet;

use serde::Serialize;

use super::bible::StoryBible;
use super::record::{Archive, Entry, is_current};
use crate::book::{Book, chapters_where};
use crate::error::Result;
use crate::text::{Quotes, line_at};

#[derive(Debug, Serialize)]
pub struct Impact {
    pub chapter: u32,
    /// False while the chapter waits for the archivist. Until then, an entry counts as changed
    /// when its quote is gone, even if the new wording means the same.
    pub record_current: bool,
    /// What the chapter no longer establishes.
    pub changed: Vec<Dependency>,
    /// What it still establishes and later chapters use.
    pub standing: Vec<Dependency>,
    /// Later chapters that the archivist has not read as they now are.
    pub unread: Vec<u32>,
}

/// A fact or promise, with the later passages that use it.
#[derive(Debug, Serialize)]
pub struct Dependency {
    pub id: String,
    pub text: String,
    pub quote: String,
    pub passages: Vec<Passage>,
}

#[derive(Debug, Serialize)]
pub struct Passage {
    pub chapter: u32,
    /// Its line in that chapter's `draft.md`.
    pub line: usize,
    pub quote: String,
    pub how: Reliance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reliance {
    /// It repeats the fact, or depends on it.
    Relies,
    /// It pays the promise.
    Pays,
    /// It changes the state of affairs that the fact described.
    Replaces,
}

impl Impact {
    /// How many passages lean on something that has changed.
    pub fn affected(&self) -> usize {
        self.changed
            .iter()
            .map(|dependency| dependency.passages.len())
            .sum()
    }
}

pub fn impact(book: &Book, chapter: u32) -> Result<Impact> {
    let bible = StoryBible::whole(book)?;
    let own = bible.chapters().find(|(number, _)| *number == chapter);
    let own = own.map(|(_, record)| record.clone()).unwrap_or_default();

    let still_told = bible.recorded_facts().chain(bible.planted());
    let still_told: BTreeSet<&str> = still_told.map(|cited| cited.entry.id.as_str()).collect();
    let withdrawn = own.withdrawn_facts.iter().chain(&own.withdrawn_promises);
    let withdrawn = withdrawn.filter(|entry| !still_told.contains(entry.id.as_str()));
    let mut changed: Vec<Dependency> = withdrawn.map(Dependency::on).collect();
    let mut standing: Vec<Dependency> = own
        .facts
        .iter()
        .chain(&own.promises)
        .map(Dependency::on)
        .collect();

    for (later, record) in bible.chapters().filter(|(number, _)| *number > chapter) {
        let (draft, mut quotes) = (book.draft(later)?, None);
        for (id, quote, how) in uses(record) {
            let mut entries = changed.iter_mut().chain(&mut standing);
            let Some(used) = entries.find(|entry| entry.id == *id) else {
                continue;
            };
            let quotes = quotes.get_or_insert_with(|| Quotes::new(&draft.source));
            used.passages.extend(quotes.find(quote).map(|span| Passage {
                chapter: later,
                line: line_at(&draft.source, span.start),
                quote: quote.to_owned(),
                how,
            }));
        }
    }
    standing.retain(|dependency| !dependency.passages.is_empty());

    let unread = chapters_where(book, |n| {
        Ok(n > chapter && book.draft(n)?.has_prose() && !is_current(book, n)?)
    })?;
    Ok(Impact {
        chapter,
        record_current: is_current(book, chapter)?,
        changed,
        standing,
        unread,
    })
}

impl Dependency {
    fn on(entry: &Entry) -> Self {
        Self {
            id: entry.id.clone(),
            text: entry.text.clone(),
            quote: entry.quote.clone(),
            passages: Vec::new(),
        }
    }
}

/// Each id that a record refers to, with the passage that does so.
fn uses(record: &Archive) -> impl Iterator<Item = (&String, &String, Reliance)> {
    let relies = (record.relies_on.iter()).map(|link| (&link.id, &link.quote, Reliance::Relies));
    let pays = (record.paid.iter()).map(|link| (&link.id, &link.quote, Reliance::Pays));
    let replaces = (record.facts.iter())
        .filter_map(|fact| Some((fact.replaces.as_ref()?, &fact.quote, Reliance::Replaces)));
    relies.chain(pays).chain(replaces)
}
