//! The habits that any writer falls into. They are kept apart from a scan's hits, so that they
//! cannot reach its violations, its score or a prompt.

mod names;
mod repeats;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::expression::Prose;
use super::lexicon::{Word, WordMap};
use super::locate::Locator;
use super::pack::Pack;
use super::rule::{Finder, Rule};
use super::scan::Hit;
use crate::error::Result;
use crate::text::grouped;

pub const PACK: &str = "habits";
/// Fewer uses of a word are chance, however short the text.
const FEWEST_USES: usize = 5;
/// The most habits of one rule in one text, and the most places listed for one habit.
const MOST_LISTED: usize = 50;

/// How a rule finds its habits. A rate is the uses in a thousand words that published chapters
/// seldom exceed.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// Each of these words, above its own rate.
    Words(BTreeMap<String, f64>),
    /// All the hits of the rule's phrases together, above one rate.
    Phrases {
        called: String,
        fewest: usize,
        rate: f64,
    },
    Echoes,
    Openers,
    Names,
}

/// One habit in one text.
#[derive(Clone, Debug, Serialize)]
pub struct Habit {
    pub rule_id: String,
    /// What a waiver names. A word or a name has one id in every chapter.
    pub id: String,
    /// The word, the name or the kind of phrase.
    pub phrase: String,
    pub count: usize,
    /// What was found, as a sentence.
    pub message: String,
    pub why: String,
    pub instead: String,
    /// Never empty, and at most [`MOST_LISTED`].
    pub lines: Vec<Hit>,
}

/// A habit before it is located.
struct Found {
    phrase: String,
    count: usize,
    message: String,
    spans: Vec<Range<usize>>,
}

/// The habits in the order of the pack's rules, then of the texts. A text that is not in English
/// has none.
pub(super) fn find(
    pack: &Pack,
    documents: &[Document],
    english: &[bool],
    locators: &[Locator],
) -> Result<Vec<Habit>> {
    let mut variants = names::variants(documents, english);
    let in_text = |(index, variants): (usize, &mut Vec<Found>)| {
        let (document, mut habits) = (&documents[index], Vec::new());
        if !english[index] {
            return Ok(habits);
        }
        let hits = pack.find(document, &Prose::new(document), true, |_| true)?;
        for (order, (rule, hits)) in pack.rules.iter().zip(hits).enumerate() {
            let Finder::Habit(check) = &rule.finder else {
                continue;
            };
            let found = match check {
                Check::Words(rates) => crutch_words(document, rates),
                Check::Phrases {
                    called,
                    fewest,
                    rate,
                } => Vec::from_iter(overused(document, called, hits, *fewest, *rate)),
                Check::Echoes => repeats::echoes(document),
                Check::Openers => repeats::openers(document),
                Check::Names => std::mem::take(variants),
            };
            let listed = found.into_iter().take(MOST_LISTED);
            habits.extend(listed.map(|found| (order, found.habit(rule, check, &locators[index]))));
        }
        Ok(habits)
    };
    let by_text = variants.par_iter_mut().enumerate().map(in_text);
    let mut habits = by_text.collect::<Result<Vec<_>>>()?.concat();
    habits.sort_by_key(|(order, _)| *order);
    Ok(habits.into_iter().map(|(_, habit)| habit).collect())
}

impl Found {
    fn habit(self, rule: &Rule, check: &Check, locator: &Locator) -> Habit {
        let id = match check {
            Check::Echoes | Check::Openers => locator.id(&rule.id, &self.spans[0]),
            Check::Words(_) | Check::Phrases { .. } | Check::Names => {
                let key = Word::NONE.then(Word::of(&self.phrase));
                format!("{}@{}", rule.id, key.short())
            }
        };
        let mut lines = locator.hits(&rule.id, &self.spans, MOST_LISTED);
        for hit in &mut lines {
            hit.id.clone_from(&id);
        }
        Habit {
            rule_id: rule.id.clone(),
            id,
            phrase: self.phrase,
            count: self.count,
            message: self.message,
            why: rule.why.clone(),
            instead: rule.instead.clone(),
            lines,
        }
    }
}

/// The most used first.
fn crutch_words(document: &Document, rates: &BTreeMap<String, f64>) -> Vec<Found> {
    let unused = rates.keys().map(|word| (Word::of(word), Vec::new()));
    let mut uses: WordMap<Vec<Range<usize>>> = unused.collect();
    for token in &document.tokens {
        if let Some(spans) = uses.get_mut(&token.word) {
            spans.push(token.start as usize..token.end as usize);
        }
    }
    let found = rates.iter().filter_map(|(word, &rate)| {
        let spans = uses.remove(&Word::of(word))?;
        let called = format!("uses of \"{word}\"");
        let found = overused(document, &called, spans, FEWEST_USES, rate)?;
        let phrase = word.clone();
        Some(Found { phrase, ..found })
    });
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|found| Reverse(found.count));
    found
}

fn overused(
    document: &Document,
    called: &str,
    spans: Vec<Range<usize>>,
    fewest: usize,
    rate: f64,
) -> Option<Found> {
    let (count, words) = (spans.len(), document.words);
    let usual = (rate * words as f64 / 1000.0).ceil() as usize;
    (count >= fewest && count > usual).then(|| Found {
        phrase: called.to_owned(),
        count,
        message: format!(
            "There are {count} {called} in these {} words, where published fiction seldom has more than {usual}.",
            grouped(words as u64)
        ),
        spans,
    })
}
