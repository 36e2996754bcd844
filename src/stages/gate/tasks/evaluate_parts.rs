//! The evaluation of a chapter that is too long for the evaluator's window: a step for each part.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::evaluate::{Evaluate, reading, rubric};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, tokens};
use crate::stages::context;
use crate::stages::gate::evaluation::BlindReading;
use crate::stages::gate::parts::{self, ChapterPart};
use crate::stages::gate::places::PlaceFinder;
use crate::stages::gate::reply::EvaluationScope;
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::Fingerprint;

/// Tokens kept free for the problems of a reply that is sent back.
const PROBLEMS_ROOM: usize = 400;
/// In tokens. A window that leaves less for a part is too small to judge anything in.
const SMALLEST_PART: usize = 300;

impl Evaluate {
    /// How to divide the chapter; `None` if it is to be read whole. A division that has been
    /// begun stands for as long as it fits, so that a changing window cannot keep restarting it.
    pub(super) fn division(&self, book: &Book) -> Result<Option<Division>> {
        let (chapter, policy) = (self.state.chapter, &self.state.policy);
        let window = task::window(book, Role::Evaluator)?;
        let size = tokens(&material::read(book, &layout::draft(chapter))?);
        if size <= window / 8 {
            return Ok(None);
        }
        let rubric = rubric(chapter, &self.scope(book)?, policy);
        let taken = tokens(&rubric.pack(book, window, &[])?.text) + window / 8 + PROBLEMS_ROOM;
        let room = window.saturating_sub(taken);
        let source = &book.draft(chapter)?.source;
        let of = Fingerprint::of(&format!(
            "{}
{source}",
            policy.dimension
        ));
        let begun = book
            .record::<PartReadings>(&PartReadings::path(chapter))?
            .division;
        if begun.of == of && (SMALLEST_PART..=room).contains(&begun.part_size) {
            return Ok(Some(begun));
        }
        // A third is left for the outline entry and for what leads up to the part.
        let part_size = room * 2 / 3;
        Ok((size > room && part_size >= SMALLEST_PART).then_some(Division { of, part_size }))
    }

    /// A step for each part that has not been read yet.
    pub(super) fn in_parts(self, book: &Book, division: Division) -> Result<Progress> {
        let draft = book.draft(self.state.chapter)?;
        let parts: Rc<[ChapterPart]> = parts::divide(&draft.source, division.part_size).into();
        let record = book.record::<PartReadings>(&PartReadings::path(self.state.chapter))?;
        let is_read =
            |index: &usize| record.division == division && record.readings.contains_key(index);
        let mut unread = Vec::from_iter((0..parts.len()).filter(|index| !is_read(index)));
        if unread.is_empty() {
            // Only a record that was edited has them all, since the last reading removes it.
            unread.push(0);
        }
        let step = |index| EvaluatePart {
            whole: self.clone(),
            parts: parts.clone(),
            index,
            division,
        };
        Ok(Progress::steps(unread.into_iter().map(step)))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Division {
    /// The hash of the source, and of the dimension that the book chose.
    of: Fingerprint,
    /// The most tokens in a part.
    part_size: usize,
}

/// The readings so far of a chapter that is being read in parts.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct PartReadings {
    division: Division,
    readings: BTreeMap<usize, BlindReading>,
}

impl PartReadings {
    fn path(chapter: u32) -> String {
        layout::chapter_record(chapter, "gate-parts.json")
    }
}

struct EvaluatePart {
    whole: Evaluate,
    parts: Rc<[ChapterPart]>,
    index: usize,
    division: Division,
}

impl EvaluatePart {
    fn scope(&self, book: &Book) -> Result<EvaluationScope> {
        let mut scope = self.whole.scope(book)?;
        scope.opens_book &= self.index == 0;
        scope.closes_book &= self.index + 1 == self.parts.len();
        Ok(scope)
    }
}

impl Step for EvaluatePart {
    fn header(&self) -> Header {
        let (mut header, part) = (self.whole.header(), self.index + 1);
        header.summary += &format!(", part {part} of {}", self.parts.len());
        header.numbered(part)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let before = match self.index.checked_sub(1) {
            Some(previous) => self.parts[previous].text.clone(),
            None => context::previous_ending(book, self.whole.state.chapter)?,
        };
        Ok((self.whole.briefing(book, &self.scope(book)?)?)
            .optional("What comes just before", before, Keep::End)
            .essential("Chapter", &self.parts[self.index].text)
            .var("part", self.index + 1)
            .var("parts", self.parts.len()))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let chapter = self.whole.state.chapter;
        let (draft, path) = (book.draft(chapter)?, PartReadings::path(chapter));
        let part = PlaceFinder::new(&draft.source).within(self.parts[self.index].span.clone());
        let reading = reading(reply, &part, &self.scope(book)?)?;
        let all = book.amend_record(&path, |record: &mut PartReadings| {
            if record.division != self.division {
                (record.division, record.readings) = (self.division, BTreeMap::new());
            }
            record.readings.insert(self.index, reading);
            let all = (0..self.parts.len()).map(|index| record.readings.get(&index).cloned());
            all.collect::<Option<Vec<_>>>()
        })?;
        if let Some(readings) = all {
            book.remove(&path)?;
            self.whole.record(book, parts::combine(readings), false)?;
        }
        Ok(())
    }
}
