//! The heading that a draft opens with, and how it changes without disturbing the chapter's verdicts.

use crate::book::{Book, layout};
use crate::error::{Error, Result};
pub use crate::formats::heading::opening;
use crate::formats::heading::{Form, Heading};
use crate::formats::{inline, prose};
use crate::stages::qa::retitle::keeping_verdicts;
use crate::text::Fingerprint;

/// The text after the opening heading.
pub fn body(source: &str) -> &str {
    opening(source).map_or(source, |(span, _)| &source[span.end..])
}

/// The opening heading as a reader sees it.
pub fn words(source: &str) -> Option<String> {
    let (span, _) = opening(source)?;
    let written = crate::text::without_notes(&source[span]);
    Some(inline::plain(&prose::heading(&written)))
}

/// The text with another number in its opening heading, if that has a chapter's number.
pub fn renumbered(source: &str, number: u32) -> Option<String> {
    let (span, heading) = opening(source)?;
    heading.chapter_number().filter(|old| *old != number)?;
    let line =
        source[span.clone()].replacen(&heading.designation, &heading.designation_for(number), 1);
    Some([&source[..span.start], &line, &source[span.end..]].concat())
}

/// The text with other words in its opening heading, if it has one.
pub fn reworded(source: &str, words: &str) -> Option<String> {
    let (span, _) = opening(source)?;
    let level = crate::text::heading(&source[span.clone()]).map_or(1, |(level, _)| level);
    let line = format!("{} {}", "#".repeat(level), inline::escape(words));
    Some([&source[..span.start], &line, &source[span.end..]].concat())
}

/// Changes the heading of a chapter's draft, and of any copy in its records. The story that was
/// judged is the same, so each record of the old text's hash is given the new one.
pub fn change(book: &mut Book, chapter: u32, edit: impl Fn(&str) -> Option<String>) -> Result<()> {
    keeping_verdicts(book, chapter, |book| rewrite(book, chapter, edit))
}

fn rewrite(book: &mut Book, chapter: u32, edit: impl Fn(&str) -> Option<String>) -> Result<()> {
    let names = book.list(&layout::chapter_records(chapter))?;
    let with = |extension: &'static str| {
        let names = names.iter().filter(move |name| name.ends_with(extension));
        names.map(|name| layout::chapter_record(chapter, name))
    };
    let mut hashes = Vec::new();
    for path in with(".md").chain([layout::draft(chapter)]) {
        let old = book.text(&path)?.unwrap_or_default();
        if let Some(new) = edit(&old).filter(|new| **new != *old) {
            hashes.push([&*old, &new].map(|text| Fingerprint::of_prose(text).to_string()));
            book.write(&path, new)?;
        }
    }
    for path in with(".json").filter(|_| !hashes.is_empty()) {
        let old = book.text(&path)?.unwrap_or_default();
        let new = hashes
            .iter()
            .fold(old.to_string(), |json, [from, to]| json.replace(from, to));
        if *new != *old {
            book.write(&path, new)?;
        }
    }
    Ok(())
}

/// Takes "Prologue: Ash" apart, and drops the number from "Chapter 3: Ash".
pub fn label_and_title(words: &str) -> Result<(Option<String>, String)> {
    let words = checked_line(words)?;
    let heading = Heading::parse(&words);
    Ok(match heading.form {
        Form::Label => (Some(heading.designation), heading.title),
        Form::Chapter => (None, heading.title),
        _ => (None, words),
    })
}

/// Words that a person typed, on one line. There must be some.
pub fn checked_line(words: &str) -> Result<String> {
    let words: Vec<&str> = words
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
        .collect();
    match words.is_empty() {
        true => Err(Error::usage("the text is empty", "Give at least one word.")),
        false => Ok(words.join(" ")),
    }
}
