//! The `approve` setting: where the work pauses for the author.

use clap::ValueEnum;
use serde::de::Error;
use serde::{Deserializer, Serialize};

use super::style;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pause {
    /// After the premise, and after the outline
    Plan,
    /// After each chapter
    Chapter,
    /// Stop pausing
    None,
}

displayed_as_stored!(Pause);

/// A list, or one text with commas in it.
pub(super) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Pause>, D::Error> {
    let texts = style::one_or_more(from)?;
    let words = texts.iter().flat_map(|text| text.split(',')).map(str::trim);
    let parse = |word| {
        Pause::from_str(word, true).map_err(|_| {
            D::Error::custom(format!(
                "`approve` takes \"plan\", \"chapter\" or \"none\", not {word:?}"
            ))
        })
    };
    words.map(parse).collect()
}
