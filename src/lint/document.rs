//! A text as the rules see it: words and punctuation, free of typography, tied to the source.

use std::ops::Range;

use super::lexicon::{Classes, Word, WordSet, class};
use super::tokenizer::Tokenizer;
use crate::text::{self, BlockKind};

/// How many tokens before the end of a scene count as its ending.
const ENDING_TOKENS: usize = 70;
const LONGEST_TITLE_TOKENS: usize = 14;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub word: Word,
    pub classes: Classes,
    pub start: u32,
    pub end: u32,
}

impl Token {
    /// Whether the token is in any of these classes.
    pub fn is(&self, classes: Classes) -> bool {
        self.classes & classes != 0
    }
}

/// A run of a document's tokens.
pub type Tokens = Range<usize>;

/// The source spans of one rule's hits, for each document.
pub type Spans = Vec<Vec<Range<usize>>>;

pub struct Document<'a> {
    pub source: &'a str,
    /// A `BREAK` stands before and after every paragraph, so a look at a neighbour is in bounds.
    pub tokens: Vec<Token>,
    pub paragraphs: Vec<Paragraph>,
    pub sentences: Vec<Tokens>,
    /// Notes and markup, in order, each with the character that a reader sees in its place.
    pub hidden: Vec<(Range<usize>, Option<char>)>,
    pub words: usize,
}

pub struct Paragraph {
    pub span: Range<usize>,
    pub tokens: Tokens,
    /// Indices into [`Document::sentences`].
    pub sentences: Range<usize>,
}

impl<'a> Document<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut notes = text::note_spans(source).into_iter().peekable();
        let mut tokenizer = Tokenizer::new(source);
        let (mut paragraphs, mut hidden, mut scene_ends) = (Vec::new(), Vec::new(), Vec::new());
        for block in text::blocks(source) {
            if block.kind == BlockKind::SceneBreak {
                scene_ends.push(tokenizer.tokens.len());
            }
            if !block.is_prose() {
                continue;
            }
            let (first_token, first_sentence) = (tokenizer.tokens.len(), tokenizer.sentences.len());
            let (first_hidden, mut at) = (hidden.len(), block.span.start);
            while let Some(note) = notes.next_if(|note| note.start < block.span.end) {
                if note.start >= at {
                    hidden.extend(markup_in(source, at..note.start));
                    at = note.end;
                    hidden.push((note, None));
                }
            }
            hidden.extend(markup_in(source, at..block.span.end));
            tokenizer.paragraph(block.span.clone(), &hidden[first_hidden..]);
            let tokens = first_token..tokenizer.tokens.len() - 1;
            if is_title(&tokenizer.tokens[tokens.clone()]) {
                tokenizer.tokens.truncate(first_token);
                tokenizer.sentences.truncate(first_sentence);
                continue;
            }
            paragraphs.push(Paragraph {
                span: block.span,
                tokens,
                sentences: first_sentence..tokenizer.sentences.len(),
            });
        }
        let Tokenizer {
            mut tokens,
            sentences,
            ..
        } = tokenizer;
        for end in scene_ends.into_iter().chain([tokens.len()]) {
            let ending = &mut tokens[end.saturating_sub(ENDING_TOKENS)..end];
            ending
                .iter_mut()
                .for_each(|token| token.classes |= class::ENDING);
        }
        mark_names(&mut tokens);
        Self {
            source,
            tokens,
            paragraphs,
            sentences,
            hidden,
            words: text::count_words(source),
        }
    }

    /// The source behind a run of tokens that is not empty.
    pub fn span(&self, tokens: &Tokens) -> Range<usize> {
        self.tokens[tokens.start].start as usize..self.tokens[tokens.end - 1].end as usize
    }

    /// The tokens that a span of the source touches.
    pub fn touching(&self, span: &Range<usize>) -> Tokens {
        let first = (self.tokens).partition_point(|token| token.end as usize <= span.start);
        let end = (self.tokens).partition_point(|token| (token.start as usize) < span.end);
        let first = first.min(self.tokens.len() - 1);
        first..end.max(first + 1)
    }

    /// The sentences that hold a span.
    pub fn surroundings(&self, span: &Range<usize>) -> Range<usize> {
        let first = self
            .sentences
            .partition_point(|s| self.span(s).end <= span.start);
        let end = self
            .sentences
            .partition_point(|s| self.span(s).start < span.end);
        match self.sentences.get(first..end) {
            Some(held @ [first, ..]) => {
                let last = &held[held.len() - 1];
                self.span(first).start.min(span.start)..self.span(last).end.max(span.end)
            }
            _ => span.clone(),
        }
    }

    pub fn words_of(&self, tokens: &Tokens) -> impl DoubleEndedIterator<Item = &Token> + Clone {
        self.tokens[tokens.clone()]
            .iter()
            .filter(|token| token.is(class::WORD))
    }

    /// One hash for the words of a run, whatever their punctuation.
    pub fn phrase(&self, tokens: &Tokens) -> Word {
        self.words_of(tokens)
            .fold(Word::NONE, |phrase, token| phrase.then(token.word))
    }
}

fn markup_in(
    source: &str,
    span: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    let pieces = text::markup_spans(&source[span.clone()]).into_iter();
    pieces.map(move |(piece, seen)| (span.start + piece.start..span.start + piece.end, seen))
}

/// "Chapter 3: The Weir" is a heading even when it is set in bold, or in nothing.
fn is_title(tokens: &[Token]) -> bool {
    let divisions = const { [Word::of("chapter"), Word::of("part"), Word::of("book")] };
    matches!(tokens, [first, second, rest @ ..]
        if divisions.contains(&first.word)
            && second.is(class::NUMBER | class::CAPITAL)
            && tokens.len() <= LONGEST_TITLE_TOKENS
            && rest.first().is_none_or(|third| !third.is(class::WORD) || third.is(class::CAPITAL)))
}

/// A name is a word that takes a capital in the middle of a sentence, or an unknown word with a
/// capital that a verb follows.
fn mark_names(tokens: &mut [Token]) {
    let may_be_name = |token: &Token| token.is(class::CAPITAL) && token.is(class::CONTENT);
    let inside = tokens.windows(2).filter(|pair| {
        may_be_name(&pair[1]) && !pair[1].is(class::START) && pair[0].is(class::WORD | class::PAUSE)
    });
    let names: WordSet = inside.map(|pair| pair[1].word).collect();
    let guessed = class::ING | class::PAST | class::ADVERB | class::ADJECTIVE | class::PLURAL;
    for at in 1..tokens.len() {
        let acts = tokens[at].is(class::PAST | class::AUXILIARY);
        let token = &mut tokens[at - 1];
        let is_unknown = !token.is(guessed | class::NOUN | class::NUMBER | class::VERB);
        if may_be_name(token) && (acts && is_unknown || names.contains(&token.word)) {
            token.classes = (token.classes & !guessed) | class::NAME;
        }
    }
}
