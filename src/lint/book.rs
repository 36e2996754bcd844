//! Tells that show only across chapters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::document::{Document, Spans, Token, Tokens};
use super::language::{Language, language};
use super::lexicon::{Word, WordMap, WordSet, class};
use super::scan::Hit;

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
struct Place {
    index: usize,
    tokens: Tokens,
}

impl Place {
    fn new(index: usize, tokens: &Tokens) -> Self {
        let tokens = tokens.clone();
        Self { index, tokens }
    }

    /// A key for each of its tokens, unique in the book.
    fn keys(&self) -> impl Iterator<Item = Word> {
        let document = Word(self.index as u64);
        self.tokens
            .clone()
            .map(move |at| document.then(Word(at as u64)))
    }
}

impl BookShape {
    pub fn find(self, documents: &[Document], english: &[bool]) -> Spans {
        let in_english = || {
            documents
                .iter()
                .enumerate()
                .filter(|(index, _)| english[*index])
        };
        let mut places = match self {
            Self::PetPhrase => pet_phrases(&in_english().collect::<Vec<_>>()),
            Self::RepeatedSentence => repeated_sentences(documents),
            Self::RepeatedPassage => repeated_passages(documents),
            Self::SameOpening => alike(
                documents,
                |document| document.sentences.first(),
                OPENING_SUBJECTS,
            ),
            Self::SameClosing => alike(
                documents,
                |document| document.sentences.last(),
                CLOSING_SUBJECTS,
            ),
            Self::LanguageChange => language_changes(documents),
        };
        places.sort_by_key(|place| (place.index, place.tokens.start));
        places.dedup();
        let mut spans = vec![Vec::new(); documents.len()];
        for Place { index, tokens } in places {
            spans[index].push(documents[index].span(&tokens));
        }
        spans
    }
}

/// The wordings of these hits, the most frequent first.
pub fn most_used(hits: &[Hit]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for hit in hits {
        let plain = hit
            .text
            .to_lowercase()
            .replace(['*', '_'], "")
            .replace('’', "'");
        *counts.entry(crate::text::one_line(&plain)).or_default() += 1;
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
    place: Place,
}

fn pet_phrases(documents: &[(usize, &Document)]) -> Vec<Place> {
    if documents.len() < 2 {
        return Vec::new();
    }
    let words: usize = documents.iter().map(|(_, document)| document.words).sum();
    let needed = |length: usize| match length {
        3 => 4 + words / 10_000,
        _ => 3 + words / 25_000,
    };
    let mut uses = Vec::new();
    for &(index, document) in documents {
        habits(document, |phrase, tokens| {
            let place = Place { index, tokens };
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

    let (mut places, mut covered, mut chosen) = (Vec::new(), WordSet::default(), 0);
    for uses in pets {
        let free: Vec<Place> = (uses.iter().map(|each| &each.place))
            .filter(|place| !place.keys().any(|key| covered.contains(&key)))
            .cloned()
            .collect();
        if free.len() >= needed(length(uses)) {
            covered.extend(free.iter().flat_map(Place::keys));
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
fn repeated_sentences(documents: &[Document]) -> Vec<Place> {
    let (mut seen, mut places) = (WordSet::default(), Vec::new());
    for (index, document) in documents.iter().enumerate() {
        for sentence in &document.sentences {
            let is_long = document.words_of(sentence).count() >= SHORTEST_REPEATED_SENTENCE;
            if is_long && !seen.insert(document.phrase(sentence)) {
                places.push(Place::new(index, sentence));
            }
        }
    }
    places
}

/// A word, with the index of its document and its position among that one's tokens.
struct Located {
    word: Word,
    index: usize,
    at: usize,
}

/// Each long run of words that follows an earlier run word for word.
fn repeated_passages(documents: &[Document]) -> Vec<Place> {
    let mut words: Vec<Located> = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let tokens = document
            .tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.is(class::WORD));
        words.extend(tokens.map(|(at, token)| Located {
            word: token.word,
            index,
            at,
        }));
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
        let agree = |(old, new): &(&Located, &Located)| {
            old.word == new.word && new.index == words[at].index
        };
        let ahead = words[earlier..]
            .iter()
            .zip(&words[at..])
            .take_while(agree)
            .count();
        let behind = words[..earlier]
            .iter()
            .rev()
            .zip(words[..at].iter().rev())
            .take(SHINGLE)
            .take_while(agree)
            .count();
        let run = &words[at - behind..at + ahead];
        let is_varied = || run.iter().map(|each| each.word).collect::<WordSet>().len() > SHINGLE;
        if run.len() >= SHORTEST_REPEATED_PASSAGE && is_varied() {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            places.push(Place::new(first.index, &(first.at..last.at + 1)));
        }
        at += ahead.max(1);
    }
    places
}

/// The first or last sentences that begin with the same words, or dwell on the same subject, in
/// enough chapters for a reader to notice.
fn alike<'a>(
    documents: &'a [Document],
    sentence_of: impl Fn(&'a Document) -> Option<&'a Tokens>,
    subjects: [&str; 3],
) -> Vec<Place> {
    let subjects = subjects.map(|words| words.split(' ').map(Word::of).collect::<Vec<_>>());
    let (mut by_start, mut by_subject) =
        (WordMap::<Vec<Place>>::default(), [const { Vec::new() }; 3]);
    for (index, document) in documents.iter().enumerate() {
        let Some(sentence) = sentence_of(document) else {
            continue;
        };
        let words = document.words_of(sentence);
        let start = words
            .clone()
            .take(3)
            .fold(Word::NONE, |start, token| start.then(token.word));
        by_start
            .entry(start)
            .or_default()
            .push(Place::new(index, sentence));
        for (subject, places) in subjects.iter().zip(&mut by_subject) {
            if words
                .clone()
                .take(25)
                .any(|token| subject.contains(&token.word))
            {
                places.push(Place::new(index, sentence));
            }
        }
    }
    let one_in = |share: usize| {
        move |places: &Vec<Place>| places.len() >= 3 && places.len() * share >= documents.len()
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
    typical: Place,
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
                    typical: Place::new(index, typical.unwrap_or(&sentences[0])),
                });
                (first, words) = (None, 0);
            }
        }
    }
    stretches
}

/// Of two with as many words, the one that comes first.
fn usual_language(stretches: &[Stretch]) -> Option<Language> {
    let mut totals: Vec<(Language, usize)> = Vec::new();
    for Stretch {
        language, words, ..
    } in stretches
    {
        match totals.iter_mut().find(|(known, _)| known == language) {
            Some((_, total)) => *total += words,
            None => totals.push((*language, *words)),
        }
    }
    let most = totals.into_iter().min_by_key(|(_, words)| Reverse(*words));
    most.map(|(language, _)| language)
}

/// One sentence of each long stretch that is not in the language of most of the book.
fn language_changes(documents: &[Document]) -> Vec<Place> {
    let mut stretches = stretches(documents);
    let usual = usual_language(&stretches);
    // English is what a stretch is taken for when it shows nothing, so it must show itself here.
    let is_sure = |Stretch {
                       language, typical, ..
                   }: &Stretch| {
        let words = documents[typical.index].words_of(&typical.tokens);
        let grammar = words.clone().filter(|token| token.is(class::GRAMMAR));
        *language != Language::English || grammar.count() * 3 > words.count().max(8)
    };
    stretches.dedup_by_key(|stretch| (stretch.language, stretch.typical.index));
    stretches.retain(|stretch| Some(stretch.language) != usual && is_sure(stretch));
    stretches
        .into_iter()
        .map(|stretch| stretch.typical)
        .collect()
}
