//! The `[slop]` table of a book's config.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rule::Level;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Built-in names, or paths inside `working/`. None means the default packs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packs: Vec<String>,
    /// Rules that are not run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub off: Vec<String>,
    /// The highest passing score of a chapter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    /// Thresholds by rule, on the rule's own basis. Hits within one are not scored.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub allow: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub level: BTreeMap<String, Level>,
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
