//! OpenDocument's styles, of text and of numbered lists. Direct formatting is a style too.

use std::collections::HashMap;
use std::mem::take;

use itertools::Itertools;

use crate::error::Result;
use crate::formats::read::format::{self, Format, NamedStyle};
use crate::formats::read::numbering::{LEVELS, LONGEST_LABEL, Level, Levels, Numbering};
use crate::formats::xml::{self, Event, Syntax, Tag};

/// The list that numbers headings.
pub const OUTLINE: u32 = 0;
/// What a style names to keep its headings out of that list.
const NO_LIST: u32 = u32::MAX;

/// A style's family, such as "paragraph", and its name.
type Id = (String, String);

#[derive(Default)]
pub struct Styles {
    by_id: HashMap<Id, Format>,
    lists: HashMap<String, u32>,
    pub numbering: Numbering,
    pub language: Option<String>,
}

#[derive(Default)]
struct Reader {
    styles: Styles,
    defined: Vec<NamedStyle<Id>>,
    style: Option<NamedStyle<Id>>,
    in_paragraph_defaults: bool,
    list: u32,
    levels: Levels,
}

impl Styles {
    /// Reads parts, each given with its name.
    pub fn read(parts: [(&str, &str); 2]) -> Result<Self> {
        let mut reader = Reader::default();
        for (name, xml) in parts {
            xml::walk(name, xml, Syntax::Strict, |event| match event {
                Event::Open(tag) => reader.open(tag),
                Event::Close(name) => reader.close(name),
                Event::Text(_) => {}
            })?;
        }
        Ok(Self {
            by_id: format::with_inheritance(reader.defined),
            ..reader.styles
        })
    }

    /// The style of this family that an element names.
    pub fn of(&self, family: &str, tag: &Tag) -> Format {
        let name = tag.get("style-name").unwrap_or_default().into_owned();
        let by_name = format::kind_by_name(&spaced(&name));
        let mut found = self
            .by_id
            .get(&(family.to_owned(), name))
            .copied()
            .unwrap_or_default();
        found.kind = found.kind.or(by_name);
        found
    }

    /// The number by which [`Self::numbering`] knows a list style.
    pub fn list(&mut self, name: &str) -> u32 {
        let next = self.lists.len() as u32 + 1;
        match name {
            "" => NO_LIST,
            "Outline" => OUTLINE,
            _ => *self.lists.entry(name.to_owned()).or_insert(next),
        }
    }
}

impl Reader {
    fn open(&mut self, tag: &Tag) {
        let get = |name| tag.get(name).unwrap_or_default().into_owned();
        match (tag.name(), &mut self.style) {
            ("style", _) => {
                let mut style = NamedStyle::new((get("family"), get("name")));
                style.name = spaced(&get("name"));
                style.based_on = tag
                    .get("parent-style-name")
                    .map(|n| (get("family"), n.into()));
                style.format.list = tag.get("list-style-name").map(|n| self.styles.list(&n));
                style.format.new_page = (!get("master-page-name").is_empty()).then_some(true);
                self.style = Some(style);
            }
            ("text-properties", Some(style)) => set_text(&mut style.format, tag),
            ("paragraph-properties", Some(style)) => set_paragraph(&mut style.format, tag),
            ("default-style", _) => self.in_paragraph_defaults = get("family") == "paragraph",
            ("text-properties", None) if take(&mut self.in_paragraph_defaults) => {
                self.styles.language = language(tag);
            }
            ("outline-style", _) => self.list = OUTLINE,
            ("list-style", _) => self.list = self.styles.list(&get("name")),
            ("outline-level-style" | "list-level-style-number", _) => {
                if let Ok(level @ 1..=LEVELS) = get("level").parse() {
                    self.levels[level - 1] = numbered_level(tag, level);
                }
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "style" => self.defined.extend(self.style.take()),
            "outline-style" | "list-style" => {
                (self.styles.numbering).define(self.list, self.list, take(&mut self.levels));
            }
            _ => {}
        }
    }
}

/// "Heading 1" for `Heading_20_1`.
fn spaced(name: &str) -> String {
    name.replace("_20_", " ")
}

fn set_text(format: &mut Format, tag: &Tag) {
    let unless = |name, off: &str| tag.get(name).map(|value| value != off);
    let is_bold = |weight: &str| weight == "bold" || weight.parse().is_ok_and(|n: u32| n >= 600);
    let font = tag.get("font-name").or_else(|| tag.get("font-family"));
    format.italic = unless("font-style", "normal");
    format.underline = unless("text-underline-style", "none");
    format.struck = unless("text-line-through-style", "none");
    format.bold = tag.get("font-weight").map(|weight| is_bold(&weight));
    format.hidden = tag.get("display").map(|display| display == "none");
    // A font's name may be numbered, to tell it from another of the same family.
    format.symbols = font.map(|f| format::is_symbol_font(f.trim_end_matches(char::is_numeric)));
}

fn set_paragraph(format: &mut Format, tag: &Tag) {
    format.centred = tag.get("text-align").map(|side| side == "center");
    format.new_page = format
        .new_page
        .or(tag.get("break-before").map(|b| b == "page"));
    format.ends_page = tag.get("break-after").map(|after| after == "page");
}

fn language(tag: &Tag) -> Option<String> {
    let language = tag
        .get("language")
        .filter(|l| !matches!(&**l, "none" | "zxx"))?;
    Some(
        match tag.get("country").filter(|country| country != "none") {
            Some(country) => format!("{language}-{country}"),
            None => language.into_owned(),
        },
    )
}

/// `level` counts from 1.
fn numbered_level(tag: &Tag, level: usize) -> Level {
    let get = |name| tag.get(name).unwrap_or_default();
    let one = match &*get("num-format") {
        "" => return Level::default(),
        "A" => "A",
        "a" => "a",
        "I" => "I",
        "i" => "i",
        words if words.starts_with("One") => "One",
        words if words.starts_with("First") => "First",
        _ => "1",
    };
    let shown = get("display-levels").parse().unwrap_or(1).clamp(1, level);
    let numbers = (level + 1 - shown..=level)
        .map(|n| format!("%{n}"))
        .join(".");
    let label = format!("{}{numbers}{}", get("num-prefix"), get("num-suffix"));
    Level {
        start: get("start-value").parse().unwrap_or(1),
        one,
        label: label.chars().take(LONGEST_LABEL).collect(),
        restarts: false,
    }
}
