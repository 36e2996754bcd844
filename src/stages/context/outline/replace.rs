//! Changes the outline an entry at a time, and keeps the rest of the file and its private notes.

use super::{Entry, Outline, chapter_heading};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::text::{self, heading};

const TITLE: &str = "# Chapter outline\n";

/// Puts `entry` in place of the chapter's, or adds it where it belongs. Without a heading of its
/// own it keeps the old title. An outline that is a table or a list is first given headings.
pub fn replace_outline_entry(book: &mut Book, chapter: u32, entry: &str) -> Result<()> {
    let source = book.text(layout::OUTLINE)?.unwrap_or_else(|| TITLE.into());
    let outline = Outline::of(book)?;
    let replaced = match outline.entries.iter().all(|entry| entry.under_heading) {
        true => replace(&source, &outline, chapter, entry),
        false => {
            let source = with_headings(&source, &outline);
            replace(&source, &Outline::parse(&source), chapter, entry)
        }
    };
    book.write(layout::OUTLINE, replaced)
}

/// Does so for several entries, each under its own `## Chapter N` heading and in order.
pub fn replace_outline_entries(book: &mut Book, entries: &[(u32, String)]) -> Result<()> {
    let source = book.text(layout::OUTLINE)?.unwrap_or_else(|| TITLE.into());
    let follow_on = Outline::of(book)?.entries.last().is_some_and(|last| {
        source[last.span.start..].starts_with("## Chapter ")
            && last.span.end == source.len()
            && entries.iter().all(|(number, _)| *number > last.number)
    });
    if !follow_on {
        let mut entries = entries.iter();
        return entries.try_for_each(|(number, entry)| replace_outline_entry(book, *number, entry));
    }
    // A long outline grows at its end, and is not parsed again for every entry.
    let added: String = entries
        .iter()
        .map(|(_, entry)| format!("\n\n{}", entry.trim()))
        .collect();
    book.write(layout::OUTLINE, format!("{}{added}\n", source.trim_end()))
}

fn with_headings(source: &str, outline: &Outline) -> String {
    let head = outline.table_head.clone().unwrap_or_default();
    let (mut rewritten, mut at) = (source[..head.start].to_owned(), head.end);
    for entry in &outline.entries {
        rewritten += &source[at..entry.span.start];
        rewritten += &format!(
            "{}\n\n{}",
            entry.text,
            private_notes(&source[entry.span.clone()])
        );
        at = entry.span.end;
    }
    rewritten + &source[at..]
}

fn private_notes(source: &str) -> String {
    text::note_spans(source)
        .into_iter()
        .map(|note| format!("{}\n\n", &source[note]))
        .collect()
}

fn replace(source: &str, outline: &Outline, chapter: u32, entry: &str) -> String {
    let old = outline.entry(chapter);
    let entry = entry.trim();
    let (first, rest) = entry.split_once('\n').unwrap_or((entry, ""));
    let titled = chapter_heading(first).and_then(|found| found.get(2));
    let new = match titled {
        Some(title) => Entry::new(chapter, title.as_str(), rest, 0..0, true),
        None => Entry::new(chapter, old.map_or("", |old| &old.title), entry, 0..0, true),
    };
    // The new heading takes its neighbours' form, and nothing inside the entry may pass for one.
    let model = old
        .or(outline.entries.first())
        .and_then(|entry| source[entry.span.clone()].lines().next());
    let level = model.and_then(heading).map_or(2, |(level, _)| level);
    let mut lines = new.text.lines();
    let title = lines.next().unwrap_or_default().trim_start_matches("## ");
    let title = match model.is_some_and(|line| chapter_heading(line).is_none()) {
        true => title.trim_start_matches("Chapter "),
        false => title,
    };
    let body = lines.map(|line| match heading(line) {
        Some((_, inner)) => format!("\n**{inner}**"),
        None => format!("\n{line}"),
    });
    let new = format!("{} {title}{}", "#".repeat(level), body.collect::<String>());

    let earlier = outline.entries.iter().rfind(|entry| entry.number < chapter);
    let at = earlier
        .map(|entry| entry.span.end)
        .or(outline.entries.first().map(|entry| entry.span.start));
    let at = at.unwrap_or(source.len());
    let span = old.map_or(at..at, |old| old.span.clone());
    let (before, after) = (source[..span.start].trim_end(), &source[span.end..]);
    format!(
        "{before}\n\n{new}\n\n{}{after}",
        private_notes(&source[span])
    )
    .trim()
    .to_owned()
        + "\n"
}
