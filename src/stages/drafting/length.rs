//! Steers the book to its length: how many words to aim at, and how many to ask for to get them.

use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::error::Result;

const FILE: &str = ".novel/length.json";
/// Written on top of a chapter's aim until this book's own losses have been measured.
const FIRST_HEADROOM: f64 = 0.15;
/// A chapter this close to its aim is left alone.
const CHAPTER_BAND: f64 = 0.05;
/// Fewer words than this are not worth a call.
const SMALLEST_ASK: usize = 30;

/// What has been measured of this book's writer and editors.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LengthStats {
    asked: usize,
    delivered: usize,
    before_cuts: usize,
    after_cuts: usize,
}

impl LengthStats {
    pub fn of(book: &Book) -> Result<Self> {
        Ok(*book.record(FILE)?)
    }

    pub fn note_reply(book: &mut Book, asked: usize, delivered: usize) -> Result<()> {
        book.amend_record(FILE, |stats: &mut Self| {
            stats.asked = stats.asked.saturating_add(asked);
            stats.delivered = stats.delivered.saturating_add(delivered);
        })
    }

    pub fn note_cuts(book: &mut Book, before: usize, after: usize) -> Result<()> {
        book.amend_record(FILE, |stats: &mut Self| {
            stats.before_cuts = stats.before_cuts.saturating_add(before);
            stats.after_cuts = stats.after_cuts.saturating_add(after);
        })
    }

    /// The words to ask for so that this writer delivers `wanted`.
    pub fn ask_for(self, wanted: usize) -> usize {
        let habit = ratio(self.delivered, self.asked)
            .unwrap_or(1.0)
            .clamp(0.5, 2.0);
        scaled(wanted, 1.0 / habit).max(SMALLEST_ASK)
    }

    /// The words to draft so that `aim` are left after the cuts.
    pub fn with_headroom(self, aim: usize) -> usize {
        let factor = ratio(self.before_cuts, self.after_cuts).unwrap_or(1.0 + FIRST_HEADROOM);
        scaled(aim, factor.clamp(1.0, 1.3))
    }
}

/// The words that a chapter should end with: its target, moved by its share of what the chapters
/// already written have gained or lost.
pub fn aim(book: &Book, chapter: u32) -> Result<usize> {
    let (mut own, mut written, mut planned) = (0, 0, 0);
    for entry in &book.state().chapters {
        let words = book.draft(entry.number)?.words();
        if entry.number == chapter {
            own = entry.target_words;
        }
        if entry.number == chapter || words == 0 {
            planned += entry.target_words;
        } else {
            written += words;
        }
    }
    let left = book.state().target().saturating_sub(written);
    Ok(scaled(
        own,
        ratio(left, planned).unwrap_or(1.0).clamp(0.8, 1.25),
    ))
}

/// The words to add, if `words` falls below the band around `aim`.
pub fn shortfall(words: usize, aim: usize) -> Option<usize> {
    (words < scaled(aim, 1.0 - CHAPTER_BAND) && aim - words >= SMALLEST_ASK).then(|| aim - words)
}

/// Whether a reply is so far from its size that it is worth asking for again.
pub fn is_far_off(delivered: usize, asked: usize) -> bool {
    delivered * 5 < asked * 2 || delivered > asked * 2 + SMALLEST_ASK
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn scaled(words: usize, factor: f64) -> usize {
    (words as f64 * factor).round() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_starts_at_fifteen_percent_and_follows_the_measured_loss() {
        assert_eq!(LengthStats::default().with_headroom(1_000), 1_150);
        let measured = |before_cuts, after_cuts| LengthStats {
            before_cuts,
            after_cuts,
            ..LengthStats::default()
        };
        assert_eq!(measured(2_100, 2_000).with_headroom(1_000), 1_050);
        assert_eq!(measured(1_900, 2_000).with_headroom(1_000), 1_000);
    }

    #[test]
    fn a_writer_who_runs_short_is_asked_for_more_within_reason() {
        let habit = |delivered| LengthStats {
            asked: 1_000,
            delivered,
            ..LengthStats::default()
        };
        assert_eq!(
            [700, 1_300, 10].map(|words| habit(words).ask_for(700)),
            [1_000, 538, 1_400]
        );
    }

    #[test]
    fn only_a_real_shortfall_is_made_up() {
        let cases = [(950, 1_000), (949, 1_000), (80, 100), (2_000, 1_000)];
        assert_eq!(
            cases.map(|(words, aim)| shortfall(words, aim)),
            [None, Some(51), None, None]
        );
    }
}
