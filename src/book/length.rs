//! The book's length: recorded in the state, and measured against its target.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::state::chapter_key;
use super::{Book, Unmet, waivers};
use crate::command::Command;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Length {
    pub words: usize,
    pub target: usize,
}

impl Length {
    /// The lengths, 97% to 103% of the target, at which a book is finished.
    pub fn band(self) -> RangeInclusive<usize> {
        let target = self.target as u64;
        (target * 97).div_ceil(100) as usize..=(target * 103 / 100) as usize
    }

    pub fn in_band(self) -> bool {
        self.band().contains(&self.words)
    }

    pub fn percent(self) -> f64 {
        self.words as f64 * 100.0 / self.target.max(1) as f64
    }
}

/// Measured from the drafts.
pub fn length(book: &Book) -> Result<Length> {
    Ok(Length {
        words: book.words()?,
        target: book.state().target(),
    })
}

pub fn out_of_band(book: &Book) -> Result<Vec<Unmet>> {
    let length = length(book)?;
    if length.in_band() || waivers::covers(book, waivers::Kind::Length, "")? {
        return Ok(Vec::new());
    }
    let (Length { words, target }, (least, most)) = (length, length.band().into_inner());
    let reason =
        format!("the book has {words} words, and a target of {target} needs {least} to {most}");
    Ok(vec![Unmet::new(reason, Command::Next)])
}

/// Records the words of each draft, and returns their total.
pub fn recount(book: &mut Book) -> Result<usize> {
    let mut by_chapter = BTreeMap::new();
    for number in book.state().numbers() {
        by_chapter.insert(chapter_key(number), book.draft(number)?.words() as i64);
    }
    let current = by_chapter.values().sum();
    let recorded = &book.state().word_counts;
    if (recorded.current, &recorded.by_chapter) != (current, &by_chapter) {
        let counts = &mut book.state_mut().word_counts;
        (counts.current, counts.by_chapter) = (current, by_chapter);
    }
    Ok(current as usize)
}

#[derive(serde::Serialize)]
pub struct ChapterLength {
    pub number: u32,
    pub title: String,
    pub words: usize,
    pub target_words: usize,
    /// `None` for a target of zero, which only a hand can have written.
    pub percent_of_chapter_target: Option<f64>,
    pub delta_against_target: i64,
}

impl Book {
    pub fn chapter_lengths(&self) -> Result<Vec<ChapterLength>> {
        let chapters = self.state().chapters.iter().map(|chapter| {
            let (words, target) = (self.draft(chapter.number)?.words(), chapter.target_words);
            Ok(ChapterLength {
                number: chapter.number,
                title: chapter.title.clone(),
                words,
                target_words: target,
                percent_of_chapter_target: (target > 0).then(|| Length { words, target }.percent()),
                delta_against_target: words as i64 - target as i64,
            })
        });
        chapters.collect()
    }
}
