//! The words that differ between two versions of a chapter, as the author is shown them.

use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::formats::paragraphs::Paragraphs;
use crate::text;

/// Words shown on each side of an edit.
const CONTEXT: usize = 4;
/// In characters.
const LONGEST_SHOWN: usize = 160;
const MOST_SHOWN: usize = 5;

#[derive(Debug, Default, Serialize)]
pub struct Edits {
    pub words_added: usize,
    pub words_removed: usize,
    pub edit_count: usize,
    /// The first few.
    pub edits: Vec<Edit>,
}

#[derive(Debug, Serialize)]
pub struct Edit {
    pub lead: String,
    pub removed: String,
    pub added: String,
    pub tail: String,
}

impl Edits {
    /// Each side comes with whether a paragraph of it has only moved, which is no edit.
    pub fn between(
        (old, has_left): (&Paragraphs, &dyn Fn(usize) -> bool),
        (new, has_come): (&Paragraphs, &dyn Fn(usize) -> bool),
    ) -> Self {
        let mut edits = Self::default();
        let ops = capture_diff_slices(Algorithm::Myers, &old.keys(), &new.keys());
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            edits.add(
                &words(old, op.old_range(), has_left),
                &words(new, op.new_range(), has_come),
            );
        }
        edits
    }

    fn add(&mut self, old: &[&str], new: &[&str]) {
        // A plain export curls quotation marks and joins dashes, which is not the author's doing.
        let folded = |words: &[&str]| {
            let fold = |word: &&str| {
                let word = word.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
                word.replace('…', "...")
                    .replace("---", "—")
                    .replace("--", "—")
            };
            Vec::from_iter(words.iter().map(fold))
        };
        let shown = |words: &[&str]| text::shortened(&words.join(" "), LONGEST_SHOWN).into_owned();
        let count = |words: &[&str]| text::count_words(&format!("A {}", words.join(" "))) - 1;
        let ops = capture_diff_slices(Algorithm::Myers, &folded(old), &folded(new));
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            let (gone, come) = (op.old_range(), op.new_range());
            self.words_removed += count(&old[gone.clone()]);
            self.words_added += count(&new[come.clone()]);
            self.edit_count += 1;
            if self.edits.len() < MOST_SHOWN {
                self.edits.push(Edit {
                    lead: shown(&new[come.start.saturating_sub(CONTEXT)..come.start]),
                    removed: shown(&old[gone]),
                    tail: shown(&new[come.end..new.len().min(come.end + CONTEXT)]),
                    added: shown(&new[come]),
                });
            }
        }
    }
}

fn words<'a>(
    text: &'a Paragraphs,
    range: Range<usize>,
    moved: &dyn Fn(usize) -> bool,
) -> Vec<&'a str> {
    let edited = range.filter(|at| !moved(*at));
    edited
        .flat_map(|at| text.all[at].plain.split(' '))
        .collect()
}
