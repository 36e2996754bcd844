//! Brings texts within a window by having them condensed, and the notes condensed again if need be.
//!
//! Notes are kept under the hash of what they were made from, so a part that has not changed is
//! not paid for twice.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ROLE;
use super::manuscript::Manuscript;
use crate::book::Book;
use crate::error::Result;
use crate::prompt::{Prompt, material, reply, tokens};
use crate::provider::Usage;
use crate::stages::readers::whole_book::{
    HEADING_TOKENS, LongText, MOST_PARTS_AT_ONCE, Part, Piece, divide,
};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::Fingerprint;

/// However large the window, a reader who is given more than this starts to skim.
const LARGEST_PART: usize = 24_000;
const INSTRUCTION_TOKENS: usize = 400;

type NotesByPart = BTreeMap<Fingerprint, String>;

/// What the notes are for.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Purpose {
    Letter,
    Ask,
    Pitch,
}

#[derive(Clone)]
pub struct Digest {
    pub purpose: Purpose,
    /// Empty unless the notes are to bear on one.
    pub question: String,
    /// The tokens that the notes must come within.
    pub room: usize,
}

/// What the texts are, to begin with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Prose,
    Notes,
}

/// Notes that fit the room.
pub struct Notes {
    pub text: String,
    purpose: Purpose,
    /// The stored notes that these rest on.
    keys: Vec<Fingerprint>,
}

/// The most tokens of text that one reading is given.
pub fn part_room(book: &Book) -> Result<usize> {
    Ok(task::room(book, ROLE)?.min(LARGEST_PART))
}

impl Purpose {
    fn record(self) -> String {
        format!(".novel/editorial/{self}-notes.json")
    }
}

impl Digest {
    /// The parts that have yet to be condensed; or else, what `finish` makes of the notes.
    pub fn then(
        &self,
        book: &Book,
        mut texts: Vec<Piece>,
        mut source: Source,
        finish: impl FnOnce(Notes) -> Result<Progress>,
    ) -> Result<Progress> {
        let stored = book.record::<NotesByPart>(&self.purpose.record())?;
        let (part_room, mut keys, mut round) = (part_room(book)?, Vec::new(), 0);
        // Three notes fit any part and one fits the room, so each round comes nearer the end.
        let longest = (part_room / 3).min(self.room) - HEADING_TOKENS;
        let size = |texts: &[Piece]| texts.iter().map(Piece::tokens).sum::<usize>();
        while source == Source::Prose || size(&texts) > self.room {
            round += 1;
            let parts = divide(std::mem::take(&mut texts), part_room, LongText::FillsPart);
            let (count, mut steps) = (parts.len(), Vec::new());
            for (number, part) in (1..).zip(parts) {
                let key = self.key(&part);
                keys.push(key);
                match stored.get(&key).map(|it| material::clip(it, longest)) {
                    Some("") => {}
                    Some(notes) => texts.push(Piece::whole(part.pieces[0].chapter, notes)),
                    None if steps.len() == MOST_PARTS_AT_ONCE => break,
                    None => steps.push(Condense {
                        digest: self.clone(),
                        words: self.words(count, part_room),
                        place: [round, number, count],
                        source,
                        part,
                    }),
                }
            }
            if !steps.is_empty() {
                return Ok(Progress::steps(steps));
            }
            source = Source::Notes;
        }
        finish(Notes {
            text: texts.iter().map(Piece::text).join("\n\n"),
            purpose: self.purpose,
            keys,
        })
    }

    /// The calls that notes of this many tokens are likely to need.
    pub fn forecast(&self, book: &Book, mut size: usize) -> Result<Vec<Usage>> {
        let (part_room, mut calls) = (part_room(book)?, Vec::new());
        while size > self.room {
            let count = size.div_ceil(part_room - part_room / 8);
            let output = self.words(count, part_room) * 3 / 2;
            let call = Usage::uncached((size / count + INSTRUCTION_TOKENS) as u64, output as u64);
            calls.extend(std::iter::repeat_n(call, count));
            size = if count == 1 { 0 } else { count * output };
        }
        Ok(calls)
    }

    /// The length asked of each of `count` notes: a share of the room, with some to spare.
    fn words(&self, count: usize, part_room: usize) -> usize {
        ((self.room / count).min(part_room / 3) / 2).clamp(120, 1_200)
    }

    fn key(&self, part: &Part) -> Fingerprint {
        let pieces = part.pieces.iter();
        let mut pieces = pieces.map(|it| format!("{} {}", it.chapter, Fingerprint::of(it.text())));
        Fingerprint::of(&(pieces.join(" ") + &self.question))
    }
}

impl Notes {
    pub fn tokens(&self) -> usize {
        tokens(&self.text) + HEADING_TOKENS
    }

    /// Drops the stored notes that were made from other texts, or for another question.
    pub fn drop_others(&self, book: &mut Book) -> Result<()> {
        let path = self.purpose.record();
        match self.keys.is_empty() {
            true => book.remove(&path),
            false => book.amend_record(&path, |all: &mut NotesByPart| {
                all.retain(|key, _| self.keys.contains(key));
            }),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Condensed {
    notes: String,
}

struct Condense {
    digest: Digest,
    part: Part,
    source: Source,
    /// The round, the part's number in it, and how many parts it has.
    place: [usize; 3],
    words: usize,
}

impl Step for Condense {
    fn header(&self) -> Header {
        let [round, number, count] = self.place;
        let summary = match self.source {
            Source::Prose => format!("Read part {number} of {count} ({})", self.part.span()),
            Source::Notes => format!("Condense the notes, part {number} of {count}"),
        };
        let header = Header::new("digest", ROLE, summary).clean_context();
        (header.under(&self.digest.purpose.to_string())).numbered(format!("{round}-{number}"))
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let prompt = match self.source {
            Source::Prose => self.part.show(Prompt::new("digest")),
            Source::Notes => {
                let notes = self.part.pieces.iter().map(Piece::text).join("\n\n");
                Prompt::new("digest").essential("Notes", notes)
            }
        };
        Ok((prompt.essential("The question", &self.digest.question))
            .var("purpose", self.digest.purpose.to_string())
            .var("from_notes", self.source == Source::Notes)
            .var("part", self.place[1])
            .var("parts", self.place[2])
            .var("words", self.words)
            .reply_words(self.words)
            .json::<Condensed>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Condensed { notes } = reply::bounded_json(raw)?;
        let mut notes = Manuscript::of(book)?.check(&notes).paragraphs.join("\n");
        if notes.is_empty() && self.digest.purpose != Purpose::Ask {
            return Err(Refusal::because("The notes are empty."));
        } else if !notes.is_empty() && self.source == Source::Prose {
            notes = format!("From {}: {notes}", self.part.span());
        }
        let (path, key) = (self.digest.purpose.record(), self.digest.key(&self.part));
        book.amend_record(&path, |all: &mut NotesByPart| all.insert(key, notes))?;
        Ok(())
    }
}
