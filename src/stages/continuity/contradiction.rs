//! A passage that cannot be true together with an earlier one, shown by quoting both.

use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bible::{Cited, StoryBible};
use super::mentions::Mentions;
use super::record::{archive, bare_id};
use crate::book::Book;
use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::book::waivers;
use crate::error::Result;
use crate::text::{Fingerprint, Quotes};

/// What a reader says that it found.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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
#[display("Chapter {chapter} has “{quote}”, but chapter {fact_chapter} has “{fact_quote}”. {why}")]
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

/// The facts of earlier chapters about whatever this one mentions, for a prompt.
pub fn facts_section(book: &Book, chapter: u32) -> Result<String> {
    let mentions = Mentions::of(&book.draft(chapter)?.source);
    Ok(StoryBible::before(book, chapter)?.facts_with_ids(&mentions))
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
    let bible = StoryBible::whole(book)?;
    let mut found = Vec::new();
    for (chapter, record) in bible.chapters() {
        found.extend(record.contradictions.iter().filter_map(|link| {
            let fact = bible
                .recorded_facts()
                .find(|fact| fact.entry.id == link.id)?;
            Some(Contradiction::of(fact, chapter, &link.quote, &link.note))
        }));
    }
    Ok(found)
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
