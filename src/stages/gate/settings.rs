//! Shows and changes the gate's parameters for one book.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::{EnumIter, IntoEnumIterator};
use toml::{Table, Value};

use super::history::GateStatus;
use super::policy::{GateGenre, Overrides, Policy, Thresholds, is_own_dimension};
use super::score::{Dimension, Score};
use super::state::GateState;
use super::tasks::write_final_report;
use crate::book::Project;
use crate::error::{Error, Result};
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum Parameter {
    Genre,
    GenesisFloor,
    AntiAi,
    #[serde(rename = "pattern_11")]
    Pattern11,
    EmDash,
    MaxIterations,
    MaxStructuralLoopbacks,
    AntiAiUnit,
    RegressionTolerance,
    Compare,
    Dimension,
}

displayed_as_stored!(Parameter);

#[derive(Clone, Serialize)]
pub struct GateSettings {
    #[serde(flatten)]
    pub policy: Policy,
    /// The parameters that the book has set.
    pub overrides: Vec<Parameter>,
    pub profiles: BTreeMap<GateGenre, Thresholds>,
}

#[derive(Serialize)]
pub struct ParameterChange {
    pub parameter: Parameter,
    /// `None` where the override was removed.
    value: Option<Value>,
    /// The chapters whose status it changed.
    pub changed_chapters: Vec<u32>,
}

pub fn thresholds(project: &Project) -> Result<GateSettings> {
    project.read(|book| {
        let overrides = Overrides::of(book)?;
        let is_set = |parameter: &Parameter| parameter.value_in(&overrides).is_some();
        Ok(GateSettings {
            policy: Policy::of(book)?,
            overrides: Parameter::iter().filter(is_set).collect(),
            profiles: BTreeMap::from_iter(GateGenre::iter().map(|it| (it, it.thresholds()))),
        })
    })
}

/// Overrides a parameter, or removes its override if `text` is `default`.
pub fn set(project: &Project, name: &str, text: &str) -> Result<ParameterChange> {
    project.change(|book| {
        let parameter = Parameter::named(name)?;
        let value = (text != "default").then(|| parameter.parse(text));
        let value = value.transpose()?;
        // Settings that cannot be read must not stop the command that mends them.
        let before = match Policy::of(book) {
            Ok(_) => GateState::all(book)?,
            Err(_) => Vec::new(),
        };
        let [key, other_spelling] = parameter.keys();
        let table = &mut book.state_mut().quality_gate_config;
        table.remove(&other_spelling);
        match value.clone() {
            Some(value) => table.insert(key, value),
            None => table.remove(&key),
        };
        book.log(format!("gate set: {parameter} = {text}"));

        let mut changed_chapters = Vec::new();
        for old in before {
            let new = GateState::of(book, old.chapter)?;
            if new.status != old.status {
                changed_chapters.push(new.chapter);
                if new.status == GateStatus::Passing {
                    write_final_report(book, &new)?;
                }
            }
        }
        Ok(ParameterChange {
            parameter,
            value,
            changed_chapters,
        })
    })
}

impl Parameter {
    /// Takes hyphens for underscores, with or without `_override`.
    pub(super) fn named(given: &str) -> Result<Self> {
        let name = given.replace('-', "_");
        let known = Self::iter().find(|parameter| parameter.keys().contains(&name));
        known.ok_or_else(|| {
            let hint = format!("Use one of: {}.", listed(Self::iter()));
            Error::usage(format!("the gate has no parameter `{given}`"), hint)
        })
    }

    /// The key to write, then the other spelling, which a person may have written by hand.
    fn keys(self) -> [String; 2] {
        use Parameter::{AntiAi, EmDash, GenesisFloor, MaxIterations, Pattern11};
        let (plain, suffixed) = (self.to_string(), format!("{self}_override"));
        match self {
            GenesisFloor | AntiAi | Pattern11 | EmDash | MaxIterations => [suffixed, plain],
            _ => [plain, suffixed],
        }
    }

    /// Its value in a [`Policy`] or in [`Overrides`].
    pub fn value_in(self, settings: &impl Serialize) -> Option<Value> {
        Table::try_from(settings).ok()?.remove(&self.to_string())
    }

    /// A number out of range is refused; any other wrong value is a usage error.
    pub(super) fn parse(self, text: &str) -> Result<Value> {
        let wrong = |takes| {
            let message = format!("`{text}` will not do for {self}");
            (message, format!("Give {takes}, or `default`."))
        };
        let word = |value: Option<Value>, takes| {
            let (message, hint) = wrong(takes);
            value.ok_or_else(|| Error::usage(message, hint))
        };
        let number = |value: Option<Value>, takes| match (text.parse::<f64>(), wrong(takes)) {
            (Ok(_), (message, hint)) => value.ok_or_else(|| Error::refused(message, hint)),
            (Err(_), _) => word(value, takes),
        };
        match self {
            Self::Genre => word(
                GateGenre::named(text).map(|genre| genre.to_string().into()),
                "literary, memoir, commercial, thriller, prescriptive_nf or first_draft",
            ),
            Self::GenesisFloor | Self::RegressionTolerance => {
                let in_tenths = |n: &f64| Score::try_from(*n).is_ok_and(|it| it.value() == *n);
                let score = text.parse().ok().filter(in_tenths);
                number(score.map(Value::Float), "a number from 0 to 10, in tenths")
            }
            Self::MaxIterations | Self::MaxStructuralLoopbacks => {
                let count = text.parse::<u8>().ok();
                number(count.map(Value::from), "a whole number from 0 to 255")
            }
            Self::AntiAi | Self::Pattern11 | Self::EmDash => {
                let count = text.parse::<u32>().ok();
                number(count.map(Value::from), "a whole number, 0 or more")
            }
            Self::AntiAiUnit => {
                let is_unit = matches!(text, "patterns" | "instances");
                word(is_unit.then(|| text.into()), "patterns or instances")
            }
            Self::Compare => word(text.parse().ok().map(Value::Boolean), "true or false"),
            Self::Dimension => {
                let own = Some(Dimension::named(text)).filter(is_own_dimension);
                let takes = "a short name that is not one of the six fixed dimensions";
                word(own.map(|own| own.name().into()), takes)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind::{Refused, Usage};
    use crate::stages::gate::fixtures::policy;
    use crate::testing::new_book;

    #[test]
    fn an_override_beats_the_profile_and_leaves_the_rest() {
        let mut expected = GateGenre::Memoir.thresholds();
        (expected.genesis_floor, expected.em_dash) = (Score::tenths(80), 1);
        let set = policy("genre = 'memoir'\ngenesis_floor_override = 8\nem_dash = 1");
        assert_eq!(set.limits, expected);
    }

    #[test]
    fn every_parameter_is_read_back_from_the_key_it_writes() {
        let values = "first-draft 7.3 2 0 5 4 2 instances 0.3 false Humor".split(' ');
        for (parameter, value) in Parameter::iter().zip(values) {
            let project = new_book(9_000);
            set(&project, &format!("{parameter}_override"), value).unwrap();
            let settings = thresholds(&project).unwrap();
            assert_eq!(settings.overrides, [parameter]);
            assert_ne!(settings.policy, Policy::default(), "{parameter}");
        }
    }

    #[test]
    fn a_value_that_cannot_be_kept_is_refused() {
        for (name, value, kind) in [
            ("floor", "7", Usage),
            ("genre", "western", Usage),
            ("genesis_floor", "high", Usage),
            ("genesis_floor", "11", Refused),
            ("genesis_floor", "7.25", Refused),
            ("genesis_floor", "NaN", Refused),
            ("anti_ai", "-1", Refused),
            ("em_dash", "2.5", Refused),
            ("compare", "maybe", Usage),
            ("compare", "1", Usage),
            ("dimension", "pacing", Usage),
            ("dimension", "?", Usage),
        ] {
            let parsed = Parameter::named(name).and_then(|known| known.parse(value));
            assert_eq!(parsed.unwrap_err().kind(), kind, "{name} {value}");
        }
    }
}
