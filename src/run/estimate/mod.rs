//! A forecast of the calls, tokens and cost of the rest of a book.
//!
//! The steps that are left are counted three times: for a smooth book, a usual one and a rough one.

mod forecast;
mod remaining;
mod scenario;

use std::collections::BTreeMap;

use self::forecast::{Forecast, Sum};
pub use self::remaining::{Intent, Remaining};
use self::scenario::{ROUGH, SMOOTH, USUAL};
use super::Models;
use super::spend::Tally;
use crate::book::Role;
use crate::provider::Usage;
use crate::task::Windows;

pub struct Estimator<'a> {
    pub models: &'a Models,
}

impl Estimator<'_> {
    /// The low end, the likely figure and the high end, for each role.
    pub fn range(&self, remaining: &Remaining) -> [BTreeMap<Role, Tally>; 3] {
        [&SMOOTH, &USUAL, &ROUGH].map(|scenario| {
            let sums = Forecast::of(remaining, scenario, &|role| self.window(role));
            let tally = |(role, sum)| (role, self.tally(role, &sum));
            sums.into_iter().map(tally).collect()
        })
    }

    fn tally(&self, role: Role, sum: &Sum) -> Tally {
        let usage = Usage {
            cached_tokens: sum.cached as u64,
            ..Usage::uncached(sum.input as u64, sum.output as u64)
        };
        let price = self.models.price_for(role);
        let calls = sum.calls.round() as u64;
        Tally {
            calls,
            usage,
            cost: price.map(|price| price.of(usage)).unwrap_or_default(),
            unpriced_calls: if price.is_some() { 0 } else { calls },
            estimated_calls: calls,
        }
    }

    fn window(&self, role: Role) -> f64 {
        let window =
            (self.models.by_role.get(&role).map(|model| model.window)).or(self.models.window);
        window.map_or(Windows::default().default as f64, |window| window as f64)
    }
}
