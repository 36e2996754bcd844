//! The manifest of chapters, and how it compares with the folders on disk.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::length::recount;
use super::state::{self, Chapter, MAX_TARGET, State};
use super::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};

/// Records the plan of a book that has none, and makes each chapter's folder.
pub fn set_chapters(book: &mut Book, mut chapters: Vec<Chapter>) -> Result<()> {
    if !book.state().chapters.is_empty() {
        let hint = format!(
            "Reshape it with `{}`; if a turn was interrupted, run `{}`.",
            Command::ChapterHelp,
            Command::StateReconcile
        );
        return Err(Error::refused("the book already has its chapters", hint));
    }
    state::check_chapter_count(chapters.len())?;
    chapters.sort_by_key(|chapter| chapter.number);
    if let Some(fault) = fault_in(&chapters) {
        let hint = "Number the chapters from 1 with no gaps, each with its own slug and a target of 1 word or more.";
        return Err(Error::refused(fault, hint));
    }
    for chapter in &chapters {
        book.make_dir(&layout::chapter_dir(chapter.number))?;
    }
    book.log(format!("Recorded a plan of {} chapters.", chapters.len()));
    book.state_mut().set_chapters(chapters);
    recount(book).map(drop)
}

fn fault_in(chapters: &[Chapter]) -> Option<String> {
    let mut slugs = BTreeSet::new();
    let fault = |chapter: &Chapter| {
        let Chapter { number, slug, .. } = chapter;
        if slug.trim().is_empty() {
            Some(format!("chapter {number} has an empty slug"))
        } else if !slugs.insert(slug.clone()) {
            Some(format!("the slug {slug:?} is used twice"))
        } else {
            let outside = state::checked_target(chapter.target_words).is_err();
            outside.then(|| format!("chapter {number} needs a target from 1 to {MAX_TARGET} words"))
        }
    };
    if chapters.is_empty() {
        return Some("the plan has no chapters".to_owned());
    }
    misnumbering(chapters).or_else(|| chapters.iter().find_map(fault))
}

/// Why sorted chapters are not numbered 1, 2, 3, ….
pub fn misnumbering(chapters: &[Chapter]) -> Option<String> {
    let (wanted, chapter) = (1..)
        .zip(chapters)
        .find(|(wanted, chapter)| chapter.number != *wanted)?;
    Some(match chapter.number {
        0 => "chapters are numbered from 1".to_owned(),
        number if number < wanted => format!("chapter {number} is listed twice"),
        _ => format!("the list of chapters has no chapter {wanted}"),
    })
}

/// Folders that look like a chapter's and belong to none in the manifest, with their numbers.
pub fn unlisted_folders(book: &Book) -> Result<Vec<(u32, String)>> {
    let unlisted = book
        .list(layout::MANUSCRIPT)?
        .into_iter()
        .filter_map(|name| {
            let number = name.strip_prefix("chapter-")?.parse().ok()?;
            let path = format!("{}/{name}", layout::MANUSCRIPT);
            (!is_listed(book.state(), &path, number) && book.is_dir(&path))
                .then_some((number, path))
        });
    Ok(unlisted.collect())
}

/// Whether the chapter after the last already has a folder, which adding it would take in.
pub fn next_folder_exists(book: &Book) -> bool {
    let state = book.state();
    let next = state.chapters.len() as u32 + 1;
    state.numbers().eq(1..next) && book.is_dir(&layout::chapter_dir(next))
}

fn is_listed(state: &State, folder: &str, number: u32) -> bool {
    state.chapter(number).is_some() && layout::chapter_dir(number) == folder
}

/// The chapters of the manifest for which `test` holds.
pub fn chapters_where(book: &Book, mut test: impl FnMut(u32) -> Result<bool>) -> Result<Vec<u32>> {
    let found = book
        .state()
        .numbers()
        .map(|number| Ok(test(number)?.then_some(number)));
    found.filter_map(Result::transpose).collect()
}

/// The first chapter that a heading names by number, as in "After chapter 3", and where its
/// digits are.
pub fn chapter_named_in(heading: &str) -> Option<(u32, Range<usize>)> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\bch(?:apter|\.)?[ -]*([0-9]{1,4})\b").expect("a valid pattern")
    });
    let digits = NUMBER.captures(heading)?.get(1)?;
    Some((digits.as_str().parse().ok()?, digits.range()))
}
