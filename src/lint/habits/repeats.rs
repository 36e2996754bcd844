//! Words that come back too soon: anywhere in the narration, or at the head of its sentences.

use super::Found;
use crate::lint::document::{Document, Token, Tokens};
use crate::lint::lexicon::class;
use crate::text::times;

/// In letters: the shortest word that can echo, and the shortest that is heard at its second use.
const SHORTEST_WORD: u32 = 5;
const SHORTEST_STRIKING_WORD: u32 = 7;
/// A word that a chapter uses more often is its subject, and does not strike the ear.
const MOST_STRIKING_USES: usize = 3;
/// In tokens: how near two uses of a striking word are, and three of any other.
const PAIR_REACH: usize = 30;
const TRIPLE_REACH: usize = 40;
/// Uses that are nearer than this, as in "barking and barking", are meant.
const NEAREST_SLIP: usize = 4;
const SHORTEST_RUN: usize = 4;

pub fn echoes(document: &Document) -> Vec<Found> {
    let tokens = &document.tokens;
    let mut uses: Vec<_> = (tokens.iter().enumerate())
        .filter(|(_, token)| can_echo(token))
        .map(|(at, token)| (token.word, at))
        .collect();
    uses.sort_unstable();
    let mut echoes = Vec::new();
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let first = &tokens[uses[0].1];
        let is_striking = uses.len() <= MOST_STRIKING_USES
            && first.end - first.start >= SHORTEST_STRIKING_WORD
            && first.is(class::PAST | class::ING | class::ADVERB | class::ADJECTIVE);
        let (fewest, reach) = match is_striking {
            true => (2, PAIR_REACH),
            false => (3, TRIPLE_REACH),
        };
        for mut slips in uses.chunk_by(|a, b| !is_meant(tokens, a.1, b.1)) {
            while let Some(&(_, start)) = slips.first() {
                let near = slips.partition_point(|(_, at)| at - start <= reach);
                if near >= fewest {
                    echoes.push(Vec::from_iter(slips[..near].iter().map(|(_, at)| *at)));
                }
                slips = &slips[if near >= fewest { near } else { 1 }..];
            }
        }
    }
    echoes.sort_unstable();
    echoes.iter().map(|at| echo(document, at)).collect()
}

fn can_echo(token: &Token) -> bool {
    token.is(class::CONTENT)
        && !token.is(class::SPEECH | class::NAME | class::NUMBER | class::NOUN)
        && (token.is(class::START) || !token.is(class::CAPITAL))
        && token.end - token.start >= SHORTEST_WORD
}

/// A word that comes back at once, or with its neighbour, is a figure of speech.
fn is_meant(tokens: &[Token], first: usize, second: usize) -> bool {
    let is_same = |a: &Token, b: &Token| a.word == b.word && !a.is(class::ARTICLE | class::BREAK);
    let after = &tokens[first + 1];
    second - first < NEAREST_SLIP
        || is_same(&tokens[first - 1], &tokens[second - 1])
        || after.is(class::WORD) && is_same(after, &tokens[second + 1])
}

fn echo(document: &Document, uses: &[usize]) -> Found {
    let spans = Vec::from_iter(uses.iter().map(|&at| document.span(&(at..at + 1))));
    let phrase = document.source[spans[0].clone()].to_lowercase();
    let stretch = uses[0]..uses[uses.len() - 1] + 1;
    let (count, within) = (uses.len(), document.words_of(&stretch).count());
    Found {
        message: format!("\"{phrase}\" comes {} within {within} words.", times(count)),
        phrase,
        count,
        spans,
    }
}

/// A run may cross paragraphs, and any speech ends it.
pub fn openers(document: &Document) -> Vec<Found> {
    let has_speech = |sentence: &Tokens| {
        let mut tokens = document.tokens[sentence.clone()].iter();
        tokens.any(|token| token.is(class::SPEECH))
    };
    let opener = |sentence: &Tokens| document.words_of(sentence).next();
    let word = |sentence: &Tokens| opener(sentence).map(|token| token.word);
    let runs = (document.sentences.split(has_speech))
        .flat_map(|narration| narration.chunk_by(|a, b| word(a) == word(b)))
        .filter(|run| run.len() >= SHORTEST_RUN);
    let found = runs.filter_map(|run| {
        let openers = run.iter().filter_map(opener);
        let spans = Vec::from_iter(openers.map(|token| token.start as usize..token.end as usize));
        let (phrase, count) = (&document.source[spans.first()?.clone()], spans.len());
        Some(Found {
            message: format!("{count} sentences in a row open with \"{phrase}\"."),
            phrase: phrase.to_owned(),
            count,
            spans,
        })
    });
    found.collect()
}
