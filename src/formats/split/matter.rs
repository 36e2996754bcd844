//! Tells the story from its front and back matter. Matter is short and recognisable; when in doubt,
//! text is story.

use std::ops::Range;

use super::paratext::{self, PAGE};
use super::sections::{Section, words_in};
use super::{Destination, Matter, SHORT_CHAPTER};
use crate::formats::document::{Block, BlockStyle, Declared, Opens};
use crate::formats::heading::{Form, ends_sentence};
use crate::formats::inline;
use crate::formats::matter_names::MatterKind;

/// Fewer words than this, standing alone at either end of a book, need no name to be matter.
const FEW_LINES: usize = 50;
const LONGEST_EPIGRAPH: usize = 100;
/// The most words of a dedication that is known only by its heading.
const LONGEST_DEDICATION: usize = 25;
/// The share of the book that a preface or an afterword may be, where that is more than a page.
const LONGEST_ESSAY_PERCENT: usize = 5;

enum Filing {
    Story,
    Matter,
    /// So many blocks are matter, and the story starts after them.
    MatterUpTo(usize),
}

/// What the whole manuscript says about any one section.
struct Overview {
    words: usize,
    longest_section: usize,
    /// From the first section that is plainly story to the last.
    story: Range<usize>,
    /// The section that must hold the opening, when the chapters start at 2 or there are none.
    opening: Option<usize>,
}

/// The sections of the story, and the rest.
pub fn separate(sections: Vec<Section<'_>>) -> (Vec<Section<'_>>, Vec<Matter>) {
    let overview = Overview::of(&sections);
    let (mut story, mut matter) = (Vec::new(), Vec::<Matter>::new());
    for (index, mut section) in sections.into_iter().enumerate() {
        let destination = match story.is_empty() || index < overview.story_start() {
            true => Destination::FrontMatter,
            false => Destination::BackMatter,
        };
        let after_back_matter =
            (matter.last()).is_some_and(|last| last.destination == Destination::BackMatter);
        match overview.filing(index, &section, destination, after_back_matter) {
            Filing::Story | Filing::MatterUpTo(0) => story.push(section),
            Filing::Matter => matter.push(into_matter(&section, destination)),
            Filing::MatterUpTo(at) => {
                story.push(section.split_off(at));
                matter.extend((!section.is_empty()).then(|| into_matter(&section, destination)));
            }
        }
    }
    (without_picture_pages(story, &mut matter), matter)
}

impl Overview {
    fn of(sections: &[Section]) -> Self {
        let undeclared = || sections.iter().filter(|s| !is_declared_matter(s));
        let numbers = || undeclared().filter_map(|s| s.heading.chapter_number());
        let titles = undeclared().filter(|s| s.heading.form == Form::Title && !s.name.is_empty());
        let numbered = numbers().count() > titles.count();
        let is_story = |section: &Section| is_plainly_story(section, numbered);
        let start = sections.iter().position(is_story).unwrap_or(sections.len());
        let end = sections
            .iter()
            .rposition(is_story)
            .map_or(start, |at| at + 1);
        let lacks_opening =
            (sections.get(start)).is_none_or(|s| s.heading.chapter_number() == Some(2));
        let opening = (0..start)
            .filter(|at| lacks_opening && !is_declared_matter(&sections[*at]))
            .max_by_key(|at| sections[*at].words);
        Self {
            words: sections.iter().map(|section| section.words).sum(),
            longest_section: sections.iter().map(|s| s.words).max().unwrap_or(0),
            story: start..end,
            opening,
        }
    }

    fn story_start(&self) -> usize {
        self.opening.unwrap_or(self.story.start)
    }

    fn filing(
        &self,
        index: usize,
        section: &Section,
        destination: Destination,
        after_back_matter: bool,
    ) -> Filing {
        let kind = MatterKind::of(&section.name);
        let at_front = destination == Destination::FrontMatter;
        let is_matter = if is_declared_matter(section) {
            true
        } else if self.story.contains(&index) {
            kind == Some(MatterKind::Reference)
                && section.words <= PAGE
                && section.declared != Some(Declared::Chapter)
        } else if at_front && section.name.is_empty() {
            return self.untitled_front(section, self.opening == Some(index));
        } else if let Some(kind) = kind {
            return self.named(section, kind, at_front, self.opening == Some(index));
        } else {
            self.is_slight(&section.blocks)
                || paratext::is_rights_page(&section.blocks)
                || (after_back_matter && section.words < SHORT_CHAPTER)
        };
        if is_matter {
            Filing::Matter
        } else {
            Filing::Story
        }
    }

    /// Text with no heading, before the first chapter.
    fn untitled_front(&self, section: &Section, holds_opening: bool) -> Filing {
        let end = leading_matter(&section.blocks);
        let rest = &section.blocks[end..];
        match words_in(rest) == 0 || (!holds_opening && self.is_slight(rest)) {
            true => Filing::Matter,
            false => Filing::MatterUpTo(end),
        }
    }

    /// A section whose heading names matter. Story that has no heading of its own may follow it.
    fn named(
        &self,
        section: &Section,
        kind: MatterKind,
        at_front: bool,
        holds_opening: bool,
    ) -> Filing {
        let blocks = section.blocks.as_slice();
        let end = match kind {
            MatterKind::Dedication if at_front => {
                leading_matter(blocks).max(short_first_paragraph(blocks))
            }
            _ if holds_opening => leading_matter(blocks).max(first_break(blocks)),
            _ => 0,
        };
        let most_words = match kind {
            MatterKind::Dedication if holds_opening => 0,
            MatterKind::Dedication if at_front => FEW_LINES,
            _ if holds_opening => LONGEST_EPIGRAPH,
            MatterKind::Reference if !at_front => PAGE.max(self.words / 2),
            _ => PAGE.max(self.words * LONGEST_ESSAY_PERCENT / 100),
        };
        match words_in(&blocks[end..]) <= most_words {
            true => Filing::Matter,
            false => Filing::MatterUpTo(end),
        }
    }

    /// Whether the text is a few lines beside far longer chapters, or a list with no sentence in it.
    fn is_slight(&self, blocks: &[&Block]) -> bool {
        let words = words_in(blocks);
        let is_list = || !blocks.iter().any(|block| ends_sentence(&block.plain));
        (words < FEW_LINES && words * 4 <= self.longest_section)
            || (words <= PAGE && words < self.longest_section && is_list())
    }
}

fn is_declared_matter(section: &Section) -> bool {
    section.declared == Some(Declared::Matter)
}

fn is_plainly_story(section: &Section, numbered: bool) -> bool {
    match (section.declared, section.heading.form) {
        (Some(Declared::Matter), _) => false,
        (Some(Declared::Chapter), _) => true,
        (_, Form::Matter | Form::Contents) => false,
        (_, Form::Title) => {
            !section.name.is_empty()
                && !is_picture_page(section)
                && (!numbered || section.words >= SHORT_CHAPTER)
                && !paratext::is_rights_page(&section.blocks)
        }
        _ => true,
    }
}

/// How many blocks at the top are matter by their own words, or by having a page to themselves.
fn leading_matter(blocks: &[&Block]) -> usize {
    // `unclaimed` counts the words since the last block that was known to be matter.
    let (mut end, mut words, mut unclaimed) = (0, 0, 0);
    for (at, block) in blocks.iter().enumerate() {
        if block.opens != Opens::Nothing && unclaimed < FEW_LINES {
            (end, unclaimed) = (at, 0);
        }
        let own = words_in(&[block]);
        words += own;
        if words > PAGE || unclaimed > LONGEST_EPIGRAPH {
            break;
        }
        if (unclaimed == 0 && paratext::is_dedication(block))
            || (unclaimed < FEW_LINES && own <= LONGEST_EPIGRAPH && paratext::states_rights(block))
            || (unclaimed + own <= LONGEST_EPIGRAPH && paratext::ends_in_attribution(block))
        {
            (end, unclaimed) = (at + 1, 0);
        } else {
            unclaimed += own;
        }
    }
    end
}

/// The number of blocks up to the end of the first paragraph, if that is a dedication's length.
fn short_first_paragraph(blocks: &[&Block]) -> usize {
    let first = blocks.iter().position(|block| block.has_text());
    let is_short = |at: &usize| {
        blocks[*at].kind == BlockStyle::Quote || words_in(&blocks[*at..=*at]) <= LONGEST_DEDICATION
    };
    first.filter(is_short).map_or(0, |at| at + 1)
}

/// The number of blocks before a new page or a rule, if one comes within a page of text.
fn first_break(blocks: &[&Block]) -> usize {
    let is_break =
        |block: &Block| block.opens != Opens::Nothing || block.kind == BlockStyle::SceneBreak;
    let at = (1..blocks.len()).find(|at| is_break(blocks[*at]));
    at.filter(|at| words_in(&blocks[..*at]) <= PAGE)
        .unwrap_or(0)
}

fn is_picture_page(section: &Section) -> bool {
    section.words == 0
        && section.heading.form != Form::Part
        && section.blocks.iter().any(|block| block.is_picture())
}

/// A page with only a picture is no chapter to draft. The picture joins the chapter before it, and
/// the page's heading is set aside.
fn without_picture_pages<'a>(
    story: Vec<Section<'a>>,
    matter: &mut Vec<Matter>,
) -> Vec<Section<'a>> {
    let mut kept: Vec<Section> = Vec::new();
    for mut section in story {
        match (is_picture_page(&section), kept.last_mut()) {
            (false, _) => kept.push(section),
            (true, None) => matter.push(into_matter(&section, Destination::FrontMatter)),
            (true, Some(previous)) => {
                previous.blocks.append(&mut section.blocks);
                matter.extend(
                    (!section.is_empty()).then(|| into_matter(&section, Destination::SetAside)),
                );
            }
        }
    }
    kept
}

fn into_matter(section: &Section, destination: Destination) -> Matter {
    let body = section.body();
    let prints = |block: &&Block| {
        block.has_text()
            || block.kind == BlockStyle::Footnote
            || (block.is_picture() && block.kind != BlockStyle::Note)
    };
    let is_blank = !section.blocks.iter().any(prints);
    let (name, markdown) = match section.name.as_str() {
        "" if is_blank => ("Notes", body),
        "" => ("Untitled text", body),
        name => (name, format!("# {}\n\n{body}", inline::escape(name))),
    };
    Matter {
        destination: if is_blank {
            Destination::SetAside
        } else {
            destination
        },
        name: name.to_owned(),
        markdown: markdown.trim_end().to_owned(),
    }
}
