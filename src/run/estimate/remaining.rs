//! What is left to do, as the book on disk shows it.

use crate::book::state::{Knitting, MAX_CHAPTERS, Phase};
use crate::book::{Book, Effort, layout};
use crate::error::Result;
use crate::stages::gate::{GateState, GateStatus};
use crate::stages::planning::{self, Scale, chapters_asked};
use crate::task::BookOptions;

/// The run that is to be priced.
#[derive(Default)]
pub struct Intent {
    /// It may ask for a number of chapters.
    pub premise: Option<String>,
    /// `None` leaves the book's own.
    pub effort: Option<Effort>,
    pub options: BookOptions,
}

pub struct Remaining {
    pub effort: Effort,
    pub(super) scale: Scale,
    /// False where the author has turned the gate and QA off.
    pub(super) gated: bool,
    pub(super) planning: Planning,
    pub(super) chapter_count: usize,
    /// Those that are not done, or have been edited since their verdict.
    pub(super) chapters: Vec<Chapter>,
    /// Those of the knitting circle that have not been held.
    meetings: Vec<Knitting>,
    pub(super) written: usize,
    pub(super) final_pass: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Planning {
    Done,
    /// With the share of its phases that is left.
    FromIdea(f64),
    FromManuscript,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Chapter {
    pub words: f64,
    /// Of all the chapters before it.
    pub words_before: f64,
    pub is_last: bool,
    pub drafted: bool,
    pub imported: bool,
    /// The gate has read its present text.
    pub evaluated: bool,
    pub may_edit: bool,
    pub may_rewrite: bool,
    /// An editor who may not change it is asked for suggestions.
    pub gets_suggestions: bool,
}

impl Remaining {
    pub fn of_new_book(words: usize, effort: Effort, seed: &str, options: &BookOptions) -> Self {
        let scale = Scale { words };
        let asked = chapters_asked(seed).map(|count| (count as usize).clamp(1, MAX_CHAPTERS));
        let chapter_count = asked.unwrap_or(scale.usual_chapters(effort));
        let each = words as f64 / chapter_count as f64;
        let chapters = (0..chapter_count).map(|index| Chapter {
            words: each,
            words_before: each * index as f64,
            is_last: index + 1 == chapter_count,
            may_edit: true,
            may_rewrite: true,
            ..Chapter::default()
        });
        Self {
            effort,
            scale,
            gated: !options.no_gate,
            planning: Planning::FromIdea(1.0),
            chapter_count,
            chapters: chapters.collect(),
            meetings: Knitting::ALL.into(),
            written: 0,
            final_pass: true,
        }
    }

    pub fn of(
        book: &Book,
        Intent {
            effort, options, ..
        }: &Intent,
    ) -> Result<Self> {
        let (state, written) = (book.state(), book.words()?);
        let (words, effort) = (
            state.target().max(written),
            effort.unwrap_or(book.config().effort),
        );
        let phases = Phase::Drafting.earlier().len();
        let planning = match phases.saturating_sub(state.phase.current.earlier().len()) {
            0 if planning::awaits_derived_plans(book)? => Planning::FromManuscript,
            0 => Planning::Done,
            left => Planning::FromIdea(left as f64 / phases as f64),
        };
        let unheld = Knitting::ALL.into_iter().filter(|it| !state.knitted(*it));
        let seed = book.text(layout::SEED)?.unwrap_or_default();
        let mut remaining = Self {
            planning,
            meetings: unheld.collect(),
            written,
            final_pass: !state.final_pass_complete(),
            ..Self::of_new_book(words, effort, &seed, options)
        };
        if !state.chapters.is_empty() {
            remaining.chapter_count = state.chapters.len();
            remaining.chapters = unfinished(book, options)?;
        }
        Ok(remaining)
    }

    /// The words that each meeting of the knitting circle will read. It meets at the end of a
    /// chapter, and meetings that fall due together are held as one.
    pub(super) fn readings(&self) -> Vec<f64> {
        let chapters = self.chapter_count as f64;
        let read = |meeting: &Knitting| {
            let share = (chapters * meeting.percent() as f64 / 100.0).ceil() / chapters;
            (share * self.scale.words as f64).max(self.written as f64)
        };
        let mut readings = Vec::from_iter(self.meetings.iter().map(read));
        readings.dedup();
        readings
    }
}

fn unfinished(book: &Book, options: &BookOptions) -> Result<Vec<Chapter>> {
    let (listed, mut chapters, mut words_before) = (&book.state().chapters, Vec::new(), 0.0);
    for (count, entry) in (1..).zip(listed) {
        let number = entry.number;
        let (written, imported) = (book.draft(number)?.words(), book.meta(number)?.imported);
        let words = match imported && written > 0 {
            true => written,
            false => written.max(entry.target_words),
        } as f64;
        let status = GateState::of(book, number)?.status;
        if !book.is_flagged(number) || status == GateStatus::Stale {
            let may_edit = options.may_edit(book, number)?;
            chapters.push(Chapter {
                words,
                words_before,
                is_last: count == listed.len(),
                drafted: written > 0,
                imported,
                evaluated: !matches!(status, GateStatus::Pending | GateStatus::Stale),
                may_edit,
                may_rewrite: may_edit && (!imported || options.allow_rewrite),
                gets_suggestions: options.suggest && !may_edit,
            });
        }
        words_before += words;
    }
    Ok(chapters)
}
