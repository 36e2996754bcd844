//! What a chapter must achieve: six profiles, and the book's overrides laid over one of them.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator};

use super::score::{Dimension, Score};
use crate::book::{Book, genre, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::one_line;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter,
)]
#[serde(rename_all = "snake_case")]
pub enum GateGenre {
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

impl GateGenre {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace(['-', ' '], "_");
        Self::iter().find(|genre| genre.to_string() == name)
    }

    /// The profile that the book's genre calls for. A classic book has one only by its exact name.
    fn of(book: &Book) -> Result<Option<Self>> {
        let exact = book.config().genre.as_deref().and_then(Self::named);
        if !book.config().effort.judges_by_genre() {
            return Ok(exact);
        }
        // These say how strictly to judge, and name no shelf.
        let strictness = exact.filter(|it| matches!(it, Self::PrescriptiveNf | Self::FirstDraft));
        Ok(strictness.or(Some(Self::of_profile(book)?)))
    }

    fn of_profile(book: &Book) -> Result<Self> {
        let name = genre::of(book)?.gate;
        Self::named(&name).ok_or_else(|| {
            let names = Vec::from_iter(Self::iter().map(|it| it.to_string())).join(", ");
            let message = format!("the gate has no profile named {name:?}");
            Error::state(message, format!("Set `gate` to one of {names}."))
                .at(layout::shown(genre::FILE))
        })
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
pub enum AntiAiUnit {
    #[default]
    Patterns,
    Instances,
}

displayed_as_stored!(GateGenre, AntiAiUnit);

/// The table `[quality_gate_config]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    genre: Option<GateGenre>,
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
    anti_ai_unit: Option<AntiAiUnit>,
    regression_tolerance: Option<Score>,
    compare: Option<bool>,
    dimension: Option<Dimension>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Policy {
    pub genre: GateGenre,
    #[serde(flatten)]
    pub limits: Thresholds,
    /// Revisions, so one fewer than the evaluations.
    pub max_iterations: usize,
    pub max_structural_loopbacks: usize,
    pub anti_ai_unit: AntiAiUnit,
    /// A fall of no more than this is not a regression.
    pub regression_tolerance: Score,
    pub compare: bool,
    /// The seventh dimension.
    pub dimension: Dimension,
}

/// How far this book's evaluator moved in its scores of one text, when it was last calibrated.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Noise {
    pub spread: Option<Score>,
}

pub const NOISE: &str = ".novel/gate-noise.json";
/// The spread that calibration has measured in a strong model.
const USUAL_NOISE: Score = Score::tenths(1);

impl Overrides {
    pub fn of(book: &Book) -> Result<Self> {
        let table = book.state().quality_gate_config.clone();
        table.try_into().map_err(|cause: toml::de::Error| {
            let message = format!("[quality_gate_config]: {}", one_line(&cause.to_string()));
            let mend = Command::GateSet("PARAMETER".into(), "default".into());
            let hint = format!("Correct it there, or run `{mend}`.");
            Error::state(message, hint).at(layout::shown(layout::STATE))
        })
    }

    /// `genre` is the book's own, which chooses the profile when the gate's settings do not.
    pub fn policy(&self, genre: Option<GateGenre>) -> Policy {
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
}

impl Policy {
    pub fn of(book: &Book) -> Result<Self> {
        let mut overrides = Overrides::of(book)?;
        if overrides.regression_tolerance.is_none() {
            let usual = (book.config().effort.allows_for_noise()).then_some(USUAL_NOISE);
            overrides.regression_tolerance = book.record::<Noise>(NOISE)?.spread.or(usual);
        }
        Ok(overrides.policy(GateGenre::of(book)?))
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        Dimension::FIXED
            .into_iter()
            .chain([self.dimension.clone()])
            .collect()
    }
}

/// What the author should know when the book is not judged as its genre would suggest.
pub fn genre_note(book: &Book) -> Result<Option<String>> {
    let (wanted, held) = (GateGenre::of_profile(book)?, GateGenre::default());
    let is_set = book.state().quality_gate_config.contains_key("genre");
    if is_set || GateGenre::of(book)?.is_some() || wanted.thresholds() == held.thresholds() {
        return Ok(genre::unknown(book));
    }
    let command = Command::GateSet("genre".into(), wanted.to_string().into());
    Ok(Some(format!(
        "The gate holds this book to its {held} thresholds; `{command}` changes that."
    )))
}

impl Default for Policy {
    fn default() -> Self {
        Overrides::default().policy(None)
    }
}

pub(super) fn is_own_dimension(dimension: &Dimension) -> bool {
    matches!(dimension, Dimension::Chosen(name) if (1..=40).contains(&name.chars().count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newer_efforts_allow_for_noise_that_they_have_not_measured() {
        let mut book = crate::testing::book_of(&[]);
        let tolerance = |book: &Book| Policy::of(book).unwrap().regression_tolerance.value();
        assert_eq!(tolerance(&book), 0.0);
        book.set_config("effort", "standard").unwrap();
        assert_eq!(tolerance(&book), 0.1);
    }

    #[test]
    fn free_text_moves_the_thresholds_of_no_classic_book_and_that_is_said() {
        let mut book = crate::testing::book_of(&[]);
        book.set_config("genre", "literary fiction").unwrap();
        assert_eq!(Policy::of(&book).unwrap().genre, GateGenre::Commercial);
        let note = genre_note(&book).unwrap().unwrap();
        assert!(note.contains("gate set genre literary"), "{note}");

        book.set_config("effort", "standard").unwrap();
        assert_eq!(Policy::of(&book).unwrap().genre, GateGenre::Literary);
        assert_eq!(genre_note(&book).unwrap(), None);

        book.write(genre::FILE, "gate = 'strict'").unwrap();
        let error = Policy::of(&book).unwrap_err().located();
        assert!(error.starts_with("working/genre.toml"), "{error}");
    }
}
