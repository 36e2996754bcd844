//! Word's definitions of numbered lists.

use std::collections::HashMap;

use crate::error::Result;
use crate::formats::read::numbering::{LEVELS, LONGEST_LABEL, Levels, Numbering};
use crate::formats::xml::{self, Event, Syntax, Tag};

#[derive(Default)]
struct Reader {
    numbering: Numbering,
    definitions: HashMap<u32, Levels>,
    /// Of the definition or the list that is being read.
    id: u32,
    definition: u32,
    levels: Levels,
    level: usize,
    is_bullet: bool,
}

pub fn read(xml: &str) -> Result<Numbering> {
    let mut reader = Reader::default();
    xml::walk(
        "word/numbering.xml",
        xml,
        Syntax::Strict,
        |event| match event {
            Event::Open(tag) => reader.open(tag),
            Event::Close(name) => reader.close(name),
            Event::Text(_) => {}
        },
    )?;
    Ok(reader.numbering)
}

impl Reader {
    fn open(&mut self, tag: &Tag) {
        let number = |name| tag.get(name).and_then(|n| n.parse().ok()).unwrap_or(0_u32);
        let value = tag.get("val").unwrap_or_default();
        let level = &mut self.levels[self.level];
        match tag.name() {
            "abstractNum" => self.id = number("abstractNumId"),
            "num" => self.id = number("numId"),
            "abstractNumId" => {
                self.definition = number("val");
                self.levels = self
                    .definitions
                    .get(&self.definition)
                    .cloned()
                    .unwrap_or_default();
            }
            "lvl" | "lvlOverride" => {
                self.level = (number("ilvl") as usize).min(LEVELS - 1);
                self.is_bullet = false;
                if tag.name() == "lvl" {
                    self.levels[self.level].one = "1";
                }
            }
            "start" | "startOverride" => {
                level.start = number("val");
                level.restarts = tag.name() == "startOverride";
            }
            "numFmt" => (level.one, self.is_bullet) = (one(&value), value == "bullet"),
            "lvlText" if !self.is_bullet => {
                level.label = value.chars().take(LONGEST_LABEL).collect()
            }
            "lvlText" => level.label.clear(),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "abstractNum" => drop(
                self.definitions
                    .insert(self.id, std::mem::take(&mut self.levels)),
            ),
            "num" => {
                (self.numbering).define(self.id, self.definition, std::mem::take(&mut self.levels))
            }
            _ => {}
        }
    }
}

fn one(format: &str) -> &'static str {
    match format {
        "none" => "",
        "upperLetter" => "A",
        "lowerLetter" => "a",
        "upperRoman" => "I",
        "lowerRoman" => "i",
        "cardinalText" => "One",
        "ordinalText" => "First",
        _ => "1",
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
        let mut numbering = read(xml).unwrap();
        let labels = [1, 1, 3, 1, 3].map(|list| numbering.next(list, 0).unwrap());
        assert_eq!(labels, ["1.", "2.", "1.", "2.", "3."]);
    }
}
