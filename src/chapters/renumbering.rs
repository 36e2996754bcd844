//! Where each chapter went between two manifests, and what that does to a page or a record.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::book::manifest::chapter_named_in;
use crate::book::state::{Chapter, ChapterId};
use crate::text;

#[derive(PartialEq)]
enum Fate {
    /// It is in the book, at this number.
    At(u32),
    MergedInto(u32),
    Removed,
}

/// The id and the fate of each chapter, by the number that it had.
pub struct Renumbering(BTreeMap<u32, (ChapterId, Fate)>);

impl Renumbering {
    /// `merged` has each chapter that has gone, and the one that took its text.
    pub fn between(old: &[Chapter], new: &[&Chapter], merged: &[[ChapterId; 2]]) -> Self {
        let numbers = BTreeMap::from_iter(new.iter().map(|chapter| (&chapter.id, chapter.number)));
        let fate = |id: &ChapterId| match merged.iter().find(|[gone, _]| gone == id) {
            Some([_, host]) => numbers.get(host).copied().map(Fate::MergedInto),
            None => numbers.get(id).copied().map(Fate::At),
        };
        let entry = |id: &ChapterId| (id.clone(), fate(id).unwrap_or(Fate::Removed));
        Self(old.iter().map(|old| (old.number, entry(&old.id))).collect())
    }

    pub fn changes_anything(&self) -> bool {
        self.0
            .iter()
            .any(|(old, (_, fate))| *fate != Fate::At(*old))
    }

    /// The id of the chapter that had this number.
    pub fn id(&self, old: u32) -> Option<&ChapterId> {
        self.0.get(&old).map(|(id, _)| id)
    }

    /// The chapter's own new number, if it is still in the book.
    pub fn number(&self, old: u32) -> Option<u32> {
        match self.0.get(&old)?.1 {
            Fate::At(number) => Some(number),
            _ => None,
        }
    }

    /// The new numbers of the chapters whose number has changed.
    pub fn moved(&self) -> impl Iterator<Item = u32> {
        (self.0.keys()).filter_map(|old| self.number(*old).filter(|new| new != old))
    }

    /// The chapter that holds its text. A number that was no chapter's stays as it is.
    pub fn holder(&self, old: u32) -> Option<u32> {
        match self.0.get(&old).map_or(&Fate::At(old), |(_, fate)| fate) {
            Fate::At(number) | Fate::MergedInto(number) => Some(*number),
            Fate::Removed => None,
        }
    }

    /// Renumbers every key named `chapter`. An item of a list that concerns a removed chapter is
    /// dropped.
    pub fn apply_to_record(&self, value: &mut Value) {
        let new =
            |value: &Value| Some(self.holder(value.get("chapter")?.as_u64()?.try_into().ok()?));
        if let Some(number) = new(value) {
            value["chapter"] = number.into();
        }
        match value {
            Value::Array(items) => {
                items.retain(|item| new(item) != Some(None));
                items.iter_mut().for_each(|item| self.apply_to_record(item));
            }
            Value::Object(fields) => fields.values_mut().for_each(|v| self.apply_to_record(v)),
            _ => {}
        }
    }
}

/// Renumbers the headings that name a chapter. Where `new` gives no number, the section is
/// dropped: it runs to the next such heading, as it does for the prompts that quote it.
pub fn renumber_sections(page: &str, new: impl Fn(u32) -> Option<u32>) -> String {
    let notes = text::note_spans(page);
    let (mut kept, mut is_dropped, mut at) = (String::new(), false, 0);
    for line in page.split_inclusive('\n') {
        let is_heading =
            text::heading(line).is_some() && !notes.iter().any(|note| note.contains(&at));
        at += line.len();
        let mut line = line.to_owned();
        if let Some((old, digits)) = chapter_named_in(&line).filter(|_| is_heading) {
            is_dropped = new(old).is_none();
            if let Some(number) = new(old).filter(|number| *number != old) {
                line.replace_range(digits, &number.to_string());
            }
        }
        if !is_dropped {
            kept += &line;
        }
    }
    kept
}
