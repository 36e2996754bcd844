//! The forecast for the rest of a book.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::book::{Effort, Project, Role};
use crate::error::Result;
use crate::provider::Money;
use crate::run::estimate::{Estimator, Intent, Remaining};
use crate::run::spend::Tally;

#[derive(Serialize)]
pub struct Estimate {
    pub effort: Effort,
    #[serde(flatten)]
    pub total: Amounts,
    pub by_role: BTreeMap<Role, Amounts>,
}

#[derive(Serialize)]
pub struct Amounts {
    pub calls: Range<u64>,
    pub input_tokens: Range<u64>,
    pub output_tokens: Range<u64>,
    /// `None` unless every call has a price.
    pub cost: Option<Range<Money>>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Range<T> {
    pub low: T,
    pub likely: T,
    pub high: T,
}

impl Project {
    /// `target_words` is the length of the book that would be started if there is none.
    pub(crate) fn estimate(
        &self,
        estimator: &Estimator,
        target_words: usize,
        intent: &Intent,
    ) -> Result<Estimate> {
        let remaining = match self.exists() {
            true => self.read(|book| Remaining::of(book, intent))?,
            false => {
                let effort = intent.effort.unwrap_or(estimator.models.usual_effort());
                let seed = intent.premise.as_deref().unwrap_or_default();
                Remaining::of_new_book(target_words, effort, seed, &intent.options)
            }
        };
        let range = estimator.range(&remaining);
        let [.., high] = &range;
        let by_role = high.keys().map(|role| {
            let own = |all: &BTreeMap<Role, Tally>| all.get(role).copied().unwrap_or_default();
            (*role, Amounts::of(range.each_ref().map(own)))
        });
        let sum =
            |all: &BTreeMap<_, Tally>| all.values().copied().fold(Tally::default(), Tally::plus);
        Ok(Estimate {
            effort: remaining.effort,
            total: Amounts::of(range.each_ref().map(sum)),
            by_role: by_role.collect(),
        })
    }
}

impl Amounts {
    fn of(range: [Tally; 3]) -> Self {
        let is_priced = range.iter().all(|tally| tally.unpriced_calls == 0);
        Self {
            calls: range.map(|tally| tally.calls).into(),
            input_tokens: range.map(|tally| tally.usage.input_tokens).into(),
            output_tokens: range.map(|tally| tally.usage.output_tokens).into(),
            cost: is_priced.then(|| range.map(|tally| tally.cost).into()),
        }
    }
}

impl<T> From<[T; 3]> for Range<T> {
    fn from([low, likely, high]: [T; 3]) -> Self {
        Self { low, likely, high }
    }
}
