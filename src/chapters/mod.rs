//! A person's changes to the list of chapters. Each leaves the manifest, the folders, the records
//! and the outline in step, and whatever it replaces stays in the history.

mod cut;
mod footnotes;
mod headings;
pub mod import;
mod order;
mod outline;
#[cfg(test)]
mod tests;

pub use self::cut::{merge, split};
use self::order::{Order, Slot};
use crate::book::state::{self, Phase};
use crate::book::{Book, ChapterMeta, Compiled, compiled, layout, length, manifest};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::heading::{self, Form, Heading};

/// The length of a first chapter, when nothing else suggests one.
const USUAL_WORDS: usize = 3000;

/// What a change touched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Only names, so a finished book stays finished.
    Names,
    Story,
}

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
    let index = new.at.map_or(Ok(count), |at| order::place(at, count + 1))?;
    let mut order = match index == count && manifest::next_folder_waits(book) {
        true => Order::as_listed(book)?,
        false => Order::of(book)?,
    };
    let usual = median(order.slots.iter().map(|slot| slot.entry.target_words));
    let words = new.target_words.map_or(Ok(usual), state::checked_target)?;
    let (label, title) = label_and_title(new.title)?;
    order.put_before(
        index,
        Slot::new(
            &title,
            words,
            ChapterMeta {
                label,
                ..ChapterMeta::default()
            },
        ),
    );
    order.apply(book)?;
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
    settle(book, Reach::Story).map(|()| number)
}

/// Makes chapter `from` chapter `to`, in the part of the chapter that was there.
pub fn relocate(book: &mut Book, from: i64, to: i64) -> Result<u32> {
    let mut order = Order::of(book)?;
    let (source, destination) = (order.index(from)?, order.index(to)?);
    if source != destination {
        let slot = order.take(source);
        match destination < source {
            true => order.put_before(destination, slot),
            false => order.slots.insert(destination, slot),
        }
        order.apply(book)?;
        book.log(format!("Moved chapter {from} to {to}."));
        settle(book, Reach::Story)?;
    }
    Ok(destination as u32 + 1)
}

pub fn remove(book: &mut Book, number: i64) -> Result<u32> {
    let mut order = Order::of(book)?;
    let index = order.index(number)?;
    if order.slots.len() == 1 {
        return Err(Error::refused(
            "a book needs at least one chapter",
            format!("Add another first, with `{}`.", Command::ChapterAdd),
        ));
    }
    let title = order.take(index).entry.title;
    order.apply(book)?;
    book.log(format!("Removed chapter {number}, \"{title}\"."));
    settle(book, Reach::Story).map(|()| index as u32 + 1)
}

/// "Prologue: Ash" takes a chapter out of the numbering, and "Chapter 1: Ash" puts it back.
pub fn retitle(book: &mut Book, number: i64, words: &str) -> Result<u32> {
    let mut order = Order::of(book)?;
    let index = order.index(number)?;
    let number = index as u32 + 1;
    let (label, title) = label_and_title(words)?;
    let given = Heading::parse(words);
    let old =
        headings::opening(&book.draft(number)?.source).map(|(_, heading)| heading.designation);
    let designation = match given.form {
        Form::Chapter | Form::Label => given.designation,
        _ => old.unwrap_or_default(),
    };
    let slot = &mut order.slots[index];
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
    order.apply(book)?;
    if let Some(entry) = outline::entry(book, number)? {
        outline::write(book, number, outline::body(&entry))?;
    }
    book.log(format!("Retitled chapter {number} \"{words}\"."));
    settle(book, Reach::Names).map(|()| number)
}

pub fn set_locked(book: &mut Book, number: i64, locked: bool) -> Result<u32> {
    let number = existing(book, number)?;
    let meta = book.meta(number)?;
    if meta.locked != locked {
        book.set_meta(
            number,
            ChapterMeta {
                locked,
                ..ChapterMeta::clone(&meta)
            },
        )?;
        book.log(format!(
            "{} chapter {number}.",
            if locked { "Locked" } else { "Unlocked" }
        ));
    }
    Ok(number)
}

/// Asks the loop to write a chapter again. The draft stays as it is until then.
pub fn rewrite(book: &mut Book, number: i64, note: &str) -> Result<u32> {
    let number = existing(book, number)?;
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
    settle(book, Reach::Story).map(|()| number)
}

/// The number that a person gave, if the book lists such a chapter.
pub fn existing(book: &Book, number: i64) -> Result<u32> {
    let known = u32::try_from(number)
        .ok()
        .filter(|number| book.state().chapter(*number).is_some());
    known.ok_or_else(|| crate::book::no_chapter(number, book.state().chapters.len()))
}

/// Refreshes what is derived from the drafts, and reopens a book that is no longer finished.
fn settle(book: &mut Book, reach: Reach) -> Result<()> {
    match compiled::compiled(book)? {
        Compiled::Stale => compiled::compile(book)?,
        _ => length::recount(book)?,
    };
    let unfinished = book
        .state()
        .numbers()
        .find(|number| !book.is_flagged(*number));
    let state = book.state_mut();
    let critic = &mut state.drafting.critic;
    critic.consecutive_clean = critic.consecutive_clean.min(state.word_counts.drafted());
    if reach == Reach::Story && state.phase.current > Phase::Drafting {
        state.gates.r#final.final_pass_complete = false;
        state.enter(if unfinished.is_some() {
            Phase::Drafting
        } else {
            Phase::FinalPass
        });
        if let Some(number) = unfinished {
            state.set_cursor(number, 0, 0);
        }
        book.log(format!(
            "Reopened the book at {}.",
            book.state().phase.current
        ));
    }
    Ok(())
}

/// Takes "Prologue: Ash" apart, and drops the number from "Chapter 3: Ash".
fn label_and_title(words: &str) -> Result<(Option<String>, String)> {
    let words = checked_line(words)?;
    let heading = Heading::parse(&words);
    Ok(match heading.form {
        Form::Label => (Some(heading.designation), heading.title),
        Form::Chapter => (None, heading.title),
        _ => (None, words),
    })
}

/// Words that a person typed, on one line. There must be some.
fn checked_line(words: &str) -> Result<String> {
    let words: Vec<&str> = words
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
        .collect();
    match words.is_empty() {
        true => Err(Error::usage("the text is empty", "Give at least one word.")),
        false => Ok(words.join(" ")),
    }
}

fn median(lengths: impl Iterator<Item = usize>) -> usize {
    let mut lengths: Vec<usize> = lengths.collect();
    lengths.sort_unstable();
    lengths
        .get(lengths.len() / 2)
        .copied()
        .unwrap_or(USUAL_WORDS)
}
