//! Puts the whole book before a reader: at once if it fits the window, else as notes on its parts.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply, tokens};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, Quotes, one_line};

const NOTES: &str = ".novel/sitting.json";
pub const HEADING_TOKENS: usize = 24;
pub const MOST_PARTS_AT_ONCE: usize = 8;

/// Notes by the hash of their reader and part, so that an edit has only its own part read again.
type NotesByPart = BTreeMap<Fingerprint, String>;

/// One reader's way through the whole book.
#[derive(Clone)]
pub struct WholeBook {
    /// The first part of the names of its tasks.
    pub name: String,
    pub role: Role,
    /// Whom the notes on each part are for.
    pub reader: &'static str,
}

/// Chapters, or pieces of one, that fit the window together.
#[derive(Clone, Default)]
pub struct Part {
    pub pieces: Vec<Piece>,
    tokens: usize,
}

/// A stretch of a chapter's text, or of notes that begin at that chapter.
#[derive(Clone)]
pub struct Piece {
    pub chapter: u32,
    source: Arc<str>,
    /// The pieces of one text meet, so each takes in the white space that follows it.
    pub span: Range<usize>,
}

/// Where a text begins that is too long for any one part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LongText {
    OpensPart,
    /// In the room that the last part has left, which saves calls.
    FillsPart,
}

/// Divides the texts, in order, into parts of at most `room` tokens.
pub fn divide(texts: impl IntoIterator<Item = Piece>, room: usize, long: LongText) -> Vec<Part> {
    let (mut parts, mut part) = (Vec::new(), Part::default());
    for text in texts {
        let mut start = text.span.start;
        while start < text.span.end {
            let rest = text.source[start..text.span.end].trim_end();
            let mut kept = match material::clip(rest, room - HEADING_TOKENS) {
                "" => &rest[..rest.ceil_char_boundary(room / 2)],
                kept => kept,
            };
            let spare = room.saturating_sub(part.tokens);
            let opens_long_text = start == text.span.start && kept.len() < rest.len();
            if long == LongText::FillsPart && opens_long_text && spare > room / 4 {
                kept = material::clip(rest, spare - HEADING_TOKENS);
            }
            let size = tokens(kept) + HEADING_TOKENS;
            if part.tokens > 0 && size > spare {
                parts.push(std::mem::take(&mut part));
            }
            let after = text.source[start + kept.len()..text.span.end].trim_start();
            let end = text.span.end - after.len();
            part.pieces.push(text.within(start..end));
            part.tokens += size;
            start = end;
        }
    }
    parts.extend((part.tokens > 0).then_some(part));
    parts
}

impl Piece {
    pub fn whole(chapter: u32, source: impl Into<Arc<str>>) -> Self {
        let source = source.into();
        Self {
            chapter,
            span: 0..source.len(),
            source,
        }
    }

    /// Another stretch of the same text. A span that has gone astray is brought inside it.
    pub fn within(&self, span: Range<usize>) -> Self {
        let inside = |at| self.source.floor_char_boundary(at);
        Self {
            span: inside(span.start)..inside(span.end.max(span.start)),
            ..self.clone()
        }
    }

    pub fn text(&self) -> &str {
        self.source[self.span.clone()].trim_end()
    }

    /// Its size in a prompt, heading included.
    pub fn tokens(&self) -> usize {
        tokens(self.text()) + HEADING_TOKENS
    }
}

impl WholeBook {
    /// The parts that have yet to be read. A book that fits the window has none.
    pub fn parts_unread(&self, book: &Book) -> Result<Progress> {
        let parts = self.parts(book)?;
        let (notes, count) = (book.record::<NotesByPart>(NOTES)?, parts.len());
        let unread = (1..)
            .zip(parts)
            .filter(|(_, part)| count > 1 && !notes.contains_key(&self.key(part)));
        let steps = unread
            .take(MOST_PARTS_AT_ONCE)
            .map(|(number, part)| ReadPart {
                whole_book: self.clone(),
                part,
                number,
                count,
            });
        Ok(Progress::steps(steps))
    }

    /// Adds the book, or the notes on its parts.
    pub fn show(&self, book: &Book, prompt: Prompt) -> Result<Prompt> {
        let parts = self.parts(book)?;
        if let [whole] = parts.as_slice() {
            return Ok(whole.show(prompt));
        }
        // Every part gets an equal share, so that a short window loses detail and not the middle.
        let notes = book.record::<NotesByPart>(NOTES)?;
        let share = task::room(book, self.role)? / parts.len().max(1);
        let notes = parts.iter().filter_map(|part| notes.get(&self.key(part)));
        let notes = notes
            .map(|notes| material::clip(notes, share.saturating_sub(1)).trim_end())
            .join("\n\n");
        Ok(prompt.important("Notes from reading the book in parts", notes, Keep::End))
    }

    /// Whether the reader is shown the book itself.
    pub fn fits(&self, book: &Book) -> Result<bool> {
        Ok(self.parts(book)?.len() == 1)
    }

    /// Drops the notes once the reader has given a verdict.
    pub fn close(book: &mut Book) -> Result<()> {
        book.remove(NOTES)
    }

    fn parts(&self, book: &Book) -> Result<Vec<Part>> {
        let mut chapters = Vec::new();
        for chapter in book.state().numbers() {
            if book.draft(chapter)?.has_prose() {
                let prose = material::read(book, &layout::draft(chapter))?;
                chapters.push(Piece::whole(chapter, prose));
            }
        }
        let room = task::room(book, self.role)?;
        let mut parts = divide(chapters, room, LongText::OpensPart);
        parts.resize_with(parts.len().max(1), Part::default);
        Ok(parts)
    }

    fn key(&self, part: &Part) -> Fingerprint {
        let pieces = part
            .pieces
            .iter()
            .map(|piece| format!("{}{}", piece.chapter, Fingerprint::of(piece.text())));
        Fingerprint::of(&(self.name.clone() + &pieces.collect::<String>()))
    }
}

impl Part {
    pub fn show(&self, prompt: Prompt) -> Prompt {
        let pieces = self.pieces.iter();
        pieces.fold(prompt, |prompt, piece| {
            prompt.essential(format!("Chapter {}", piece.chapter), piece.text())
        })
    }

    pub fn span(&self) -> String {
        let chapters: Vec<u32> = self.pieces.iter().map(|piece| piece.chapter).collect();
        crate::book::chapter_list(&chapters)
    }
}

#[derive(Deserialize, JsonSchema)]
struct PartNotes {
    /// At most 120 words.
    summary: String,
    faults: Vec<PartFault>,
}

#[derive(Deserialize, JsonSchema)]
struct PartFault {
    chapter: u32,
    quote: String,
    /// One sentence.
    problem: String,
}

struct ReadPart {
    whole_book: WholeBook,
    part: Part,
    number: usize,
    count: usize,
}

impl Step for ReadPart {
    fn header(&self) -> Header {
        let summary = format!(
            "Read part {} of {} ({})",
            self.number,
            self.count,
            self.part.span()
        );
        let header = Header::new("read-part", self.whole_book.role, summary).clean_context();
        header.under(&self.whole_book.name).numbered(self.number)
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        Ok((self.part.show(Prompt::new("read-part")))
            .var("part", self.number)
            .var("parts", self.count)
            .var("reader", self.whole_book.reader)
            .reply_words(300)
            .json::<PartNotes>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let PartNotes { summary, faults } = reply::json(raw)?;
        if summary.trim().is_empty() {
            return Err(Refusal::because("The summary is empty."));
        }
        let mut notes = format!("On {}: {}\n", self.part.span(), one_line(&summary));
        for fault in faults.into_iter().take(3) {
            let (chapter, quote, problem) = (
                fault.chapter,
                one_line(&fault.quote),
                one_line(&fault.problem),
            );
            let mut pieces = self
                .part
                .pieces
                .iter()
                .filter(|piece| piece.chapter == chapter);
            if pieces.any(|piece| Quotes::new(piece.text()).contains(&quote)) {
                notes += &format!("- Chapter {chapter}, at \"{quote}\": {problem}\n");
            } else {
                book.log(format!(
                    "{}: dropped a note whose quote is not in chapter {chapter}.",
                    self.header().name
                ));
            }
        }
        let key = self.whole_book.key(&self.part);
        book.amend_record(NOTES, |all: &mut NotesByPart| all.insert(key, notes))?;
        Ok(())
    }
}
