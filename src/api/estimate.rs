//! The forecast for the rest of a book.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::book::{Project, Role};
use crate::error::Result;
use crate::provider::Money;
use crate::run::estimate::{Estimator, Remaining};
use crate::run::spend::Tally;

#[derive(Serialize)]
pub struct Estimate {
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
    pub high: T,
}

impl Project {
    /// `target_words` is the length of the book that would be started if there is none.
    pub(crate) fn estimate(&self, estimator: &Estimator, target_words: usize) -> Result<Estimate> {
        let remaining = match self.exists() {
            true => self.read(Remaining::of)?,
            false => Remaining::of_new_book(target_words),
        };
        let [low, high] = estimator.range(&remaining);
        let sum =
            |end: &BTreeMap<_, Tally>| end.values().copied().fold(Tally::default(), Tally::plus);
        let by_role = high.iter().map(|(role, high)| {
            let low = low.get(role).copied().unwrap_or_default();
            (*role, Amounts::between(low, *high))
        });
        Ok(Estimate {
            total: Amounts::between(sum(&low), sum(&high)),
            by_role: by_role.collect(),
        })
    }
}

impl Amounts {
    fn between(low: Tally, high: Tally) -> Self {
        let range = |amount: fn(Tally) -> u64| Range {
            low: amount(low),
            high: amount(high),
        };
        let is_priced = low.unpriced_calls == 0 && high.unpriced_calls == 0;
        Self {
            calls: range(|end| end.calls),
            input_tokens: range(|end| end.usage.input_tokens),
            output_tokens: range(|end| end.usage.output_tokens),
            cost: is_priced.then_some(Range {
                low: low.cost,
                high: high.cost,
            }),
        }
    }
}
