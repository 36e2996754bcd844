//! Edits that wait for the author's verdict. Each chapter has its own record of them.
//!
//! A suggestion holds its words and not their position. One whose words have changed has no
//! place, so it neither waits nor can be accepted.

mod place;
#[cfg(test)]
mod tests;
mod verdict;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::place::Chapter;
pub use self::verdict::{accept, refuse, reword, settle};
use crate::book::annotation::Annotator;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::patch::{self, Edit, Placement, Splice};
use crate::text::{self, Fingerprint};

const FILE: &str = "suggestions.json";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Suggestion {
    /// No other suggestion in the book has it.
    pub id: String,
    pub by: Annotator,
    pub before: String,
    /// Empty for a cut.
    pub after: String,
    pub reason: String,
    pub state: SuggestionState,
    /// The text on each side of `before`, which tells it from the same words elsewhere.
    pub lead: String,
    pub tail: String,
    /// Shared by alternatives, of which only one can be accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuggestionState {
    #[default]
    Waiting,
    Accepted,
    Refused,
    /// The author accepted an alternative, or another change to the same words.
    Dropped,
}

displayed_as_stored!(SuggestionState);

impl Suggestion {
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        self.group.is_some() && self.group == other.group && self.id != other.id
    }
}

/// A waiting suggestion, and where its words now stand in the draft's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placed {
    pub suggestion: Suggestion,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    suggestions: Vec<Suggestion>,
}

fn record(book: &Book, chapter: u32) -> Result<Arc<Record>> {
    book.record(&layout::chapter_record(chapter, FILE))
}

fn amend(book: &mut Book, chapter: u32, change: impl FnOnce(&mut Vec<Suggestion>)) -> Result<()> {
    let path = layout::chapter_record(chapter, FILE);
    book.amend_record(&path, |record: &mut Record| change(&mut record.suggestions))
}

/// Every suggestion made on a chapter, oldest first, whatever became of it.
pub fn all(book: &Book, chapter: u32) -> Result<Vec<Suggestion>> {
    Ok(record(book, chapter)?.suggestions.clone())
}

/// The suggestion with this id, and its chapter.
pub fn find(book: &Book, id: &str) -> Result<Option<(u32, Suggestion)>> {
    for chapter in book.state().numbers() {
        let record = record(book, chapter)?;
        if let Some(found) = record.suggestions.iter().find(|it| it.id == id) {
            return Ok(Some((chapter, found.clone())));
        }
    }
    Ok(None)
}

/// In the order of the text. Their spans may overlap.
pub fn waiting(book: &Book, chapter: u32) -> Result<Vec<Placed>> {
    let record = record(book, chapter)?;
    if record.suggestions.is_empty() {
        return Ok(Vec::new());
    }
    let draft = book.draft(chapter)?;
    let text = Chapter::new(&draft.source);
    let mut placed = Vec::from_iter(record.suggestions.iter().filter_map(|suggestion| {
        let is_waiting = suggestion.state == SuggestionState::Waiting;
        Some(Placed {
            span: is_waiting.then(|| text.place(suggestion))??,
            suggestion: suggestion.clone(),
        })
    }));
    placed.sort_by_key(|placed| placed.span.start);
    Ok(placed)
}

/// Stores an edit as a suggestion, and returns its id. `None` if its words are not in the chapter
/// exactly once, if it touches a locked passage, or if the same change waits or was refused.
pub fn add(
    book: &mut Book,
    chapter: u32,
    by: Annotator,
    edit: &Edit,
    reason: &str,
) -> Result<Option<String>> {
    let draft = book.draft(chapter)?;
    match patch::place(&draft.source, [edit], &[], |_, _| Vec::new()).pop() {
        Some(Placement::Placed(splice)) => add_placed(book, chapter, by, &splice, reason, None),
        _ => Ok(None),
    }
}

/// Like [`add`], for an edit that has found its place in the present draft.
pub fn add_placed(
    book: &mut Book,
    chapter: u32,
    by: Annotator,
    splice: &Splice,
    reason: &str,
    group: Option<&str>,
) -> Result<Option<String>> {
    let known = [SuggestionState::Waiting, SuggestionState::Refused];
    if is_known(book, chapter, splice, &known)? {
        return Ok(None);
    }
    let draft = book.draft(chapter)?;
    let mut suggestion = Suggestion {
        by,
        after: splice.text.clone(),
        reason: text::one_line(reason),
        group: group.map(str::to_owned),
        ..Suggestion::default()
    };
    place::anchor(&mut suggestion, &draft.source, &splice.span);
    if Chapter::new(&draft.source).place(&suggestion).as_ref() != Some(&splice.span) {
        return Ok(None);
    }
    let id = unused_id(book, &suggestion)?;
    suggestion.id = id.clone();
    amend(book, chapter, |all| all.push(suggestion))?;
    Ok(Some(id))
}

/// Whether a suggestion in one of these states makes the same change, however much it quotes.
pub fn is_known(
    book: &Book,
    chapter: u32,
    splice: &Splice,
    states: &[SuggestionState],
) -> Result<bool> {
    let (record, draft) = (record(book, chapter)?, book.draft(chapter)?);
    let known = (record.suggestions.iter()).filter(|it| states.contains(&it.state));
    let mut known = known.peekable();
    if known.peek().is_none() {
        return Ok(false);
    }
    let text = Chapter::new(&draft.source);
    Ok(known.any(|suggestion| text.is_same_change(suggestion, splice)))
}

/// What the author has refused in a chapter, for a prompt.
pub fn refusals(book: &Book, chapter: u32) -> Result<String> {
    let record = record(book, chapter)?;
    let refused = (record.suggestions.iter()).filter(|it| it.state == SuggestionState::Refused);
    let line = |Suggestion { before, after, .. }: &Suggestion| {
        let [before, after] =
            [before, after].map(|side| text::one_line(&text::without_notes(side)));
        format!("- \"{before}\" → \"{after}\"\n")
    };
    Ok(refused.map(line).collect())
}

fn unused_id(book: &Book, Suggestion { before, after, .. }: &Suggestion) -> Result<String> {
    let mut hash = Fingerprint::of(&format!("{before}\n{after}"));
    loop {
        let id = hash.short();
        if find(book, &id)?.is_none() {
            return Ok(id);
        }
        hash = Fingerprint::of(&hash.to_string());
    }
}

/// Gives chapter `into` the suggestions of chapter `from`, whose text is about to join it.
pub fn absorb(book: &mut Book, into: u32, from: u32) -> Result<()> {
    let arriving = all(book, from)?;
    match arriving.is_empty() {
        true => Ok(()),
        false => amend(book, into, |all| all.extend(arriving)),
    }
}

/// After a split, moves to the second half each suggestion whose words are now there.
pub fn share(book: &mut Book, first: u32, second: u32) -> Result<()> {
    let drafts = [book.draft(first)?, book.draft(second)?];
    let [old, new] = drafts.each_ref().map(|draft| Chapter::new(&draft.source));
    let has_moved = |it: &Suggestion| new.fit(it) > old.fit(it);
    let (moved, kept): (Vec<_>, Vec<_>) = all(book, first)?.into_iter().partition(has_moved);
    if moved.is_empty() {
        return Ok(());
    }
    amend(book, first, |all| *all = kept)?;
    amend(book, second, |all| all.extend(moved))
}
