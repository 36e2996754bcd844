//! The book as it will be published: what every writer is given.

use jiff::Timestamp;

use super::heading::{self, Form, Heading};
use super::prose::{Passage, Prose};
use super::typography::{QuoteMarks, primary_language, typeset};
use crate::error::{Error, Result};
use crate::text;

pub struct Edition {
    pub title: String,
    pub author: Option<String>,
    /// A BCP 47 tag.
    pub language: String,
    /// When the book was begun. With the title it identifies the book, and it dates every export.
    pub created: Timestamp,
    pub cover: Option<Cover>,
    pub sections: Vec<Section>,
    pub words: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    Front,
    Part,
    Chapter,
    Back,
}

pub struct Section {
    pub division: Division,
    /// Whether the contents list it under the part before it.
    pub in_part: bool,
    /// "Chapter Twelve". Either this or the title may be empty, and in front matter both.
    pub designation: String,
    pub title: String,
    pub prose: Prose,
}

/// A chapter as the book stores it.
pub struct Stored<'a> {
    pub draft: &'a str,
    pub title: &'a str,
    pub label: Option<&'a str>,
    /// The part that begins with it.
    pub part: Option<&'a str>,
    /// An author's own heading is printed as it stands, with or without a number.
    pub imported: bool,
}

pub struct Cover {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    pub extension: &'static str,
}

impl Cover {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let (media_type, extension) = match bytes.as_slice() {
            [0xFF, 0xD8, 0xFF, ..] => ("image/jpeg", "jpg"),
            [0x89, b'P', b'N', b'G', ..] => ("image/png", "png"),
            _ => {
                return Err(Error::input(
                    "the cover is not a JPEG or PNG image",
                    "Save it as JPEG or PNG.",
                ));
            }
        };
        Ok(Self {
            bytes,
            media_type,
            extension,
        })
    }
}

impl Edition {
    pub fn new(title: &str, author: Option<&str>, language: &str, created: Timestamp) -> Self {
        let language = language_tag(language);
        let quotes = QuoteMarks::of(&language);
        Self {
            title: Some(typeset(title, quotes))
                .filter(|t| !t.is_empty())
                .unwrap_or("Untitled".into()),
            author: author
                .map(|name| typeset(name, quotes))
                .filter(|name| !name.is_empty()),
            language,
            created,
            cover: None,
            sections: Vec::new(),
            words: 0,
        }
    }

    /// The language without its region or script, in lower case.
    pub fn primary_language(&self) -> String {
        primary_language(&self.language)
    }

    /// The index of the first section after the front matter, which the contents precede.
    pub fn story_start(&self) -> Option<usize> {
        let mut divisions = self.sections.iter().map(|section| section.division);
        divisions.position(|division| division != Division::Front)
    }

    /// Adds front or back matter, in which each top-level heading opens a page.
    pub fn add_matter(&mut self, division: Division, source: &str) {
        let headings = text::blocks(source)
            .into_iter()
            .filter(|b| b.kind == text::BlockKind::Heading(1));
        let cuts: Vec<usize> = [0]
            .into_iter()
            .chain(headings.map(|b| b.span.start))
            .chain([source.len()])
            .collect();
        for [start, end] in cuts.array_windows() {
            let mut prose = Prose::parse(&source[*start..*end], QuoteMarks::of(&self.language));
            if !prose.passages.is_empty() {
                let title = prose
                    .take_heading(|level, _| level == 1)
                    .unwrap_or_default();
                self.push(division, false, (String::new(), title), prose);
            }
        }
    }

    /// Adds the chapters that have prose. The others keep their place in the numbering.
    pub fn add_chapters(&mut self, chapters: &[Stored]) {
        let quotes = QuoteMarks::of(&self.language);
        let mut numbering = Numbering::new();
        let (mut part, mut in_part) = (None, false);
        for chapter in chapters {
            let mut prose = Prose::parse(chapter.draft, quotes);
            let (designation, title) = numbering.name(chapter, &mut prose, quotes);
            part = chapter.part.or(part);
            let words = text::count_words(chapter.draft);
            if words == 0 {
                continue;
            }
            self.words += words;
            if let Some(name) = part.take() {
                in_part = true;
                let heading = Heading::parse(&typeset(name, quotes));
                self.push(
                    Division::Part,
                    false,
                    (heading.designation, heading.title),
                    Prose::default(),
                );
            }
            in_part &= !designation.to_lowercase().starts_with("epilog");
            self.push(Division::Chapter, in_part, (designation, title), prose);
        }
    }

    fn push(
        &mut self,
        division: Division,
        in_part: bool,
        (designation, title): (String, String),
        mut prose: Prose,
    ) {
        prose.passages.pop_if(|last| *last == Passage::SceneBreak);
        if prose.passages.first() == Some(&Passage::SceneBreak) {
            prose.passages.remove(0);
        }
        self.sections.push(Section {
            division,
            in_part,
            designation,
            title,
            prose,
        });
    }
}

/// The last chapter's number as a reader counts, and the way that the author writes one.
struct Numbering {
    last: u32,
    pattern: Heading,
}

impl Numbering {
    fn new() -> Self {
        Self {
            last: 0,
            pattern: Heading::parse("Chapter 1"),
        }
    }

    /// The next chapter's designation and title. The headings that state them leave `prose`.
    fn name(
        &mut self,
        chapter: &Stored,
        prose: &mut Prose,
        quotes: QuoteMarks,
    ) -> (String, String) {
        let listed = Heading::parse(&typeset(chapter.title, quotes));
        let repeats = |text: &str, title: &str| {
            Heading::parse(text).title.to_lowercase() == title.to_lowercase()
        };
        let written = prose.take_heading(|level, text| {
            level == 1 || Heading::parse(text).form == Form::Chapter || repeats(text, &listed.title)
        });
        let written = written.map(|text| Heading::parse(&text));
        let own = chapter.imported && written.is_some();
        let Heading {
            mut title,
            designation,
            ..
        } = written.clone().unwrap_or(listed.clone());
        if title.is_empty() && !own {
            title = listed.title;
        }
        prose.take_heading(|_, text| repeats(text, &title));

        let numbered = written.filter(|heading| heading.chapter_number().is_some());
        let designation = match (chapter.label, numbered) {
            (Some(label), _) => typeset(label, quotes),
            (None, Some(heading)) if own => {
                self.last = heading.value().unwrap_or(self.last);
                self.pattern = heading;
                designation
            }
            (None, None) if own || Heading::parse(&designation).form == Form::Label => designation,
            (None, _) => {
                self.last += 1;
                self.pattern.designation_for(self.last)
            }
        };
        if title.to_lowercase() == designation.to_lowercase() {
            title.clear();
        }
        (designation, title)
    }
}

impl Section {
    /// Its line in the contents. Empty for a page with no heading, such as a dedication.
    pub fn name(&self) -> String {
        heading::join(&self.designation, &self.title)
    }
}

/// The book's language as a tag that a reading system accepts, whether given as a tag or a name.
fn language_tag(language: &str) -> String {
    const NAMES: &str = "english=en french=fr german=de spanish=es italian=it portuguese=pt dutch=nl \
        polish=pl russian=ru swedish=sv chinese=zh japanese=ja korean=ko arabic=ar hebrew=he";
    let tag = language.trim().replace('_', "-");
    let mut subtags = tag.split('-');
    let primary = subtags.next().unwrap_or_default();
    let well_formed = (2..=3).contains(&primary.len())
        && primary.bytes().all(|byte| byte.is_ascii_alphabetic())
        && subtags
            .all(|s| (2..=8).contains(&s.len()) && s.bytes().all(|b| b.is_ascii_alphanumeric()));
    let lower = tag.to_lowercase();
    let named = NAMES
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .find(|(name, _)| lower.contains(name));
    match named {
        _ if well_formed => tag,
        Some((_, tag)) => tag.to_owned(),
        None if tag.is_empty() => "en".to_owned(),
        None => "und".to_owned(),
    }
}
