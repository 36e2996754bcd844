//! What a word processor's styles and direct formatting mean for a manuscript.

use std::collections::HashMap;
use std::hash::Hash;

use crate::formats::document::BlockStyle;

/// Ends the search through styles that are based on each other in a ring.
const DEEPEST_INHERITANCE: usize = 16;

/// Each property is `None` where it is inherited.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub kind: Option<BlockStyle>,
    pub italic: Option<bool>,
    pub underline: Option<bool>,
    pub bold: Option<bool>,
    pub hidden: Option<bool>,
    pub struck: Option<bool>,
    /// Whether the font draws ornaments in place of letters.
    pub symbols: Option<bool>,
    pub centred: Option<bool>,
    pub new_page: Option<bool>,
    pub ends_page: Option<bool>,
    /// Whether the paragraph is only the large first letter of the next.
    pub drop_cap: Option<bool>,
    pub list: Option<u32>,
    pub list_level: Option<usize>,
}

impl Format {
    pub fn over(self, base: Self) -> Self {
        Self {
            kind: self.kind.or(base.kind),
            italic: self.italic.or(base.italic),
            underline: self.underline.or(base.underline),
            bold: self.bold.or(base.bold),
            hidden: self.hidden.or(base.hidden),
            struck: self.struck.or(base.struck),
            symbols: self.symbols.or(base.symbols),
            centred: self.centred.or(base.centred),
            new_page: self.new_page.or(base.new_page),
            ends_page: self.ends_page.or(base.ends_page),
            drop_cap: self.drop_cap.or(base.drop_cap),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
        }
    }
}

/// A style as its document defines it.
pub struct NamedStyle<Id> {
    pub id: Id,
    pub name: String,
    pub based_on: Option<Id>,
    pub format: Format,
}

impl<Id> NamedStyle<Id> {
    pub fn new(id: Id) -> Self {
        Self {
            id,
            name: String::new(),
            based_on: None,
            format: Format::default(),
        }
    }

    /// What it sets itself, and what its name implies.
    fn own_format(&self) -> Format {
        let mut own = self.format;
        own.kind = kind_by_name(&self.name).or(own.kind);
        // A link's underline is not emphasis.
        if self.name.ends_with("link") || self.name.ends_with("Link") {
            own.underline = Some(false);
        }
        own
    }
}

/// Each style with all that it inherits. Bases are followed by index, so that a long id is hashed
/// once.
pub fn with_inheritance<Id: Eq + Hash>(styles: Vec<NamedStyle<Id>>) -> HashMap<Id, Format> {
    let indices: HashMap<&Id, usize> = styles.iter().map(|s| &s.id).zip(0..).collect();
    let base = |style: &NamedStyle<Id>| indices.get(style.based_on.as_ref()?).copied();
    let bases = Vec::from_iter(styles.iter().map(base));
    let own = Vec::from_iter(styles.iter().map(NamedStyle::own_format));
    let inherited = |index: usize| {
        let chain = std::iter::successors(Some(index), |index| bases[*index]);
        let formats = chain.take(DEEPEST_INHERITANCE).map(|index| own[index]);
        formats.fold(Format::default(), Format::over)
    };
    let ids = styles.into_iter().map(|style| style.id);
    ids.zip((0..).map(inherited)).collect()
}

/// Word processors store their built-in styles under English names in every language.
pub fn kind_by_name(name: &str) -> Option<BlockStyle> {
    let letters = name.chars().take(40).filter(char::is_ascii_alphanumeric);
    let name = letters.collect::<String>().to_ascii_lowercase();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(match (stem, name[stem.len()..].parse::<u8>()) {
        ("heading", Ok(level)) => BlockStyle::Heading(level),
        ("chapter" | "chaptertitle" | "chapterheading" | "chapternumber", _) => {
            BlockStyle::Heading(1)
        }
        ("title", _) => BlockStyle::Title,
        ("titlepage" | "endmark", _) => BlockStyle::TitlePage,
        ("subtitle" | "author" | "date", _) => BlockStyle::Paragraph,
        ("toc" | "tocheading" | "contents" | "contentsheading", _) => BlockStyle::Contents,
        ("quote" | "intensequote" | "quotations" | "blockquote" | "blockquotation", _)
        | ("blocktext" | "epigraph" | "verse", _) => BlockStyle::Quote,
        ("horizontalline" | "scenebreak", _) => BlockStyle::SceneBreak,
        _ => return None,
    })
}

/// The heading that an outline level, counted from 0, makes. Deeper levels are body text.
pub fn kind_by_outline_level(level: Option<u8>) -> BlockStyle {
    match level {
        Some(level @ 0..9) => BlockStyle::Heading(level + 1),
        _ => BlockStyle::Paragraph,
    }
}

pub fn is_symbol_font(name: &str) -> bool {
    let name = name.to_lowercase();
    let marks = [
        "wingding", "webding", "dingbat", "ornament", "fleuron", "sorts",
    ];
    name == "symbol" || marks.iter().any(|mark| name.contains(mark))
}
