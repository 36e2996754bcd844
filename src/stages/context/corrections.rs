//! What the author has changed by hand in earlier chapters, as a lesson for the writer.

use similar::{Algorithm, DiffTag};

use crate::book::{Book, history, layout, renames};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material};
use crate::text::names::NameChange;
use crate::text::{self, one_line};

const TITLE: &str = "What the author changed by hand in earlier chapters";
const MOST_CHANGES: usize = 12;
const MOST_FROM_ONE_CHAPTER: usize = 6;
const PASSAGE_TOKENS: usize = 80;
/// Keeps the comparison quick with no time limit, which would make the prompt vary.
const MOST_SENTENCES: usize = 2_000;

/// Adds the changes, those of the nearest chapter first.
pub fn add(book: &Book, chapter: u32, prompt: Prompt) -> Result<Prompt> {
    let mut changes = Vec::new();
    let any_recorded = history::has_hand_edits(book)?;
    for number in book.state().numbers().rev().filter(|n| *n < chapter) {
        if changes.len() < MOST_CHANGES
            && !book.meta(number)?.imported
            && (any_recorded || book.edited_by_person(number)?)
        {
            changes.extend(in_chapter(book, number)?);
        }
    }
    changes.truncate(MOST_CHANGES);
    Ok(match changes.is_empty() {
        true => prompt,
        false => (prompt.important(TITLE, changes.concat(), Keep::Start)).also("corrections"),
    })
}

fn in_chapter(book: &Book, chapter: u32) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for mut texts in history::hand_edits(book, &layout::draft(chapter))? {
        for rename in renames::list(book)? {
            let change = NameChange::new(&rename.old, &rename.new);
            texts = texts.map(|text| change.apply(&text));
        }
        changes.extend(between(&texts[0], &texts[1], &book.draft(chapter)?.source));
    }
    changes.truncate(MOST_FROM_ONE_CHAPTER);
    Ok(changes)
}

fn sentences(source: &str) -> Vec<String> {
    let public = text::without_notes(source);
    let spans = text::sentences(&public).into_iter().take(MOST_SENTENCES);
    Vec::from_iter(spans.map(|span| one_line(&public[span])))
}

/// One list item for each run of sentences that differs. A change that has since been undone
/// teaches nothing.
fn between(before: &str, after: &str, present: &str) -> Vec<String> {
    let [old, new, present] = [before, after, present].map(sentences);
    let stands = |sentences: &[String]| sentences.iter().any(|it| present.contains(it));
    let shown = |sentences: &[String]| {
        let whole = sentences.join(" ");
        match material::clip(&whole, PASSAGE_TOKENS) {
            start if start.len() < whole.len() => format!("{start} […]"),
            _ => whole,
        }
    };
    let differences = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let item = |difference: similar::DiffOp| {
        let (tag, from, to) = difference.as_tag_tuple();
        let (from, to) = (&old[from], &new[to]);
        Some(match tag {
            DiffTag::Equal => return None,
            DiffTag::Delete if stands(from) => return None,
            DiffTag::Insert | DiffTag::Replace if !stands(to) => return None,
            DiffTag::Delete => format!("- Cut: {}\n", shown(from)),
            DiffTag::Insert => format!("- Added: {}\n", shown(to)),
            DiffTag::Replace => format!("- Before: {}\n  After: {}\n", shown(from), shown(to)),
        })
    };
    differences.into_iter().filter_map(item).collect()
}
