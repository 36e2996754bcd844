//! The numbers that a word processor supplies for lists and headings, which are in no paragraph's text.

use std::collections::HashMap;

use crate::formats::numeral::Numeral;

pub const LEVELS: usize = 9;
pub const LONGEST_LABEL: usize = 80;

#[derive(Clone, Default)]
pub struct Level {
    pub start: u32,
    /// The number one, as this level writes it: "1", "I", "a", "One". Empty for no number.
    pub one: &'static str,
    /// Such as "Chapter %1", where `%1` is the count at the first level. Empty for a bullet.
    pub label: String,
    /// Its first paragraph starts the count again.
    pub restarts: bool,
}

pub type Levels = [Level; LEVELS];

#[derive(Default)]
pub struct Numbering {
    /// Each with the id of the definition that it is made from.
    lists: HashMap<u32, (u32, Levels)>,
    /// Lists made from one definition count together.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
}

impl Numbering {
    pub fn define(&mut self, list: u32, definition: u32, levels: Levels) {
        self.lists.insert(list, (definition, levels));
    }

    /// Makes a level's next paragraph count from `start`, or from where the level usually does.
    pub fn restart(&mut self, list: u32, level: usize, start: Option<u32>) {
        let Some((definition, _)) = self.lists.get(&list) else {
            return;
        };
        if let Some(count) = self.counts.entry(*definition).or_default().get_mut(level) {
            *count = start.and_then(|start| start.checked_sub(1));
        }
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
        if !own.label.contains(char::is_alphanumeric) {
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
        match self.one {
            "A" => letter(b'A'),
            "a" => letter(b'a'),
            one => Numeral::read(one).map_or(String::new(), |(numeral, _)| numeral.write(count)),
        }
    }
}
