//! The caps on a book's cost and tokens. A call is made only if its worst case fits under them.

use std::fmt;
use std::sync::{Condvar, Mutex, PoisonError};

use super::Models;
use super::spend::Tally;
use crate::error::{Error, Result};
use crate::provider::Money;
use crate::storage::locked;

/// Both count all that the book has used, so that repeating a command never doubles the bill.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caps {
    pub cost: Option<Money>,
    pub tokens: Option<u64>,
}

/// The cap that a call would not fit under, and the least that it would have to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    Cost { cap: Money, needed: Money },
    Tokens { cap: u64, needed: u64 },
}

impl fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (flag, cap, needed) = match self {
            Self::Cost { cap, needed } => ("--max-cost", cap.to_string(), needed.to_string()),
            Self::Tokens { cap, needed } => {
                ("--max-tokens", cap.to_string(), format!("{needed} tokens"))
            }
        };
        write!(
            formatter,
            "The next call could take the book's total to {needed}, past {flag} {cap}."
        )
    }
}

impl Caps {
    pub fn check_prices(self, models: &Models) -> Result<()> {
        match models.by_role.values().find(|model| model.price.is_none()) {
            Some(model) if self.cost.is_some() => Err(Error::usage(
                format!(
                    "--max-cost cannot be kept, because {} has no price",
                    model.label
                ),
                "Pass `--price IN,OUT` in dollars for a million tokens (for a named provider, set \
                 `price` in its entry), or cap tokens with `--max-tokens`.",
            )),
            _ => Ok(()),
        }
    }

    fn shortfall(self, total: Tally) -> Option<Shortfall> {
        let (cost, tokens) = (total.cost, total.usage.total());
        let over_cost = self.cost.filter(|cap| cost > *cap);
        let over_tokens = self.tokens.filter(|cap| tokens > *cap);
        (over_cost.map(|cap| Shortfall::Cost { cap, needed: cost })).or(over_tokens.map(|cap| {
            Shortfall::Tokens {
                cap,
                needed: tokens,
            }
        }))
    }
}

pub(super) struct Budget {
    caps: Caps,
    account: Mutex<Account>,
    released: Condvar,
}

struct Account {
    spent: Tally,
    /// The worst cases of the calls that are out.
    held: Vec<Tally>,
}

impl Account {
    fn at_worst(&self) -> Tally {
        self.held.iter().copied().fold(self.spent, Tally::plus)
    }
}

/// Room kept for one call, until this is dropped.
pub(super) struct Hold<'a> {
    budget: &'a Budget,
    worst: Tally,
}

impl Budget {
    pub fn new(caps: Caps, spent: Tally) -> Self {
        let account = Mutex::new(Account {
            spent,
            held: Vec::new(),
        });
        Self {
            caps,
            account,
            released: Condvar::new(),
        }
    }

    pub fn spent(&self) -> Tally {
        locked(&self.account).spent
    }

    /// Waits for calls that are out, if only their worst cases stand in the way.
    pub fn hold(&self, worst: Tally) -> Result<Hold<'_>, Shortfall> {
        let mut account = locked(&self.account);
        loop {
            match self.caps.shortfall(account.at_worst().plus(worst)) {
                None => break,
                Some(shortfall) if account.held.is_empty() => return Err(shortfall),
                Some(_) => {
                    account = self
                        .released
                        .wait(account)
                        .unwrap_or_else(PoisonError::into_inner)
                }
            }
        }
        account.held.push(worst);
        Ok(Hold {
            budget: self,
            worst,
        })
    }
}

impl Hold<'_> {
    pub fn pay(&self, actual: Tally) {
        let mut account = locked(&self.budget.account);
        account.spent = account.spent.plus(actual);
    }

    /// Whether the room that is kept is still under the caps, after all that has been paid.
    pub fn still_fits(&self) -> bool {
        let total = locked(&self.budget.account).at_worst();
        self.budget.caps.shortfall(total).is_none()
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let held = &mut locked(&self.budget.account).held;
        if let Some(index) = held.iter().position(|each| *each == self.worst) {
            held.swap_remove(index);
        }
        self.budget.released.notify_all();
    }
}
