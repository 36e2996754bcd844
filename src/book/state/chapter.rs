//! A chapter's entry in the manifest.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};

use crate::text::Fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chapter {
    /// Its present place in the book, which also names its folder.
    pub number: u32,
    pub slug: String,
    pub title: String,
    pub target_words: usize,
    #[serde(default)]
    pub id: ChapterId,
}

impl Chapter {
    pub fn new(
        number: u32,
        slug: impl Into<String>,
        title: impl Into<String>,
        target_words: usize,
    ) -> Self {
        Self {
            number,
            slug: slug.into(),
            title: title.into(),
            target_words,
            ..Self::default()
        }
    }
}

/// Stays with a chapter when its number or its title changes. The default is one not yet assigned.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChapterId(#[serde(deserialize_with = "any_as_text")] String);

impl ChapterId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Derives each missing or repeated id from the chapter's slug. A manifest that stores no ids
/// therefore has the same ones at every read, on every machine.
pub(super) fn assign_ids(chapters: &mut [Chapter]) {
    let mut taken = BTreeSet::from([String::new()]);
    let lacking = Vec::from_iter(
        chapters
            .iter_mut()
            .filter(|c| !taken.insert(c.id.0.clone())),
    );
    for chapter in lacking {
        let mut hash = Fingerprint::of(&chapter.slug);
        while !taken.insert(hash.short()) {
            hash = Fingerprint::of(&format!("{hash}{}", chapter.number));
        }
        chapter.id = ChapterId(hash.short());
    }
}

/// People and other tools write a date or a number as readily as a string.
pub(super) fn any_as_text<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(source)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}
