//! The book's length: recorded in the state, and measured against its target.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::Serialize;

use super::state::{ChapterId, Knitting, chapter_key};
use super::{Book, Project, Unmet, waivers};
use crate::command::Command;
use crate::error::Result;
use crate::files::{Cap, Files};
use crate::text;

const MANUSCRIPT: Cap = Cap {
    mebibytes: 256,
    of: "a manuscript",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

    fn reaches(self, gate: Knitting) -> bool {
        self.words >= gate.threshold(self.target)
    }

    pub fn next_gate(self) -> Option<Knitting> {
        Knitting::ALL.into_iter().find(|gate| !self.reaches(*gate))
    }

    pub fn percent(self) -> f64 {
        self.words as f64 * 100.0 / self.target.max(1) as f64
    }
}

/// One chapter's words against its target.
#[derive(Clone, Debug, Serialize)]
pub struct ChapterLength {
    pub number: u32,
    pub id: ChapterId,
    pub title: String,
    pub words: usize,
    pub target_words: usize,
    /// `None` for a target of zero, which `novel` never writes.
    pub percent_of_chapter_target: Option<f64>,
    pub delta_against_target: i64,
}

/// The result of `novel wordcount`.
#[derive(Serialize)]
pub struct WordCount {
    pub chapters: Vec<ChapterLength>,
    pub cumulative: Cumulative,
    #[serde(skip)]
    pub length: Length,
}

/// The result of `novel wordcount FILE`.
#[derive(Serialize)]
pub struct FileCount {
    pub path: String,
    pub words: usize,
    /// The file against the book's target, if there is a book.
    pub cumulative: Option<Cumulative>,
    #[serde(skip)]
    pub length: Option<Length>,
}

#[derive(Serialize)]
pub struct Cumulative {
    current: usize,
    target: usize,
    percent_of_target: f64,
    gate_triggered_30: bool,
    gate_triggered_50: bool,
    gate_triggered_80: bool,
    next_gate_threshold: Option<f64>,
    next_gate_distance: Option<usize>,
}

impl From<Length> for Cumulative {
    fn from(length: Length) -> Self {
        let next_gate = length.next_gate();
        Self {
            current: length.words,
            target: length.target,
            percent_of_target: length.percent(),
            gate_triggered_30: length.reaches(Knitting::At30),
            gate_triggered_50: length.reaches(Knitting::At50),
            gate_triggered_80: length.reaches(Knitting::At80),
            next_gate_threshold: next_gate.map(|gate| gate.percent() as f64 / 100.0),
            next_gate_distance: next_gate.map(|gate| gate.threshold(length.target) - length.words),
        }
    }
}

impl Project {
    /// A path that leads nowhere is looked for in `working/` and its `manuscript/` too.
    pub(crate) fn count_file(&self, files: &Files, path: &Path) -> Result<FileCount> {
        let places = ["", "working", "working/manuscript"].map(|dir| Path::new(dir).join(path));
        let found = places.iter().find(|place| files.locate(place).exists());
        let path = found.map_or(path, |place| place);
        let words = text::count_words(&files.text(path, MANUSCRIPT)?);
        let target = (self.exists()).then(|| self.read(|book| Ok(book.state().target())));
        let length = target.transpose()?.map(|target| Length { words, target });
        Ok(FileCount {
            path: path.display().to_string(),
            words,
            cumulative: length.map(Cumulative::from),
            length,
        })
    }

    pub(crate) fn word_count(&self) -> Result<WordCount> {
        self.read(|book| {
            let (chapters, length) = (book.chapter_lengths()?, length(book)?);
            Ok(WordCount {
                chapters,
                cumulative: length.into(),
                length,
            })
        })
    }
}

impl Book {
    pub fn chapter_lengths(&self) -> Result<Vec<ChapterLength>> {
        let chapters = self.state().chapters.iter().map(|chapter| {
            let (words, target) = (self.draft(chapter.number)?.words(), chapter.target_words);
            Ok(ChapterLength {
                number: chapter.number,
                id: chapter.id.clone(),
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

/// Measured from the drafts.
pub fn length(book: &Book) -> Result<Length> {
    Ok(Length {
        words: book.words()?,
        target: book.state().target(),
    })
}

pub fn out_of_band(book: &Book) -> Result<Vec<Unmet>> {
    let length = length(book)?;
    if length.in_band() || waivers::covers(book, waivers::WaiverKind::Length, "")? {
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
    let counts = &mut book.state_mut().word_counts;
    counts.by_chapter = by_chapter;
    counts.current = counts.sum();
    Ok(counts.current as usize)
}
