//! The layout that a run is expected to have. `references/qa/run/layout.toml` explains each key.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::stages::qa::pattern::Pattern;

const DEFAULTS: &str = include_str!("../../../../references/qa/run/layout.toml");
pub const MOST_PAIRS: u32 = 99;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunLayout {
    pub piece_heading: Pattern,
    pub fenced_pieces: bool,
    pub pairs: u32,
    pub pieces: usize,
    pub shared_steps: Vec<u32>,
    pub pair_steps: Vec<u32>,
    pub essential_steps: Vec<u32>,
    pub step: Pattern,
    pub pair: Pattern,
    pub rollup: Pattern,
    pub revised: Pattern,
    shared_name: String,
    pair_name: String,
    pub state_files: Pattern,
    pub context_file: Pattern,
    pub saved_prompt: Pattern,
    pub voice_tags: Vec<Pattern>,
    pub voices: usize,
    pub distinct: String,
    /// What two pairs may not have exactly alike.
    pub signature: Option<Signature>,
    pub return_to: ReturnSteps,
    /// For a key of `gates.yaml`: the check that it sets, and which part of it.
    #[serde(default)]
    pub gates: BTreeMap<String, (String, Setting)>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signature {
    /// The number of sung lines in each stanza.
    Stanzas,
    /// The words of the pattern's first group.
    Pattern(Pattern),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReturnSteps {
    pub plan: u32,
    pub format: u32,
    pub draft: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    Range,
    Min,
    Max,
    Above,
    Below,
    Words,
}

impl RunLayout {
    /// The default layout with a profile's `[run]` table laid over it, or what is wrong with that.
    pub fn with(own: &toml::Table) -> Result<Self, String> {
        let cause = |cause: toml::de::Error| cause.message().to_owned();
        let mut table: toml::Table = toml::from_str(DEFAULTS).map_err(cause)?;
        table.extend(own.clone());
        let layout: Self = table.try_into().map_err(cause)?;
        if !(1..=MOST_PAIRS).contains(&layout.pairs) || layout.pair_steps.is_empty() {
            return Err(format!(
                "it needs `pair_steps`, and 1 to {MOST_PAIRS} `pairs`"
            ));
        }
        if [&layout.step, &layout.pair]
            .iter()
            .any(|pattern| pattern.0.captures_len() < 2)
        {
            return Err("`step` and `pair` each need a group around the number".to_owned());
        }
        Ok(layout)
    }

    /// The step whose file holds a pair's pieces.
    pub fn last_step(&self) -> u32 {
        self.pair_steps.iter().copied().max().unwrap_or(0)
    }

    pub fn file_name(&self, pair: Option<u32>, step: u32) -> String {
        let name = match pair {
            Some(pair) => self.pair_name.replace("{pair}", &format!("{pair:02}")),
            None => self.shared_name.clone(),
        };
        name.replace("{step}", &format!("{step:02}"))
    }
}
