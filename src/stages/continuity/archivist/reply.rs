//! The archivist's reply, and the checks that stand between it and the record.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::conflicts::Conflict;
use crate::book::Book;
use crate::error::Result;
use crate::prompt::material::clip;
use crate::prompt::reply::inert_line;
use crate::stages::continuity::{Archive, Entry, EntryKind, FreshIds, Link, StoryBible, bare_id};
use crate::task::Refusal;
use crate::text::{self, Quotes};

const GIST_TOKENS: usize = 50;
const SUMMARY_TOKENS: usize = 450;
const NOTE_TOKENS: usize = 80;
const NAME_TOKENS: usize = 20;
const MOST_NAMES: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct ArchiveReply {
    summary: String,
    /// The whole chapter so far, in at most 20 words.
    gist: String,
    /// The date, day or time since the last chapter, in a few words, as far as the page says.
    #[serde(default)]
    when: String,
    /// Who appears in person, by fullest name, the viewpoint first.
    #[serde(default)]
    people: Vec<String>,
    /// Where its scenes are set.
    #[serde(default)]
    places: Vec<String>,
    facts: Vec<Fact>,
    #[serde(default)]
    pub contradictions: Vec<Conflict>,
    #[serde(default)]
    promises: Vec<Promise>,
    #[serde(default)]
    paid: Vec<Reference>,
    #[serde(default)]
    relies_on: Vec<Reference>,
    #[serde(default)]
    withdrawn: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Fact {
    /// Null for a new fact.
    id: Option<String>,
    /// Names of people, places or things.
    about: Vec<String>,
    fact: String,
    quote: String,
    replaces: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Promise {
    /// Such as "locked-shed".
    id: String,
    about: Vec<String>,
    promise: String,
    quote: String,
}

#[derive(Deserialize, JsonSchema)]
struct Reference {
    id: String,
    quote: String,
}

/// The ids that a reply may link to.
struct KnownIds {
    facts: BTreeSet<String>,
    promises: BTreeSet<String>,
}

impl KnownIds {
    /// A promise in `record`, from an earlier part of the same chapter, can be paid as well.
    fn before(book: &Book, chapter: u32, record: &Archive) -> Result<Self> {
        let earlier = StoryBible::before(book, chapter)?;
        let planted = earlier.planted().map(|promise| promise.entry);
        let promises = planted.chain(&record.promises);
        Ok(Self {
            facts: earlier.facts().map(|fact| fact.entry.id.clone()).collect(),
            promises: promises.map(|promise| promise.id.clone()).collect(),
        })
    }
}

/// Checks quotes against the chapter, and counts the false ones.
struct Verifier {
    quotes: Quotes,
    kept: usize,
    false_quotes: Vec<String>,
    false_ids: usize,
}

impl Verifier {
    fn new(chapter: &str) -> Self {
        Self {
            quotes: Quotes::new(chapter),
            kept: 0,
            false_quotes: Vec::new(),
            false_ids: 0,
        }
    }

    fn quote(&mut self, quote: &str) -> Option<String> {
        let quote = text::one_line(quote);
        if text::count_words(&quote) >= 2 && self.quotes.contains(&quote) {
            self.kept += 1;
            return Some(quote);
        }
        self.false_quotes.push(quote);
        None
    }

    fn entry(&mut self, id: &str, about: &[String], text: &str, quote: &str) -> Option<Entry> {
        let text = Some(note(text)).filter(|text| !text.is_empty())?;
        let mut about: Vec<String> = about
            .iter()
            .map(|name| inert_line(name))
            .filter(|name| !name.is_empty())
            .collect();
        if about.is_empty() {
            about.push(text.clone());
        }
        Some(Entry {
            id: bare_id(id).to_owned(),
            about,
            text,
            quote: self.quote(quote)?,
            replaces: None,
        })
    }

    /// Adds a link to one of the `known` entries, unless that passage is there already.
    fn link(&mut self, links: &mut Vec<Link>, known: &BTreeSet<String>, id: &str, quote: &str) {
        let Some(id) = known.get(bare_id(id)).cloned() else {
            self.false_ids += 1;
            return;
        };
        if let Some(quote) = self.quote(quote)
            && !links
                .iter()
                .any(|link| link.id == id && link.quote == quote)
        {
            links.push(Link {
                id,
                quote,
                note: String::new(),
            });
        }
    }

    /// How many notes were dropped. A reply with more false quotes than true ones is refused.
    fn dropped(self) -> Result<usize, Refusal> {
        if self.false_quotes.len() <= self.kept {
            return Ok(self.false_quotes.len() + self.false_ids);
        }
        let examples = self.false_quotes.iter().take(4);
        Err(Refusal::because(format!(
            "Most of the quotes are not in the chapter, such as {}. Copy four or more consecutive words exactly.",
            text::listed(examples.map(|quote| format!("“{}”", clip(quote, 40))))
        )))
    }
}

fn short(text: &str, tokens: usize) -> String {
    clip(&inert_line(text), tokens).to_owned()
}

pub(super) fn note(text: &str) -> String {
    short(text, NOTE_TOKENS)
}

fn add_names(names: &mut Vec<String>, more: &[String]) {
    for name in more.iter().map(|name| short(name, NAME_TOKENS)) {
        if !name.is_empty() && !names.contains(&name) && names.len() < MOST_NAMES {
            names.push(name);
        }
    }
}

impl ArchiveReply {
    /// Adds what can be verified to `record`, and says how many notes could not be. No more than
    /// `most` facts and `most` promises are considered.
    pub fn add_to(
        &self,
        book: &Book,
        chapter: u32,
        most: usize,
        record: &mut Archive,
    ) -> Result<usize, Refusal> {
        self.add_summary(record)?;
        for id in &self.withdrawn {
            record.withdraw(bare_id(id));
        }
        let known = KnownIds::before(book, chapter, record)?;
        let mut ids = FreshIds::new(&StoryBible::whole(book)?, record);
        let mut verifier = Verifier::new(&book.draft(chapter)?.source);

        for fact in self.facts.iter().take(most) {
            let id = fact.id.as_deref().unwrap_or_default();
            if let Some(mut entry) = verifier.entry(id, &fact.about, &fact.fact, &fact.quote) {
                let replaces = fact.replaces.as_deref();
                entry.replaces = replaces.and_then(|id| known.facts.get(bare_id(id)).cloned());
                record.enter(EntryKind::Fact, entry, &mut ids);
            }
        }
        for made in self.promises.iter().take(most) {
            if let Some(entry) = verifier.entry(&made.id, &made.about, &made.promise, &made.quote) {
                record.enter(EntryKind::Promise, entry, &mut ids);
            }
        }
        for Reference { id, quote } in &self.paid {
            verifier.link(&mut record.paid, &known.promises, id, quote);
        }
        for Reference { id, quote } in &self.relies_on {
            verifier.link(&mut record.relies_on, &known.facts, id, quote);
        }
        verifier.dropped()
    }

    /// The summary continues that of the chapter's earlier parts. The gist replaces theirs.
    fn add_summary(&self, record: &mut Archive) -> Result<(), Refusal> {
        let summary = short(&self.summary, SUMMARY_TOKENS);
        let gist = short(&self.gist, GIST_TOKENS);
        if text::count_words(&summary) < 5 || text::count_words(&gist) < 2 {
            return Err(Refusal::because("Write out both `summary` and `gist`."));
        }
        record.summary = format!("{} {summary}", record.summary)
            .trim_start()
            .to_owned();
        record.gist = gist;
        if record.when.is_empty() {
            record.when = short(&self.when, GIST_TOKENS);
        }
        add_names(&mut record.people, &self.people);
        add_names(&mut record.places, &self.places);
        Ok(())
    }
}
