//! Which later passages lean on a chapter, and which of them lean on something it no longer says.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Ledger;
use super::record::{Archive, Entry, is_current};
use crate::book::Book;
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
    let ledger = Ledger::whole(book)?;
    let own = ledger.chapters().find(|(number, _)| *number == chapter);
    let own = own.map(|(_, record)| record.clone()).unwrap_or_default();

    let still_told = ledger.recorded_facts().chain(ledger.planted());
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

    for (later, record) in ledger.chapters().filter(|(number, _)| *number > chapter) {
        let (draft, mut quotes) = (book.draft(later)?, None);
        for (id, quote, how) in uses(record) {
            let mut entries = changed.iter_mut().chain(&mut standing);
            let Some(used) = entries.find(|entry| entry.id == id) else {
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

    let mut unread = Vec::new();
    for later in book.state().numbers().filter(|number| *number > chapter) {
        if book.draft(later)?.has_prose() && !is_current(book, later)? {
            unread.push(later);
        }
    }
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
        let Entry {
            id, text, quote, ..
        } = entry.clone();
        Self {
            id,
            text,
            quote,
            passages: Vec::new(),
        }
    }
}

/// Each id that a record refers to, with the passage that does so.
fn uses(record: &Archive) -> impl Iterator<Item = (&str, &str, Reliance)> {
    let links = [
        (&record.relies_on, Reliance::Relies),
        (&record.paid, Reliance::Pays),
    ];
    let links = links.into_iter().flat_map(|(links, how)| {
        links
            .iter()
            .map(move |link| (link.id.as_str(), link.quote.as_str(), how))
    });
    let replacements = record.facts.iter().filter_map(|fact| {
        Some((
            fact.replaces.as_deref()?,
            fact.quote.as_str(),
            Reliance::Replaces,
        ))
    });
    links.chain(replacements)
}
