//! Tells another version of a book from more of it, so that an import does not double the book.
//!
//! Chapters are compared by their phrases, which survive editing, recutting and a change of format.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::headings;
use crate::book::Book;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::Manuscript;
use crate::text::{self, Fingerprint};

const PHRASE_WORDS: usize = 5;
/// Two chapters are versions of each other if the shorter has this share of its phrases in the
/// other. The same share of repeated chapters makes a manuscript a version of the book.
const REPEATED_PERCENT: usize = 25;
/// A chapter with fewer phrases is measured as if it had this many, so that one saying is no match.
pub const FEWEST_PHRASES: usize = 20;

/// A chapter of the manuscript that is much like one of the book.
pub struct Repeat {
    /// Among the manuscript's chapters.
    pub index: usize,
    /// In the book.
    pub chapter: u32,
    /// How many phrases the shorter of the two has.
    length: usize,
}

/// The phrases of a book, each with the chapter that has it.
#[derive(Default)]
pub struct Phrases {
    /// `None` for a refrain, which several chapters have and so tells none of them apart.
    chapters: HashMap<u64, Option<u32>>,
    /// How many phrases each chapter has that are its own.
    lengths: BTreeMap<u32, usize>,
}

/// Refuses a manuscript that the book already holds. Otherwise returns the few chapters that
/// resemble the book's, as a sequel's recap may.
pub fn check(book: &Book, manuscript: &Manuscript) -> Result<Vec<Repeat>> {
    let mut drafts = Vec::new();
    for number in book.state().numbers() {
        drafts.extend(Some((number, book.draft(number)?)).filter(|(_, draft)| draft.has_prose()));
    }
    let Some((_, last)) = drafts.last() else {
        return Ok(Vec::new());
    };
    let bodies = Vec::from_iter(
        drafts
            .iter()
            .map(|(n, draft)| (*n, headings::body(&draft.source))),
    );
    if let Some(chapter) = exact_repeat(&bodies, manuscript) {
        return Err(refusal("the book already has some of this text", chapter));
    }
    let known = Phrases::of(&bodies);
    let (repeats, length) = known.repeats_in(manuscript);
    let repeated: usize = repeats.iter().map(|repeat| repeat.length).sum();
    let shorter = length.min(known.lengths.values().sum());

    let last_number =
        headings::opening(&last.source).and_then(|(_, heading)| heading.chapter_number());
    let follows_on =
        last_number.is_some_and(|last| manuscript.chapter_numbers().next() == Some(last + 1));
    match repeats.first() {
        Some(first) if !follows_on && repeated * 100 >= shorter * REPEATED_PERCENT => Err(refusal(
            "this is another version of text that the book already has",
            first.chapter,
        )),
        _ => Ok(repeats),
    }
}

fn exact_repeat(bodies: &[(u32, &str)], manuscript: &Manuscript) -> Option<u32> {
    let fingerprints = bodies
        .iter()
        .map(|(number, body)| (Fingerprint::of_prose(body), *number));
    let known = BTreeMap::from_iter(fingerprints);
    let mut chapters = manuscript.chapters.iter();
    chapters.find_map(|chapter| known.get(&Fingerprint::of_prose(&chapter.body)).copied())
}

fn refusal(cause: &str, chapter: u32) -> Error {
    let hint = format!(
        "If it is your revision of the book, bring it in with `{}`. To add chapters, import a file \
         that holds only the new ones.",
        Command::ImportUpdate
    );
    Error::refused(format!("{cause}, as chapter {chapter}"), hint)
}

impl Phrases {
    pub fn of(bodies: &[(u32, &str)]) -> Self {
        let mut known = Self::default();
        let all = Vec::from_iter(bodies.iter().map(|(number, body)| (*number, phrases(body))));
        for (number, phrases) in &all {
            for phrase in phrases {
                let chapter = known.chapters.entry(*phrase).or_insert(Some(*number));
                chapter.take_if(|other| other != number);
            }
        }
        for (number, phrases) in all {
            let own = phrases.iter().filter(|p| known.chapters[p].is_some());
            known.lengths.insert(number, own.count());
        }
        known
    }

    /// Also returns how many phrases the manuscript has, refrains aside.
    fn repeats_in(&self, manuscript: &Manuscript) -> (Vec<Repeat>, usize) {
        let (mut repeats, mut total) = (Vec::new(), 0);
        for (index, incoming) in manuscript.chapters.iter().enumerate() {
            let (alike, own) = self.alike(&incoming.body, FEWEST_PHRASES);
            total += own;
            repeats.extend(alike.into_iter().map(|(chapter, _)| Repeat {
                index,
                chapter,
                length: own.min(self.lengths[&chapter]),
            }));
        }
        (repeats, total)
    }

    /// The chapters that `body` is much like, each with how many phrases they share, and how many
    /// phrases it has. A text is measured as if it had at least `fewest`.
    pub fn alike(&self, body: &str, fewest: usize) -> (Vec<(u32, usize)>, usize) {
        let (mut shared, mut own) = (BTreeMap::<u32, usize>::new(), 0);
        for phrase in phrases(body) {
            match self.chapters.get(&phrase) {
                Some(None) => continue,
                Some(Some(chapter)) => *shared.entry(*chapter).or_default() += 1,
                None => {}
            }
            own += 1;
        }
        shared.retain(|chapter, count| {
            *count * 100 >= own.min(self.lengths[chapter]).max(fewest) * REPEATED_PERCENT
        });
        (Vec::from_iter(shared), own)
    }
}

/// A hash of each run of words in the prose, whatever its case, punctuation and markup.
fn phrases(source: &str) -> Vec<u64> {
    let prose = text::without_notes(source).to_lowercase();
    let words = prose.split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.flat_map(|word| word.split_inclusive(text::is_han_or_kana)));
    let hash = |phrase: &[&str]| {
        let mut hasher = DefaultHasher::new();
        phrase.hash(&mut hasher);
        hasher.finish()
    };
    words.windows(PHRASE_WORDS).map(hash).collect()
}
