//! The `[slop]` table of a book's config.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::rule::Level;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Built-in names, or paths inside `working/`. None means the default packs.
    pub packs: Vec<String>,
    /// Rules that are not run.
    pub off: Vec<String>,
    /// The highest passing score of a chapter.
    #[serde(deserialize_with = "score")]
    pub max_score: Option<f64>,
    /// Thresholds by rule, on the rule's own basis. Hits within one are not scored.
    pub allow: BTreeMap<String, usize>,
    pub level: BTreeMap<String, Level>,
}

fn score<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(deserializer)? {
        score @ 0.0..f64::INFINITY => Ok(Some(score)),
        _ => Err(D::Error::custom("`max_score` must be a number, 0 or more")),
    }
}

impl Settings {
    /// Every rule that the settings name.
    pub(super) fn rules(&self) -> impl Iterator<Item = &String> {
        self.off
            .iter()
            .chain(self.allow.keys())
            .chain(self.level.keys())
    }
}
