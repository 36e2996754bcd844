//! The few scenes that carry a book, which are written more than once.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::book::Book;
use crate::stages::context::plan_files::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyScene {
    Opening,
    Midpoint,
    Climax,
    Ending,
}

impl KeyScene {
    /// The key scene among those `written` of a chapter's `plan`, which are counted from 1. The
    /// midpoint and the climax are the longest scenes of the chapters at 50% and 85% of the book.
    pub fn among(
        book: &Book,
        chapter: u32,
        plan: &[Part],
        written: RangeInclusive<usize>,
    ) -> Option<Self> {
        let longest = (1..).zip(plan).max_by_key(|(_, part)| part.words)?.0;
        let inner = book.config().effort.chooses_inner_scenes() && written.contains(&longest);
        let state = book.state();
        if state.numbers().next() == Some(chapter) && written.contains(&1) {
            Some(Self::Opening)
        } else if state.numbers().next_back() == Some(chapter) && written.contains(&plan.len()) {
            Some(Self::Ending)
        } else if inner && chapter_at(book, 85) == Some(chapter) {
            Some(Self::Climax)
        } else {
            (inner && chapter_at(book, 50) == Some(chapter)).then_some(Self::Midpoint)
        }
    }

    pub fn subject(self) -> &'static str {
        match self {
            Self::Opening => "the opening of the book",
            Self::Midpoint => "the turn at the middle of the book",
            Self::Climax => "the climax of the book",
            Self::Ending => "the ending of the book",
        }
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::Opening => {
                "Which would make a stranger buy the book? Look for a first line that hooks, someone \
                 to care about, a trouble that is clear at once, and a need for the next page."
            }
            Self::Midpoint => {
                "Which turn surprises you more, raises the stakes further, and leaves you more in \
                 need of the second half?"
            }
            Self::Climax => {
                "Which grips harder? Look for the great moment played in full, decided by the hero's \
                 own act, in a way that you did not foresee and wholly believe."
            }
            Self::Ending => {
                "Which leaves you more satisfied? Look for promises paid on the page, the feeling \
                 that this genre owes at its full size, and a last line that stays with you."
            }
        }
    }
}

/// The chapter in which this share of the planned words is reached.
fn chapter_at(book: &Book, percent: usize) -> Option<u32> {
    let chapters = &book.state().chapters;
    let total: usize = chapters.iter().map(|entry| entry.target_words).sum();
    let mut reached = 0;
    let found = chapters.iter().find(|entry| {
        reached += entry.target_words;
        reached * 100 >= total * percent
    });
    found.map(|entry| entry.number)
}
