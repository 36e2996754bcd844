//! Adding, moving, removing, retitling and locking a chapter. Each returns the chapter's number.

use super::headings::{self, checked_line, label_and_title};
use super::list::{self, ChapterList, Slot, median};
use super::outline;
use super::refresh::{Changed, refresh};
use crate::book::{Book, ChapterMeta, layout, manifest, state};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::heading::{self, Form, Heading};

pub struct NewChapter<'a> {
    pub title: &'a str,
    /// The number that it takes. It goes last by default.
    pub at: Option<i64>,
    pub target_words: Option<i64>,
    pub premise: Option<&'a str>,
}

/// Adds a chapter for the pipeline or the author to write, and returns its number. A last chapter
/// takes the folder of its number, if the author has already made one.
pub fn add(book: &mut Book, new: &NewChapter) -> Result<u32> {
    let count = book.state().chapters.len();
    let index = new.at.map_or(Ok(count), |at| list::place(at, count + 1))?;
    let mut list = match index == count && manifest::next_folder_exists(book) {
        true => ChapterList::as_listed(book)?,
        false => ChapterList::of(book)?,
    };
    let usual = median(list.slots.iter().map(|slot| slot.entry.target_words));
    let words = new.target_words.map_or(Ok(usual), state::checked_target)?;
    let (label, title) = label_and_title(new.title)?;
    let meta = ChapterMeta {
        label,
        ..ChapterMeta::default()
    };
    list.put_before(index, Slot::new(&title, words, meta));
    list.apply(book)?;
    let number = index as u32 + 1;
    if let Some(premise) = new.premise {
        let premise = checked_line(premise)?;
        outline::write(
            book,
            number,
            &format!("- **Premise:** {premise}\n- **Target:** {words} words"),
        )?;
    }
    book.log(format!("Added chapter {number}, \"{}\".", new.title));
    refresh(book, Changed::Story).map(|()| number)
}

/// Makes chapter `from` chapter `to`, in the part of the chapter that was there.
pub fn relocate(book: &mut Book, from: i64, to: i64) -> Result<u32> {
    let mut list = ChapterList::of(book)?;
    let (source, destination) = (list.index(from)?, list.index(to)?);
    if source != destination {
        let slot = list.take(source);
        match destination < source {
            true => list.put_before(destination, slot),
            false => list.slots.insert(destination, slot),
        }
        list.apply(book)?;
        book.log(format!("Moved chapter {from} to {to}."));
        refresh(book, Changed::Story)?;
    }
    Ok(destination as u32 + 1)
}

pub fn remove(book: &mut Book, number: i64) -> Result<u32> {
    let mut list = ChapterList::of(book)?;
    let index = list.index(number)?;
    if list.slots.len() == 1 {
        return Err(Error::refused(
            "a book needs at least one chapter",
            format!("Add another first, with `{}`.", Command::ChapterAdd),
        ));
    }
    let title = list.take(index).entry.title;
    list.apply(book)?;
    book.log(format!("Removed chapter {number}, \"{title}\"."));
    refresh(book, Changed::Story).map(|()| index as u32 + 1)
}

/// "Prologue: Ash" takes a chapter out of the numbering, and "Chapter 1: Ash" puts it back.
pub fn retitle(book: &mut Book, number: i64, words: &str) -> Result<u32> {
    let mut list = ChapterList::of(book)?;
    let index = list.index(number)?;
    let number = index as u32 + 1;
    let (label, title) = label_and_title(words)?;
    let given = Heading::parse(words);
    let old =
        headings::opening(&book.draft(number)?.source).map(|(_, heading)| heading.designation);
    let designation = match given.form {
        Form::Chapter | Form::Label => given.designation,
        _ => old.unwrap_or_default(),
    };
    let slot = &mut list.slots[index];
    // A label with no designation of its own is the chapter's whole heading.
    let kept = slot
        .meta
        .label
        .take()
        .filter(|_| given.form != Form::Chapter);
    slot.meta.label = label.or(kept.map(|kept| {
        if designation.is_empty() {
            title.clone()
        } else {
            kept
        }
    }));
    (slot.entry.title, slot.entry.slug) = (title.clone(), String::new());
    headings::change(book, number, |draft| {
        headings::reworded(draft, &heading::join(&designation, &title))
    })?;
    list.apply(book)?;
    if let Some(entry) = outline::entry(book, number)? {
        outline::write(book, number, outline::body(&entry))?;
    }
    book.log(format!("Retitled chapter {number} \"{words}\"."));
    refresh(book, Changed::Names).map(|()| number)
}

pub fn set_locked(book: &mut Book, number: i64, locked: bool) -> Result<u32> {
    let number = book.require_chapter(number)?;
    let mut meta = ChapterMeta::clone(&*book.meta(number)?);
    if meta.locked != locked {
        meta.locked = locked;
        book.set_meta(number, meta)?;
        book.log(format!(
            "{} chapter {number}.",
            if locked { "Locked" } else { "Unlocked" }
        ));
    }
    Ok(number)
}

/// Asks the loop to write a chapter again. The draft stays as it is until then.
pub fn rewrite(book: &mut Book, number: i64, note: &str) -> Result<u32> {
    let number = book.require_chapter(number)?;
    if !book.draft(number)?.has_prose() {
        let hint = format!(
            "Put the note in its entry in working/plan/chapter-outline.md; `{}` drafts from that.",
            Command::Next
        );
        return Err(Error::refused(
            format!("chapter {number} has no prose to rewrite"),
            hint,
        ));
    }
    crate::stages::gate::tasks::rewrite::request(book, number, note)?;
    book.remove(&layout::chapter_file(number, layout::DONE_FLAG))?;
    refresh(book, Changed::Story).map(|()| number)
}
