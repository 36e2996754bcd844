//! The author's samples in `voice-bank/`: reading them, and refusing prose that copies them.

use std::collections::HashSet;
use std::path::Path;

use super::{ANTI_PATTERNS, VOICE, VOICE_SAMPLES};
use crate::book::Book;
use crate::error::Result;
use crate::formats::{self, Document};
use crate::prompt::{material, tokens};
use crate::task::Refusal;
use crate::text::{self, Encoding};

pub const VOICE_BANK: &str = "voice-bank";
/// Marks the page of samples that the voice step made, when the author gave none.
pub const MADE_BY_NOVEL: &str = "Match their sound; reuse none of their words.";
pub const MODEL_WRITTEN: &str = "Model-written, and not part of the story.";
/// About 2,000 words.
const EXCERPT_TOKENS: usize = 3_200;
/// So many words in a row are no coincidence. Han characters and kana count as half a word.
const COPIED_WORDS: usize = 12;

/// The prose of a document, or a stretch of it that starts clear of its front matter.
pub fn excerpt(document: &Document) -> String {
    let prose = (document.blocks.iter()).filter(|block| block.is_prose() && !block.is_matter());
    let paragraphs = Vec::from_iter(prose.map(|block| text::without_notes(&block.markdown)));
    let size: usize = paragraphs.iter().map(|paragraph| tokens(paragraph)).sum();
    let first = match size > 2 * EXCERPT_TOKENS {
        true => paragraphs.len() / 10,
        false => 0,
    };
    material::clip(&material::join(&paragraphs[first..]), EXCERPT_TOKENS).to_owned()
}

struct Excerpt(String);

/// Every text in the voice bank but the definition and the habits to avoid.
pub fn all(book: &Book) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    let plain = material::files(book, VOICE_BANK)?;
    for path in plain.iter().filter(|p| *p != VOICE && *p != ANTI_PATTERNS) {
        texts.push(material::read(book, path)?.to_string());
    }
    for path in documents(book)? {
        texts.push(document(book, &path)?);
    }
    texts.retain(|text| !text.is_empty());
    Ok(texts)
}

/// The same, less what novel put there itself.
pub fn by_author(book: &Book) -> Result<Vec<String>> {
    let made = material::read(book, VOICE_SAMPLES)?;
    let mut texts = all(book)?;
    texts.retain(|text| *text != *made || !made.contains(MADE_BY_NOVEL));
    Ok(texts)
}

/// The files that are not plain text, and from which no prose could be read.
pub fn unreadable(book: &Book) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for path in documents(book)? {
        paths.extend(document(book, &path)?.is_empty().then_some(path));
    }
    Ok(paths)
}

/// Word keeps a lock beside an open file, under a name that starts with `~$`.
fn documents(book: &Book) -> Result<Vec<String>> {
    let mut paths = book.files_under(VOICE_BANK, "")?;
    paths.retain(|path| {
        !crate::files::ends_in(Path::new(path), &["md", "markdown", "txt"]) && !path.contains("/~$")
    });
    Ok(paths)
}

/// Empty if it cannot be read, so that a stray file stops no book.
fn document(book: &Book, path: &str) -> Result<String> {
    let ending = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    if !formats::read::EXTENSIONS.contains(&ending.as_str()) {
        return Ok(String::new());
    }
    let read = book.derived(path, |bytes| {
        let document = formats::read::file(bytes, &ending, Encoding::default());
        Ok(Excerpt(document.as_ref().map(excerpt).unwrap_or_default()))
    })?;
    Ok(read.map(|read| read.0.clone()).unwrap_or_default())
}

/// Refuses a reply that has a long run of a sample's words. A run that is in the book already is
/// let through, since the sample may be a chapter of it, which an edit must quote.
pub fn check_not_copied(book: &Book, reply: &str) -> Result<(), Refusal> {
    let samples = by_author(book)?;
    if samples.is_empty() {
        return Ok(());
    }
    // A reply in JSON spells its line ends out.
    let written = words(&reply.replace("\\n", " "));
    let unspaced = written
        .iter()
        .filter(|w| w.starts_with(text::is_han_or_kana));
    let length = match unspaced.count() * 2 > written.len() {
        true => 2 * COPIED_WORDS,
        false => COPIED_WORDS,
    };
    let runs: HashSet<&[String]> = written.windows(length).collect();
    let shared_with = |source: &str| -> Vec<&[String]> {
        let words = words(source);
        (words
            .windows(length)
            .filter_map(|run| runs.get(run).copied()))
        .collect()
    };
    let mut copied: HashSet<&[String]> = samples.iter().flat_map(|s| shared_with(s)).collect();
    for number in book.state().numbers() {
        if !copied.is_empty() {
            for run in shared_with(&book.draft(number)?.source) {
                copied.remove(run);
            }
        }
    }
    match written.windows(length).find(|run| copied.contains(run)) {
        None => Ok(()),
        Some(run) => Err(Refusal::because(format!(
            "The reply copies the author's sample, from “{}”. Keep the sample's sound, and take \
             none of its sentences.",
            run.join(" ")
        ))),
    }
}

/// In lower case, with no punctuation, so that a changed comma hides nothing.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars().filter(|c| !matches!(c, '\'' | '’')) {
        match c {
            c if text::is_han_or_kana(c) => spaced.extend([' ', c, ' ']),
            c if c.is_alphanumeric() => spaced.extend(c.to_lowercase()),
            _ => spaced.push(' '),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
