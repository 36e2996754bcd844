//! Stores a record, with a page beside the draft for the author to read.
//!
//! The page names no chapter by number, so it stays true when chapters move.

use super::bible::StoryBible;
use super::record::{self, Archive, Entry, Link};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::markdown;

const PAGE: &str = "continuity.md";
const LEAD: &str = "Model-written from the draft, and written again when the draft changes. \
                    Edits to this page have no effect.";

pub fn save(book: &mut Book, chapter: u32, archive: &Archive) -> Result<()> {
    let page = page(archive, &StoryBible::before(book, chapter)?);
    book.write_record(&record::path(chapter), archive)?;
    book.write(&layout::chapter_file(chapter, PAGE), page)
}

fn page(archive: &Archive, earlier: &StoryBible) -> String {
    let entry = |entry: &Entry| item(&entry.text, &entry.id, &entry.quote);
    let source = |link: &Link| {
        let entries = earlier.recorded_facts().chain(earlier.planted());
        let mut entries = entries.map(|cited| cited.entry).chain(&archive.facts);
        entries.find(|entry| entry.id == link.id)
    };
    let link = |link: &Link| {
        let text = source(link).map_or("", |entry| &entry.text);
        item(text, &link.id, &link.quote)
    };
    let contradiction = |link: &Link| {
        let before = quoted(source(link).map_or("", |entry| &entry.quote));
        let (why, id, here) = (&link.note, &link.id, quoted(&link.quote));
        format!("- {why} (`{id}`) Earlier:\n{before}\n  Here:\n{here}")
    };
    let withdrawn = archive
        .withdrawn_facts
        .iter()
        .chain(&archive.withdrawn_promises);
    let sections = [
        ("", LEAD.to_owned()),
        ("Summary", archive.summary.clone()),
        (
            "Contradictions",
            archive.contradictions.iter().map(contradiction).collect(),
        ),
        ("Facts", archive.facts.iter().map(entry).collect()),
        (
            "Promises made",
            archive.promises.iter().map(entry).collect(),
        ),
        ("Promises paid", archive.paid.iter().map(link).collect()),
        ("Relies on", archive.relies_on.iter().map(link).collect()),
        ("No longer in this chapter", withdrawn.map(entry).collect()),
    ];
    markdown::page("Continuity", &sections)
}

fn item(text: &str, id: &str, quote: &str) -> String {
    format!("- {text} (`{id}`)\n{}", quoted(quote))
}

fn quoted(quote: &str) -> String {
    match quote {
        "" => String::new(),
        _ => format!("  > {quote}\n"),
    }
}
