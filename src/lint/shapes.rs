//! Shapes of sentences that a pattern cannot describe, because they lie in counts and repeats.

use serde::Deserialize;

use super::document::{Document, Token, Tokens};
use super::lexicon::{Word, class};
use super::tokenizer::{COMMA, FULL_STOP};

const AND: Word = Word::of("and");
const SHORTEST_ECHOED_CLAUSE: usize = 4;
const LONGEST_FRAGMENT: usize = 5;
/// Longer sentences, in tokens, put their openings too far apart to be heard as a repeat.
const LONGEST_CHANT: usize = 16;
/// So many sentences in a row, all within this many words of one length, make a flat rhythm.
const FLAT_RUN: usize = 6;
const FLAT_SPREAD: usize = 4;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    FragmentRun,
    Chant,
    EchoedOpening,
    FlatRhythm,
}

impl Shape {
    pub fn find(self, document: &Document) -> Vec<Tokens> {
        let in_narration = match self {
            Self::FragmentRun => fragment_runs,
            Self::Chant => chants,
            Self::EchoedOpening => echoed_openings,
            Self::FlatRhythm => flat_runs,
        };
        let mut found = Vec::new();
        for paragraph in &document.paragraphs {
            let sentences = &document.sentences[paragraph.sentences.clone()];
            for narration in sentences.split(|sentence| has_speech(document, sentence)) {
                in_narration(document, narration, &mut found);
            }
        }
        found
    }
}

fn has_speech(document: &Document, sentence: &Tokens) -> bool {
    let tokens = &document.tokens[sentence.clone()];
    tokens[0].is(class::SPEECH) || tokens[tokens.len() - 1].is(class::SPEECH)
}

fn whole(run: &[Tokens]) -> Tokens {
    run[0].start..run[run.len() - 1].end
}

/// A short statement with nothing that could be its verb. One with a name or a figure states
/// a fact, and is not counted.
fn is_fragment(tokens: &[Token]) -> bool {
    let Some((last, words @ [first, rest @ ..])) = tokens.split_last() else {
        return false;
    };
    let finite = class::SUBJECT | class::BE | class::AUXILIARY | class::VERB;
    let takes_object =
        |second: &Token| second.is(class::ARTICLE | class::OBJECT | class::POSSESSIVE);
    let is_command = first.is(class::CONTENT) && rest.first().is_some_and(takes_object);
    last.word == FULL_STOP
        && !is_command
        && words.len() <= LONGEST_FRAGMENT
        && !first.is(finite)
        && !words
            .iter()
            .any(|token| token.is(class::NUMBER | class::NAME))
        && rest.iter().zip(words).all(|(token, before)| {
            let may_be_verb = token.is(class::PAST | class::PLURAL)
                && before.is(class::CONTENT)
                && !before.is(class::ADJECTIVE | class::ADVERB);
            !token.is(finite) && !may_be_verb
        })
}

fn fragment_runs(document: &Document, sentences: &[Tokens], found: &mut Vec<Tokens>) {
    let runs = sentences.split(|sentence| !is_fragment(&document.tokens[sentence.clone()]));
    found.extend(runs.filter(|run| run.len() >= 2).map(whole));
}

/// Three or more sentences that open on the same two words.
fn chants(document: &Document, sentences: &[Tokens], found: &mut Vec<Tokens>) {
    let opening = |sentence: &Tokens| {
        (
            document.tokens[sentence.start].word,
            document.tokens[sentence.start + 1].word,
        )
    };
    let runs = sentences.chunk_by(|a, b| opening(a) == opening(b));
    let is_chant =
        |run: &&[Tokens]| run.len() >= 3 && whole(run).len() <= LONGEST_CHANT * run.len();
    found.extend(runs.filter(is_chant).map(whole));
}

/// A sentence that ends in clauses strung on one opening word, with no conjunction. Short items
/// make only a list.
fn echoed_openings(document: &Document, sentences: &[Tokens], found: &mut Vec<Tokens>) {
    for sentence in sentences {
        let mut clauses = document.tokens[sentence.clone()].rsplit(|token| token.word == COMMA);
        let (Some(last @ [opening, ..]), Some(before @ [echoed, ..]), Some(_)) =
            (clauses.next(), clauses.next(), clauses.next())
        else {
            continue;
        };
        let breaks_off = |token: &Token| token.is(class::PAUSE) || token.word == AND;
        let is_echo = opening.word == echoed.word
            && opening.is(class::WORD)
            && !opening.is(class::CONJUNCTION | class::SUBJECT)
            && before.len() >= SHORTEST_ECHOED_CLAUSE
            && !before.iter().chain(last).any(breaks_off);
        found.extend(is_echo.then(|| sentence.end - last.len() - 1 - before.len()..sentence.end));
    }
}

fn flat_runs(document: &Document, sentences: &[Tokens], found: &mut Vec<Tokens>) {
    let mut rest = sentences;
    while let Some(run) = rest.get(..FLAT_RUN) {
        let lengths = run
            .iter()
            .map(|sentence| document.words_of(sentence).count());
        let (least, most) = lengths.fold((usize::MAX, 0), |(least, most), length| {
            (least.min(length), most.max(length))
        });
        let is_flat = least >= 8 && most - least <= FLAT_SPREAD;
        found.extend(is_flat.then(|| whole(run)));
        rest = &rest[if is_flat { FLAT_RUN } else { 1 }..];
    }
}
