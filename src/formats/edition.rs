//! The book as it will be published: what every writer is given.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::heading::{self, Form, Heading};
use super::language;
use super::marked::Marked;
use super::picture::Picture;
use super::prose::{Passage, Prose};
use super::typography::{QuoteMarks, typeset};
use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// The most that an export's pictures may hold. One that is shown twice counts twice.
const PICTURES_MEBIBYTES: usize = 512;

pub struct Edition {
    pub title: String,
    pub author: Option<String>,
    /// A BCP 47 tag.
    pub language: String,
    /// When the book was begun. With the title it identifies the book, and it dates every export.
    pub created: Timestamp,
    pub right_to_left: bool,
    pub cover: Option<Picture>,
    pub sections: Vec<Section>,
    pub words: usize,
    /// The id that a copy with notes bears on its title page.
    pub copy: Option<String>,
    quotes: QuoteMarks,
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
    /// The number of the chapter whose draft this is.
    pub chapter: Option<u32>,
    /// By their links' targets. A link that has none here is not printed.
    pub pictures: BTreeMap<String, Picture>,
    /// What a copy with notes prints in place of `prose`.
    pub marked: Option<Marked>,
}

/// A chapter as the book stores it.
pub struct Stored<'a> {
    pub number: u32,
    pub draft: &'a str,
    pub title: &'a str,
    pub label: Option<&'a str>,
    /// The part that begins with it.
    pub part: Option<&'a str>,
    /// An author's own heading is printed as it stands, with or without a number.
    pub imported: bool,
}

impl Edition {
    pub fn new(title: &str, author: Option<&str>, language: &str, created: Timestamp) -> Self {
        let language = language::tag(language);
        let quotes = QuoteMarks::of(&language);
        Self {
            title: Some(typeset(title, quotes))
                .filter(|t| !t.is_empty())
                .unwrap_or("Untitled".into()),
            author: author
                .map(|name| typeset(name, quotes))
                .filter(|name| !name.is_empty()),
            right_to_left: language::is_right_to_left(&language),
            language,
            created,
            cover: None,
            sections: Vec::new(),
            words: 0,
            copy: None,
            quotes,
        }
    }

    /// Whatever is added from now on keeps its author's own punctuation.
    pub fn keep_punctuation(&mut self) {
        self.quotes = self.quotes.as_typed();
    }

    /// The language without its region or script, in lower case.
    pub fn primary_language(&self) -> String {
        language::primary(&self.language)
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
            let mut prose = Prose::parse(&source[*start..*end], self.quotes);
            if !prose.passages.is_empty() {
                let title = prose
                    .take_heading(|level, _| level == 1)
                    .unwrap_or_default();
                self.push(Section::new(division, String::new(), title, prose));
            }
        }
    }

    /// Adds the chapters that have prose. The others keep their place in the numbering.
    pub fn add_chapters(&mut self, chapters: &[Stored]) {
        let quotes = self.quotes;
        // An author need not have named the language for the pages to turn the right way.
        let reversed = chapters
            .iter()
            .filter(|c| language::reads_right_to_left(c.draft));
        let drafted = chapters.iter().filter(|chapter| !chapter.draft.is_empty());
        self.right_to_left |= reversed.count() * 2 > drafted.count();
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
                self.push(Section::new(
                    Division::Part,
                    heading.designation,
                    heading.title,
                    Prose::default(),
                ));
            }
            in_part &= !designation.to_lowercase().starts_with("epilog");
            self.push(Section {
                in_part,
                chapter: Some(chapter.number),
                ..Section::new(Division::Chapter, designation, title, prose)
            });
        }
    }

    fn push(&mut self, mut section: Section) {
        let passages = &mut section.prose.passages;
        passages.pop_if(|last| *last == Passage::SceneBreak);
        if passages.first() == Some(&Passage::SceneBreak) {
            passages.remove(0);
        }
        // Reading a heading as one line undid its no-break spaces.
        section.title = typeset(&section.title, self.quotes);
        self.sections.push(section);
    }

    /// Gives each picture link what `find` has for its chapter and target, and returns the targets
    /// for which it has nothing.
    pub fn load_pictures(
        &mut self,
        mut find: impl FnMut(Option<u32>, &str) -> Result<Option<Picture>>,
    ) -> Result<Vec<String>> {
        let (mut missing, mut size) = (Vec::new(), 0);
        for section in &mut self.sections {
            for passage in &section.prose.passages {
                let Passage::Picture(link) = passage else {
                    continue;
                };
                let Some(picture) = find(section.chapter, &link.target)? else {
                    missing.push(link.target.clone());
                    continue;
                };
                size += picture.bytes.len();
                if size > PICTURES_MEBIBYTES << 20 {
                    return Err(Error::new(
                        ErrorKind::Limit,
                        format!(
                            "over the limit of {PICTURES_MEBIBYTES} MiB for an export's pictures"
                        ),
                        "Save the pictures at a smaller size, or show fewer.",
                    ));
                }
                section.pictures.insert(link.target.clone(), picture);
            }
        }
        Ok(missing)
    }

    /// The pictures in the text, each once.
    pub fn pictures(&self) -> Vec<&Picture> {
        let all = self.sections.iter().flat_map(|s| s.pictures.values());
        let by_name = BTreeMap::from_iter(all.map(|picture| (&picture.name, picture)));
        by_name.into_values().collect()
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
    fn new(division: Division, designation: String, title: String, prose: Prose) -> Self {
        Self {
            division,
            in_part: false,
            designation,
            title,
            prose,
            chapter: None,
            pictures: BTreeMap::new(),
            marked: None,
        }
    }

    /// Its line in the contents. Empty for a page with no heading, such as a dedication.
    pub fn name(&self) -> String {
        heading::join(&self.designation, &self.title)
    }
}
