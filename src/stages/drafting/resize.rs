//! Lengthens a chapter by new paragraphs, or shortens it by cuts.

use schemars::JsonSchema;
use serde::Deserialize;

use super::length::{self, LengthStats};
use super::{PipelineRecord, scene};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::patch::{Edit, Patch};
use crate::prompt::{Prompt, reply};
use crate::stages::context;
use crate::stages::revision::editing::{self, EditPurpose};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{self, Quotes};

/// The three points at which a chapter's length is mended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    BeforeCuts,
    AfterCuts,
    FinalPass(usize),
}

/// Expands a fresh draft that would fall short once the critic has cut it.
pub fn before_cuts(book: &Book, chapter: u32) -> Result<Progress> {
    let criticised = book.exists(&layout::chapter_file(chapter, layout::CRITIC_NOTES));
    let record = PipelineRecord::of(book, chapter)?;
    if !book.config().effort.has_every_reader()
        || record.expanded
        || record.lint_rounds > 0
        || criticised
        || book.is_flagged(chapter)
        || book.meta(chapter)?.imported
    {
        return Ok(Progress::Settled);
    }
    let aim = LengthStats::of(book)?.with_headroom(length::aim(book, chapter)?);
    match length::shortfall(book.draft(chapter)?.words(), aim) {
        Some(words) => expand(book, chapter, words, Occasion::BeforeCuts),
        None => Ok(Progress::Settled),
    }
}

/// Measures what the cuts took, and expands once more if they took too much.
pub fn after_cuts(book: &Book, chapter: u32) -> Result<Progress> {
    if PipelineRecord::of(book, chapter)?.remeasured
        || book.is_flagged(chapter)
        || book.meta(chapter)?.imported
    {
        return Ok(Progress::Settled);
    }
    let aim = length::aim(book, chapter)?;
    // Added paragraphs slow a chapter, so a small gap is left if the book can reach its length.
    let book_can_spare_it =
        book.state().chapter(chapter + 1).is_some() || crate::book::length::length(book)?.in_band();
    let can_be_left = |words: &usize| {
        book.config().effort.writes_from_whole_text() && book_can_spare_it && words * 6 < aim
    };
    match length::shortfall(book.draft(chapter)?.words(), aim).filter(|it| !can_be_left(it)) {
        Some(words) => expand(book, chapter, words, Occasion::AfterCuts),
        None => {
            let header =
                Header::mechanical("measure", format!("Check the length of chapter {chapter}"));
            Ok(Progress::mechanical(header.chapter(chapter), move |book| {
                note_cuts(book, chapter)
            }))
        }
    }
}

/// Adds words to a finished chapter, or cuts them when `words` is negative.
pub fn in_final_pass(book: &Book, chapter: u32, words: i64) -> Result<Progress> {
    let round = PipelineRecord::of(book, chapter)?.resized_for.len() + 1;
    match words.unsigned_abs() as usize {
        gain if words > 0 => expand(book, chapter, gain, Occasion::FinalPass(round)),
        loss => Ok(Progress::step(Trim {
            chapter,
            words: loss,
            round,
        })),
    }
}

fn expand(book: &Book, chapter: u32, wanted: usize, occasion: Occasion) -> Result<Progress> {
    Ok(Progress::step(Expand {
        chapter,
        words: LengthStats::of(book)?.ask_for(wanted),
        occasion,
    }))
}

fn note_cuts(book: &mut Book, chapter: u32) -> Result<()> {
    if let Some(before) = PipelineRecord::of(book, chapter)?.before_cuts {
        LengthStats::note_cuts(book, before, book.draft(chapter)?.words())?;
    }
    PipelineRecord::amend(book, chapter, |record| record.remeasured = true)
}

fn note_resized(book: &mut Book, chapter: u32) -> Result<()> {
    let target = book.state().target();
    PipelineRecord::amend(book, chapter, |record| record.resized_for.push(target))
}

#[derive(Deserialize, JsonSchema)]
struct Additions {
    #[schemars(length(min = 1))]
    additions: Vec<Addition>,
}

#[derive(Deserialize, JsonSchema)]
struct Addition {
    /// Words copied exactly from the paragraph that this follows, which occur only there.
    after: String,
    /// One or more new paragraphs.
    text: String,
}

struct Expand {
    chapter: u32,
    words: usize,
    occasion: Occasion,
}

impl Step for Expand {
    fn header(&self) -> Header {
        let summary = format!("Add about {} words to chapter {}", self.words, self.chapter);
        let header = Header::new("expand", Role::Writer, summary).target_words(self.words);
        let header = match self.occasion {
            Occasion::BeforeCuts => header.numbered(1),
            Occasion::AfterCuts => header.numbered(2),
            Occasion::FinalPass(round) => header.under("final").numbered(round),
        };
        header.chapter(self.chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = Prompt::new("expand").frozen(context::frozen(book)?);
        let prompt = context::for_chapter(book, self.chapter, prompt)?;
        Ok(editing::with_chapter(book, prompt, self.chapter)?
            .var("words", self.words)
            .reply_words(self.words + 100)
            .json::<Additions>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Additions { additions } = reply::json(raw)?;
        let draft = book.draft(self.chapter)?;
        let edits = as_edits(&draft.source, additions)?;
        if self.occasion == Occasion::AfterCuts {
            note_cuts(book, self.chapter)?;
        }
        let proposal = Proposal {
            origin: EditOrigin::Length,
            edits,
            protected: Vec::new(),
        };
        revision::propose(book, self.chapter, proposal)?;
        let words = book.draft(self.chapter)?.words();
        let added = words.saturating_sub(draft.words());
        scene::check_size(book, &self.header(), added)?;
        Ok(match self.occasion {
            Occasion::BeforeCuts => PipelineRecord::amend(book, self.chapter, |record| {
                (record.expanded, record.before_cuts) = (true, Some(words));
            }),
            Occasion::AfterCuts => Ok(()),
            Occasion::FinalPass(_) => note_resized(book, self.chapter),
        }?)
    }
}

/// Each addition as an edit that keeps the rest of its paragraph and puts the new text after it.
fn as_edits(source: &str, additions: Vec<Addition>) -> Result<Vec<ProposedEdit>, Refusal> {
    let (quotes, blocks) = (Quotes::new(source), text::blocks(source));
    let mut changes: Vec<(usize, Edit)> = Vec::new();
    for (number, addition) in (1..).zip(additions) {
        let prose = reply::prose(&addition.text)?;
        scene::check_new_prose(source, &prose)?;
        let places = quotes.find_all(&addition.after);
        let [place] = places.as_slice() else {
            let count = places.len();
            return Err(Refusal::because(format!(
                "The `after` of addition {number} matches {count} places in the chapter; it must match one."
            )));
        };
        let paragraph = blocks.iter().find(|block| block.span.end >= place.end);
        let end = paragraph.map_or(place.end, |block| block.span.end);
        if let Some((_, earlier)) = changes.iter_mut().find(|(at, _)| *at == end) {
            earlier.replace += &format!("\n\n{prose}");
            continue;
        }
        let find = source[place.start..end].to_owned();
        let edit = Edit {
            issue: 1,
            replace: format!("{find}\n\n{prose}"),
            find,
        };
        changes.push((end, edit));
    }
    let change = |(_, edit)| ProposedEdit {
        edit,
        reason: "The chapter is short.".to_owned(),
        exempt: true,
    };
    Ok(changes.into_iter().map(change).collect())
}

struct Trim {
    chapter: u32,
    words: usize,
    round: usize,
}

impl Step for Trim {
    fn header(&self) -> Header {
        let summary = format!(
            "Cut about {} words from chapter {}",
            self.words, self.chapter
        );
        let header = Header::new("trim", Role::Editor, summary).target_words(self.words);
        header
            .under("final")
            .numbered(self.round)
            .chapter(self.chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = editing::prompt(book, "trim", self.chapter)?;
        Ok(prompt
            .var("words", self.words)
            .reply_words(self.words * 2 + 100)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let before = book.draft(self.chapter)?.words();
        let purpose = EditPurpose {
            reason: "The book is long.".to_owned(),
            exempt: true,
        };
        editing::propose(book, self.chapter, EditOrigin::Length, &[purpose], raw)?;
        let cut = before.saturating_sub(book.draft(self.chapter)?.words());
        scene::check_size(book, &self.header(), cut)?;
        Ok(note_resized(book, self.chapter)?)
    }
}
