//! Checks the quotations in a model's prose, and gives each its chapter.
//!
//! Afterwards, only words that are in the book stand in quotation marks. A misquotation costs its
//! marks, and not the text around it.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::manuscript::{Chapter, Manuscript};
use crate::prompt::reply::inert_line;
use crate::text::{capitalised, count_words, one_line};

/// A shorter quotation is a term or a name, which has no one place in the book.
const SHORTEST_CITED: usize = 4;
/// How many bytes after a quotation a chapter may be named, and still be its citation.
const CITATION_REACH: usize = 6;
const DOUBLE_MARKS: [char; 3] = ['"', '“', '”'];

/// The prompts ask for `<q>` tags, but a model may use quotation marks all the same.
static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"["“]?<q>(.*?)</q>["”]?|“([^”<]+)”|"([^"<]+)""#));
static CHAPTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[Cc]h(?:apter|\.) ([0-9]+)"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is tested")
}

/// Words that are in the book, as the book has them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Passage {
    pub chapter: u32,
    pub quote: String,
}

/// Prose whose quotations have been checked.
#[derive(Default)]
pub struct Checked {
    pub paragraphs: Vec<String>,
    pub passages: Vec<Passage>,
}

impl Checked {
    pub fn line(&self) -> String {
        self.paragraphs.join(" ")
    }
}

impl Chapter {
    /// Forgives what a writer does to fit words into a sentence: the marks at their ends, the case
    /// of the first letter, and an ellipsis for words left out.
    pub fn find(&self, quote: &str) -> Option<Passage> {
        let quote = quote.replace("<q>", "").replace("</q>", "");
        let spans = |words: &str| {
            let bare = words.trim_matches(|c: char| !c.is_alphanumeric());
            let mut letters = bare.chars();
            let lower = String::from_iter(letters.next()?.to_lowercase().chain(letters));
            let spellings = [words, bare, &capitalised(bare), &lower];
            let mut found = spellings
                .into_iter()
                .map(|it| self.body.quotes.find_all(it));
            found.find(|spans| !spans.is_empty())
        };
        let abridged = || {
            let dotted = quote.replace("...", "…");
            if !dotted.contains('…') {
                return None;
            }
            let mut fragments = dotted.split('…').filter(|it| !it.trim().is_empty());
            let first = spans(fragments.next()?)?.into_iter().next()?;
            let after = |end, fragment| {
                let next = spans(fragment)?.into_iter().find(|it| it.start >= end);
                next.map(|span| span.end)
            };
            fragments.try_fold(first.end, after).map(|_| first)
        };
        let whole = spans(&quote).and_then(|spans| spans.into_iter().next());
        Some(Passage {
            chapter: self.number,
            quote: one_line(&self.body.text[whole.or_else(abridged)?]),
        })
    }

    /// For a note that is kept with this chapter, and so names none.
    pub fn check(&self, prose: &str) -> String {
        check(prose, Some(self.number), |quote, _| self.find(quote)).line()
    }
}

impl Manuscript {
    /// Words that stand in several chapters are taken from `near`, if that is one of them.
    pub fn find(&self, quote: &str, near: Option<u32>) -> Option<Passage> {
        let near = near.and_then(|number| self.chapter(number));
        let mut chapters = near.into_iter().chain(&self.chapters);
        chapters.find_map(|chapter| chapter.find(quote))
    }

    pub fn check(&self, prose: &str) -> Checked {
        check(prose, None, |quote, near| self.find(quote, near))
    }
}

/// `within` is the chapter that the prose is known to be about, if it is about one.
fn check(
    prose: &str,
    within: Option<u32>,
    find: impl Fn(&str, Option<u32>) -> Option<Passage>,
) -> Checked {
    let mut checked = Checked::default();
    for line in prose.lines().map(inert_line).filter(|it| !it.is_empty()) {
        let (mut paragraph, mut named, mut at) = (String::new(), None, 0);
        for found in QUOTATION.captures_iter(&line) {
            let span = found.get_match().range();
            let words = found.iter().skip(1).flatten().next();
            let words = words.map_or("", |words| words.as_str().trim());
            let before = &line[at..span.start];
            paragraph += before;
            at = span.end;
            let cited = chapters_named(&line[at..]).next();
            let cited = cited.filter(|(offset, _)| *offset <= CITATION_REACH);
            let latest = cited.or(chapters_named(before).last());
            named = within.or(latest.map(|(_, number)| number)).or(named);
            match find(words, named) {
                Some(_) if count_words(words) < SHORTEST_CITED => paragraph += &quoted(words),
                Some(passage) => {
                    paragraph += &match named.replace(passage.chapter) == Some(passage.chapter) {
                        true => quoted(words),
                        false => with_citation(words, passage.chapter, &line[at..]),
                    };
                    checked.passages.push(passage);
                }
                None if words.is_empty() => {}
                None if found.get(1).is_some() => {
                    let words = words.replace(DOUBLE_MARKS, "");
                    paragraph += &format!("{words} (not the book’s exact words)");
                }
                // These may never have been meant for the book's: a title, or a line proposed.
                None => paragraph += &format!("*{words}*"),
            }
        }
        paragraph += &line[at..];
        let paragraph = paragraph.replace("<q>", "").replace("</q>", "");
        checked.paragraphs.push(paragraph);
    }
    checked
}

/// A closing comma or full stop moves behind the citation, unless the sentence has no use for it.
fn with_citation(words: &str, chapter: u32, rest: &str) -> String {
    let quote = quoted(words);
    let inside = quote.strip_suffix('”').unwrap_or(&quote);
    let bare = inside.strip_suffix([',', '.']);
    let bare = bare.filter(|bare| !bare.ends_with('.')).unwrap_or(inside);
    let stop = match (&inside[bare.len()..], rest.trim_start().chars().next()) {
        (_, Some('.' | ',' | ';' | ':' | ')' | '—')) => "",
        (".", Some(next)) if next.is_lowercase() => "",
        (stop, _) => stop,
    };
    format!("{bare}” (ch. {chapter}){stop}")
}

/// Each with its offset.
fn chapters_named(text: &str) -> impl Iterator<Item = (usize, u32)> {
    let named = CHAPTER.captures_iter(text);
    named.filter_map(|found| Some((found.get_match().start(), found[1].parse().ok()?)))
}

/// In double marks, with any that are inside made single.
pub fn quoted(words: &str) -> String {
    let inside = words.strip_prefix(DOUBLE_MARKS).unwrap_or(words);
    let inside = inside.strip_suffix(DOUBLE_MARKS).unwrap_or(inside);
    let words = match inside.contains(DOUBLE_MARKS) {
        true => words,
        false => inside,
    };
    let nested = words.replace('“', "‘").replace('”', "’").replace('"', "'");
    format!("“{nested}”")
}
