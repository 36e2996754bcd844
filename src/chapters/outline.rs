//! Keeps the outline's entries with their chapters, in whatever form its author wrote it.

use itertools::Itertools;

use super::renumbering::Renumbering;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::formats::heading::Heading;
use crate::stages::context::outline::Outline;
pub use crate::stages::context::outline::{
    outline_entry as entry, replace_outline_entry as set_entry,
};

/// What may stand before an entry's number: heading, list, table and emphasis marks.
const MARKS: [char; 7] = ['#', '-', '+', '*', '_', '|', ' '];

/// Sorts and renumbers the entries, and drops those of chapters that have gone. Text between the
/// entries, such as the heading of an act, stays where it is.
pub fn rearrange(book: &mut Book, moves: &Renumbering) -> Result<()> {
    let (source, outline) = (
        book.text(layout::OUTLINE)?.unwrap_or_default(),
        Outline::of(book)?,
    );
    let listed = || {
        outline
            .entries
            .iter()
            .filter(|entry| moves.id(entry.number).is_some())
    };
    let mut entries: Vec<(u32, String)> = listed()
        .filter_map(|entry| {
            let number = moves.number(entry.number)?;
            Some((
                number,
                renumbered(source[entry.span.clone()].trim_end(), number),
            ))
        })
        .collect();
    entries.sort_by_key(|(number, _)| *number);

    let (mut entries, mut text, mut at) = (entries.into_iter(), String::new(), 0);
    for entry in listed() {
        text.push_str(&source[at..entry.span.start]);
        at = entry.span.start + source[entry.span.clone()].trim_end().len();
        if moves.number(entry.number).is_some() {
            text.extend(entries.next().map(|(_, entry)| entry));
        } else {
            text.truncate(text.trim_end().len());
        }
    }
    text.push_str(&source[at..]);
    if *text == *source {
        Ok(())
    } else {
        book.write(layout::OUTLINE, text.trim_start())
    }
}

fn renumbered(entry: &str, number: u32) -> String {
    let line = entry
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches(MARKS);
    let words = line.split(['*', '|']).next().unwrap_or_default();
    let heading = Heading::parse(words);
    if heading.chapter_number().is_some() {
        return entry.replacen(&heading.designation, &heading.designation_for(number), 1);
    }
    let digits = words
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty());
    digits.map_or(entry.to_owned(), |digits| {
        entry.replacen(digits, &number.to_string(), 1)
    })
}

/// An entry's text without its heading.
pub fn body(entry: &str) -> &str {
    entry.split_once('\n').map_or("", |(_, body)| body.trim())
}

/// Gives a chapter an entry under its present title, with its present target.
pub fn write(book: &mut Book, number: u32, body: &str) -> Result<()> {
    let Some(chapter) = book.state().chapter(number) else {
        return Ok(());
    };
    let line = |line: &str| match line.split_once(":**") {
        Some((label, _)) if label.ends_with("**Target") => {
            format!("{label}:** {} words", chapter.target_words)
        }
        Some((label, _)) if label.ends_with("**Slug") => format!("{label}:** `{}`", chapter.slug),
        _ => line.to_owned(),
    };
    let body = body.lines().map(line).join("\n");
    let entry = format!("## Chapter {number}: {}\n\n{body}", chapter.title);
    set_entry(book, number, &entry)
}
