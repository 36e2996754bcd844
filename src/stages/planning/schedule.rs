//! How many chapters there are, and which beats fall to each. Code decides this, so that no beat
//! is left without a chapter however many replies the outline takes.

use std::ops::RangeInclusive;

use super::beat_sheet::USUAL;
use super::exit::structure::{BEATS, word_target};
use super::record::Planning;
use super::scale::{Scale, apportion, chapters_asked};
use crate::book::state::{self, MAX_CHAPTERS};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::markdown::sections::Sections;
use crate::prompt::material;
use crate::stages::context::outline::{Entry, Outline};

pub struct Schedule {
    /// Each chapter's words, before the outline makes some longer than others.
    words: Vec<usize>,
    /// Where each beat ends, in words from the start of the book.
    beat_ends: Vec<usize>,
    beat_notes: Vec<String>,
}

impl Schedule {
    pub fn of(book: &Book) -> Result<Self> {
        let manifest = &book.state().chapters;
        let words: Vec<usize> = match manifest.is_empty() {
            true => apportion(book.state().target(), &vec![1; chapter_count(book)?]),
            false => manifest
                .iter()
                .map(|chapter| chapter.target_words)
                .collect(),
        };
        let sheet = Sections::of(&material::read(book, layout::GENRE_STC)?);
        let planned = BEATS
            .iter()
            .map(|names| Some(sheet.named(names).find_map(word_target)? as usize));
        let shares = planned
            .collect::<Option<Vec<_>>>()
            .unwrap_or_else(|| USUAL.map(|(share, _)| share).into());
        let total = words
            .iter()
            .fold(0, |sum: usize, words| sum.saturating_add(*words));
        let beat_ends = apportion(total, &shares).into_iter().scan(0, |end, words| {
            *end += words;
            Some(*end)
        });
        let note = |names: &&[&str]| {
            let body = sheet
                .named(names)
                .next()
                .map_or("", |beat| beat.body.trim());
            format!("{}: {body}\n", names[0])
        };
        Ok(Self {
            words,
            beat_ends: beat_ends.collect(),
            beat_notes: BEATS.iter().map(note).collect(),
        })
    }

    pub fn chapters(&self) -> u32 {
        self.words.len() as u32
    }

    pub fn words(&self, chapter: u32) -> usize {
        self.words.get(chapter as usize - 1).copied().unwrap_or(1)
    }

    /// The beats that overlap these chapters.
    fn beats(&self, first: u32, last: u32) -> RangeInclusive<usize> {
        let words_before =
            |chapter: u32| self.words.iter().take(chapter as usize - 1).sum::<usize>();
        let beat_at = |word: usize| {
            self.beat_ends
                .partition_point(|end| *end <= word)
                .min(BEATS.len() - 1)
        };
        beat_at(words_before(first))..=beat_at(words_before(last + 1).saturating_sub(1))
    }

    pub fn beat_names(&self, first: u32, last: u32) -> String {
        self.beats(first, last)
            .map(|beat| BEATS[beat][0])
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// What the beat sheet says of those beats.
    pub fn beat_notes(&self, first: u32, last: u32) -> String {
        self.beats(first, last)
            .map(|beat| self.beat_notes[beat].as_str())
            .collect()
    }
}

/// The words that an entry's `Target` line gives it.
pub fn target_of(entry: &Entry) -> Option<usize> {
    let stated = entry
        .field("target")
        .or_else(|| entry.field("word"))?
        .replace(',', "");
    let number = stated.trim_start_matches(|c: char| !c.is_ascii_digit());
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let value: f64 = number[..number.len() - rest.len()].parse().ok()?;
    let unit = if rest.starts_with(['k', 'K']) {
        1e3
    } else {
        1.0
    };
    Some((value * unit) as usize).filter(|words| *words > 0)
}

fn chapter_count(book: &Book) -> Result<usize> {
    let (outline, scale) = (Outline::of(book)?, Scale::of(book));
    let outlined = outline
        .entries
        .iter()
        .map(|entry| entry.number as usize)
        .max()
        .unwrap_or(0);
    state::check_chapter_count(outlined)
        .map_err(|error| error.at(layout::shown(layout::OUTLINE)))?;

    let asked =
        chapters_asked(&material::read(book, layout::SEED)?).or(Planning::of(book)?.chapters);
    let targets: Option<Vec<usize>> = outline.entries.iter().map(target_of).collect();
    let planned = targets.map(|targets| targets.into_iter().fold(0, usize::saturating_add));
    let wanted = match (asked, planned) {
        (Some(asked), _) => asked as usize,
        _ if outlined == 0 => scale.usual_chapters(book.config().effort),
        // An author's outline that covers under half of the book is only its beginning.
        (None, Some(planned)) if planned < scale.words / 2 => {
            scale.words / (planned / outline.entries.len())
        }
        (None, _) => outlined,
    };
    Ok(wanted.min(scale.words).min(MAX_CHAPTERS).max(outlined))
}
