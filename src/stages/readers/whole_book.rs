//! Puts the whole book before a reader: at once if it fits the window, else as notes on its parts.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply, tokens};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{self, Fingerprint, Quotes, one_line};

const NOTES: &str = ".novel/sitting.json";
const HEADING_TOKENS: usize = 24;
const MOST_PARTS_AT_ONCE: usize = 8;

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
struct Part {
    pieces: Vec<(u32, String)>,
    tokens: usize,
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
        let room = task::room(book, self.role)?;
        let mut parts = vec![Part::default()];
        for chapter in book.state().numbers() {
            let draft = book.draft(chapter)?;
            let prose = text::without_notes(&draft.source);
            let mut rest = if draft.has_prose() { prose.trim() } else { "" };
            while !rest.is_empty() {
                let piece = match material::clip(rest, room - HEADING_TOKENS) {
                    "" => &rest[..rest.ceil_char_boundary(room / 2)],
                    piece => piece,
                };
                let size = tokens(piece) + HEADING_TOKENS;
                if parts
                    .last()
                    .is_some_and(|part| part.tokens > 0 && part.tokens + size > room)
                {
                    parts.push(Part::default());
                }
                if let Some(part) = parts.last_mut() {
                    part.pieces.push((chapter, piece.to_owned()));
                    part.tokens += size;
                }
                rest = rest[piece.len()..].trim_start();
            }
        }
        Ok(parts)
    }

    fn key(&self, part: &Part) -> Fingerprint {
        let pieces = part
            .pieces
            .iter()
            .map(|(chapter, piece)| format!("{chapter}{}", Fingerprint::of(piece)));
        Fingerprint::of(&(self.name.clone() + &pieces.collect::<String>()))
    }
}

impl Part {
    fn show(&self, prompt: Prompt) -> Prompt {
        let pieces = self.pieces.iter();
        pieces.fold(prompt, |prompt, (chapter, piece)| {
            prompt.essential(format!("Chapter {chapter}"), piece)
        })
    }

    fn span(&self) -> String {
        let chapters: Vec<u32> = self.pieces.iter().map(|(chapter, _)| *chapter).collect();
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
            let mut pieces = self.part.pieces.iter().filter(|piece| piece.0 == chapter);
            if pieces.any(|(_, piece)| Quotes::new(piece).contains(&quote)) {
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
