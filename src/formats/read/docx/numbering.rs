//! The numbers that Word supplies for lists and headings, which are in no paragraph's text.

use std::collections::HashMap;

use crate::error::Result;
use crate::formats::numeral::Numeral;
use crate::formats::xml::{self, Event, Syntax};

const LEVELS: usize = 9;
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Default)]
struct Level {
    start: u32,
    format: String,
    /// Such as "Chapter %1", where `%1` is the count at the first level.
    label: String,
    /// Its first paragraph starts the count again.
    restarts: bool,
}

#[derive(Default)]
pub struct Numbering {
    /// Each with the id of the definition that it is made from.
    lists: HashMap<u32, (u32, [Level; LEVELS])>,
    /// Lists made from one definition count together.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
}

impl Numbering {
    pub fn read(xml: &str) -> Result<Self> {
        let (mut definitions, mut lists) = (HashMap::new(), HashMap::new());
        let (mut levels, mut level, mut id) = (<[Level; LEVELS]>::default(), 0, 0);
        let mut definition = 0;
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
                            definition = number("val");
                            levels = definitions.get(&definition).cloned().unwrap_or_default();
                        }
                        "lvl" | "lvlOverride" => level = (number("ilvl") as usize).min(LEVELS - 1),
                        "start" | "startOverride" => {
                            levels[level].start = number("val");
                            levels[level].restarts = tag.name() == "startOverride";
                        }
                        "numFmt" => levels[level].format = text(),
                        "lvlText" => levels[level].label = text(),
                        _ => {}
                    }
                }
                Event::Close("abstractNum") => {
                    drop(definitions.insert(id, std::mem::take(&mut levels)))
                }
                Event::Close("num") => {
                    drop(lists.insert(id, (definition, std::mem::take(&mut levels))))
                }
                _ => {}
            },
        )?;
        Ok(Self {
            lists,
            counts: HashMap::new(),
        })
    }

    /// The label of a list's next paragraph. A bullet has none.
    pub fn next(&mut self, list: u32, level: usize) -> Option<String> {
        let (definition, levels) = self.lists.get_mut(&list)?;
        let counts = self.counts.entry(*definition).or_default();
        let own = levels.get_mut(level)?;
        let last = counts[level].filter(|_| !own.restarts);
        own.restarts = false;
        counts[level] = Some(last.map_or(own.start, |count| count.saturating_add(1)));
        counts[level + 1..].fill(None);
        if own.format == "bullet" || !own.label.contains(char::is_alphanumeric) {
            return None;
        }
        let mut label = own.label.clone();
        for ((level, count), n) in levels.iter().zip(*counts).zip(1..) {
            label = label.replace(
                &format!("%{n}"),
                &level.written(count.unwrap_or(level.start)),
            );
        }
        Some(label)
    }
}

impl Level {
    fn written(&self, count: u32) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_one_definition_count_together() {
        let xml = r#"<n><abstractNum abstractNumId="1"><lvl ilvl="0"><start val="1"/><lvlText val="%1."/></lvl></abstractNum>
            <num numId="1"><abstractNumId val="1"/></num>
            <num numId="3"><abstractNumId val="1"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></n>"#;
        let mut numbering = Numbering::read(xml).unwrap();
        let labels = [1, 1, 3, 1, 3].map(|list| numbering.next(list, 0).unwrap());
        assert_eq!(labels, ["1.", "2.", "1.", "2.", "3."]);
    }
}
