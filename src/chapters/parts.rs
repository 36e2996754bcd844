//! The one table of the files, and parts of files, that belong to a chapter.
//!
//! Whatever stores a chapter's number must have a row here, or it will be taken for another
//! chapter's after a move.

use serde_json::Value;

use super::renumbering::{Renumbering, renumber_sections};
use super::{outline, remarks};
use crate::book::{Book, layout, waivers};
use crate::error::Result;
use crate::run::spend;
use crate::stages::context::ADJUSTMENTS;
use crate::task;

enum Part {
    /// The entries of a folder that have a chapter's number in their names, after this prefix.
    Files(&'static str, Prefix),
    /// The same, but those of a removed chapter are kept in `.novel/unused/`, under its id.
    Replies(&'static str),
    /// Files in the chapter's folder that describe its prose, and so go when that is replaced.
    Pages(&'static [&'static str]),
    /// The sections of a page, or of each page in a folder, whose headings name a chapter.
    Sections(&'static str),
    /// The same, where they describe the chapter's prose.
    NotesOnProse(&'static str),
    /// The keys named `chapter` in a JSON record, or in each one below a folder.
    Keys(&'static str),
    /// In a record's list, this field of each item that waives or settles a chapter's fault.
    Subjects(&'static str, &'static str),
    Other(fn(&mut Book, &Renumbering) -> Result<()>),
}

/// What precedes the number in a name, and the number's least width.
#[derive(Clone, Copy)]
struct Prefix(&'static str, usize);

const CHAPTER: Prefix = Prefix("chapter-", 2);

const PARTS: &[Part] = &[
    Part::Files(layout::MANUSCRIPT, CHAPTER),
    Part::Pages(&layout::PLANS_AND_NOTES),
    Part::Pages(&[layout::DONE_FLAG]),
    Part::Files("evaluations", Prefix("quality-gate-ch", 1)),
    Part::Other(outline::rearrange),
    Part::Sections(ADJUSTMENTS),
    Part::Sections("reviews"),
    Part::NotesOnProse(layout::FANGIRL_RUNNING),
    Part::Files(".novel/chapters", CHAPTER),
    Part::Keys(".novel/chapters"),
    Part::Keys(".novel/qa"),
    Part::Keys(crate::stages::revision::notes::RECORD),
    Part::Other(remarks::keep_authors_notes),
    Part::Keys(crate::book::author_notes::RECORD),
    Part::Keys(crate::stages::steering::approvals::RECORD),
    Part::Files(".novel/tasks", CHAPTER),
    Part::Keys(".novel/tasks"),
    Part::Other(rename_receipts),
    Part::Replies(".novel/replies"),
    Part::Subjects(task::RESOLUTIONS, "subject"),
    Part::Subjects(waivers::RECORD, "id"),
    Part::Other(|book, moves| spend::renumber(book, |old| moves.holder(old))),
    Part::Other(move_cursor),
    // An open `gate` or `qa` job was asked for by the old numbers.
    Part::Other(|book, _| task::close(book)),
];

/// Gives everything of each chapter its new number, and drops what belonged to one that has gone.
pub fn renumber(book: &mut Book, moves: &Renumbering) -> Result<()> {
    PARTS.iter().try_for_each(|part| match *part {
        Part::Files(folder, prefix) => move_files(book, folder, prefix, moves, None),
        Part::Replies(folder) => move_files(book, folder, CHAPTER, moves, Some(".novel/unused")),
        Part::Pages(names) => moves.moved().try_for_each(|number| {
            let mut paths = names.iter().map(|name| layout::chapter_file(number, name));
            paths.try_for_each(|path| retitle(book, &path, number))
        }),
        Part::Sections(path) | Part::NotesOnProse(path) => edit_pages(book, path, |page| {
            renumber_sections(page, |old| moves.holder(old))
        }),
        Part::Keys(path) => edit_records(book, path, |record| moves.apply_to_record(record)),
        Part::Subjects(path, field) => {
            edit_records(book, path, |record| renumber_subjects(record, field, moves))
        }
        Part::Other(renumber) => renumber(book, moves),
    })
}

/// Removes whatever described the prose of a chapter that has been split or merged.
pub fn withdraw_notes(book: &mut Book, chapter: u32) -> Result<()> {
    let others = |number| (number != chapter).then_some(number);
    PARTS.iter().try_for_each(|part| match *part {
        Part::Pages(names) => {
            (names.iter()).try_for_each(|name| book.remove(&layout::chapter_file(chapter, name)))
        }
        Part::NotesOnProse(path) => edit_pages(book, path, |page| renumber_sections(page, others)),
        _ => Ok(()),
    })
}

impl Prefix {
    /// The number in `name`, and the name with the number that `new` gives in its place.
    fn replace(
        self,
        name: &str,
        new: impl Fn(u32) -> Option<u32>,
    ) -> Option<(u32, Option<String>)> {
        let Self(prefix, width) = self;
        let (head, rest) = name.split_once(prefix)?;
        let tail = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let old = rest[..rest.len() - tail.len()].parse().ok()?;
        Some((
            old,
            new(old).map(|new| format!("{head}{prefix}{new:0width$}{tail}")),
        ))
    }
}

fn move_files(
    book: &mut Book,
    folder: &str,
    prefix: Prefix,
    moves: &Renumbering,
    keep_in: Option<&str>,
) -> Result<()> {
    let (mut paths, mut pages) = (Vec::new(), Vec::new());
    for name in book.list(folder)? {
        let Some((old, renamed)) = prefix.replace(&name, |old| moves.number(old)) else {
            continue;
        };
        let from = format!("{folder}/{name}");
        // A file of the author's own, such as `manuscript/chapter-03 ideas.md`, stays as it is.
        let is_own = folder == layout::MANUSCRIPT && from != layout::chapter_dir(old);
        let Some(id) = moves
            .id(old)
            .filter(|_| !is_own && moves.number(old) != Some(old))
        else {
            continue;
        };
        let kept =
            keep_in.map(|keep_in| format!("{keep_in}/{}.{name}", crate::text::slug(id.as_str())));
        let to = renamed.map(|name| format!("{folder}/{name}")).or(kept);
        pages.extend(
            to.clone()
                .filter(|to| to.ends_with(".md"))
                .zip(moves.number(old)),
        );
        paths.push((from, to));
    }
    book.move_all(&paths)?;
    (pages.iter()).try_for_each(|(path, number)| retitle(book, path, *number))
}

/// Puts `number` in the page's first line, if that names a chapter.
fn retitle(book: &mut Book, path: &str, number: u32) -> Result<()> {
    edit_pages(book, path, |page| {
        let (title, rest) = page.split_at(page.find('\n').unwrap_or(page.len()));
        renumber_sections(title, |_| Some(number)) + rest
    })
}

fn edit_pages(book: &mut Book, path: &str, edit: impl Fn(&str) -> String) -> Result<()> {
    for path in book.files_under(path, ".md")? {
        let old = book.text(&path)?.unwrap_or_default();
        let new = edit(&old);
        if *new != *old {
            book.write(&path, new)?;
        }
    }
    Ok(())
}

fn edit_records(book: &mut Book, path: &str, edit: impl Fn(&mut Value)) -> Result<()> {
    for path in book.files_under(path, ".json")? {
        let old = book.record::<Value>(&path)?;
        let mut new = Value::clone(&old);
        edit(&mut new);
        if new != *old {
            book.write_record(&path, &new)?;
        }
    }
    Ok(())
}

fn renumber_subjects(record: &mut Value, field: &str, moves: &Renumbering) {
    match record {
        Value::Object(lists) => {
            (lists.values_mut()).for_each(|list| renumber_subjects(list, field, moves))
        }
        Value::Array(items) => items.retain_mut(|item| {
            if item["kind"] != "blocker" && item["kind"] != "escalation" {
                return true;
            }
            let new = item[field]
                .as_str()
                .and_then(|old| moves.number(old.parse().ok()?));
            new.map(|new| item[field] = new.to_string().into())
                .is_some()
        }),
        _ => {}
    }
}

/// A receipt holds its task's id, which names the chapter.
fn rename_receipts(book: &mut Book, moves: &Renumbering) -> Result<()> {
    edit_records(book, ".novel/tasks", |record| {
        let receipts = record.get_mut("accepted").and_then(Value::as_array_mut);
        for id in receipts
            .into_iter()
            .flatten()
            .filter_map(|receipt| receipt.get_mut("id"))
        {
            let renamed = CHAPTER.replace(id.as_str().unwrap_or_default(), |old| moves.number(old));
            if let Some((_, Some(renamed))) = renamed {
                *id = renamed.into();
            }
        }
    })
}

/// The cursor follows its chapter. If that has gone, it starts on the one that took its place.
fn move_cursor(book: &mut Book, moves: &Renumbering) -> Result<()> {
    let moved = |number: i64| moves.number(number.try_into().ok()?).map(i64::from);
    let state = book.state_mut();
    let (last, current) = (state.chapters.len() as i64, state.drafting.current_chapter);
    let read = &mut state.drafting.fangirl.last_chapter_passed;
    *read = moved(*read).unwrap_or((*read - 1).clamp(0, last));
    match moved(current) {
        Some(chapter) => state.drafting.current_chapter = chapter,
        None => {
            // The number may be the same, but the critic's count must start again.
            state.set_cursor(0, 0, 0);
            state.set_cursor(current.clamp(0, last), 0, 0);
        }
    }
    Ok(())
}
