//! Learning the phrases that models share and people do not.

use std::collections::BTreeSet;

use super::corpus::{Origin, Passage};
use crate::lint::document::{Document, Token, Tokens};
use crate::lint::lexicon::{Word, WordMap, class};

const LONGEST: usize = 4;
/// A phrase must be this widely used to be a habit of models, and not of one model or one plot.
const FEWEST_MODELS: usize = 4;
const FEWEST_STORIES: usize = 4;
const FEWEST_PASSAGES: usize = 6;
/// How many times the human rate it must reach, in each century.
const LEAST_RATIO: f64 = 4.0;

/// Every phrase of the corpus that some models use, with the passages that hold it.
pub struct Candidates(Vec<Candidate>);

struct Candidate {
    pattern: String,
    passages: Vec<usize>,
}

impl Candidates {
    pub fn new(passages: &[Passage], documents: &[Document]) -> Self {
        let colouring = colouring();
        let mut seen: WordMap<(Tokens, Vec<usize>)> = WordMap::default();
        for (index, document) in documents.iter().enumerate() {
            phrases(document, &colouring, |key, tokens| {
                let (_, holders) = seen.entry(key).or_insert((tokens, Vec::new()));
                holders.extend((holders.last() != Some(&index)).then_some(index));
            });
        }
        let by_models = |holders: &[usize]| {
            holders
                .iter()
                .filter(|&&index| passages[index].origin == Origin::Model)
                .count()
        };
        let common = seen
            .into_values()
            .filter(|(_, holders)| by_models(holders) >= FEWEST_PASSAGES);
        let mut candidates: Vec<Candidate> = common
            .map(|(tokens, passages)| Candidate {
                pattern: pattern(&documents[passages[0]], &tokens),
                passages,
            })
            .collect();
        candidates.sort_by(|a, b| a.pattern.cmp(&b.pattern));
        Self(candidates)
    }

    /// The patterns that the chosen passages support. One that holds a shorter one adds nothing.
    pub fn learn(&self, passages: &[Passage], chosen: &[usize]) -> Vec<String> {
        let chosen_of = |origin: Origin, indices: &[usize]| -> Vec<&Passage> {
            let indices = indices.iter().filter(|at| chosen.binary_search(at).is_ok());
            let passages = indices.map(|&index| &passages[index]);
            passages.filter(|each| each.origin == origin).collect()
        };
        let sizes = Origin::ALL.map(|origin| chosen_of(origin, chosen).len() as f64);
        let is_habit = |candidate: &&Candidate| {
            let uses = chosen_of(Origin::Model, &candidate.passages);
            let models: BTreeSet<_> = uses.iter().map(|passage| &passage.writer).collect();
            let stories: BTreeSet<_> = uses.iter().map(|passage| &passage.story).collect();
            let rate = uses.len() as f64 / sizes[Origin::Model as usize];
            let is_rare_in = |origin: Origin| {
                // Half a use is added, since a small corpus may lack a phrase that is not rare.
                let theirs = chosen_of(origin, &candidate.passages).len() as f64 + 0.5;
                let size = sizes[origin as usize];
                size == 0.0 || rate >= LEAST_RATIO * theirs / size
            };
            uses.len() >= FEWEST_PASSAGES
                && models.len() >= FEWEST_MODELS
                && stories.len() >= FEWEST_STORIES
                && is_rare_in(Origin::Human)
                && is_rare_in(Origin::HumanModern)
        };
        let habits: BTreeSet<&str> = self
            .0
            .iter()
            .filter(is_habit)
            .map(|habit| habit.pattern.as_str())
            .collect();
        let holds_another = |pattern: &str| {
            let words: Vec<&str> = pattern.split(' ').collect();
            (1..words.len()).any(|length| {
                words
                    .windows(length)
                    .any(|part| habits.contains(part.join(" ").as_str()))
            })
        };
        habits
            .iter()
            .filter(|pattern| !holds_another(pattern))
            .map(|&pattern| pattern.to_owned())
            .collect()
    }
}

/// Each word that colours a description, such as "eerie", with the number of content words that
/// a phrase built on it must have.
fn colouring() -> WordMap<usize> {
    let list = include_str!("../../../references/packs/colouring-words.txt").lines();
    let (mut words, mut needed) = (WordMap::default(), 1);
    for entry in list
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
    {
        match entry {
            "alone:" => needed = 1,
            "paired:" => needed = 2,
            word => drop(words.insert(Word::of(word), needed)),
        }
    }
    words
}

/// Each run of narration that has no name in it and holds a colouring word. That last test
/// keeps out a period's or a plot's own words: "her phone" is rare in old books, and is no tell.
fn phrases(document: &Document, colouring: &WordMap<usize>, mut visit: impl FnMut(Word, Tokens)) {
    let is_plain = |token: &&Token| {
        token.is(class::WORD) && !token.is(class::NAME | class::NUMBER | class::SPEECH)
    };
    for start in 1..document.tokens.len() {
        let (mut key, mut content, mut needed) = (Word::NONE, 0, usize::MAX);
        for (token, length) in document.tokens[start..]
            .iter()
            .take_while(is_plain)
            .zip(1..=LONGEST)
        {
            key = key.then(class_name(token).map_or(token.word, Word::of));
            content += usize::from(token.is(class::CONTENT));
            needed = needed.min(colouring.get(&token.word).copied().unwrap_or(needed));
            if content >= needed {
                visit(key, start..start + length);
            }
        }
    }
}

/// Pronouns stand for each other, so that a phrase is the same in every point of view.
fn class_name(token: &Token) -> Option<&'static str> {
    match token.is(class::POSSESSIVE) {
        true => Some("@possessive"),
        false => token.is(class::SUBJECT).then_some("@subject"),
    }
}

fn pattern(document: &Document, tokens: &Tokens) -> String {
    let spelling = |token: &Token| match class_name(token) {
        Some(name) => name.to_owned(),
        None => document.source[token.start as usize..token.end as usize]
            .to_lowercase()
            .replace('’', "'"),
    };
    document.tokens[tokens.clone()]
        .iter()
        .map(spelling)
        .collect::<Vec<_>>()
        .join(" ")
}
