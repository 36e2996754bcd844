//! The archivist's reply, and the checks that stand between it and the record.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::continuity::{Archive, Claim, Draws, Entry, Kind, Ledger, Link};
use crate::plan::Refusal;
use crate::project::Book;
use crate::roles::context::clip;
use crate::roles::reply::inert_line;
use crate::text::{self, Quotes};

const GIST_TOKENS: usize = 50;
const SUMMARY_TOKENS: usize = 450;
const NOTE_TOKENS: usize = 80;

#[derive(Deserialize, JsonSchema)]
pub struct Notes {
    summary: String,
    /// The whole chapter so far, in at most 20 words.
    gist: String,
    facts: Vec<Fact>,
    #[serde(default)]
    promises: Vec<Promise>,
    #[serde(default)]
    paid: Vec<Use>,
    #[serde(default)]
    relies_on: Vec<Use>,
    #[serde(default)]
    contradictions: Vec<Claim>,
    /// Ids from "Still on record" that the chapter no longer supports.
    #[serde(default)]
    withdrawn: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Fact {
    /// Null, unless this restores an entry that lost its quote.
    id: Option<String>,
    /// The names of the people, places or things concerned.
    about: Vec<String>,
    fact: String,
    quote: String,
    replaces: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Promise {
    /// Two or three words with hyphens, such as "locked-shed".
    id: String,
    about: Vec<String>,
    /// What the reader is now waiting for.
    promise: String,
    quote: String,
}

#[derive(Deserialize, JsonSchema)]
struct Use {
    id: String,
    quote: String,
}

/// Checks quotes against the chapter, and counts what does not stand up.
struct Sieve {
    quotes: Quotes,
    kept: usize,
    false_quotes: Vec<String>,
    false_ids: usize,
}

impl Sieve {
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
        let text = Some(short(text, NOTE_TOKENS)).filter(|text| !text.is_empty())?;
        let mut about: Vec<String> = about
            .iter()
            .map(|name| inert_line(name))
            .filter(|name| !name.is_empty())
            .collect();
        if about.is_empty() {
            about.push(text.clone());
        }
        Some(Entry {
            id: bare(id).to_owned(),
            about,
            text,
            quote: self.quote(quote)?,
            replaces: None,
        })
    }

    /// Adds a link to one of the `known` entries, unless that passage is there already.
    fn link(
        &mut self,
        links: &mut Vec<Link>,
        known: &BTreeSet<String>,
        id: &str,
        quote: &str,
        note: &str,
    ) {
        let Some(id) = known.get(bare(id)).cloned() else {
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
                note: short(note, NOTE_TOKENS),
            });
        }
    }
}

fn bare(id: &str) -> &str {
    id.trim_matches(|c: char| !c.is_alphanumeric())
}

fn short(text: &str, tokens: usize) -> String {
    clip(&inert_line(text), tokens).to_owned()
}

impl Notes {
    /// Adds what can be verified to `record`, and says how many notes could not be.
    pub fn file(
        &self,
        book: &Book,
        chapter: u32,
        most: usize,
        record: &mut Archive,
    ) -> Result<usize, Refusal> {
        let (summary, gist) = (
            short(&self.summary, SUMMARY_TOKENS),
            short(&self.gist, GIST_TOKENS),
        );
        if text::count_words(&summary) < 5 || text::count_words(&gist) < 2 {
            return Err(Refusal::because("Write out both `summary` and `gist`."));
        }
        record.summary = format!("{} {summary}", record.summary)
            .trim_start()
            .to_owned();
        record.gist = gist;
        self.withdrawn
            .iter()
            .for_each(|id| record.withdraw(bare(id)));

        let (whole, earlier) = (Ledger::whole(book)?, Ledger::before(book, chapter)?);
        let facts: BTreeSet<String> = earlier.facts().map(|fact| fact.entry.id.clone()).collect();
        let promises = earlier
            .planted()
            .map(|promise| promise.entry)
            .chain(&record.promises);
        let promises: BTreeSet<String> = promises.map(|entry| entry.id.clone()).collect();
        let mut ids = Draws::new(&whole, record);
        let quotes = Quotes::new(&book.draft(chapter)?.source);
        let mut sieve = Sieve {
            quotes,
            kept: 0,
            false_quotes: Vec::new(),
            false_ids: 0,
        };

        for Fact {
            id,
            about,
            fact,
            quote,
            replaces,
        } in self.facts.iter().take(most)
        {
            if let Some(entry) = sieve.entry(id.as_deref().unwrap_or_default(), about, fact, quote)
            {
                let replaces = replaces
                    .as_deref()
                    .and_then(|id| facts.get(bare(id)))
                    .cloned();
                record.enter(Kind::Fact, Entry { replaces, ..entry }, &mut ids);
            }
        }
        for Promise {
            id,
            about,
            promise,
            quote,
        } in self.promises.iter().take(most)
        {
            if let Some(entry) = sieve.entry(id, about, promise, quote) {
                record.enter(Kind::Promise, entry, &mut ids);
            }
        }
        for Use { id, quote } in &self.paid {
            sieve.link(&mut record.paid, &promises, id, quote, "");
        }
        for Use { id, quote } in &self.relies_on {
            sieve.link(&mut record.relies_on, &facts, id, quote, "");
        }
        for Claim { fact, quote, why } in &self.contradictions {
            sieve.link(&mut record.contradictions, &facts, fact, quote, why);
        }

        if sieve.false_quotes.len() > sieve.kept {
            let examples: Vec<String> = sieve
                .false_quotes
                .iter()
                .take(4)
                .map(|quote| format!("“{}”", clip(quote, 40)))
                .collect();
            return Err(Refusal::because(format!(
                "Most of the quotes are not in the chapter, such as {}. Copy four or more consecutive words exactly.",
                examples.join(", ")
            )));
        }
        Ok(sieve.false_quotes.len() + sieve.false_ids)
    }
}
