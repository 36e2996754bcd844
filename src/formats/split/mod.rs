//! Cuts a document into chapters. Every block ends up in exactly one place, so no word is lost.

mod banner;
mod candidates;
mod contents;
mod declared;
mod matter;
#[cfg(test)]
mod matter_tests;
mod paratext;
mod sections;
mod starts;
#[cfg(test)]
mod tests;
mod title_page;

use regex::Regex;

use self::sections::Section;
pub use self::starts::SplitMethod;
use super::document::{self, BlockStyle, Conversions, Document, SetAside};
use super::heading::{Form, Heading};
use super::picture::Picture;
use crate::text;

/// With this many words, a section is long enough to be a chapter.
const SHORT_CHAPTER: usize = 200;
/// The label of story that has no heading and comes before Chapter One.
const OPENING: &str = "Opening";

#[derive(Clone, Debug)]
pub struct Manuscript {
    pub title: Option<String>,
    pub author: Option<String>,
    pub language: Option<String>,
    pub method: SplitMethod,
    pub chapters: Vec<Chapter>,
    pub matter: Vec<Matter>,
    pub conversions: Conversions,
    /// Those that its text links to.
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug)]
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

/// Where text that belongs to no chapter goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    FrontMatter,
    BackMatter,
    /// Kept, but in no export.
    SetAside,
}

/// Text that belongs to no chapter.
#[derive(Clone, Debug)]
pub struct Matter {
    pub destination: Destination,
    pub name: String,
    pub markdown: String,
}

pub fn split(mut document: Document, pattern: Option<&Regex>) -> Manuscript {
    banner::set_aside(&mut document);
    contents::mark(&mut document.blocks);
    declared::review(&mut document.blocks);
    let (method, mut starts) = starts::find(&document.blocks, pattern);
    title_page::mark(&mut document, &mut starts, method);
    let starts = declared::with_boundaries(&document.blocks, starts);

    let mut matter = set_aside(&mut document);
    let (story, outside) = matter::separate(sections::cut(&document.blocks, starts));
    matter.extend(outside);
    let chapters = chapters(story);
    let method = match (method, chapters.as_slice()) {
        // The only headings were those of front or back matter.
        (SplitMethod::ChapterLines, [only]) if only.heading.is_empty() => SplitMethod::Nothing,
        _ => method,
    };
    Manuscript {
        title: document.title,
        author: document.author,
        language: document.language,
        method,
        chapters,
        matter,
        conversions: document.conversions,
        pictures: document
            .blocks
            .into_iter()
            .filter_map(|b| b.picture)
            .collect(),
    }
}

/// The title page and contents, which exports make afresh, and whatever a reader set aside.
fn set_aside(document: &mut Document) -> Vec<Matter> {
    let marked = |(kind, name): (BlockStyle, &str)| SetAside {
        name: name.to_owned(),
        markdown: document::joined(document.blocks.iter().filter(|block| block.kind == kind)),
    };
    let marked = [
        (BlockStyle::TitlePage, "Title page"),
        (BlockStyle::Contents, "Table of contents"),
    ]
    .map(marked);
    (marked.into_iter().filter(|text| !text.markdown.is_empty()))
        .chain(document.set_aside.drain(..))
        .map(|SetAside { name, markdown }| Matter {
            destination: Destination::SetAside,
            name,
            markdown,
        })
        .collect()
}

fn chapters(sections: Vec<Section>) -> Vec<Chapter> {
    let numbers = Vec::from_iter(sections.iter().filter_map(|s| s.heading.chapter_number()));
    let numbered = numbers.len() * 2 > sections.len();
    let mut before_chapter_one = numbers.first() == Some(&1);
    let mut chapters = Vec::new();
    let (mut part, mut epigraph) = (None, String::new());
    let mut sections = sections.into_iter().peekable();
    while let Some(section) = sections.next() {
        let body = section.body();
        let Section { name, heading, .. } = section;
        let next = sections.peek().map(|next| next.heading.form);
        if heading.form == Form::Part
            && section.words < SHORT_CHAPTER
            && next.is_some_and(|form| form != Form::Part)
        {
            (part, epigraph) = (Some(name), body);
            continue;
        }
        before_chapter_one &= heading.chapter_number().is_none();
        let label = match heading.form {
            Form::Label | Form::Part if !heading.designation.is_empty() => {
                Some(heading.designation)
            }
            Form::Chapter | Form::Number => None,
            _ if name.is_empty() => before_chapter_one.then(|| OPENING.to_owned()),
            _ => (numbered || before_chapter_one).then(|| name.clone()),
        };
        let body = match std::mem::take(&mut epigraph) {
            epigraph if epigraph.is_empty() => body,
            epigraph => format!("{epigraph}\n\n{body}"),
        };
        chapters.push(Chapter {
            heading: name,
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

    /// The numbers that the author gave the chapters.
    pub fn chapter_numbers(&self) -> impl Iterator<Item = u32> {
        let chapters = self.chapters.iter();
        chapters.filter_map(|chapter| Heading::parse(&chapter.heading).chapter_number())
    }

    /// Neighbouring chapter numbers that do not follow on, where a heading may have been missed.
    pub fn numbering_gaps(&self) -> Vec<(u32, u32)> {
        let numbers = Vec::from_iter(self.chapter_numbers());
        let pairs = numbers.array_windows().map(|[from, to]| (*from, *to));
        pairs
            .filter(|(from, to)| *to != from + 1 && *to != 1)
            .collect()
    }
}
