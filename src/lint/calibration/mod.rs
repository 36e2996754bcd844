//! Deriving the weights, the learned phrases and the limit from a corpus, and measuring them on
//! writers that they were not derived from.

mod corpus;
mod figures;
mod phrases;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::corpus::{Origin, Work};
use self::corpus::{Passage, by_writer};
use self::figures::{Figures, PassageScore, quantile};
use self::phrases::Candidates;
use super::document::Document;
use super::linter::Linter;
use super::pack::Pack;
use super::rule::{Level, Rule};
use super::score::{self, ScoreModel};
use crate::command::Command;
use crate::error::{Error, Result};

/// Added to both rates, so that a rule seen a handful of times gets a modest weight.
const SMOOTHING: f64 = 0.02;
/// A rule that models do not break this many times as often as people has no weight.
const LEAST_RATIO: f64 = 1.5;
const HEAVIEST: f64 = 3.0;
/// A phrase that is never allowed weighs this much at least, however seldom the corpus shows it.
const LIGHTEST_FORBIDDEN: f64 = 1.0;
/// The limit lies midway between these quantiles of the human and the model scores.
const HUMAN_QUANTILE: f64 = 0.95;
const MODEL_QUANTILE: f64 = 0.10;

#[derive(Serialize)]
pub struct Calibration {
    pub limit: f64,
    pub phrases: usize,
    pub rules: Vec<Rates>,
    /// Each writer's passages, judged by a calibration that left that writer out.
    pub writers: Vec<Writer>,
    /// Those results together: the models against each group of people.
    pub left_out: Vec<Figures>,
    /// The text of `references/packs/calibration.toml`.
    pub calibration_toml: String,
}

/// Hits in 10,000 words, as the mean over writers.
#[derive(Serialize)]
pub struct Rates {
    pub rule_id: String,
    pub human: f64,
    pub human_modern: f64,
    pub model: f64,
    pub weight: f64,
}

#[derive(Serialize)]
pub struct Writer {
    pub name: String,
    pub origin: Origin,
    pub passages: usize,
    pub median_score: f64,
    pub failed: usize,
}

impl Writer {
    fn new(name: &str, origin: Origin, results: &[PassageScore]) -> Self {
        let scores = results.iter().map(|result| result.score);
        Self {
            name: name.to_owned(),
            origin,
            passages: results.len(),
            median_score: score::rounded(quantile(scores, 0.5)),
            failed: results.iter().filter(|result| result.fails).count(),
        }
    }
}

impl Calibration {
    pub fn new(works: &[Work]) -> Result<Self> {
        let passages = corpus::passages(works);
        let all: Vec<usize> = (0..passages.len()).collect();
        let writers = by_writer(&passages, &all);
        let models = writers
            .keys()
            .filter(|(origin, _)| *origin == Origin::Model)
            .count();
        if models < 2 || writers.len() - models < 2 {
            let message =
                "calibration needs two authors and two models, each with 2,000 words or more";
            let hint =
                "Lay the corpus out as human/AUTHOR_TITLE/*.md and model/SOURCE_MODEL_TITLE/*.md.";
            return Err(Error::input(message, hint));
        }
        let documents: Vec<Document> = passages
            .iter()
            .map(|passage| Document::new(&passage.text))
            .collect();
        let corpus = Corpus {
            candidates: Candidates::new(&passages, &documents),
            passages: &passages,
            documents,
        };

        let (mut results, mut reports) = (Vec::new(), Vec::new());
        for (&(origin, name), own) in &writers {
            let mut others = all.clone();
            others.retain(|index| !own.contains(index));
            let training = corpus.training(&others)?;
            let theirs: Vec<PassageScore> = own
                .iter()
                .map(|&index| corpus.score(&training, index))
                .collect();
            reports.push(Writer::new(name, origin, &theirs));
            results.extend(theirs);
        }
        let training = corpus.training(&all)?;
        let toml = toml::to_string_pretty(&training.model);
        let toml = toml.map_err(|cause| Error::bug(cause.to_string()))?;
        let command = Command::DesloppifyCalibrate;
        Ok(Self {
            limit: training.model.limit,
            phrases: training.model.phrases.len(),
            rules: corpus.rates(&training, &all),
            writers: reports,
            left_out: [Origin::Human, Origin::HumanModern]
                .into_iter()
                .filter_map(|origin| Figures::new(origin, &results))
                .collect(),
            calibration_toml: format!("# Written by `{command}`; see docs/linting.md.\n{toml}"),
        })
    }
}

struct Corpus<'a> {
    passages: &'a [Passage],
    documents: Vec<Document<'a>>,
    candidates: Candidates,
}

/// A calibration on some of the passages, with each rule's hits in all of them.
struct Training {
    model: ScoreModel,
    linter: Linter,
    hits: Vec<Vec<usize>>,
}

impl Corpus<'_> {
    fn training(&self, chosen: &[usize]) -> Result<Training> {
        let model = ScoreModel {
            phrases: self.candidates.learn(self.passages, chosen),
            ..ScoreModel::default()
        };
        let linter = Linter::of(Pack::scored(&model));
        let found = linter.find(&self.documents, &vec![true; self.documents.len()])?;
        let hits = found
            .iter()
            .map(|spans| spans.iter().map(Vec::len).collect())
            .collect();
        let mut training = Training {
            model,
            linter,
            hits,
        };

        let rules = training.linter.rules().zip(&training.hits);
        training.model.weights = (rules.filter(|(rule, _)| rule.is_calibrated))
            .map(|(rule, hits)| (rule.id.clone(), self.weight(rule, hits, chosen)))
            .collect();
        training.model.limit = self.limit(&training, chosen);
        Ok(training)
    }

    fn weight(&self, rule: &Rule, hits: &[usize], chosen: &[usize]) -> f64 {
        let [human, modern, model] = self.means(chosen, |index| {
            score::density(hits[index], self.documents[index].words)
        });
        let ratio = (model + SMOOTHING) / (human.max(modern) + SMOOTHING);
        let is_forbidden = rule.level == Level::Error && rule.allowance.threshold == 0;
        let weight = if ratio < LEAST_RATIO { 0.0 } else { ratio.ln() };
        let least = if is_forbidden {
            LIGHTEST_FORBIDDEN
        } else {
            0.0
        };
        to_tenths(weight.clamp(least, HEAVIEST))
    }

    fn limit(&self, training: &Training, chosen: &[usize]) -> f64 {
        let scores = |of_models: bool| {
            let group = chosen
                .iter()
                .filter(move |&&index| (self.passages[index].origin == Origin::Model) == of_models);
            group.map(|&index| self.score(training, index).score)
        };
        let human = quantile(scores(false), HUMAN_QUANTILE);
        let model = quantile(scores(true), MODEL_QUANTILE);
        to_tenths(human.midpoint(model).max(human))
    }

    fn score(&self, training: &Training, index: usize) -> PassageScore {
        let words = self.documents[index].words;
        let (mut score, mut fails, mut cliches) = (0.0, false, 0);
        for (rule, hits) in training.linter.rules().zip(&training.hits) {
            score += training.model.weight(&rule.id) * score::density(hits[index], words);
            let excess = hits[index].saturating_sub(rule.allowance.hits_in(words));
            match rule.is_cliche() {
                true => cliches += excess,
                false => fails |= rule.level == Level::Error && excess > 0,
            }
        }
        fails |= cliches > score::spare_cliches(words);
        PassageScore {
            origin: self.passages[index].origin,
            score,
            fails: fails || score > score::limit(training.model.limit, words),
        }
    }

    /// For each origin, the mean over its writers, so that a long book has no more say.
    fn means(&self, chosen: &[usize], measure: impl Fn(usize) -> f64) -> [f64; 3] {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
        let mut writers: BTreeMap<Origin, Vec<f64>> = BTreeMap::new();
        for ((origin, _), own) in by_writer(self.passages, chosen) {
            let values: Vec<f64> = own.into_iter().map(&measure).collect();
            writers.entry(origin).or_default().push(mean(&values));
        }
        Origin::ALL.map(|origin| writers.get(&origin).map_or(0.0, |means| mean(means)))
    }

    fn rates(&self, training: &Training, all: &[usize]) -> Vec<Rates> {
        let rates = training
            .linter
            .rules()
            .zip(&training.hits)
            .map(|(rule, hits)| {
                let rate = |index: usize| {
                    10_000.0 * hits[index] as f64 / self.documents[index].words as f64
                };
                let [human, human_modern, model] = self.means(all, rate).map(score::rounded);
                Rates {
                    rule_id: rule.id.clone(),
                    human,
                    human_modern,
                    model,
                    weight: training.model.weight(&rule.id),
                }
            });
        rates.collect()
    }
}

fn to_tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
