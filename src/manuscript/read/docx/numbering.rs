//! The numbers that Word supplies for lists and headings, which are in no paragraph's text.

use std::collections::HashMap;

use crate::error::Result;
use crate::manuscript::numeral::Numeral;
use crate::manuscript::xml::{self, Event, Syntax};

const LEVELS: usize = 9;
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Default)]
struct Level {
    start: u32,
    format: String,
    /// Such as "Chapter %1", where `%1` is the count at the first level.
    label: String,
    count: Option<u32>,
}

#[derive(Default)]
pub struct Numbering {
    lists: HashMap<u32, [Level; LEVELS]>,
}

impl Numbering {
    pub fn read(xml: &str) -> Result<Self> {
        let (mut definitions, mut lists) = (HashMap::new(), HashMap::new());
        let (mut levels, mut level, mut id) = (<[Level; LEVELS]>::default(), 0, 0);
        xml::walk(
            "word/numbering.xml",
            xml,
            Syntax::Strict,
            |event| match event {
                Event::Open(tag) => {
                    let number = |name| {
                        tag.get(name)
                            .and_then(|n| n.parse::<u32>().ok())
                            .unwrap_or(0)
                    };
                    let text = || {
                        tag.get("val")
                            .unwrap_or_default()
                            .chars()
                            .take(LONGEST_LABEL)
                            .collect()
                    };
                    match tag.name() {
                        "abstractNum" => id = number("abstractNumId"),
                        "num" => id = number("numId"),
                        "abstractNumId" => {
                            levels = definitions.get(&number("val")).cloned().unwrap_or_default()
                        }
                        "lvl" | "lvlOverride" => level = (number("ilvl") as usize).min(LEVELS - 1),
                        "start" | "startOverride" => levels[level].start = number("val"),
                        "numFmt" => levels[level].format = text(),
                        "lvlText" => levels[level].label = text(),
                        _ => {}
                    }
                }
                Event::Close("abstractNum") => {
                    drop(definitions.insert(id, std::mem::take(&mut levels)))
                }
                Event::Close("num") => drop(lists.insert(id, std::mem::take(&mut levels))),
                _ => {}
            },
        )?;
        Ok(Self { lists })
    }

    /// The label of a list's next paragraph. A bullet has none.
    pub fn next(&mut self, list: u32, level: usize) -> Option<String> {
        let levels = self.lists.get_mut(&list)?;
        let (own, deeper) = levels.get_mut(level..)?.split_first_mut()?;
        own.count = Some(own.count.map_or(own.start, |count| count.saturating_add(1)));
        deeper.iter_mut().for_each(|level| level.count = None);
        let label = Some(own.label.clone()).filter(|label| label.contains(char::is_alphanumeric));
        let label = label.filter(|_| own.format != "bullet")?;
        let fill = |label: String, (level, n): (&Level, usize)| {
            label.replace(&format!("%{n}"), &level.written())
        };
        Some(levels.iter().zip(1..).fold(label, fill))
    }
}

impl Level {
    fn written(&self) -> String {
        let count = self.count.unwrap_or(self.start);
        let letter =
            |first: u8| char::from(first + (count.saturating_sub(1) % 26) as u8).to_string();
        let sample = match self.format.as_str() {
            "none" => return String::new(),
            "upperLetter" => return letter(b'A'),
            "lowerLetter" => return letter(b'a'),
            "upperRoman" => "I",
            "lowerRoman" => "i",
            "cardinalText" => "One",
            "ordinalText" => "First",
            _ => "1",
        };
        Numeral::read(sample).map_or(String::new(), |(numeral, _)| numeral.write(count))
    }
}
