//! All that the page shows of one chapter.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::marked::{Layout, MarkedText};
use super::{edits, margin, scores};
use crate::book::{Book, state};
use crate::error::Result;
use crate::formats::typography::{QuoteMarks, typeset};
use crate::lint::{FileScore, Scan, Tell};
use crate::progress::faults;
use crate::stages;
use crate::stages::drafting::lint::reported;
use crate::stages::gate::summary::OpenFault;
use crate::stages::gate::{self, GateStatus};
use crate::text::Quotes;

/// How many places along the whole book the picture of its notes tells apart.
const PLACES: usize = 360;

#[derive(Serialize)]
pub struct Chapter {
    pub number: u32,
    /// "Chapter 3", or its own label.
    designation: String,
    title: String,
    words: usize,
    target: usize,
    /// The room it takes in a picture of the book: its target until it outgrows that.
    extent: usize,
    locked: bool,
    pub status: GateStatus,
    /// What is shown in place of a verdict that would call it passed.
    open_fault: Option<OpenFault>,
    pub scores: Option<scores::Scorecard>,
    slop: Option<FileScore>,
    /// The words of each rule's first hit here, by the rule's id.
    #[serde(skip)]
    pub examples: BTreeMap<String, String>,
    text: MarkedText,
    flags: BTreeSet<MapMark>,
    pub edits: Vec<edits::Edit>,
}

/// A note's place in the picture of the book.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct MapMark {
    kind: margin::Highlight,
    /// How far through the chapter, in hundredths.
    at: usize,
}

pub fn all(book: &Book, scan: &Scan) -> Result<Vec<Chapter>> {
    let listed = &book.state().chapters;
    let step = (100 * listed.len()).div_ceil(PLACES).clamp(1, 100);
    let faults = faults::by_chapter(book)?;
    let chapters = listed.iter().map(|entry| {
        let mut chapter = Chapter::of(book, entry, scan, step)?;
        let hides_it = chapter.status.is_cleared() || chapter.status == GateStatus::Pending;
        chapter.open_fault = faults.get(&entry.number).copied().filter(|_| hides_it);
        Ok(chapter)
    });
    chapters.collect()
}

impl Chapter {
    fn of(book: &Book, entry: &state::Chapter, scan: &Scan, step: usize) -> Result<Self> {
        let number = entry.number;
        let (draft, meta) = (book.draft(number)?, book.meta(number)?);
        let standing = gate::GateState::of(book, number)?;
        let quotes = QuoteMarks::of(book.config().language());
        let notes = margin::notes(stages::annotations(book, number)?);
        let layout = Layout::of(&draft.source, quotes);
        let mut examples = BTreeMap::new();
        for Tell { rule, hit } in reported(scan, number) {
            let example = examples.entry(rule.rule_id.clone());
            example.or_insert_with(|| layout.excerpt(&hit.span));
        }
        let text = MarkedText::of(layout, &Quotes::new(&draft.source), notes);
        let flags = text.places().map(|(kind, hundredths)| MapMark {
            kind,
            at: (hundredths / step * step + step / 2).min(99),
        });
        let designation = (meta.label.clone()).unwrap_or_else(|| format!("Chapter {number}"));
        let title = Some(typeset(&entry.title, quotes)).filter(|t| !t.is_empty());
        let mut files = scan.files.iter();
        let slop = files.find(|file| file.chapter == Some(number) && file.words > 0);
        Ok(Self {
            number,
            title: title.unwrap_or_else(|| designation.clone()),
            designation,
            words: draft.words(),
            target: entry.target_words,
            extent: draft.words().max(entry.target_words).max(1),
            locked: meta.locked,
            status: standing.status,
            open_fault: None,
            scores: scores::Scorecard::of(&standing),
            slop: slop.cloned(),
            examples,
            flags: flags.collect(),
            text,
            edits: edits::of(book, number)?,
        })
    }
}
