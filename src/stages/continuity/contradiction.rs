//! A passage that cannot be true together with an earlier one, shown by quoting both.

use derive_more::Display;
use serde::Serialize;

use super::bible::{Cited, StoryBible};
use super::record::{archive, bare_id};
use super::relevance::facts_for;
use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::book::waivers;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::text::{Fingerprint, Quotes};

/// The most facts that a reader of a chapter is shown, unless it checks an author's own text.
pub(super) const MOST_FACTS_SHOWN: usize = 120;

/// What a reader says that it found.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The id of the recorded fact, from its square brackets.
    pub fact: String,
    /// The words of this chapter that contradict it, copied exactly.
    pub quote: String,
    /// Why both cannot be true.
    pub why: String,
}

/// A claim whose two quotes both stand in the book.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Display)]
#[display("Chapter {chapter} has “{quote}”, but {} has “{fact_quote}”. {why}", self.other())]
pub struct Contradiction {
    pub chapter: u32,
    pub quote: String,
    pub fact_id: String,
    pub fact: String,
    pub fact_chapter: u32,
    pub fact_quote: String,
    pub why: String,
}

impl Contradiction {
    /// Stays the same for as long as the fact and the passage do.
    pub fn id(&self) -> String {
        Fingerprint::of(&format!("{} {}", self.fact_id, self.quote)).short()
    }

    fn other(&self) -> String {
        match self.fact_chapter {
            same if same == self.chapter => "it also".to_owned(),
            other => format!("chapter {other}"),
        }
    }

    fn of(fact: Cited, chapter: u32, quote: &str, why: &str) -> Self {
        Self {
            chapter,
            quote: quote.to_owned(),
            fact_id: fact.entry.id.clone(),
            fact: fact.entry.text.clone(),
            fact_chapter: fact.chapter,
            fact_quote: fact.entry.quote.clone(),
            why: why.trim().to_owned(),
        }
    }
}

/// The facts of earlier chapters, for the critic of this one.
pub fn facts_section(book: &Book, chapter: u32) -> Result<String> {
    let (bible, draft) = (StoryBible::before(book, chapter)?, book.draft(chapter)?);
    let window = crate::task::window(book, Role::Critic)?;
    Ok(facts_for(&bible, &draft.source, window, MOST_FACTS_SHOWN))
}

/// `None` unless the fact stands as of the chapter and the quote is in the chapter.
pub fn verify(book: &Book, chapter: u32, claim: &Claim) -> Result<Option<Contradiction>> {
    let id = bare_id(&claim.fact);
    let bible = StoryBible::before(book, chapter)?;
    let fact = bible
        .facts()
        .find(|fact| fact.entry.id.eq_ignore_ascii_case(id));
    let is_quoted = Quotes::new(&book.draft(chapter)?.source).contains(&claim.quote);
    let fact = fact.filter(|_| is_quoted);
    Ok(fact.map(|fact| Contradiction::of(fact, chapter, claim.quote.trim(), &claim.why)))
}

/// Those that the archivist found, for as long as both passages stand.
pub fn contradictions(book: &Book) -> Result<Vec<Contradiction>> {
    Ok(among(&StoryBible::whole(book)?))
}

pub(super) fn among(bible: &StoryBible) -> Vec<Contradiction> {
    let mut found = Vec::new();
    for (chapter, record) in bible.chapters() {
        found.extend(record.contradictions.iter().filter_map(|link| {
            let fact = bible
                .recorded_facts()
                .find(|fact| fact.entry.id == link.id)?;
            Some(Contradiction::of(fact, chapter, &link.quote, &link.note))
        }));
    }
    found
}

/// The contradictions in one chapter. A waived one is resolved.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    if archive(book, chapter)?.contradictions.is_empty() {
        return Ok(Vec::new());
    }
    let all = contradictions(book)?.into_iter();
    let note = |found: Contradiction| {
        Ok(Annotation {
            by: Annotator::Archivist,
            severity: Severity::Major,
            topic: "contradiction".to_owned(),
            resolved: waivers::covers(book, waivers::WaiverKind::Contradiction, &found.id())?,
            problem: found.to_string(),
            quote: found.quote,
            contradicts: Some(found.fact_id),
            ..Annotation::default()
        })
    };
    all.filter(|found| found.chapter == chapter)
        .map(note)
        .collect()
}
