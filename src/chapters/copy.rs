//! What went out in a copy with notes, so that the author's answers can be read when it comes back.
//!
//! Word processors renumber tracked changes and keep no trace of a decided one. A suggestion is
//! therefore known by the phrases that it would add to the book, and those that it would take away.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::book::state::ChapterId;
use crate::error::Result;
use crate::formats::paragraphs::Paragraphs;
use crate::formats::typography::QuoteMarks;
use crate::stages::revision::suggestions::{Placed, SuggestionState};
use crate::text::{self, Fingerprint};

/// In words. Short phrases outlast the author's edits close by, and long ones are not common.
const PHRASE_LENGTHS: [usize; 2] = [3, 5];
/// How far a suggestion's phrases can reach on each side, in bytes.
const REACH: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SentCopy {
    pub chapters: Vec<SentChapter>,
    /// Those that went out as tracked changes.
    pub suggestions: Vec<Trace>,
    /// The hash of each comment, for a file that has been stripped of its names.
    pub comments: BTreeSet<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SentChapter {
    pub id: ChapterId,
    pub heading: String,
    /// Of the text under its heading.
    pub text: Fingerprint,
    /// The book has taken a text of this chapter from the copy.
    pub has_returned: bool,
}

/// The hashes of the phrases by which a suggestion is known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    pub id: String,
    gained: Vec<u64>,
    lost: Vec<u64>,
}

/// How often each phrase occurs in a book or a file.
pub struct PhraseCounts {
    counts: FxHashMap<u64, u32>,
    quotes: QuoteMarks,
}

impl SentCopy {
    pub fn find(book: &Book, id: &str) -> Result<Option<Self>> {
        let is_known = id.len() <= 64 && book.has_record(&path(id));
        let record = is_known.then(|| book.record::<Self>(&path(id)));
        Ok(record.transpose()?.as_deref().cloned())
    }

    /// The same book with the same suggestions gives the same id.
    pub fn id(&self) -> String {
        let chapters =
            (self.chapters.iter()).map(|it| format!("{}{}{}", it.id.as_str(), it.heading, it.text));
        let suggestions = self.suggestions.iter().map(|it| it.id.clone());
        Fingerprint::of(&String::from_iter(chapters.chain(suggestions))).to_string()[..8].to_owned()
    }

    pub fn save(&self, book: &mut Book, id: &str) -> Result<()> {
        // On one line, since it is nearly all numbers.
        book.write(&path(id), format!("{}\n", serde_json::json!(self)))
    }

    pub fn chapter(&self, id: &ChapterId) -> Option<&SentChapter> {
        self.chapters.iter().find(|chapter| chapter.id == *id)
    }
}

fn path(id: &str) -> String {
    format!(".novel/copies/{id}.json")
}

pub fn comment_hash(words: &str) -> u64 {
    Fingerprint::of(&text::one_line(words)).seed()
}

pub fn quote_marks(book: &Book) -> QuoteMarks {
    QuoteMarks::of(book.config().language())
}

impl PhraseCounts {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>, quotes: QuoteMarks) -> Self {
        let mut counts = FxHashMap::default();
        for source in texts {
            for phrase in Paragraphs::of(source, quotes).phrases(&PHRASE_LENGTHS) {
                *counts.entry(phrase).or_default() += 1;
            }
        }
        Self { counts, quotes }
    }

    pub fn of_book(book: &Book) -> Result<Self> {
        let drafts = book.state().numbers().map(|number| book.draft(number));
        let drafts = drafts.collect::<Result<Vec<_>>>()?;
        Ok(Self::of(
            drafts.iter().map(|draft| &*draft.source),
            quote_marks(book),
        ))
    }

    fn count(&self, phrase: u64) -> u32 {
        self.counts.get(&phrase).copied().unwrap_or(0)
    }

    /// How many thousandths of these phrases it has.
    fn share(&self, phrases: &[u64]) -> usize {
        let found = phrases.iter().filter(|phrase| self.count(**phrase) > 0);
        (found.count() * 1000).div_ceil(phrases.len().max(1))
    }
}

impl Trace {
    /// `source` is the draft in which it is placed, and `book` has that draft.
    pub fn of(Placed { suggestion, span }: &Placed, source: &str, book: &PhraseCounts) -> Self {
        let around = paragraphs_around(source, span);
        let (lead, tail) = (
            &source[around.start..span.start],
            &source[span.end..around.end],
        );
        let [old, new] = [&source[span.clone()], &suggestion.after].map(|words| {
            let source = [lead, words, tail].concat();
            FxHashSet::from_iter(Paragraphs::of(&source, book.quotes).phrases(&PHRASE_LENGTHS))
        });
        let only_in = |one: &FxHashSet<u64>, other, times| {
            let own = one.difference(other).filter(|it| book.count(**it) == times);
            Vec::from_iter(BTreeSet::from_iter(own.copied()))
        };
        Self {
            id: suggestion.id.clone(),
            gained: only_in(&new, &old, 0),
            lost: only_in(&old, &new, 1),
        }
    }

    /// What the author has made of it, given their text and the same with every undecided change
    /// made. Words of their own in its place refuse it. When in doubt, it waits.
    pub fn verdict(&self, own: &PhraseCounts, suggested: Option<&PhraseCounts>) -> SuggestionState {
        let shares = |text: &PhraseCounts| (text.share(&self.gained), text.share(&self.lost));
        let (gained, lost) = shares(own);
        let is_undecided = suggested
            .map(shares)
            .is_some_and(|(then_gained, then_lost)| {
                // A few phrases outlast a cut whose edge has moved by a space.
                then_gained > gained || then_lost * 3 < lost
            });
        if is_undecided || (self.gained.is_empty() && self.lost.is_empty()) {
            SuggestionState::Waiting
        } else if gained > lost || (self.gained.is_empty() && lost == 0) {
            SuggestionState::Accepted
        } else {
            SuggestionState::Refused
        }
    }
}

fn paragraphs_around(source: &str, span: &Range<usize>) -> Range<usize> {
    let start = source.floor_char_boundary(span.start.saturating_sub(REACH));
    let end = source.ceil_char_boundary(span.end + REACH);
    let after = source[end..].find("\n\n");
    source[..start].rfind("\n\n").unwrap_or(0)..after.map_or(source.len(), |at| end + at)
}
