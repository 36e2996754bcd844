//! Tells that show only across chapters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::document::{Document, Spans, Token, Tokens};
use super::language::{Language, language};
use super::lexicon::{Word, WordMap, WordSet, class};
use crate::text::one_line;

const MOST_PET_PHRASES: usize = 12;
const SHORTEST_REPEATED_SENTENCE: usize = 9;
const SHORTEST_REPEATED_PASSAGE: usize = 50;
/// The run of words by which a repeated passage is first noticed.
const SHINGLE: usize = 12;
/// A greeting or a quoted line in another language is no lapse.
const SHORTEST_FOREIGN_PASSAGE: usize = 40;

const OPENING_SUBJECTS: [&str; 3] = [
    "dawn sunrise daybreak morning sun sunlight",
    "woke wakes wake awoke awakened waking alarm",
    "rain wind fog mist snow storm air sky",
];
const CLOSING_SUBJECTS: [&str; 3] = [
    "sleep slept asleep sleeping dreamed dreamt dreams",
    "tomorrow future ahead beginning begun hope ready enough",
    "darkness dark night stars shadows silence",
];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BookShape {
    PetPhrase,
    RepeatedSentence,
    RepeatedPassage,
    SameOpening,
    SameClosing,
    LanguageChange,
}

/// A run of tokens, and the index of its document.
#[derive(Clone, PartialEq)]
struct Occurrence {
    index: usize,
    tokens: Tokens,
}

impl Occurrence {
    fn new(index: usize, tokens: &Tokens) -> Self {
        let tokens = tokens.clone();
        Self { index, tokens }
    }

    /// The document and position of each of its tokens.
    fn keys(&self) -> impl Iterator<Item = (usize, usize)> {
        self.tokens.clone().map(|at| (self.index, at))
    }
}

impl BookShape {
    pub fn find(self, documents: &[Document], english: &[bool]) -> Spans {
        let mut places = match self {
            Self::PetPhrase => pet_phrases(documents, english),
            Self::RepeatedSentence => repeated_sentences(documents),
            Self::RepeatedPassage => repeated_passages(documents),
            Self::SameOpening => alike(documents, <[_]>::first, OPENING_SUBJECTS),
            Self::SameClosing => alike(documents, <[_]>::last, CLOSING_SUBJECTS),
            Self::LanguageChange => language_changes(documents),
        };
        places.sort_by_key(|place| (place.index, place.tokens.start));
        places.dedup();
        let mut spans = vec![Vec::new(); documents.len()];
        for Occurrence { index, tokens } in places {
            spans[index].push(documents[index].span(&tokens));
        }
        spans
    }
}

/// Each of these wordings once, the most frequent first.
pub fn most_used<'a>(uses: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for words in uses {
        let plain = words.to_lowercase().replace(['*', '_'], "");
        *counts
            .entry(one_line(&plain.replace('’', "'")))
            .or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().map(|(phrase, _)| phrase).collect()
}

/// Calls `visit` with each run of three to five words that could be a writer's habit. It holds
/// a verb, an adverb or a comparison, because a bare noun phrase is only the book's subject.
fn habits(document: &Document, mut visit: impl FnMut(Word, Tokens)) {
    let is_plain = |token: &Token| token.is(class::WORD) && !token.is(class::NAME | class::NUMBER);
    let (tokens, like) = (&document.tokens, const { Word::of("like") });
    for start in 1..tokens.len() {
        if tokens[start].is(class::CONJUNCTION) || tokens[start].start == tokens[start - 1].end {
            continue;
        }
        let (mut phrase, mut content, mut acts) = (Word::NONE, 0, false);
        for (token, length) in tokens[start..]
            .iter()
            .take_while(|token| is_plain(token))
            .zip(1..=5)
        {
            phrase = phrase.then(token.word);
            content += usize::from(token.is(class::CONTENT));
            acts |= token.word == like
                || token.is(class::PAST | class::ADVERB) && token.is(class::CONTENT);
            if length >= 3 && content >= 2 && acts && token.is(class::CONTENT) {
                visit(phrase, start..start + length);
            }
        }
    }
}

struct Use {
    phrase: Word,
    place: Occurrence,
}

fn pet_phrases(documents: &[Document], english: &[bool]) -> Vec<Occurrence> {
    let numbered = documents.iter().enumerate();
    let documents: Vec<_> = numbered.filter(|(index, _)| english[*index]).collect();
    if documents.len() < 2 {
        return Vec::new();
    }
    let words: usize = documents.iter().map(|(_, document)| document.words).sum();
    let needed = |length: usize| match length {
        3 => 4 + words / 10_000,
        _ => 3 + words / 25_000,
    };
    let mut uses = Vec::new();
    for (index, document) in documents {
        habits(document, |phrase, tokens| {
            let place = Occurrence { index, tokens };
            uses.push(Use { phrase, place });
        });
    }
    uses.sort_unstable_by_key(|Use { phrase, place }| (*phrase, place.index, place.tokens.start));
    let length = |uses: &[Use]| uses[0].place.tokens.len();
    let crosses_chapters = |uses: &[Use]| uses[0].place.index != uses[uses.len() - 1].place.index;
    let mut pets: Vec<_> = (uses.chunk_by(|a, b| a.phrase == b.phrase))
        .filter(|uses| uses.len() >= needed(length(uses)) && crosses_chapters(uses))
        .collect();
    pets.sort_by_key(|uses| Reverse(uses.len() * length(uses)));

    let (mut places, mut covered, mut chosen) = (Vec::new(), BTreeSet::new(), 0);
    for uses in pets {
        let free: Vec<Occurrence> = (uses.iter().map(|each| &each.place))
            .filter(|place| !place.keys().any(|key| covered.contains(&key)))
            .cloned()
            .collect();
        if free.len() >= needed(length(uses)) {
            covered.extend(free.iter().flat_map(Occurrence::keys));
            places.extend(free);
            chosen += 1;
        }
        if chosen == MOST_PET_PHRASES {
            break;
        }
    }
    places
}

/// Each use after the first.
fn repeated_sentences(documents: &[Document]) -> Vec<Occurrence> {
    let (mut seen, mut places) = (WordSet::default(), Vec::new());
    for (index, document) in documents.iter().enumerate() {
        for sentence in &document.sentences {
            let is_long = document.words_of(sentence).count() >= SHORTEST_REPEATED_SENTENCE;
            if is_long && !seen.insert(document.phrase(sentence)) {
                places.push(Occurrence::new(index, sentence));
            }
        }
    }
    places
}

/// A word, with the index of its document and its position among that one's tokens.
struct BookWord {
    word: Word,
    index: usize,
    at: usize,
}

/// Each long run of words that follows an earlier run word for word.
fn repeated_passages(documents: &[Document]) -> Vec<Occurrence> {
    let mut words: Vec<BookWord> = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        for (at, token) in document.tokens.iter().enumerate() {
            let word = token.word;
            words.extend(
                token
                    .is(class::WORD)
                    .then_some(BookWord { word, index, at }),
            );
        }
    }
    let (mut first_seen, mut places, mut at) = (WordMap::<usize>::default(), Vec::new(), 0);
    while let Some(shingle) = words.get(at..at + SHINGLE) {
        let key = shingle
            .iter()
            .fold(Word::NONE, |key, each| key.then(each.word));
        let earlier = first_seen.get(&key).copied();
        // Any long repeat holds a whole shingle that starts at a multiple of the shingle's length.
        if earlier.is_none() && at % SHINGLE == 0 {
            first_seen.insert(key, at);
        }
        let Some(earlier) = earlier else {
            at += 1;
            continue;
        };
        let agree = |(old, new): &(&BookWord, &BookWord)| {
            old.word == new.word && new.index == words[at].index
        };
        let pairs_ahead = words[earlier..].iter().zip(&words[at..]);
        let pairs_behind = words[..earlier].iter().rev().zip(words[..at].iter().rev());
        let ahead = pairs_ahead.take_while(agree).count();
        let behind = pairs_behind.take(SHINGLE).take_while(agree).count();
        let run = &words[at - behind..at + ahead];
        let is_varied = || run.iter().map(|each| each.word).collect::<WordSet>().len() > SHINGLE;
        if run.len() >= SHORTEST_REPEATED_PASSAGE && is_varied() {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            places.push(Occurrence::new(first.index, &(first.at..last.at + 1)));
        }
        at += ahead.max(1);
    }
    places
}

/// The first or last sentences that begin with the same words, or dwell on the same subject, in
/// enough chapters for a reader to notice.
fn alike(
    documents: &[Document],
    sentence_of: fn(&[Tokens]) -> Option<&Tokens>,
    subjects: [&str; 3],
) -> Vec<Occurrence> {
    let subjects = subjects.map(|words| words.split(' ').map(Word::of).collect::<Vec<_>>());
    let (mut by_start, mut by_subject) = (
        WordMap::<Vec<Occurrence>>::default(),
        [const { Vec::new() }; 3],
    );
    for (index, document) in documents.iter().enumerate() {
        let Some(sentence) = sentence_of(&document.sentences) else {
            continue;
        };
        let place = Occurrence::new(index, sentence);
        let words = || document.words_of(sentence).map(|token| token.word);
        let start = words().take(3).fold(Word::NONE, Word::then);
        by_start.entry(start).or_default().push(place.clone());
        for (subject, places) in subjects.iter().zip(&mut by_subject) {
            if words().take(25).any(|word| subject.contains(&word)) {
                places.push(place.clone());
            }
        }
    }
    let one_in = |share: usize| {
        move |places: &Vec<Occurrence>| places.len() >= 3 && places.len() * share >= documents.len()
    };
    let by_start = by_start.into_values().filter(one_in(6));
    by_start
        .chain(by_subject.into_iter().filter(one_in(3)))
        .flatten()
        .collect()
}

/// Paragraphs in a row that are long enough to show their language.
struct Stretch {
    language: Language,
    words: usize,
    /// Its first sentence that is in that language, or else its first.
    typical: Occurrence,
}

fn stretches(documents: &[Document]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let (mut first, mut words) = (None, 0);
        let paragraphs = document.paragraphs.iter();
        for paragraph in paragraphs.filter(|paragraph| !paragraph.sentences.is_empty()) {
            let opening = *first.get_or_insert(paragraph);
            words += document.words_of(&paragraph.tokens).count();
            if words >= SHORTEST_FOREIGN_PASSAGE {
                let shown = language(document, &(opening.tokens.start..paragraph.tokens.end));
                let sentences =
                    &document.sentences[opening.sentences.start..paragraph.sentences.end];
                let typical =
                    (sentences.iter()).find(|sentence| language(document, sentence) == shown);
                stretches.push(Stretch {
                    language: shown,
                    words,
                    typical: Occurrence::new(index, typical.unwrap_or(&sentences[0])),
                });
                (first, words) = (None, 0);
            }
        }
    }
    stretches
}

/// The language of the most words; in a tie, the one that comes first.
fn usual_language(stretches: &[Stretch]) -> Option<Language> {
    let mut totals: BTreeMap<Language, usize> = BTreeMap::new();
    for stretch in stretches {
        *totals.entry(stretch.language).or_default() += stretch.words;
    }
    let languages = stretches.iter().map(|stretch| stretch.language);
    languages.min_by_key(|language| Reverse(totals[language]))
}

/// One sentence of each long stretch that is not in the language of most of the book.
fn language_changes(documents: &[Document]) -> Vec<Occurrence> {
    let mut stretches = stretches(documents);
    let usual = usual_language(&stretches);
    // A stretch that shows no language is taken for English, so to count as a change to English
    // it must have English grammar.
    let is_sure = |stretch: &Stretch| {
        let words = documents[stretch.typical.index].words_of(&stretch.typical.tokens);
        let grammar = words.clone().filter(|token| token.is(class::GRAMMAR));
        stretch.language != Language::English || grammar.count() * 3 > words.count().max(8)
    };
    stretches.dedup_by_key(|stretch| (stretch.language, stretch.typical.index));
    stretches.retain(|stretch| Some(stretch.language) != usual && is_sure(stretch));
    stretches
        .into_iter()
        .map(|stretch| stretch.typical)
        .collect()
}
