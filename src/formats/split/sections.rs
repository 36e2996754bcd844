//! The stretches of a document between one start and the next.

use super::starts::Start;
use crate::formats::document::{self, Block, BlockStyle, Declared};
use crate::formats::heading::Heading;
use crate::text;

pub struct Section<'a> {
    /// The heading as written. It may be empty.
    pub name: String,
    pub heading: Heading,
    pub declared: Option<Declared>,
    /// What is under the heading.
    pub blocks: Vec<&'a Block>,
    pub words: usize,
}

/// The text before the first start, then one section for each start.
pub fn cut(blocks: &[Block], starts: Vec<Start>) -> Vec<Section<'_>> {
    let ends = Vec::from_iter(starts.iter().map(|start| start.at).chain([blocks.len()]));
    let starts = [Start::before(0, "")].into_iter().chain(starts);
    let section = |(start, end): (Start, usize)| {
        let under = (start.at..end).filter(|at| !start.taken.contains(at));
        let under = under.map(|at| &blocks[at]);
        let under = Vec::from_iter(under.filter(|block| !block.is_set_aside()));
        Section {
            name: start.text,
            heading: start.heading,
            declared: start.declared,
            ..Section::untitled(under)
        }
    };
    let sections = starts.zip(ends).map(section);
    sections.filter(|section| !section.is_empty()).collect()
}

impl<'a> Section<'a> {
    fn untitled(blocks: Vec<&'a Block>) -> Self {
        Self {
            name: String::new(),
            heading: Heading::parse(""),
            declared: None,
            words: words_in(&blocks),
            blocks,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.name.is_empty() && self.blocks.iter().all(|b| b.kind == BlockStyle::SceneBreak)
    }

    /// Moves the blocks from `at` onwards into a section with no heading.
    pub fn split_off(&mut self, at: usize) -> Self {
        let rest = Self::untitled(self.blocks.split_off(at));
        self.words -= rest.words;
        rest
    }

    /// Its text, with no scene break at either end or next to another.
    pub fn body(&self) -> String {
        let is_break = |block: &Block| block.kind == BlockStyle::SceneBreak;
        let mut blocks = Vec::from_iter(self.blocks.iter().copied().skip_while(|b| is_break(b)));
        blocks.dedup_by(|a, b| is_break(a) && is_break(b));
        blocks.pop_if(|last| is_break(last));
        document::joined(blocks)
    }
}

pub fn words_in(blocks: &[&Block]) -> usize {
    let words = blocks.iter().map(|b| text::count_words(&b.markdown));
    words.sum()
}
