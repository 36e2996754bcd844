//! A new order of chapters, and the one step that brings everything numbered into line with it.

use std::collections::{BTreeMap, BTreeSet};

use super::{headings, outline};
use crate::book::state::{self, Chapter};
use crate::book::{Book, ChapterMeta, layout, no_chapter, waivers};
use crate::error::{Error, Result};
use crate::formats::heading::{Form, Heading};
use crate::progress::check::{self, Invariant};
use crate::text;

const EVALUATIONS: &str = "evaluations";
const REPORT_PREFIX: &str = "quality-gate-ch";
/// Where files wait while their numbers are exchanged. It never reaches the disk.
const WAITING: &str = ".novel/moving";

/// A chapter in the new order.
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

pub struct Order {
    pub slots: Vec<Slot>,
    renumbers: bool,
}

impl Slot {
    /// With no title, it is called by its number.
    pub fn new(title: &str, target_words: usize, meta: ChapterMeta) -> Self {
        let entry = Chapter {
            number: 0,
            slug: String::new(),
            title: title.to_owned(),
            target_words: target_words.max(1),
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
    fn take_opening(&mut self, other: &mut Self) {
        if self.meta.part.is_none() && self.restart.is_none() {
            (self.meta.part, self.restart) = (other.meta.part.take(), other.restart.take());
        }
    }

    fn is_untitled(&self) -> bool {
        let heading = Heading::parse(&self.entry.title);
        self.entry.title.is_empty() || (heading.form == Form::Chapter && heading.title.is_empty())
    }
}

impl Order {
    /// The present order. It is refused while a move could land on a folder that the manifest
    /// does not know.
    pub fn of(book: &Book) -> Result<Self> {
        let violations = check::check(book)?;
        if let Some(found) = violations
            .iter()
            .find(|v| v.invariant == Invariant::ManifestDiskBijection)
        {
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
            next.take_opening(&mut slot);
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
            slot.take_opening(next);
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
        let printed = self.name_chapters();
        let moves: BTreeMap<u32, u32> = (self.slots.iter())
            .filter_map(|slot| Some((slot.from?, slot.entry.number)))
            .collect();
        let dropped = book
            .state()
            .numbers()
            .any(|number| !moves.contains_key(&number));
        if dropped || moves.iter().any(|(from, to)| from != to) {
            move_files(book, &moves)?;
            move_waivers(book, &moves)?;
            move_cursor(book, &moves);
            outline::rearrange(book, &moves)?;
            // An open `gate` or `qa` job names chapters by the numbers that they had.
            crate::task::close(book)?;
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
        book.state_mut().chapters = self.slots.into_iter().map(|slot| slot.entry).collect();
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

/// Renames each chapter's folder, records and reports, and removes those of a chapter that has gone.
fn move_files(book: &mut Book, moves: &BTreeMap<u32, u32>) -> Result<()> {
    let mut paths = Vec::new();
    for from in book.state().numbers() {
        let to = moves.get(&from).copied();
        paths.push((layout::chapter_dir(from), to.map(layout::chapter_dir)));
        paths.push((
            layout::chapter_records(from),
            to.map(layout::chapter_records),
        ));
    }
    let mut pages = Vec::new();
    for name in book.list(EVALUATIONS)? {
        let parts = name
            .strip_prefix(REPORT_PREFIX)
            .and_then(|rest| rest.split_once('-'));
        if let Some((Ok(from), rest)) = parts.map(|(number, rest)| (number.parse::<u32>(), rest)) {
            let to = moves
                .get(&from)
                .map(|to| (format!("{EVALUATIONS}/{REPORT_PREFIX}{to}-{rest}"), *to));
            pages.extend(to.clone().filter(|(_, to)| *to != from));
            paths.push((format!("{EVALUATIONS}/{name}"), to.map(|(path, _)| path)));
        }
    }
    paths.retain(|(from, to)| Some(from) != to.as_ref());
    for (index, (from, to)) in paths.iter().enumerate() {
        match to {
            Some(_) => book.rename(from, &format!("{WAITING}/{index}"))?,
            None => book.remove(from)?,
        }
    }
    for (index, (_, to)) in paths.iter().enumerate() {
        if let Some(to) = to {
            book.rename(&format!("{WAITING}/{index}"), to)?;
        }
    }
    book.remove(WAITING)?;

    for (_, &to) in moves.iter().filter(|(from, to)| from != to) {
        let names = [
            layout::SCENES,
            layout::BEATS,
            layout::CRITIC_NOTES,
            layout::FANGIRL_NOTES,
        ];
        pages.extend(names.map(|name| (layout::chapter_file(to, name), to)));
    }
    for (path, number) in pages {
        let page = book.text(&path)?.unwrap_or_default();
        if let Some(page) = outline::with_titled_number(&page, number) {
            book.write(&path, page)?;
        }
    }
    Ok(())
}

fn move_waivers(book: &mut Book, moves: &BTreeMap<u32, u32>) -> Result<()> {
    let before = waivers::list(book)?;
    let mut after = before.clone();
    after.retain_mut(|waiver| {
        if waiver.kind != waivers::Kind::Blocker {
            return true;
        }
        let Some(to) = waiver.id.parse().ok().and_then(|from| moves.get(&from)) else {
            return false;
        };
        waiver.id = to.to_string();
        true
    });
    if after == before {
        Ok(())
    } else {
        waivers::replace_all(book, after)
    }
}

/// The cursor follows its chapter. If that has gone, it starts on the one that took its place.
fn move_cursor(book: &mut Book, moves: &BTreeMap<u32, u32>) {
    let moved = |number: i64| {
        moves
            .get(&u32::try_from(number).ok()?)
            .copied()
            .map(i64::from)
    };
    let last = moves.values().max().copied().map_or(0, i64::from);
    let state = book.state_mut();
    let (current, read) = (
        state.drafting.current_chapter,
        state.drafting.fangirl.last_chapter_passed,
    );
    state.drafting.fangirl.last_chapter_passed = moved(read).unwrap_or((read - 1).clamp(0, last));
    match moved(current) {
        Some(chapter) => state.drafting.current_chapter = chapter,
        None => {
            // The number may be the same, but the critic's count must start again.
            state.set_cursor(0, 0, 0);
            state.set_cursor(current.clamp(0, last), 0, 0);
        }
    }
}
