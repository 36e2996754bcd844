//! Cuts a document into chapters. Every block ends up in exactly one place, so no word is lost.

mod contents;
mod starts;
#[cfg(test)]
mod tests;
mod title_page;

use regex::Regex;

pub use self::starts::Method;
use self::starts::Start;
use super::document::{Block, Conversions, Document, Kind};
use super::heading::{Form, Heading};
use super::inline;
use crate::text;

/// Outside the numbered chapters, a section with fewer words than this is not a chapter.
const SHORTEST_UNNUMBERED: usize = 200;

#[derive(Debug)]
pub struct Manuscript {
    pub title: Option<String>,
    pub author: Option<String>,
    pub language: Option<String>,
    pub method: Method,
    pub chapters: Vec<Chapter>,
    pub matter: Vec<Matter>,
    pub conversions: Conversions,
}

#[derive(Debug)]
pub struct Chapter {
    /// As the author wrote it. Empty where there was none.
    pub heading: String,
    pub title: String,
    /// What a chapter outside the numbering is called, such as "Prologue".
    pub label: Option<String>,
    /// The heading of the part that begins with it.
    pub part: Option<String>,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Front,
    Back,
    /// Kept, but in no export: the old title page and table of contents.
    Aside,
}

/// Text that belongs to no chapter.
#[derive(Debug)]
pub struct Matter {
    pub place: Place,
    pub name: String,
    pub markdown: String,
}

struct Section {
    start: Start,
    body: String,
    words: usize,
}

pub fn split(mut document: Document, pattern: Option<&Regex>) -> Manuscript {
    contents::mark(&mut document.blocks);
    let (method, mut starts) = starts::find(&document.blocks, pattern);
    if opens_with_book_title(&document, &starts, method) {
        starts.remove(0);
    }
    let opening = starts
        .first()
        .map_or(document.blocks.len(), |start| start.at);
    title_page::mark(&mut document, opening, !starts.is_empty());

    let mut matter = Vec::new();
    for (kind, name) in [
        (Kind::TitlePage, "Title page"),
        (Kind::Contents, "Table of contents"),
    ] {
        let markdown = joined(document.blocks.iter().filter(|block| block.kind == kind));
        matter.extend((!markdown.is_empty()).then(|| Matter::new(Place::Aside, name, markdown)));
    }
    let mut sections = sections(&document.blocks, starts);
    let story = story(&sections, method);
    let back = sections.split_off(story.end);
    let chapters = chapters(sections.split_off(story.start));
    for (place, sections) in [(Place::Front, sections), (Place::Back, back)] {
        matter.extend(
            sections
                .into_iter()
                .filter_map(|section| section.into_matter(place)),
        );
    }
    Manuscript {
        title: document.title,
        author: document.author,
        language: document.language,
        method,
        chapters,
        matter,
        conversions: document.conversions,
    }
}

/// Whether the first heading names the book: a bare title with no story under it.
fn opens_with_book_title(document: &Document, starts: &[Start], method: Method) -> bool {
    let [first, second, rest @ ..] = starts else {
        return false;
    };
    let under = document.blocks[first.at..second.at]
        .iter()
        .skip(first.taken.len());
    let prose: Vec<&Block> = under.filter(|block| block.is_prose()).collect();
    let brief = prose
        .iter()
        .map(|b| text::count_words(&b.markdown))
        .sum::<usize>()
        < SHORTEST_UNNUMBERED;
    let kind = |start: &Start| document.blocks[start.at].kind;
    let outranks =
        matches!((kind(first), kind(second)), (Kind::Heading(a), Kind::Heading(b)) if a < b);
    let others_numbered = [second]
        .into_iter()
        .chain(rest)
        .any(|s| s.heading.chapter_number() == Some(1));
    method != Method::Pattern
        && first.heading.form == Form::Title
        && !first.taken.is_empty()
        && document.blocks[..first.at]
            .iter()
            .all(|b| b.kind != Kind::Title && b.kind != Kind::TitlePage)
        && (prose.iter().all(|block| starts::is_title(block))
            || (brief
                && (outranks || others_numbered || document.title.as_ref() == Some(&first.text))))
}

/// The text before the first start, then one section for each start.
fn sections(blocks: &[Block], starts: Vec<Start>) -> Vec<Section> {
    let ends: Vec<usize> = starts
        .iter()
        .map(|start| start.at)
        .chain([blocks.len()])
        .collect();
    let starts = [Start::before(0, "")].into_iter().chain(starts);
    let section = |(start, end): (Start, usize)| {
        let kept = (start.at..end)
            .filter(|at| !start.taken.contains(at))
            .map(|at| &blocks[at]);
        let mut kept: Vec<&Block> = kept
            .filter(|b| !matches!(b.kind, Kind::TitlePage | Kind::Contents))
            .collect();
        kept.dedup_by(|a, b| a.kind == Kind::SceneBreak && b.kind == Kind::SceneBreak);
        kept.pop_if(|last| last.kind == Kind::SceneBreak);
        let ruled = kept
            .first()
            .is_some_and(|first| first.kind == Kind::SceneBreak);
        let body = joined(kept.into_iter().skip(usize::from(ruled)));
        let words = text::count_words(&body);
        Section { start, body, words }
    };
    starts.zip(ends).map(section).collect()
}

fn joined<'a>(blocks: impl Iterator<Item = &'a Block>) -> String {
    let mut markdown = String::new();
    for block in blocks {
        if !markdown.is_empty() {
            markdown.push_str("\n\n");
        }
        // The first level is the chapter's own.
        if block.markdown.starts_with("# ") {
            markdown.push('#');
        }
        markdown.push_str(&block.markdown);
    }
    markdown
}

/// The sections from the first chapter to the last.
fn story(sections: &[Section], method: Method) -> std::ops::Range<usize> {
    let numbers = sections
        .iter()
        .filter_map(|section| section.start.heading.chapter_number());
    let numbered = numbers.clone().count() * 2 >= sections.len();
    let is_story = |(index, section): &(usize, &Section)| match section.start.heading.form {
        Form::Matter | Form::Contents => false,
        Form::Title if *index == 0 => match (method, numbers.clone().next()) {
            _ if section.words == 0 => false,
            (Method::Nothing, _) | (_, Some(2)) => true,
            (_, Some(_)) => false,
            _ => {
                section.words >= SHORTEST_UNNUMBERED
                    || sections.get(1).is_some_and(|s| s.start.text.is_empty())
            }
        },
        Form::Title if section.start.text.is_empty() && section.body.is_empty() => false,
        Form::Title => {
            !numbered || method == Method::Pattern || section.words >= SHORTEST_UNNUMBERED
        }
        _ => true,
    };
    let mut story = sections
        .iter()
        .enumerate()
        .filter(is_story)
        .map(|(index, _)| index);
    let first = story.next();
    first.map_or(0..0, |first| first..story.next_back().unwrap_or(first) + 1)
}

fn chapters(sections: Vec<Section>) -> Vec<Chapter> {
    let numbered = sections
        .iter()
        .filter(|s| s.start.heading.chapter_number().is_some())
        .count();
    let numbered = numbered * 2 > sections.len();
    let mut chapters = Vec::new();
    let (mut part, mut epigraph) = (None, String::new());
    let mut sections = sections.into_iter().peekable();
    while let Some(Section { start, body, words }) = sections.next() {
        let Start { text, heading, .. } = start;
        let next = sections.peek().map(|next| next.start.heading.form);
        if heading.form == Form::Part
            && words < SHORTEST_UNNUMBERED
            && next.is_some_and(|form| form != Form::Part)
        {
            (part, epigraph) = (Some(text), body);
            continue;
        }
        let label = match heading.form {
            Form::Label | Form::Part if !heading.designation.is_empty() => {
                Some(heading.designation)
            }
            Form::Chapter | Form::Number => None,
            _ => Some(text.clone()).filter(|text| numbered && !text.is_empty()),
        };
        let body = match std::mem::take(&mut epigraph) {
            epigraph if epigraph.is_empty() => body,
            epigraph => format!("{epigraph}\n\n{body}"),
        };
        chapters.push(Chapter {
            heading: text,
            title: heading.title,
            label,
            part: part.take(),
            body,
        });
    }
    chapters
}

impl Manuscript {
    pub fn has_prose(&self) -> bool {
        self.chapters
            .iter()
            .any(|chapter| text::has_words(&chapter.body))
    }

    /// Neighbouring chapter numbers that do not follow on, where a heading may have been missed.
    pub fn numbering_gaps(&self) -> Vec<(u32, u32)> {
        let headings = self
            .chapters
            .iter()
            .map(|chapter| Heading::parse(&chapter.heading));
        let numbers: Vec<u32> = headings
            .filter_map(|heading| heading.chapter_number())
            .collect();
        let pairs = numbers.array_windows().map(|[from, to]| (*from, *to));
        pairs
            .filter(|(from, to)| *to != from + 1 && *to != 1)
            .collect()
    }
}

impl Matter {
    fn new(place: Place, name: &str, markdown: String) -> Self {
        Self {
            place,
            name: name.to_owned(),
            markdown,
        }
    }
}

impl Section {
    fn into_matter(self, place: Place) -> Option<Matter> {
        Some(match (self.start.text.as_str(), self.words) {
            ("", _) if self.body.is_empty() => return None,
            ("", 0) => Matter::new(Place::Aside, "Notes", self.body),
            ("", _) => Matter::new(place, "Untitled text", self.body),
            (name, _) => {
                let markdown = format!("# {}\n\n{}", inline::escape(name), self.body);
                Matter::new(place, name, markdown.trim_end().to_owned())
            }
        })
    }
}
