//! Checks the contradictions that the archivist reports, and enters the true ones.
//!
//! Each is stored as a link to a fact. Where the other passage was never recorded, it becomes a
//! fact of its own chapter, so that it follows edits and moves as any other does.

use schemars::JsonSchema;
use serde::Deserialize;

use super::reply::note;
use crate::book::Book;
use crate::error::Result;
use crate::stages::continuity::{
    self, Archive, Entry, EntryKind, FreshIds, Link, StoryBible, bare_id,
};
use crate::text::{self, Quotes};

/// Each may cost a search of the book.
const MOST: usize = 40;

#[derive(Deserialize, JsonSchema)]
pub struct Conflict {
    /// From this chapter.
    quote: String,
    /// A recorded fact's id, or else a quote of the other passage.
    #[serde(alias = "fact")]
    against: String,
    why: String,
}

/// Adds the conflicts whose two sides stand to `record`, and says how many did not.
pub fn enter(
    book: &mut Book,
    chapter: u32,
    conflicts: &[Conflict],
    record: &mut Archive,
) -> Result<usize> {
    if conflicts.is_empty() {
        return Ok(0);
    }
    let earlier = StoryBible::before(book, chapter)?;
    let mut ids = FreshIds::new(&StoryBible::whole(book)?, record);
    let here = Quotes::new(&book.draft(chapter)?.source);
    let mut texts = Vec::new();
    for (number, _) in earlier.chapters() {
        texts.push((number, Quotes::new(&book.draft(number)?.source)));
    }
    let mut dropped = 0;
    for Conflict {
        quote,
        against,
        why,
    } in conflicts.iter().take(MOST)
    {
        let Some(quote) = quoted(&here, quote) else {
            dropped += 1;
            continue;
        };
        let named = bare_id(against.split_whitespace().next().unwrap_or_default());
        let own = record.facts.iter().filter(|fact| fact.quote != quote);
        let mut facts = earlier.recorded_facts().map(|fact| fact.entry).chain(own);
        let recorded = facts.find(|fact| fact.id.eq_ignore_ascii_case(named));
        let in_earlier = || {
            let mut texts = texts.iter();
            texts.find_map(|(number, text)| Some((*number, quoted(text, against)?)))
        };
        let id = if let Some(id) = recorded.map(|fact| fact.id.clone()) {
            id
        } else if let Some((number, other)) = in_earlier() {
            let mut theirs = Archive::clone(&*continuity::archive(book, number)?);
            let id = fact_of(&mut theirs, other, &mut ids);
            continuity::save(book, number, &theirs)?;
            id
        } else if let Some(other) = quoted(&here, against).filter(|other| *other != quote) {
            fact_of(record, other, &mut ids)
        } else {
            dropped += 1;
            continue;
        };
        let links = &mut record.contradictions;
        if !links.iter().any(|it| it.id == id && it.quote == quote) {
            let note = note(why);
            links.push(Link { id, quote, note });
        }
    }
    Ok(dropped)
}

/// The words as the text has them: as given, or without the marks that a model put around them.
fn quoted(text: &Quotes, words: &str) -> Option<String> {
    let words = text::one_line(words);
    let bare = words.trim_matches(|c: char| !c.is_alphanumeric());
    let mut forms = [words.as_str(), bare].into_iter();
    let found = forms.find(|form| text::count_words(form) >= 2 && text.contains(form));
    found.map(str::to_owned)
}

/// The id of the fact that has this quote, which is entered if there is none.
fn fact_of(record: &mut Archive, quote: String, ids: &mut FreshIds) -> String {
    if let Some(fact) = record.facts.iter().find(|fact| fact.quote == quote) {
        return fact.id.clone();
    }
    let entry = Entry {
        text: format!("The text has “{}”", note(&quote)),
        quote,
        ..Entry::default()
    };
    record.enter(EntryKind::Fact, entry, ids)
}
