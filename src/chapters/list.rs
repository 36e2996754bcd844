//! The list of chapters while it is rearranged, and the step that makes the book follow it.

use std::collections::BTreeSet;

use super::parts;
use super::renumbering::Renumbering;
use super::{headings, outline};
use crate::book::state::{self, Chapter, ChapterId};
use crate::book::{Book, ChapterMeta, layout, no_chapter};
use crate::error::{Error, Result};
use crate::formats::heading::{Form, Heading};
use crate::progress::check;
use crate::text;

/// The length of a first chapter, when nothing else suggests one.
const USUAL_WORDS: usize = 3000;

/// A chapter in the new order.
#[derive(Clone)]
pub struct Slot {
    /// The number that it had, unless it is new.
    pub from: Option<u32>,
    pub entry: Chapter,
    pub meta: ChapterMeta,
    /// The printed numbering starts afresh here, at this number.
    restart: Option<u32>,
    /// Its draft is headed by a number alone. Otherwise a title such as "1984" is only a title.
    bare_number: bool,
}

pub struct ChapterList {
    pub slots: Vec<Slot>,
    /// Each chapter that was taken out, and the one that its text joins.
    pub merged: Vec<[ChapterId; 2]>,
    renumbers: bool,
}

impl Slot {
    /// With no title, it is called by its number.
    pub fn new(title: &str, target_words: usize, meta: ChapterMeta) -> Self {
        let entry = Chapter {
            title: title.to_owned(),
            target_words: target_words.max(1),
            ..Chapter::default()
        };
        Self {
            from: None,
            entry,
            meta,
            restart: None,
            bare_number: false,
        }
    }

    /// Takes over the start of a part, which belongs to a place in the book and not to a chapter.
    fn take_part_start(&mut self, other: &mut Self) {
        if self.meta.part.is_none() && self.restart.is_none() {
            (self.meta.part, self.restart) = (other.meta.part.take(), other.restart.take());
        }
    }

    fn is_untitled(&self) -> bool {
        let heading = Heading::parse(&self.entry.title);
        self.entry.title.is_empty() || (heading.form == Form::Chapter && heading.title.is_empty())
    }
}

impl ChapterList {
    /// The present order. It is refused while a move could land on a folder that the manifest
    /// does not know.
    pub fn of(book: &Book) -> Result<Self> {
        if let Some(found) = check::folder_violations(book)?.first() {
            return Err(Error::refused(&found.reason, &found.hint));
        }
        Self::as_listed(book)
    }

    /// The present order, for a change that moves no folder.
    pub fn as_listed(book: &Book) -> Result<Self> {
        let mut slots: Vec<Slot> = Vec::new();
        for entry in &book.state().chapters {
            let mut meta = ChapterMeta::clone(&*book.meta(entry.number)?);
            let heading =
                headings::opening(&book.draft(entry.number)?.source).map(|(_, heading)| heading);
            if let Some(heading) = heading
                .as_ref()
                .filter(|heading| heading.form == Form::Label)
            {
                meta.label.get_or_insert(heading.designation.clone());
            }
            let bare_number = (heading.as_ref())
                .is_some_and(|heading| heading.form == Form::Number && heading.title.is_empty());
            let first = slots.iter().all(|slot| slot.meta.label.is_some());
            let restart = heading
                .and_then(|h| h.chapter_number())
                .filter(|number| first || *number == 1);
            slots.push(Slot {
                from: Some(entry.number),
                entry: entry.clone(),
                meta,
                restart,
                bare_number,
            });
        }
        Ok(Self {
            slots,
            merged: Vec::new(),
            renumbers: true,
        })
    }

    /// Leaves the numbers in the drafts' headings as they are.
    pub fn keeping_headings(self) -> Self {
        Self {
            renumbers: false,
            ..self
        }
    }

    pub fn index(&self, number: i64) -> Result<usize> {
        place(number, self.slots.len())
    }

    pub fn take(&mut self, index: usize) -> Slot {
        let mut slot = self.slots.remove(index);
        if let Some(next) = self.slots.get_mut(index) {
            next.take_part_start(&mut slot);
        }
        slot.restart = None;
        slot
    }

    /// Puts a chapter before the one at `index`, and inside that one's part.
    pub fn put_before(&mut self, index: usize, mut slot: Slot) {
        if let Some(next) = self
            .slots
            .get_mut(index)
            .filter(|_| slot.meta.label.is_none())
        {
            slot.take_part_start(next);
        }
        self.slots.insert(index, slot);
    }

    /// Drops the last chapters while they are only numbers, and says whether there were any.
    pub fn drop_unplanned_ending(&mut self, book: &Book) -> Result<bool> {
        let before = self.slots.len();
        while let Some(last) = self.slots.last() {
            let number = last.entry.number;
            let begun = !book.list(&layout::chapter_dir(number))?.is_empty();
            if begun || !last.is_untitled() || outline::entry(book, number)?.is_some() {
                break;
            }
            self.slots.pop();
        }
        Ok(self.slots.len() < before)
    }

    /// Returns the number that readers will see on each chapter.
    pub fn apply(mut self, book: &mut Book) -> Result<Vec<u32>> {
        state::check_chapter_count(self.slots.len())?;
        // Otherwise a spare copy would be left at its chapter's old number.
        crate::book::records::restore_deleted(book)?;
        let printed = self.name_chapters();
        let before = book.state().chapters.clone();
        let entries = self.slots.iter().map(|slot| slot.entry.clone());
        book.state_mut().set_chapters(entries.collect());
        let after = Vec::from_iter(self.slots.iter().map(|slot| &slot.entry));
        let renumbering = Renumbering::between(&before, &after, &self.merged);
        if renumbering.changes_anything() {
            parts::renumber(book, &renumbering)?;
        }
        for (Slot { entry, meta, .. }, &printed) in self.slots.iter().zip(&printed) {
            book.make_dir(&layout::chapter_dir(entry.number))?;
            if *book.meta(entry.number)? != *meta {
                book.set_meta(entry.number, meta.clone())?;
            }
            if self.renumbers && meta.label.is_none() {
                headings::change(book, entry.number, |draft| {
                    headings::renumbered(draft, printed)
                })?;
            }
        }
        Ok(printed)
    }

    /// Completes each entry of the manifest, and returns the numbers that readers will see.
    fn name_chapters(&mut self) -> Vec<u32> {
        let mut slugs: BTreeSet<String> = self
            .slots
            .iter()
            .map(|slot| slot.entry.slug.clone())
            .collect();
        let (mut printed, mut all) = (0, Vec::new());
        for (slot, number) in self.slots.iter_mut().zip(1..) {
            printed = slot
                .restart
                .unwrap_or(printed + u32::from(slot.meta.label.is_none()));
            all.push(printed);
            let entry = &mut slot.entry;
            entry.number = number;
            let heading = Heading::parse(&entry.title);
            if entry.title.is_empty() {
                entry.title = slot
                    .meta
                    .label
                    .clone()
                    .unwrap_or(format!("Chapter {printed}"));
            } else if self.renumbers
                && heading.title.is_empty()
                && (heading.form == Form::Chapter || slot.bare_number)
                && heading.chapter_number().is_some()
            {
                entry.title = heading.designation_for(printed);
            }
            if entry.slug.is_empty() {
                let stem = text::slug(&entry.title);
                let candidates = [stem.clone()]
                    .into_iter()
                    .chain((number..).map(|n| format!("{stem}-{n}")));
                entry.slug = candidates
                    .into_iter()
                    .find(|slug| slugs.insert(slug.clone()))
                    .unwrap_or_default();
            }
        }
        all
    }
}

/// The index of the chapter that a person calls `number`, among `count` places.
pub fn place(number: i64, count: usize) -> Result<usize> {
    let index = usize::try_from(number)
        .ok()
        .and_then(|number| number.checked_sub(1));
    index
        .filter(|index| *index < count)
        .ok_or_else(|| no_chapter(number, count))
}

pub fn median(lengths: impl Iterator<Item = usize>) -> usize {
    let mut lengths: Vec<usize> = lengths.collect();
    lengths.sort_unstable();
    lengths
        .get(lengths.len() / 2)
        .copied()
        .unwrap_or(USUAL_WORDS)
}
