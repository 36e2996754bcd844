//! The close reading behind the letter: notes on each chapter, margin notes and line edits.
//!
//! Neighbouring chapters share a call, but what is found is kept with each chapter. So a chapter
//! is read again only when its own words change, whatever the window and wherever it moves.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manuscript::{Chapter, Manuscript};
use super::quotations::quoted;
use super::{ROLE, digest};
use crate::book::annotation::{Annotation, Annotator, Category, Severity};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::patch::Edit;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::readers::whole_book::{LongText, Part, Piece, divide};
use crate::stages::revision::suggestions;
use crate::task::{Header, Refusal, Step};
use crate::text::{Fingerprint, count_words};

const RECORD: &str = "close-reading.json";
/// How many bytes of what comes before a part are shown with it.
const LEAD_IN: usize = 900;
const WORDS_A_NOTE: usize = 700;
const WORDS_A_LINE_EDIT: usize = 1_400;
const MOST_FACTS: usize = 6;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// Of the draft that was read.
    prose: Fingerprint,
    /// In order. A long chapter is read in several.
    stretches: Vec<Stretch>,
    complete: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stretch {
    span: Range<usize>,
    summary: String,
    assessment: String,
    facts: Vec<String>,
    notes: Vec<Annotation>,
}

impl Reading {
    /// An empty one if the chapter has changed since it was read.
    pub fn of(book: &Book, chapter: u32) -> Result<Arc<Self>> {
        let stored = book.record::<Self>(&layout::chapter_record(chapter, RECORD))?;
        let is_current = stored.prose == book.draft(chapter)?.fingerprint();
        Ok(if is_current { stored } else { Arc::default() })
    }

    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// What happens.
    pub fn summary(&self) -> String {
        self.stretches.iter().map(|it| &it.summary).join(" ")
    }

    /// How it reads, and the passages that show it.
    pub fn evidence(&self) -> String {
        let assessment = self.stretches.iter().map(|it| &it.assessment).join(" ");
        let notes = self.notes().sorted_by_key(|note| note.severity);
        let notes =
            notes.map(|it| format!("\n- {}: {} {}", it.topic, quoted(&it.quote), it.problem));
        assessment + &String::from_iter(notes)
    }

    pub fn facts(&self) -> String {
        self.stretches.iter().flat_map(|it| &it.facts).join(" ")
    }

    pub fn serious_notes(&self) -> usize {
        self.notes().filter(|it| it.severity.is_serious()).count()
    }

    fn notes(&self) -> impl Iterator<Item = &Annotation> {
        self.stretches.iter().flat_map(|stretch| &stretch.notes)
    }

    /// The stretches of the chapter that have yet to be read.
    fn gaps(&self, chapter: &Chapter) -> Vec<Piece> {
        if self.complete {
            return Vec::new();
        }
        let whole = chapter.piece();
        let read = self.stretches.iter().map(|stretch| &stretch.span);
        let starts = [0].into_iter().chain(read.clone().map(|span| span.end));
        let ends = read.map(|span| span.start).chain([whole.span.end]);
        let gaps = starts
            .zip(ends)
            .map(|(start, end)| whole.within(start..end));
        gaps.filter(|gap| !gap.text().is_empty()).collect()
    }
}

/// Those of the last reading, even if the chapter has changed since.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let stored = book.record::<Reading>(&layout::chapter_record(chapter, RECORD))?;
    Ok(stored.notes().cloned().collect())
}

/// Neither chapter then counts as read.
pub fn move_notes(
    book: &mut Book,
    from: u32,
    to: u32,
    has_moved: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let [from, to] = [from, to].map(|chapter| layout::chapter_record(chapter, RECORD));
    let (mut source, mut moved) = (
        Reading::clone(&*book.record::<Reading>(&from)?),
        Stretch::default(),
    );
    for stretch in &mut source.stretches {
        moved
            .notes
            .extend(stretch.notes.extract_if(.., |note| has_moved(&note.quote)));
    }
    if moved.notes.is_empty() {
        return Ok(());
    }
    source.prose = Fingerprint::default();
    book.write_record(&from, &source)?;
    book.amend_record(&to, |reading: &mut Reading| {
        reading.prose = Fingerprint::default();
        reading.stretches.push(moved);
    })
}

/// The readings that are still to do. A part never spans text that has been read, so answering
/// one leaves the others as they were.
pub fn to_do(book: &Book, manuscript: &Manuscript) -> Result<Vec<CloseRead>> {
    let (mut runs, mut follows_gap) = (Vec::<Vec<Piece>>::new(), false);
    for chapter in &manuscript.chapters {
        let gaps = Reading::of(book, chapter.number)?.gaps(chapter);
        let length = chapter.body.text.len();
        let ends_in_gap = gaps.last().is_some_and(|gap| gap.span.end == length);
        for gap in gaps {
            match runs.last_mut() {
                Some(run) if follows_gap && gap.span.start == 0 => run.push(gap),
                _ => runs.push(vec![gap]),
            }
        }
        follows_gap = ends_in_gap;
    }
    let room = digest::part_room(book)?;
    let parts = runs.into_iter();
    let parts = parts.flat_map(|run| divide(run, room, LongText::FillsPart));
    Ok(parts.map(|part| CloseRead { part }).collect())
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// One entry for each chapter shown, in order.
    chapters: Vec<Found>,
}

#[derive(Deserialize, JsonSchema)]
struct Found {
    chapter: u32,
    summary: String,
    assessment: String,
    #[serde(default)]
    facts: Vec<String>,
    #[serde(default)]
    notes: Vec<MarginNote>,
    #[serde(default)]
    line_edits: Vec<LineEdit>,
}

#[derive(Deserialize, JsonSchema)]
struct MarginNote {
    kind: NoteKind,
    /// Five to twenty words, copied exactly.
    quote: String,
    comment: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum NoteKind {
    Praise,
    Query,
    Problem,
}

#[derive(Deserialize, JsonSchema)]
struct LineEdit {
    /// Words copied exactly, which occur only once in the chapter.
    find: String,
    /// What would stand in their place. Empty to cut them.
    replace: String,
    reason: String,
}

pub struct CloseRead {
    pub part: Part,
}

impl CloseRead {
    /// The length of a full reply.
    pub fn reply_words(&self) -> usize {
        let words = self.part.pieces.iter().map(|it| count_words(it.text()));
        words.map(|words| 100 + words / 7).sum()
    }

    /// The words that lead into the part. They are not notes, so no reading waits for another.
    fn lead_in(&self, manuscript: &Manuscript) -> Option<Piece> {
        let first = &self.part.pieces[0];
        let before = match first.span.start {
            0 => (manuscript
                .chapters
                .iter()
                .rfind(|it| it.number < first.chapter))?
            .piece(),
            start => first.within(0..start),
        };
        let tail = before.within(before.span.end.saturating_sub(LEAD_IN)..before.span.end);
        let broken_word = tail.text().find(' ').filter(|_| tail.span.start > 0);
        Some(tail.within(tail.span.start + broken_word.map_or(0, |at| at + 1)..tail.span.end))
    }
}

impl Step for CloseRead {
    fn header(&self) -> Header {
        let first = &self.part.pieces[0];
        let (place, from) = match first.span.start {
            0 => (format!("{:02}", first.chapter), "Read"),
            start => (format!("{:02}-{start}", first.chapter), "Go on reading"),
        };
        let summary = format!("{from} {} closely", self.part.span());
        let header = Header::new("close-reading", ROLE, summary).clean_context();
        header.under("letter").numbered(place)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let manuscript = Manuscript::of(book)?;
        let lead_in = self.lead_in(&manuscript);
        let mut prompt = Prompt::new("close-reading")
            .essential("The manuscript", manuscript.described(book))
            .optional(
                "What comes just before, for context only",
                lead_in.as_ref().map_or("", Piece::text),
                Keep::End,
            );
        for piece in &self.part.pieces {
            let length = super::manuscript::body(book, piece.chapter)?.text.len();
            let extent = match (piece.span.start == 0, piece.span.end == length) {
                (true, true) => "",
                (true, false) => ", its beginning",
                (false, false) => ", from its middle",
                (false, true) => ", its end",
            };
            prompt = prompt.essential(format!("Chapter {}{extent}", piece.chapter), piece.text());
        }
        Ok(prompt
            .var("words_a_note", WORDS_A_NOTE)
            .var("words_a_line_edit", WORDS_A_LINE_EDIT)
            .reply_words(self.reply_words())
            .json::<Reply>())
    }

    /// A chapter that the reply leaves out stays unread, and is asked for again.
    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Reply { mut chapters } = reply::bounded_json(raw)?;
        let (manuscript, mut has_read) = (Manuscript::of(book)?, false);
        for piece in &self.part.pieces {
            let is_of_piece =
                |it: &Found| it.chapter == piece.chapter && !it.summary.trim().is_empty();
            let index = chapters.iter().position(is_of_piece);
            if let Some((index, chapter)) = index.zip(manuscript.chapter(piece.chapter)) {
                chapters.remove(index).record(book, chapter, piece)?;
                has_read = true;
            }
        }
        match has_read {
            true => Ok(()),
            false => Err(Refusal::because(format!(
                "Give `chapters` an entry with a summary for {}.",
                self.part.span()
            ))),
        }
    }
}

impl Found {
    fn record(self, book: &mut Book, chapter: &Chapter, piece: &Piece) -> Result<()> {
        // Twice what is asked for, since a weak chapter deserves more than its share.
        let most = |words_each: usize| 2 * count_words(piece.text()).div_ceil(words_each);
        let notes = self.notes.iter().take(most(WORDS_A_NOTE));
        let facts = self.facts.iter().take(MOST_FACTS);
        let stretch = Stretch {
            span: piece.span.clone(),
            summary: chapter.check(&self.summary),
            assessment: chapter.check(&self.assessment),
            facts: facts.map(|fact| chapter.check(fact)).collect(),
            notes: notes.filter_map(|note| note.placed(chapter)).collect(),
        };
        let mut reading = Reading::clone(&*Reading::of(book, chapter.number)?);
        reading.prose = book.draft(chapter.number)?.fingerprint();
        reading.stretches.push(stretch);
        reading.stretches.sort_by_key(|stretch| stretch.span.start);
        reading.complete = reading.gaps(chapter).is_empty();
        book.write_record(&layout::chapter_record(chapter.number, RECORD), &reading)?;

        for line in self.line_edits.into_iter().take(most(WORDS_A_LINE_EDIT)) {
            let edit = Edit {
                issue: 1,
                find: line.find,
                replace: line.replace,
            };
            let reason = chapter.check(&line.reason);
            suggestions::add(book, chapter.number, Annotator::Editor, &edit, &reason)?;
        }
        Ok(())
    }
}

impl MarginNote {
    /// `None` unless it says something, of words that are in the chapter.
    fn placed(&self, chapter: &Chapter) -> Option<Annotation> {
        Some(Annotation {
            by: Annotator::Editor,
            category: match self.kind {
                NoteKind::Praise => Category::Strength,
                _ => Category::Fault,
            },
            severity: Severity::major_if(self.kind == NoteKind::Problem),
            topic: self.kind.to_string(),
            quote: chapter.find(&self.quote)?.quote,
            problem: Some(chapter.check(&self.comment)).filter(|it| !it.is_empty())?,
            ..Annotation::default()
        })
    }
}
