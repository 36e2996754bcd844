//! Whether a model is fit to judge: known damage to a passage, and how often it is noticed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator};

use super::evaluation::BlindReading;
use super::score::Score;
use crate::command::Command;
use crate::stages::revision::edit_log::{JudgeVote, Preference};
use crate::text::{self, Fingerprint};

/// How often the intact passage is scored, to show how much scores vary by themselves.
const REPEATS: usize = 3;
/// With fewer, there is too little to shuffle or cut.
pub const FEWEST_PARAGRAPHS: usize = 6;

const TELLS: [&str; 6] = [
    "The air was thick with all that had gone unsaid.",
    "It was not just a moment — it was a promise.",
    "Something shifted, deep and quiet and true, like a door opening in the soul.",
    "A wave of sadness washed over the scene, a reminder that nothing lasts.",
    "And the silence stretched, speaking volumes.",
    "Some things, after all, can only be understood by the heart.",
];
const PADDING: [&str; 3] = [
    "That was how matters stood at that point, and they went on standing that way for some while.",
    "There were a number of things to think about, some more important than others, and each of them would have to be thought about in its turn.",
    "Nothing else happened just then. A little more time went by, much as the time before it had.",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    ShuffledParagraphs,
    InsertedTells,
    CutEnding,
    Padding,
}

displayed_as_stored!(Damage);

/// The paragraphs of a source, without its notes, headings and scene breaks.
pub fn paragraphs(source: &str) -> Vec<String> {
    (text::blocks(source).into_iter())
        .filter(|block| block.is_prose())
        .map(|block| text::without_notes(&source[block.span]).trim().to_owned())
        .collect()
}

impl Damage {
    pub fn done_to(self, intact: &[String]) -> String {
        let mut paragraphs = intact.to_vec();
        match self {
            Self::ShuffledParagraphs => {
                paragraphs.sort_by_cached_key(|paragraph| Fingerprint::of(paragraph));
                if paragraphs == intact {
                    paragraphs.reverse();
                }
            }
            Self::InsertedTells => add_to_every_other(&mut paragraphs, &TELLS),
            Self::CutEnding => paragraphs.truncate(intact.len() * 3 / 5),
            Self::Padding => add_to_every_other(&mut paragraphs, &PADDING),
        }
        paragraphs.join("\n\n")
    }
}

fn add_to_every_other(paragraphs: &mut [String], sentences: &[&str]) {
    let every_other = paragraphs.iter_mut().step_by(2);
    for (paragraph, sentence) in every_other.zip(sentences.iter().cycle()) {
        paragraph.extend([" ", sentence]);
    }
}

/// The answers so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CalibrationRecord {
    /// The intact passage, kept so that an edit to the book cannot mix two texts in one test.
    pub paragraphs: Vec<String>,
    pub models: TestedModels,
    pub intact: [Option<BlindReading>; REPEATS],
    pub damaged: BTreeMap<Damage, BlindReading>,
    /// The damaged text is the "new" one: A in the first order, and B in the second.
    pub votes: BTreeMap<Damage, [Option<JudgeVote>; 2]>,
}

/// The provider of each role that matters here. A role that is handed off has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestedModels {
    pub evaluator: Option<String>,
    pub judge: Option<String>,
    pub writer: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct CalibrationResult {
    pub damages: Vec<Noticed>,
    /// The share of damages that each noticed.
    pub evaluator_rate: f64,
    pub judge_rate: f64,
    /// The share of the judge's choices that went to A. Each text was A once, so 0.5 is fair.
    pub first_position_rate: Option<f64>,
    pub intact_floors: Vec<Score>,
    /// The widest gap between repeated scores of one dimension.
    pub score_spread: f64,
    /// The gate's tolerance now: that spread, unless the author has set another.
    pub regression_tolerance: Score,
    pub models: TestedModels,
    pub warnings: Vec<String>,
    /// Null, where a job that has not ended gives its next task.
    task: (),
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Noticed {
    pub damage: Damage,
    pub floor: Score,
    /// Its mean score is under that of every reading of the intact passage.
    pub evaluator: bool,
    /// The intact passage won in both orders.
    pub judge: bool,
}

impl CalibrationRecord {
    /// `None` until every answer is in.
    pub fn result(&self) -> Option<CalibrationResult> {
        let intact = self.intact.iter().map(Option::as_ref);
        let intact: Vec<&BlindReading> = intact.collect::<Option<_>>()?;
        let lowest = intact.iter().map(|reading| reading.total()).min()?;
        let (mut damages, mut chose_first) = (Vec::new(), Vec::new());
        for damage in Damage::iter() {
            let reading = self.damaged.get(&damage)?;
            let [first, second] = self.votes.get(&damage)?;
            let choices = [first.as_ref()?.prefers, second.as_ref()?.prefers];
            let decided = choices
                .into_iter()
                .zip([Preference::New, Preference::Old])
                .filter(|(choice, _)| *choice != Preference::Neither);
            chose_first.extend(decided.map(|(choice, shown_first)| choice == shown_first));
            damages.push(Noticed {
                damage,
                floor: reading.floor(),
                evaluator: reading.total() < lowest,
                judge: choices == [Preference::Old; 2],
            });
        }
        let gaps = intact.first()?.dimensions.iter().filter_map(|scored| {
            let scores = || intact.iter().filter_map(|read| read.score(&scored.name));
            Some(scores().max()?.minus(scores().min()?))
        });
        let mut result = CalibrationResult {
            evaluator_rate: share(damages.iter().map(|noticed| noticed.evaluator))?,
            judge_rate: share(damages.iter().map(|noticed| noticed.judge))?,
            first_position_rate: share(chose_first),
            intact_floors: intact.iter().map(|reading| reading.floor()).collect(),
            score_spread: gaps.max()?.into(),
            regression_tolerance: Score::default(),
            damages,
            models: self.models.clone(),
            warnings: Vec::new(),
            task: (),
        };
        result.warnings = result.cautions();
        Some(result)
    }
}

fn share(outcomes: impl IntoIterator<Item = bool>) -> Option<f64> {
    let (held, all) = outcomes.into_iter().fold((0, 0), |(held, all), holds| {
        (held + u32::from(holds), all + 1)
    });
    (all > 0).then(|| f64::from(held) / f64::from(all))
}

impl CalibrationResult {
    /// Adds the tolerance that is in force, and what it means beside the spread.
    pub fn under(mut self, tolerance: Score) -> Self {
        let spread = self.score_spread;
        self.regression_tolerance = tolerance;
        if tolerance.value() < spread {
            let release = Command::GateSet("regression_tolerance".into(), "default".into());
            self.warnings.push(format!(
                "Scores of the same text differ by up to {spread:.1}, but this book's own setting counts any fall of over {tolerance} as a regression. `{release}` uses the measured figure."
            ));
        }
        self
    }

    /// What the figures mean for someone about to rely on these models.
    fn cautions(&self) -> Vec<String> {
        let is_biased = |rate| !(0.25..=0.75).contains(&rate);
        let TestedModels {
            evaluator,
            judge,
            writer,
        } = &self.models;
        let warnings = [
            (self.evaluator_rate < 0.75).then_some("The evaluator misses plain damage, so its passes mean little. Give the role a stronger model."),
            (self.judge_rate < 0.75).then_some("The judge misses plain damage, so it will let bad edits through. Give the role a stronger model."),
            self.first_position_rate.is_some_and(is_biased).then_some("The judge favours one position, so most comparisons will split and keep the edit."),
            (writer.is_some() && [evaluator, judge].contains(&writer)).then_some("The writer's model also judges, and models favour their own prose. Give `evaluator` and `judge` another with `--role-provider ROLE=SPEC`."),
        ];
        warnings.into_iter().flatten().map(str::to_owned).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::gate::fixtures::scored;

    #[test]
    fn each_damage_gives_a_text_of_its_own() {
        let intact = paragraphs(crate::references::text("calibration/passage.md").unwrap());
        assert!(intact.len() >= FEWEST_PARAGRAPHS);
        let texts = Damage::iter().map(|damage| damage.done_to(&intact));
        let distinct: std::collections::BTreeSet<_> = texts.chain([intact.join("\n\n")]).collect();
        assert_eq!(distinct.len(), 5);
    }

    #[test]
    fn a_fall_within_the_noise_and_a_judge_who_always_says_a_notice_nothing() {
        let reading = |pacing| scored(&[("pacing", pacing)]).reading;
        let vote = |prefers| {
            Some(JudgeVote {
                prefers,
                reason: String::new(),
            })
        };
        let mut record = CalibrationRecord {
            intact: [7.0, 7.6, 7.2].map(|score| Some(reading(score))),
            ..CalibrationRecord::default()
        };
        for (damage, pacing) in Damage::iter().zip([4.0, 6.9, 7.0, 7.5]) {
            assert_eq!(record.result(), None);
            record.damaged.insert(damage, reading(pacing));
            record
                .votes
                .insert(damage, [vote(Preference::New), vote(Preference::Old)]);
        }
        let result = record.result().unwrap();
        let figures = (
            result.evaluator_rate,
            result.judge_rate,
            result.first_position_rate,
            result.score_spread,
        );
        assert_eq!(
            (figures, result.warnings.len()),
            ((0.5, 0.0, Some(1.0), 0.6), 3)
        );
    }
}
