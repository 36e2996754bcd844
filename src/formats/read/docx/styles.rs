//! What a Word style or a piece of direct formatting means for a manuscript.

use std::collections::HashMap;

use crate::error::Result;
use crate::formats::document::Kind;
use crate::formats::xml::{self, Event, Syntax, Tag};

/// Ends the search through styles that are based on each other in a ring.
const DEEPEST_INHERITANCE: usize = 16;

/// Each property is `None` where it is inherited.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub kind: Option<Kind>,
    pub italic: Option<bool>,
    pub underline: Option<bool>,
    pub bold: Option<bool>,
    pub hidden: Option<bool>,
    pub centred: Option<bool>,
    pub new_page: Option<bool>,
    pub list: Option<u32>,
    pub list_level: Option<usize>,
}

impl Format {
    /// Takes in one element of a `pPr` or an `rPr`.
    pub fn set(&mut self, tag: &Tag) {
        let on = || {
            Some(!matches!(
                tag.get("val").as_deref(),
                Some("0" | "false" | "off" | "none")
            ))
        };
        match tag.name() {
            "i" => self.italic = on(),
            "u" => self.underline = on(),
            "b" => self.bold = on(),
            "vanish" => self.hidden = on(),
            "pageBreakBefore" => self.new_page = on(),
            "numId" => self.list = tag.get("val").and_then(|id| id.parse().ok()),
            "ilvl" => self.list_level = tag.get("val").and_then(|level| level.parse().ok()),
            "jc" => self.centred = Some(tag.has("val", "center")),
            "outlineLvl" => {
                self.kind = Some(
                    match tag.get("val").and_then(|level| level.parse::<u8>().ok()) {
                        Some(level @ 0..9) => Kind::Heading(level + 1),
                        _ => Kind::Paragraph,
                    },
                );
            }
            _ => {}
        }
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            kind: self.kind.or(base.kind),
            italic: self.italic.or(base.italic),
            underline: self.underline.or(base.underline),
            bold: self.bold.or(base.bold),
            hidden: self.hidden.or(base.hidden),
            centred: self.centred.or(base.centred),
            new_page: self.new_page.or(base.new_page),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
        }
    }
}

#[derive(Default)]
struct Style {
    name: String,
    based_on: Option<String>,
    format: Format,
}

#[derive(Default)]
pub struct Styles {
    /// Each with all that it inherits.
    by_id: HashMap<String, Format>,
    pub language: Option<String>,
}

impl Styles {
    pub fn read(xml: &str) -> Result<Self> {
        let mut styles = Self::default();
        let mut defined = Vec::new();
        let mut current: Option<(String, Style)> = None;
        xml::walk("word/styles.xml", xml, Syntax::Strict, |event| {
            match (event, &mut current) {
                (Event::Open(tag), None) => match tag.name() {
                    "style" => current = tag.get("styleId").map(|id| (id.into(), Style::default())),
                    "lang" => styles.language = tag.get("val").map(String::from),
                    _ => {}
                },
                (Event::Open(tag), Some((_, style))) => match tag.name() {
                    "name" => style.name = tag.get("val").unwrap_or_default().into(),
                    "basedOn" => style.based_on = tag.get("val").map(String::from),
                    _ => style.format.set(tag),
                },
                (Event::Close("style"), _) => defined.extend(current.take()),
                _ => {}
            }
        })?;
        styles.by_id = with_inheritance(defined);
        Ok(styles)
    }

    pub fn resolve(&self, id: &str) -> Format {
        let mut format = self.by_id.get(id).copied().unwrap_or_default();
        format.kind = format.kind.or_else(|| kind_by_name(id));
        format
    }
}

impl Style {
    /// What it sets itself, and what its name implies.
    fn own_format(&self) -> Format {
        let mut own = self.format;
        own.kind = kind_by_name(&self.name).or(own.kind);
        if self.name.ends_with("link") || self.name.ends_with("Link") {
            own.underline = Some(false);
        }
        own
    }
}

/// Follows inheritance by index, so that a long id costs nothing each time that it is inherited.
fn with_inheritance(defined: Vec<(String, Style)>) -> HashMap<String, Format> {
    let (ids, styles): (Vec<String>, Vec<Style>) = defined.into_iter().unzip();
    let indices: HashMap<&String, usize> = ids.iter().zip(0..).collect();
    let base = |style: &Style| indices.get(style.based_on.as_ref()?).copied();
    let bases = Vec::from_iter(styles.iter().map(base));
    let own = Vec::from_iter(styles.iter().map(Style::own_format));
    let inherited = |index: usize| {
        let chain = std::iter::successors(Some(index), |index| bases[*index]);
        let formats = chain.take(DEEPEST_INHERITANCE).map(|index| own[index]);
        formats.fold(Format::default(), Format::over)
    };
    ids.into_iter().zip((0..).map(inherited)).collect()
}

/// Word stores its built-in styles under their English names in every language.
fn kind_by_name(name: &str) -> Option<Kind> {
    let letters = name.chars().take(40).filter(char::is_ascii_alphanumeric);
    let name = letters.collect::<String>().to_ascii_lowercase();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(match (stem, name[stem.len()..].parse::<u8>()) {
        ("heading", Ok(level)) => Kind::Heading(level),
        ("chapter" | "chaptertitle" | "chapterheading" | "chapternumber", _) => Kind::Heading(1),
        ("title", _) => Kind::Title,
        ("titlepage" | "endmark", _) => Kind::TitlePage,
        ("subtitle" | "author" | "date", _) => Kind::Paragraph,
        ("toc" | "tocheading" | "contents" | "contentsheading", _) => Kind::Contents,
        ("quote" | "intensequote" | "quotations" | "blockquote" | "blockquotation", _)
        | ("blocktext" | "epigraph" | "verse", _) => Kind::Quote,
        ("horizontalline" | "scenebreak", _) => Kind::SceneBreak,
        _ => return None,
    })
}
