//! Which recorded facts a reader of a chapter is shown.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::bible::{Cited, StoryBible};
use super::mentions::Mentions;
use crate::prompt::tokens;

/// A narrator is seldom named, but is among the subjects with the most facts.
const PRINCIPALS: usize = 3;
/// Facts that take no more than this share of a window are sure not to be cut.
const SHARE_OF_WINDOW: usize = 8;

/// Up to `most` facts for a reader of `passage`, one a line, each under its id.
///
/// If all fit, they stand in the order of the book. Otherwise the most telling come first, so a
/// prompt should keep the start. No fact is left out only because its subject is not named.
pub fn facts_for(bible: &StoryBible, passage: &str, window: usize, most: usize) -> String {
    let all = Vec::from_iter(bible.facts());
    if all.len() <= most {
        let lines: String = all.iter().map(Cited::with_id).collect();
        if tokens(&lines) <= window / SHARE_OF_WINDOW {
            return lines;
        }
    }
    let named = bible.facts_about(&Mentions::of(passage), most);
    let unnamed = bible.facts_about(&Mentions::of(&likely_present(bible, &all)), most);
    let by_subject = unnamed.into_iter().interleave(named);
    let mut seen = HashSet::new();
    (by_shared_words(&all, passage).interleave(by_subject))
        .chain(all.iter().rev().copied())
        .filter(|fact| seen.insert(&fact.entry.id))
        .take(most)
        .map(|fact| fact.with_id())
        .collect()
}

/// The names of those whom a chapter may call only "I" or "she": the principals, and whoever the
/// last chapter was chiefly about.
fn likely_present(bible: &StoryBible, facts: &[Cited]) -> String {
    let subjects = facts.iter().flat_map(|fact| &fact.entry.about);
    let counts = counts(subjects.map(String::as_str));
    let ranked = counts.into_iter().map(|(name, n)| (Reverse(n), name));
    let principals = ranked.k_smallest(PRINCIPALS).map(|(_, name)| name);
    let last = bible.chapters().next_back();
    let latest = last.and_then(|(_, record)| record.people.first());
    principals.chain(latest.map(String::as_str)).join("\n")
}

/// The facts that share words with the passage, those that share the rarest first. This finds a
/// fact about Ida's eyes for a sentence about "my eyes".
fn by_shared_words<'a>(
    facts: &[Cited<'a>],
    passage: &str,
) -> impl Iterator<Item = Cited<'a>> + use<'a> {
    let passage = passage.to_lowercase();
    let in_passage: HashSet<&str> = stems(&passage).collect();
    let shared = Vec::from_iter(facts.iter().map(|fact| {
        let text = fact.entry.text.to_lowercase();
        let stems = stems(&text).filter_map(|stem| in_passage.get(stem).copied());
        Vec::from_iter(stems.sorted().dedup())
    }));
    let uses = counts(shared.iter().flatten().copied());
    let rarity = |stem: &&str| (facts.len() / uses[*stem]).ilog2().pow(2);
    let scored = facts.iter().zip(&shared).map(|(fact, stems)| {
        let score: u32 = stems.iter().map(rarity).sum();
        (score, *fact)
    });
    let ranked = scored.filter(|(score, _)| *score > 0);
    let ranked = ranked.sorted_by_key(|(score, _)| Reverse(*score));
    ranked.map(|(_, fact)| fact)
}

fn counts<'a>(words: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

fn stems(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| word.len() > 2)
        .map(|word| word.strip_suffix('s').unwrap_or(word))
}
