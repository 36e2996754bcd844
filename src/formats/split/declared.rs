//! Pages that are known to be front or back matter before any heading is read, mostly because an
//! e-book says so.

use std::collections::BTreeMap;

use super::SHORT_CHAPTER;
use super::paratext::is_rights_page;
use super::sections::words_in;
use super::starts::Start;
use crate::formats::document::{Block, BlockStyle, Declared, Opens};
use crate::formats::heading::{Form, Heading};

/// An e-book that calls more of itself than this matter has been tagged carelessly.
const MOST_MATTER_PERCENT: usize = 80;

/// Corrects what the source declares: a copyright page is matter, and a prologue, an epilogue or
/// the bulk of the book is not.
pub fn review(blocks: &mut [Block]) {
    let bytes = |keep: fn(&Block) -> bool| -> usize {
        let kept = blocks.iter().filter(|block| keep(block));
        kept.map(|block| block.plain.len()).sum()
    };
    let careless = bytes(Block::is_matter) * 100 > bytes(|_| true) * MOST_MATTER_PERCENT;
    let mut story_began = false;
    for page in blocks.chunk_by_mut(|_, next| next.opens == Opens::Nothing) {
        let text = Vec::from_iter(page.iter().filter(|b| b.has_text() && !b.is_set_aside()));
        let Some(first) = text.first() else { continue };
        let form = heading_of(first).map(|heading| heading.form);
        let is_story = match form {
            Some(Form::Label) => true,
            // At the back, "Chapter One" is a sample of another book.
            Some(Form::Chapter) if !story_began => true,
            _ => careless && words_in(&text) >= SHORT_CHAPTER,
        };
        let may_be_rights = first.opens == Opens::Page
            && first.declared != Some(Declared::Chapter)
            && (text.iter().filter_map(|block| heading_of(block)))
                .all(|heading| heading.designation.is_empty());
        if first.is_matter() && is_story {
            page.iter_mut().for_each(|block| block.declared = None);
        } else if may_be_rights && is_rights_page(&text) {
            let matter = Some(Declared::Matter);
            page.iter_mut().for_each(|block| block.declared = matter);
        } else {
            story_began = story_began || (!first.is_matter() && words_in(&text) >= SHORT_CHAPTER);
        }
    }
}

/// Adds a start at each page of matter, and wherever the story begins or resumes after one.
pub fn with_boundaries(blocks: &[Block], starts: Vec<Start>) -> Vec<Start> {
    let mut starts = BTreeMap::from_iter(starts.into_iter().map(|start| (start.at, start)));
    let is_content =
        |block: &Block| block.is_picture() || (block.has_text() && !block.is_set_aside());
    // The first block after the last one with content, and the last that a heading has taken.
    let (mut gap, mut taken, mut in_matter) = (0, None, false);
    for (at, block) in blocks.iter().enumerate().filter(|(_, b)| is_content(b)) {
        let turns_page = block.is_matter() && block.opens != Opens::Nothing;
        let is_boundary = block.is_matter() != in_matter || turns_page;
        if is_boundary && Some(at) > taken && starts.range(gap..=at).next().is_none() {
            let start = match heading_of(block) {
                Some(_) => Start::headed(at, blocks),
                None => Start::before(at, ""),
            };
            starts.insert(at, start);
        }
        if let Some((_, start)) = starts.range_mut(gap..=at).next_back() {
            start.declared = start.declared.or(block.declared);
            taken = start.taken.last().copied();
        }
        (gap, in_matter) = (at + 1, block.is_matter());
    }
    starts.into_values().collect()
}

fn heading_of(block: &Block) -> Option<Heading> {
    match block.kind {
        BlockStyle::Heading(_) => Some(Heading::parse(&block.plain)),
        _ => Heading::typed(&block.plain),
    }
}
