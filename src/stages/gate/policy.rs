//! What a chapter must achieve: six profiles, and the book's overrides laid over one of them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::score::{Dimension, Score};

/// The names that `gate set` takes.
pub const PARAMETERS: [&str; 11] = [
    "genre",
    "genesis_floor",
    "anti_ai",
    "pattern_11",
    "em_dash",
    "max_iterations",
    "max_structural_loopbacks",
    "anti_ai_unit",
    "regression_tolerance",
    "compare",
    "dimension",
];

/// The parameters that are stored with `_override` after their name.
const SUFFIXED: [&str; 5] = [
    "genesis_floor",
    "anti_ai",
    "pattern_11",
    "em_dash",
    "max_iterations",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Genre {
    Literary,
    Memoir,
    #[default]
    Commercial,
    Thriller,
    PrescriptiveNf,
    FirstDraft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Thresholds {
    pub genesis_floor: Score,
    pub anti_ai: u32,
    pub pattern_11: u32,
    pub em_dash: u32,
}

impl Genre {
    pub const ALL: [Self; 6] = [
        Self::Literary,
        Self::Memoir,
        Self::Commercial,
        Self::Thriller,
        Self::PrescriptiveNf,
        Self::FirstDraft,
    ];

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace(['-', ' '], "_");
        Self::ALL
            .into_iter()
            .find(|genre| genre.to_string() == name)
    }

    pub fn thresholds(self) -> Thresholds {
        let (floor, anti_ai, pattern_11, em_dash) = match self {
            Self::Literary => (75, 3, 3, 3),
            Self::Memoir => (75, 4, 3, 5),
            Self::Commercial | Self::Thriller => (70, 8, 6, 8),
            Self::PrescriptiveNf => (65, 12, 8, 15),
            Self::FirstDraft => (65, 15, 10, 20),
        };
        Thresholds {
            genesis_floor: Score::tenths(floor),
            anti_ai,
            pattern_11,
            em_dash,
        }
    }
}

/// What the anti-AI total counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Patterns,
    Instances,
}

displayed_as_stored!(Genre, Unit);

/// The table `[quality_gate_config]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    genre: Option<Genre>,
    #[serde(alias = "genesis_floor_override")]
    genesis_floor: Option<Score>,
    #[serde(alias = "anti_ai_override")]
    anti_ai: Option<u32>,
    #[serde(alias = "pattern_11_override")]
    pattern_11: Option<u32>,
    #[serde(alias = "em_dash_override")]
    em_dash: Option<u32>,
    #[serde(alias = "max_iterations_override")]
    max_iterations: Option<u8>,
    #[serde(alias = "max_structural_loopbacks_override")]
    max_structural_loopbacks: Option<u8>,
    anti_ai_unit: Option<Unit>,
    regression_tolerance: Option<Score>,
    compare: Option<bool>,
    dimension: Option<Dimension>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Policy {
    pub genre: Genre,
    #[serde(flatten)]
    pub limits: Thresholds,
    /// Revisions, so one fewer than the evaluations.
    pub max_iterations: usize,
    pub max_structural_loopbacks: usize,
    pub anti_ai_unit: Unit,
    /// A fall of no more than this is not a regression.
    pub regression_tolerance: Score,
    pub compare: bool,
    /// The seventh dimension.
    pub dimension: Dimension,
}

impl Overrides {
    /// `genre` is the book's own, which chooses the profile when the gate's settings do not.
    pub fn policy(&self, genre: Option<Genre>) -> Policy {
        let genre = self.genre.or(genre).unwrap_or_default();
        let profile = genre.thresholds();
        Policy {
            genre,
            limits: Thresholds {
                genesis_floor: self.genesis_floor.unwrap_or(profile.genesis_floor),
                anti_ai: self.anti_ai.unwrap_or(profile.anti_ai),
                pattern_11: self.pattern_11.unwrap_or(profile.pattern_11),
                em_dash: self.em_dash.unwrap_or(profile.em_dash),
            },
            max_iterations: self.max_iterations.unwrap_or(3).into(),
            max_structural_loopbacks: self.max_structural_loopbacks.unwrap_or(1).into(),
            anti_ai_unit: self.anti_ai_unit.unwrap_or_default(),
            regression_tolerance: self.regression_tolerance.unwrap_or_default(),
            compare: self.compare.unwrap_or(true),
            dimension: (self.dimension.clone().filter(is_own_dimension))
                .unwrap_or_else(|| Dimension::Chosen("market".to_owned())),
        }
    }

    /// The parameters that the book has set.
    pub fn names(&self) -> Vec<&'static str> {
        let set = json!(self);
        PARAMETERS
            .into_iter()
            .filter(|name| !set[name].is_null())
            .collect()
    }
}

impl Policy {
    pub fn dimensions(&self) -> Vec<Dimension> {
        Dimension::FIXED
            .into_iter()
            .chain([self.dimension.clone()])
            .collect()
    }
}

impl Default for Policy {
    fn default() -> Self {
        Overrides::default().policy(None)
    }
}

fn is_own_dimension(dimension: &Dimension) -> bool {
    matches!(dimension, Dimension::Chosen(name) if (1..=40).contains(&name.chars().count()))
}

/// One checked change to the overrides.
#[derive(Debug, PartialEq)]
pub struct Setting {
    pub parameter: &'static str,
    /// `None` removes the override.
    pub value: Option<Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum BadSetting {
    Parameter,
    /// Not the kind of value that the parameter takes, which this describes.
    Value(&'static str),
    /// A number, but not among those that the parameter takes.
    Number(&'static str),
}

impl Setting {
    pub fn parse(parameter: &str, value: &str) -> Result<Self, BadSetting> {
        fn literal<T: DeserializeOwned + Serialize>(value: &str) -> Option<Value> {
            serde_json::from_str::<T>(value)
                .ok()
                .map(|value| json!(value))
        }
        let name = parameter.replace('-', "_");
        let name = name.strip_suffix("_override").unwrap_or(&name);
        let parameter =
            (PARAMETERS.into_iter().find(|known| *known == name)).ok_or(BadSetting::Parameter)?;
        let word = |parsed: Option<Value>, takes| parsed.ok_or(BadSetting::Value(takes));
        let number = |parsed: Option<Value>, takes| match value.parse::<f64>() {
            Ok(_) => parsed.ok_or(BadSetting::Number(takes)),
            Err(_) => word(parsed, takes),
        };
        let value = match parameter {
            _ if value == "default" => None,
            "genre" => Some(word(
                Genre::named(value).map(|genre| json!(genre)),
                "literary, memoir, commercial, thriller, prescriptive_nf or first_draft",
            )?),
            "genesis_floor" | "regression_tolerance" => Some(number(
                (value.parse::<f64>().ok())
                    .filter(|&n| Score::try_from(n).is_ok_and(|score| score.value() == n))
                    .map(|n| json!(n)),
                "a number from 0 to 10, in tenths",
            )?),
            "max_iterations" | "max_structural_loopbacks" => Some(number(
                literal::<u8>(value),
                "a whole number from 0 to 255",
            )?),
            "anti_ai_unit" => Some(word(
                literal::<Unit>(&json!(value).to_string()),
                "patterns or instances",
            )?),
            "compare" => Some(word(literal::<bool>(value), "true or false")?),
            "dimension" => Some(word(
                Some(Dimension::named(value))
                    .filter(is_own_dimension)
                    .map(|name| json!(name)),
                "a short name that is not one of the six fixed dimensions",
            )?),
            _ => Some(number(literal::<u32>(value), "a whole number, 0 or more")?),
        };
        Ok(Self { parameter, value })
    }

    /// The key to write, then the other spelling, which a person may have written by hand.
    pub fn keys(&self) -> [String; 2] {
        let (plain, suffixed) = (
            self.parameter.to_owned(),
            format!("{}_override", self.parameter),
        );
        match SUFFIXED.contains(&self.parameter) {
            true => [suffixed, plain],
            false => [plain, suffixed],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_override_beats_the_profile_and_leaves_the_rest() {
        let overrides: Overrides =
            toml::from_str("genre = 'memoir'\ngenesis_floor_override = 8\nem_dash = 1").unwrap();
        let limits = overrides.policy(Some(Genre::Thriller)).limits;
        assert_eq!(
            json!(limits),
            json!({"genesis_floor": 8.0, "anti_ai": 4, "pattern_11": 3, "em_dash": 1})
        );
        assert_eq!(overrides.names(), ["genre", "genesis_floor", "em_dash"]);
    }

    #[test]
    fn every_parameter_is_read_back_from_the_key_it_writes() {
        let values = [
            "first-draft",
            "7.3",
            "2",
            "0",
            "5",
            "4",
            "2",
            "instances",
            "0.3",
            "false",
            "Humor",
        ];
        for (parameter, value) in PARAMETERS.into_iter().zip(values) {
            let setting = Setting::parse(&format!("{parameter}_override"), value).unwrap();
            let [key, _] = setting.keys();
            let overrides: Overrides = serde_json::from_value(json!({key: setting.value})).unwrap();
            assert_eq!(overrides.names(), [parameter]);
            assert_ne!(overrides.policy(None), Policy::default(), "{parameter}");
        }
    }

    #[test]
    fn a_value_that_cannot_be_kept_is_refused() {
        assert_eq!(Setting::parse("floor", "7"), Err(BadSetting::Parameter));
        for (parameter, value, is_number) in [
            ("genre", "western", false),
            ("genesis_floor", "high", false),
            ("genesis_floor", "11", true),
            ("genesis_floor", "7.25", true),
            ("genesis_floor", "NaN", true),
            ("anti_ai", "-1", true),
            ("em_dash", "2.5", true),
            ("compare", "maybe", false),
            ("compare", "1", false),
            ("dimension", "pacing", false),
            ("dimension", "?", false),
        ] {
            let refused = Setting::parse(parameter, value).unwrap_err();
            assert!(
                matches!(
                    (&refused, is_number),
                    (BadSetting::Number(_), true) | (BadSetting::Value(_), false)
                ),
                "{parameter} {value}: {refused:?}"
            );
        }
    }
}
