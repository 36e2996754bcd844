//! Tokens, prices and money.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Whole millionths of a dollar, so that a total does not depend on the order of its terms.
/// It is written as dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Money(u64);

impl Money {
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl From<f64> for Money {
    fn from(dollars: f64) -> Self {
        Self((dollars * 1e6).round() as u64)
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> Self {
        money.0 as f64 / 1e6
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let places = if (1..10_000).contains(&self.0) { 4 } else { 2 };
        write!(formatter, "${:.places$}", f64::from(*self))
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        dollars(text).map(Self::from)
    }
}

fn dollars(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_start_matches('$').parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or_else(|| "expected dollars, such as 2.50".to_owned())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cached_tokens: u64,
    /// The part of the input that was written to it.
    pub cache_write_tokens: u64,
    /// The reply, and any reasoning behind it.
    pub output_tokens: u64,
}

impl Usage {
    pub fn uncached(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens,
            output_tokens,
            ..Self::default()
        }
    }

    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            cached_tokens: self.cached_tokens.saturating_add(other.cached_tokens),
            cache_write_tokens: (self.cache_write_tokens).saturating_add(other.cache_write_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

/// What vendors that charge for a cache write add to the input price.
const CACHE_WRITE_MARKUP: f64 = 1.25;

/// Dollars for a million tokens, written `IN,OUT` or `IN,OUT,CACHED`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For input read from the cache. When unknown it is charged in full, which errs high.
    pub cached: Option<f64>,
}

impl Price {
    pub const FREE: Self = Self {
        input: 0.0,
        output: 0.0,
        cached: None,
    };

    pub fn of(self, usage: Usage) -> Money {
        let (read, written) = (usage.cached_tokens, usage.cache_write_tokens);
        let fresh = (usage.input_tokens).saturating_sub(read.saturating_add(written));
        let millionths = fresh as f64 * self.input
            + read as f64 * self.cached.unwrap_or(self.input)
            + written as f64 * self.input * CACHE_WRITE_MARKUP
            + usage.output_tokens as f64 * self.output;
        Money(millionths.round() as u64)
    }
}

impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Result<Vec<f64>, String> = text.split(',').map(dollars).collect();
        match parts.as_deref() {
            Ok(&[input, output, ref cached @ ..]) if cached.len() < 2 => Ok(Self {
                input,
                output,
                cached: cached.first().copied(),
            }),
            _ => Err("expected IN,OUT in dollars for a million tokens, such as 2,10".to_owned()),
        }
    }
}

stored_as_parsed!(Price);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_the_input_is_charged_once_at_its_own_rate() {
        let usage = Usage {
            input_tokens: 1_000_000,
            cached_tokens: 500_000,
            cache_write_tokens: 100_000,
            output_tokens: 200_000,
        };
        let cost = |price: &str| price.parse::<Price>().unwrap().of(usage).to_string();
        assert_eq!(cost("2,10,0.2"), "$3.15");
        assert_eq!(cost("$2, $10"), "$4.05");
    }

    #[test]
    fn a_price_that_would_disarm_a_cap_is_refused() {
        for text in ["", "2", "2,", "-1,2", "NaN,1", "inf,1", "1,2,3,4", "a,b"] {
            assert!(text.parse::<Price>().is_err(), "{text}");
        }
    }
}
