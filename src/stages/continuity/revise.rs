//! How a record follows its chapter through edits, with its ids unchanged.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::bible::StoryBible;
use super::record::{self, Archive, Entry, archive};
use crate::book::Book;
use crate::error::Result;
use crate::text::{self, Fingerprint, Quotes};

const LONGEST_ID_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Fact,
    Promise,
}

impl EntryKind {
    const BOTH: [Self; 2] = [Self::Fact, Self::Promise];
}

impl Archive {
    /// The standing and the withdrawn entries of one kind.
    fn lists(&mut self, kind: EntryKind) -> (&mut Vec<Entry>, &mut Vec<Entry>) {
        match kind {
            EntryKind::Fact => (&mut self.facts, &mut self.withdrawn_facts),
            EntryKind::Promise => (&mut self.promises, &mut self.withdrawn_promises),
        }
    }

    /// The record as far as a changed text still bears it out. Entries follow their quotes: out
    /// when one is cut, and back when it is restored.
    pub fn carried_over(&self, text: &Quotes) -> Self {
        let mut record = self.clone();
        for kind in EntryKind::BOTH {
            let (standing, withdrawn) = record.lists(kind);
            let all = standing.drain(..).chain(withdrawn.drain(..));
            (*standing, *withdrawn) =
                all.partition(|entry| !entry.quote.is_empty() && text.contains(&entry.quote));
        }
        for links in [
            &mut record.paid,
            &mut record.relies_on,
            &mut record.contradictions,
        ] {
            links.retain(|link| text.contains(&link.quote));
        }
        record
    }

    /// Takes over what `neighbour` lost and this text now holds, as when a chapter is split.
    pub fn adopt(&mut self, neighbour: &Self, text: &Quotes) {
        let lost = [&neighbour.withdrawn_facts, &neighbour.withdrawn_promises];
        for (kind, lost) in EntryKind::BOTH.into_iter().zip(lost) {
            let (standing, _) = self.lists(kind);
            for entry in lost.iter().filter(|entry| text.contains(&entry.quote)) {
                if standing.iter().all(|own| own.id != entry.id) {
                    standing.push(entry.clone());
                }
            }
        }
    }

    /// Withdraws an entry, or a payment, that the chapter no longer supports although its words
    /// are still there. The quote is forgotten, so that it cannot bring the entry back.
    pub fn withdraw(&mut self, id: &str) {
        for kind in EntryKind::BOTH {
            let (standing, withdrawn) = self.lists(kind);
            let entries = standing.extract_if(.., |entry| entry.id == id);
            withdrawn.extend(entries.map(|entry| Entry {
                quote: String::new(),
                ..entry
            }));
        }
        self.paid.retain(|link| link.id != id);
    }

    /// Adds an entry, and returns its id. One that this chapter has recorded before keeps its id; for any other,
    /// `entry.id` is only a suggestion.
    pub fn enter(&mut self, kind: EntryKind, mut entry: Entry, ids: &mut FreshIds) -> String {
        let (standing, withdrawn) = self.lists(kind);
        let same = |old: &Entry| {
            old.id == entry.id
                || old.text == entry.text
                || (kind == EntryKind::Promise && old.quote == entry.quote)
        };
        if let Some(old) = standing.iter().find(|old| same(old)) {
            return old.id.clone();
        }
        entry.id = match withdrawn.iter().position(same) {
            Some(index) => withdrawn.remove(index).id,
            None => ids.allocate(kind, &entry),
        };
        let id = entry.id.clone();
        standing.push(entry);
        id
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        let lists = [
            &self.facts,
            &self.promises,
            &self.withdrawn_facts,
            &self.withdrawn_promises,
        ];
        lists.into_iter().flatten().map(|entry| entry.id.clone())
    }
}

/// Adds the record of chapter `from` to that of `into`, which is about to take in its text.
pub fn absorb(book: &mut Book, into: u32, from: u32) -> Result<()> {
    let other = Archive::clone(&*archive(book, from)?);
    if other.prose.is_none() {
        return Ok(());
    }
    let mut merged = Archive::clone(&*archive(book, into)?);
    // No text has this hash, so the archivist will read the merged chapter.
    merged.prose = Some(Fingerprint::default());
    merged.facts.extend(other.facts);
    merged.promises.extend(other.promises);
    merged.paid.extend(other.paid);
    merged.relies_on.extend(other.relies_on);
    merged.withdrawn_facts.extend(other.withdrawn_facts);
    merged.withdrawn_promises.extend(other.withdrawn_promises);
    book.write_record(&record::path(into), &merged)
}

/// Hands out ids that no entry of the book has, or has had.
pub struct FreshIds {
    taken: BTreeSet<String>,
}

impl FreshIds {
    pub fn new(whole: &StoryBible, in_hand: &Archive) -> Self {
        let records = whole.chapters().map(|(_, record)| record).chain([in_hand]);
        Self {
            taken: records.flat_map(Archive::ids).collect(),
        }
    }

    /// A fact gets a short code. A promise gets words, since people type it to waive it.
    fn allocate(&mut self, kind: EntryKind, entry: &Entry) -> String {
        let stem = match kind {
            EntryKind::Fact => format!("F{}", Fingerprint::of(&entry.text).short()),
            EntryKind::Promise => {
                let name = if entry.id.trim().is_empty() {
                    &entry.text
                } else {
                    &entry.id
                };
                let slug = text::slug(name);
                slug.split('-').take(LONGEST_ID_WORDS).join("-")
            }
        };
        let (mut id, mut copy) = (stem.clone(), 1);
        while !self.taken.insert(id.clone()) {
            copy += 1;
            id = format!("{stem}-{copy}");
        }
        id
    }
}
