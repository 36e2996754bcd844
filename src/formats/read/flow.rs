//! Gathers blocks, and decides what the page breaks and blank lines between them meant.

use super::format::Format;
use super::paragraph::Paragraph;
use crate::formats::document::{Block, BlockStyle, Opens};
use crate::formats::heading::Heading;

/// Blank lines mark scenes only where they are this many times rarer than paragraphs.
const PARAGRAPHS_PER_SCENE: usize = 4;
const LONGEST_HEADING: usize = 80;

#[derive(Default)]
pub struct Flow {
    /// Each block, and whether a blank line came before it.
    blocks: Vec<(Block, bool)>,
    after_blank: bool,
    after_page: bool,
}

impl Flow {
    pub fn blank_line(&mut self) {
        self.after_blank = true;
    }

    /// An empty cell of a table is no blank line.
    pub fn end_cell(&mut self) {
        self.after_blank = false;
    }

    pub fn page_break(&mut self) {
        self.after_page = true;
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn push(&mut self, mut block: Block) {
        if std::mem::take(&mut self.after_page) {
            block.opens = Opens::Page;
        }
        self.blocks
            .push((block, std::mem::take(&mut self.after_blank)));
    }

    pub fn paragraph(&mut self, paragraph: Paragraph, format: Format) {
        if format.new_page == Some(true) {
            self.page_break();
        }
        let blocks = paragraph.into_blocks(format);
        if blocks.is_empty() {
            self.blank_line();
        }
        blocks.into_iter().for_each(|block| self.push(block));
        if format.ends_page == Some(true) {
            self.page_break();
        }
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.blocks.iter_mut().map(|(block, _)| block)
    }

    /// Puts each block before the one that has its index. The indices ascend.
    pub fn insert(&mut self, blocks: Vec<(usize, Block)>) {
        let mut blocks = blocks.into_iter().peekable();
        for (index, old) in std::mem::take(&mut self.blocks).into_iter().enumerate() {
            let new = blocks.next_if(|(before, _)| *before == index);
            self.blocks.extend(new.map(|(_, block)| (block, false)));
            self.blocks.push(old);
        }
    }

    /// A picture at the top of a page, above a heading, belongs to the chapter that it opens.
    fn put_headings_above_pictures(&mut self) {
        for at in 1..self.blocks.len() {
            let [.., (picture, _), (next, _)] = &mut self.blocks[..=at] else {
                continue;
            };
            if picture.picture.is_some()
                && (&picture.opens, &next.opens) == (&Opens::Page, &Opens::Nothing)
                && (matches!(next.kind, BlockStyle::Heading(_))
                    || Heading::typed(&next.plain).is_some())
            {
                std::mem::swap(&mut picture.opens, &mut next.opens);
                std::mem::swap(picture, next);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.put_headings_above_pictures();
        let running = |block: &Block| {
            let ends_sentence = block
                .plain
                .ends_with(|c: char| !c.is_alphanumeric() && c != ':');
            block.is_prose()
                && !block.stands_out
                && (ends_sentence || block.plain.len() > LONGEST_HEADING)
        };
        let mut breaks = vec![false];
        breaks.extend(
            self.blocks
                .array_windows()
                .map(|[(before, _), (block, blank)]| {
                    // Space before a quotation only sets it off.
                    let resumes =
                        block.kind == BlockStyle::Paragraph && block.opens == Opens::Nothing;
                    *blank && resumes && running(before) && running(block)
                }),
        );
        let rare = breaks.iter().filter(|b| **b).count() * PARAGRAPHS_PER_SCENE <= breaks.len();
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for ((block, _), scene_break) in self.blocks.into_iter().zip(breaks) {
            blocks.extend((rare && scene_break).then(Block::scene_break));
            blocks.push(block);
        }
        blocks
    }
}
