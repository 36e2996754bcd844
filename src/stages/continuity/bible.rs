//! The story bible as of a chapter: the facts still true, and the promises still open.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::mentions::Mentions;
use super::record::{Archive, Entry, archive};
use crate::book::Book;
use crate::book::waivers::{self, WaiverKind};
use crate::command::Command;
use crate::error::Result;
use crate::text::Quotes;

/// An entry with the chapter that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Cited<'a> {
    pub chapter: u32,
    pub entry: &'a Entry,
}

impl Cited<'_> {
    /// The entry as a line of a prompt, under the id by which a reply can name it.
    pub fn with_id(&self) -> String {
        format!(
            "[{}] {} (ch. {})\n",
            self.entry.id, self.entry.text, self.chapter
        )
    }
}

/// The records of a run of chapters. Where a chapter has changed since it was read, only what can
/// still be quoted from it counts.
pub struct StoryBible {
    chapters: Vec<(u32, Arc<Archive>)>,
    waived: BTreeSet<String>,
}

impl StoryBible {
    pub fn before(book: &Book, chapter: u32) -> Result<Self> {
        let mut chapters = Vec::new();
        for number in book
            .state()
            .numbers()
            .take_while(|number| *number < chapter)
        {
            let mut record = archive(book, number)?;
            let Some(read) = record.prose else { continue };
            let draft = book.draft(number)?;
            if read != draft.fingerprint() {
                record = Arc::new(record.carried_over(&Quotes::new(&draft.source)));
            }
            chapters.push((number, record));
        }
        let waived = waivers::list(book)?
            .into_iter()
            .filter(|waiver| waiver.kind == WaiverKind::Promise);
        Ok(Self {
            chapters,
            waived: waived.map(|waiver| waiver.id).collect(),
        })
    }

    pub fn whole(book: &Book) -> Result<Self> {
        Self::before(book, u32::MAX)
    }

    pub fn chapters(&self) -> impl DoubleEndedIterator<Item = (u32, &Archive)> + ExactSizeIterator {
        self.chapters
            .iter()
            .map(|(number, record)| (*number, &**record))
    }

    fn cited(&self, list: fn(&Archive) -> &[Entry]) -> impl Iterator<Item = Cited<'_>> {
        self.chapters().flat_map(move |(chapter, record)| {
            list(record)
                .iter()
                .map(move |entry| Cited { chapter, entry })
        })
    }

    /// Every fact, including those that later events have replaced.
    pub fn recorded_facts(&self) -> impl Iterator<Item = Cited<'_>> {
        self.cited(|record| &record.facts)
    }

    /// Every promise, paid or not.
    pub fn planted(&self) -> impl Iterator<Item = Cited<'_>> {
        self.cited(|record| &record.promises)
    }

    /// The facts that nothing has replaced, in the order of the book.
    pub fn facts(&self) -> impl Iterator<Item = Cited<'_>> {
        let replaced = self
            .recorded_facts()
            .filter_map(|fact| fact.entry.replaces.as_deref());
        let replaced: BTreeSet<&str> = replaced.collect();
        self.recorded_facts()
            .filter(move |fact| !replaced.contains(fact.entry.id.as_str()))
    }

    /// Promises neither paid nor waived, oldest first.
    pub fn open_promises(&self) -> impl Iterator<Item = Cited<'_>> {
        let paid = self.payments();
        self.planted().filter(move |promise| {
            let id = promise.entry.id.as_str();
            !paid.contains_key(id) && !self.waived.contains(id)
        })
    }

    /// The first chapter to pay each promise.
    fn payments(&self) -> BTreeMap<&str, u32> {
        let paid = self.chapters().rev().flat_map(|(chapter, record)| {
            record
                .paid
                .iter()
                .map(move |link| (link.id.as_str(), chapter))
        });
        paid.collect()
    }

    /// Up to `most` facts about what is mentioned, in an order that can be cut anywhere.
    ///
    /// Subjects take turns, so that a walk-on's one fact is not buried under the protagonist's
    /// hundreds. Each subject's facts are taken from both ends: who someone is gets settled where
    /// they first appear, and how they stand now, where they last did.
    pub fn facts_about(&self, mentions: &Mentions, most: usize) -> Vec<Cited<'_>> {
        let mut subjects: BTreeMap<&str, Vec<Cited>> = BTreeMap::new();
        for fact in self.facts() {
            for subject in &fact.entry.about {
                subjects.entry(subject).or_default().push(fact);
            }
        }
        let mentioned = subjects.iter().filter(|(subject, _)| mentions.has(subject));
        let mut queues: Vec<_> = mentioned
            .map(|(_, facts)| from_both_ends(facts, most))
            .collect();
        queues.sort_by_key(|queue| std::cmp::Reverse(queue.len()));

        let turns = (0..most).flat_map(|turn| queues.iter().filter_map(move |q| q.get(turn)));
        let mut seen = BTreeSet::new();
        turns
            .filter(|fact| seen.insert(&fact.entry.id))
            .take(most)
            .copied()
            .collect()
    }
}

/// Ranks a fact by its chapter's distance from the nearer end, plus its place in that chapter.
fn from_both_ends<'a>(facts: &[Cited<'a>], most: usize) -> Vec<Cited<'a>> {
    let chapters: Vec<&[Cited]> = facts.chunk_by(|a, b| a.chapter == b.chapter).collect();
    let mut ranked = Vec::new();
    for (index, facts) in chapters.iter().enumerate() {
        let distance = index.min(chapters.len() - 1 - index);
        if distance <= most / 2 {
            ranked.extend(
                facts
                    .iter()
                    .enumerate()
                    .map(|(place, fact)| (distance + place, *fact)),
            );
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, fact)| fact).collect()
}

/// A promise, and what has become of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Promise {
    pub id: String,
    pub chapter: u32,
    pub text: String,
    pub quote: String,
    pub paid_in: Option<u32>,
    pub waived: bool,
}

impl Promise {
    pub fn waive_command(&self) -> Command {
        Command::WaivePromise(self.id.as_str().into())
    }
}

/// Every promise of the book, oldest first.
pub fn promises(book: &Book) -> Result<Vec<Promise>> {
    let bible = StoryBible::whole(book)?;
    let paid = bible.payments();
    let promises = bible.planted().map(|Cited { chapter, entry }| Promise {
        id: entry.id.clone(),
        chapter,
        text: entry.text.clone(),
        quote: entry.quote.clone(),
        paid_in: paid.get(entry.id.as_str()).copied(),
        waived: bible.waived.contains(&entry.id),
    });
    Ok(promises.collect())
}

/// The promises that keep the book from `done --strict`.
pub fn unpaid(book: &Book) -> Result<Vec<Promise>> {
    let mut promises = promises(book)?;
    promises.retain(|promise| promise.paid_in.is_none() && !promise.waived);
    Ok(promises)
}
