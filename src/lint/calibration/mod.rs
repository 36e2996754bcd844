//! Deriving the weights, the learned phrases and the limit from a corpus, and measuring them on
//! writers that they were not derived from.

mod corpus;
mod figures;
mod phrases;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

pub use self::corpus::{Origin, Work};
use self::corpus::{Passage, by_writer};
use self::figures::{Figures, Verdict, quantile};
use self::phrases::Candidates;
use super::document::Document;
use super::fit::Fit;
use super::linter::Linter;
use super::pack::{BUILT_IN, DEFAULT_PACKS, Pack};
use super::rule::{Level, Rule};
use super::score;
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
    #[serde(skip)]
    fit: Fit,
    pub limit: f64,
    pub phrases: usize,
    pub rules: Vec<Rates>,
    /// Each writer's passages, judged by a calibration that left that writer out.
    pub writers: Vec<Writer>,
    /// Those verdicts together: the models against each group of people.
    pub left_out: Vec<Figures>,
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
    fn new(name: &str, origin: Origin, verdicts: &[Verdict]) -> Self {
        let scores = verdicts.iter().map(|verdict| verdict.score);
        Self {
            name: name.to_owned(),
            origin,
            passages: verdicts.len(),
            median_score: score::rounded(quantile(scores, 0.5)),
            failed: verdicts.iter().filter(|verdict| verdict.fails).count(),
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
        let study = Study {
            candidates: Candidates::new(&passages, &documents),
            passages: &passages,
            documents,
        };

        let (mut verdicts, mut reports) = (Vec::new(), Vec::new());
        for (&(origin, name), own) in &writers {
            let others: Vec<usize> = all
                .iter()
                .copied()
                .filter(|index| !own.contains(index))
                .collect();
            let trial = study.trial(&others)?;
            let theirs: Vec<Verdict> = own
                .iter()
                .map(|&index| study.verdict(&trial, index))
                .collect();
            reports.push(Writer::new(name, origin, &theirs));
            verdicts.extend(theirs);
        }
        let trial = study.trial(&all)?;
        Ok(Self {
            limit: trial.fit.limit,
            phrases: trial.fit.phrases.len(),
            rules: study.rates(&trial, &all),
            writers: reports,
            left_out: [Origin::Human, Origin::HumanModern]
                .into_iter()
                .filter_map(|origin| Figures::new(origin, &verdicts))
                .collect(),
            fit: trial.fit,
        })
    }

    /// The text of `references/packs/calibration.toml`.
    pub fn toml(&self) -> Result<String> {
        let body =
            toml::to_string_pretty(&self.fit).map_err(|cause| Error::bug(cause.to_string()))?;
        Ok(format!(
            "# Written by `{}`; see docs/linting.md.\n{body}",
            Command::DesloppifyCalibrate
        ))
    }
}

struct Study<'a> {
    passages: &'a [Passage],
    documents: Vec<Document<'a>>,
    candidates: Candidates,
}

/// A calibration on some of the passages, with each rule's hits in all of them.
struct Trial {
    fit: Fit,
    linter: Linter,
    hits: Vec<Vec<usize>>,
}

impl Study<'_> {
    fn trial(&self, chosen: &[usize]) -> Result<Trial> {
        let fit = Fit {
            phrases: self.candidates.learn(self.passages, chosen),
            ..Fit::default()
        };
        let packs = BUILT_IN
            .iter()
            .filter(|(name, _)| DEFAULT_PACKS.contains(name) && *name != "book");
        let linter = Linter::of(
            packs
                .map(|(_, toml)| Arc::new(Pack::fitted(toml, &fit)))
                .collect(),
        );
        let found = linter.find(&self.documents, &vec![true; self.documents.len()])?;
        let hits = found
            .iter()
            .map(|spans| spans.iter().map(Vec::len).collect())
            .collect();
        let mut trial = Trial { fit, linter, hits };

        let rules = trial.linter.rules().zip(&trial.hits);
        trial.fit.weights = (rules.filter(|(rule, _)| rule.is_calibrated))
            .map(|(rule, hits)| (rule.id.clone(), self.weight(rule, hits, chosen)))
            .collect();
        trial.fit.limit = self.limit(&trial, chosen);
        Ok(trial)
    }

    fn weight(&self, rule: &Rule, hits: &[usize], chosen: &[usize]) -> f64 {
        let [human, modern, model] = self.means(chosen, |index| {
            score::density(hits[index], self.documents[index].words)
        });
        let ratio = (model + SMOOTHING) / (human.max(modern) + SMOOTHING);
        let weight = if ratio < LEAST_RATIO {
            0.0
        } else {
            ratio.ln().min(HEAVIEST)
        };
        let is_forbidden = rule.level == Level::Error && rule.allowance.threshold == 0;
        let least = if is_forbidden {
            LIGHTEST_FORBIDDEN
        } else {
            0.0
        };
        to_tenths(weight.max(least))
    }

    fn limit(&self, trial: &Trial, chosen: &[usize]) -> f64 {
        let scores = |of_models: bool| {
            let group = chosen
                .iter()
                .filter(move |&&index| (self.passages[index].origin == Origin::Model) == of_models);
            group.map(|&index| self.verdict(trial, index).score)
        };
        let human = quantile(scores(false), HUMAN_QUANTILE);
        let model = quantile(scores(true), MODEL_QUANTILE);
        to_tenths(human.midpoint(model).max(human))
    }

    fn verdict(&self, trial: &Trial, index: usize) -> Verdict {
        let words = self.documents[index].words;
        let (mut score, mut fails) = (0.0, false);
        for (rule, hits) in trial.linter.rules().zip(&trial.hits) {
            score += trial.fit.weight(&rule.id) * score::density(hits[index], words);
            fails |= rule.level == Level::Error && hits[index] > rule.allowance.hits_in(words);
        }
        Verdict {
            origin: self.passages[index].origin,
            score,
            fails: fails || score > score::limit(trial.fit.limit, words),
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

    fn rates(&self, trial: &Trial, all: &[usize]) -> Vec<Rates> {
        let rates = trial.linter.rules().zip(&trial.hits).map(|(rule, hits)| {
            let rate =
                |index: usize| 10_000.0 * hits[index] as f64 / self.documents[index].words as f64;
            let [human, human_modern, model] = self.means(all, rate).map(score::rounded);
            Rates {
                rule_id: rule.id.clone(),
                human,
                human_modern,
                model,
                weight: trial.fit.weight(&rule.id),
            }
        });
        rates.collect()
    }
}

fn to_tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
