//! What an e-book says about its own structure: its contents, its landmarks and its `epub:type`s.

use std::collections::HashMap;

use super::paths::{Address, PathId, Paths};
use crate::error::Result;
use crate::formats::document::{Block, BlockStyle, Declared, Opens};
use crate::formats::heading::{Form, Heading, ends_sentence};
use crate::formats::read::flow::Flow;
use crate::formats::xml::{self, Event, Syntax, Tag};
use crate::text::one_line;

/// The names of EPUB 3's vocabulary, of ARIA's roles, and of EPUB 2's guide.
#[rustfmt::skip]
const MATTER: &[&str] = &[
    "frontmatter", "backmatter", "acknowledgements", "acknowledgments", "afterword", "appendix",
    "bibliography", "colophon", "contributors", "copyright", "copyright-page", "credits",
    "dedication", "errata", "foreword", "glossary", "imprimatur", "imprint", "index", "loi", "lot",
    "other-credits", "preface", "seriespage",
];
/// These are matter as a page of their own, but also occur inside chapters.
const MATTER_AS_A_PAGE: [&str; 4] = ["epigraph", "endnotes", "rearnotes", "notes"];
/// In bytes, as are the next. A landmark may point at a file that also holds the story.
const LONGEST_MATTER: usize = 6_000;
const LONGEST_UNNAMED_MATTER: usize = 1_000;
const LONGEST_SET_ASIDE_LINE: usize = 160;
const LONGEST_HEADING: usize = 100;

/// The words of an element's `epub:type` and `role`.
pub struct Semantics(String);

impl Semantics {
    pub fn of(tag: &Tag) -> Self {
        let lists = [tag.get("type"), tag.get("role")];
        Self(lists.map(Option::unwrap_or_default).join(" "))
    }

    pub fn has(&self, words: &[&str]) -> bool {
        let mut own = self.0.split_whitespace();
        own.any(|word| words.contains(&word.trim_start_matches("doc-")))
    }

    /// The kind of an element that every export makes afresh.
    pub fn set_aside_as(&self) -> Option<BlockStyle> {
        if self.has(&["toc"]) {
            return Some(BlockStyle::Contents);
        }
        (self.has(&["titlepage", "title-page", "halftitlepage", "cover"]))
            .then_some(BlockStyle::TitlePage)
    }

    /// What the element is part of, given what the one around it is. The outer word decides: a
    /// dedication inside a chapter is story, and a sample chapter inside back matter is not.
    pub fn declared(&self, outer: Option<Declared>, is_page: bool) -> Option<Declared> {
        let is_matter = self.has(MATTER) || (is_page && self.has(&MATTER_AS_A_PAGE));
        match outer {
            _ if self.has(&["prologue", "epilogue"]) => Some(Declared::Chapter),
            None | Some(Declared::Body) if self.has(&["chapter"]) => Some(Declared::Chapter),
            None if self.has(&["bodymatter", "text"]) => Some(Declared::Body),
            None if is_matter => Some(Declared::Matter),
            _ => outer,
        }
    }
}

/// The places that the contents and the landmarks point at.
#[derive(Default)]
pub struct Navigation {
    /// The label of each entry of the contents.
    entries: HashMap<Address, String>,
    landmarks: HashMap<Address, Semantics>,
    /// What points at the next block.
    waiting: (Option<String>, Option<Semantics>),
    /// The same again, once each has the index of its block in the flow.
    listed: HashMap<usize, String>,
    marked: Vec<(usize, Semantics)>,
}

impl Navigation {
    /// Reads an EPUB 3 navigation document, an EPUB 2 NCX, or the guide in a package.
    pub fn read(&mut self, part: &str, xml: &str, paths: &mut Paths) -> Result<()> {
        let from = paths.named(part);
        let (mut label, mut target) = (String::new(), None);
        let (mut in_contents, mut in_landmarks) = (false, false);
        xml::walk(part, xml, Syntax::Html, |event| match event {
            Event::Open(tag) => match tag.name() {
                "nav" => {
                    (in_contents, in_landmarks) =
                        (tag.has("type", "toc"), tag.has("type", "landmarks"))
                }
                "navMap" => in_contents = true,
                "guide" => in_landmarks = true,
                "a" | "reference" if in_landmarks => {
                    let address = tag.get("href").map(|link| paths.address(from, &link));
                    self.landmarks
                        .extend(address.map(|address| (address, Semantics::of(tag))));
                }
                "navLabel" => label.clear(),
                "a" => (label, target) = (String::new(), tag.get("href").map(String::from)),
                "content" => target = tag.get("src").map(String::from),
                _ => {}
            },
            Event::Text(text) => label.push_str(text),
            Event::Close("a" | "content") => {
                if let Some(target) = target.take().filter(|_| in_contents) {
                    self.entries
                        .insert(paths.address(from, &target), one_line(&label));
                    label.clear();
                }
            }
            Event::Close("nav" | "navMap" | "guide") => {
                (in_contents, in_landmarks) = (false, false)
            }
            Event::Close(_) => {}
        })
    }

    pub fn turn_to(&mut self, page: PathId) {
        self.waiting = (None, None);
        self.pass(&(page, String::new()));
    }

    /// Notes that the reader has reached an address.
    pub fn pass(&mut self, address: &Address) {
        let (entry, landmark) = &mut self.waiting;
        *entry = self.entries.remove(address).or(entry.take());
        *landmark = self.landmarks.remove(address).or(landmark.take());
    }

    /// Notes the next block of the flow, which whatever was passed points at.
    pub fn reach(&mut self, index: usize, block: &Block) {
        let (entry, landmark) = &mut self.waiting;
        let entry = entry.take_if(|_| block.has_text());
        self.listed.extend(entry.map(|label| (index, label)));
        self.marked
            .extend(landmark.take().map(|what| (index, what)));
    }

    pub fn apply(self, flow: &mut Flow) {
        let mut blocks = Vec::from_iter(flow.blocks_mut());
        self.apply_landmarks(&mut blocks);
        let missing = self.headings_from_contents(blocks);
        flow.insert(missing);
    }

    fn apply_landmarks(&self, blocks: &mut [&mut Block]) {
        let ends = self.marked.iter().skip(1).map(|(at, _)| *at);
        for ((at, what), end) in self.marked.iter().zip(ends.chain([blocks.len()])) {
            let length = self.section_length(&blocks[*at..end], *at);
            let section = &mut blocks[*at..at + length];
            if let Some(kind) = what.set_aside_as() {
                if is_only_lines(section) {
                    let lines = section.iter_mut().filter(|block| block.has_text());
                    lines.for_each(|block| block.kind = kind);
                }
            } else if what.declared(None, true) == Some(Declared::Matter) {
                declare_matter(section, LONGEST_MATTER);
            }
        }
        // The story is said to start here, though a prologue or a letter may well come before.
        let start = self
            .marked
            .iter()
            .find(|(_, what)| what.has(&["bodymatter", "text"]));
        let front = &mut blocks[..start.map_or(0, |(at, _)| *at)];
        for page in front.chunk_by_mut(|_, next| next.opens == Opens::Nothing) {
            declare_matter(page, LONGEST_UNNAMED_MATTER);
        }
    }

    /// How many of the blocks, which start at `offset`, precede the next page, entry or heading.
    fn section_length(&self, blocks: &[&mut Block], offset: usize) -> usize {
        let is_heading = |block: &Block| matches!(block.kind, BlockStyle::Heading(_));
        let first_text = blocks.iter().position(|block| block.has_text());
        let starts_another = |at: &usize| {
            blocks[*at].opens != Opens::Nothing
                || (Some(*at) > first_text && self.listed.contains_key(&(offset + at)))
                || (Some(*at) > first_text
                    && is_heading(blocks[*at])
                    && !is_heading(blocks[at - 1]))
        };
        (1..blocks.len())
            .find(starts_another)
            .unwrap_or(blocks.len())
    }

    /// Some programs write every heading as a plain paragraph. The contents still point at them.
    /// Returns the headings that no page prints, each with the index of the block that it precedes.
    fn headings_from_contents(&self, blocks: Vec<&mut Block>) -> Vec<(usize, Block)> {
        let headings = blocks
            .iter()
            .filter(|b| matches!(b.kind, BlockStyle::Heading(_)));
        let mut missing = Vec::new();
        if self.listed.len() < 2 || headings.count() * 2 > self.listed.len() {
            return missing;
        }
        for (index, block) in blocks.into_iter().enumerate() {
            let Some(label) = self.listed.get(&index).filter(|_| block.is_prose()) else {
                continue;
            };
            let numbered = Heading::parse(&block.plain).form != Form::Title;
            let printed = label.to_lowercase().contains(&block.plain.to_lowercase());
            if printed || (block.plain.len() < LONGEST_HEADING && (numbered || block.stands_out)) {
                let text = block.plain.clone();
                *block = heading_above(block, &text);
            } else if !label.is_empty() && !label.starts_with("Section ") {
                missing.push((index, heading_above(block, label)));
            }
        }
        missing
    }
}

/// A heading that takes over the block's place at the top of its page.
fn heading_above(block: &mut Block, text: &str) -> Block {
    Block {
        opens: std::mem::take(&mut block.opens),
        declared: block.declared,
        ..Block::heading(1, text)
    }
}

/// Whether the blocks are short lines, and mostly not sentences, as on a title page or in contents.
fn is_only_lines(blocks: &[&mut Block]) -> bool {
    let lines = || blocks.iter().map(|block| block.plain.as_str());
    let sentences = lines().filter(|line| ends_sentence(line) && Heading::typed(line).is_none());
    lines().all(|line| line.len() <= LONGEST_SET_ASIDE_LINE)
        && sentences.count() * 2 <= blocks.len()
}

fn declare_matter(blocks: &mut [&mut Block], most_bytes: usize) {
    if blocks.iter().map(|block| block.plain.len()).sum::<usize>() <= most_bytes {
        for block in blocks
            .iter_mut()
            .filter(|block| block.declared != Some(Declared::Chapter))
        {
            block.declared = Some(Declared::Matter);
        }
    }
}
