//! The caps on a book's cost and tokens. A call is made only if its worst case fits under them.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use derive_more::Display;

use super::Models;
use super::RunStatus;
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
#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[display("The next call could take the book's total to {_variant}.")]
pub enum Shortfall {
    #[display("{needed}, past --max-cost {cap}")]
    Cost { cap: Money, needed: Money },
    #[display("{needed} tokens, past --max-tokens {cap}")]
    Tokens { cap: u64, needed: u64 },
}

impl Shortfall {
    pub(super) fn status(self) -> RunStatus {
        match self {
            Self::Cost { .. } => RunStatus::MaxCost,
            Self::Tokens { .. } => RunStatus::MaxTokens,
        }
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
    reserved: Vec<Tally>,
}

/// Room kept under the caps for one call, until this is dropped.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    worst: Tally,
    /// False once a renewal has failed.
    is_held: AtomicBool,
}

impl Budget {
    pub fn new(caps: Caps, spent: Tally) -> Self {
        let account = Mutex::new(Account {
            spent,
            reserved: Vec::new(),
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

    /// Reserves the worst case of about the largest of `output_caps` that the book can afford.
    pub fn reserve_largest(
        &self,
        output_caps: RangeInclusive<u64>,
        worst_case: impl Fn(u64) -> Tally,
    ) -> Result<(u64, Reservation<'_>), Shortfall> {
        let (least, mut cap) = output_caps.into_inner();
        while let Err(shortfall) = self.reserve(worst_case(cap)) {
            if cap <= least {
                return Err(shortfall);
            }
            cap = (cap - cap.div_ceil(16)).max(least);
        }
        let reservation = Reservation {
            budget: self,
            worst: worst_case(cap),
            is_held: true.into(),
        };
        Ok((cap, reservation))
    }

    /// Waits for calls that are out, if only their worst cases stand in the way.
    fn reserve(&self, worst: Tally) -> Result<(), Shortfall> {
        let mut account = locked(&self.account);
        loop {
            let at_worst = (account.reserved.iter().copied()).fold(account.spent, Tally::plus);
            match self.caps.shortfall(at_worst.plus(worst)) {
                None => break,
                Some(shortfall) if account.reserved.is_empty() => return Err(shortfall),
                Some(_) => {
                    account = (self.released.wait(account)).unwrap_or_else(PoisonError::into_inner);
                }
            }
        }
        account.reserved.push(worst);
        Ok(())
    }
}

impl Reservation<'_> {
    pub fn pay(&self, actual: Tally) {
        let mut account = locked(&self.budget.account);
        account.spent = account.spent.plus(actual);
    }

    /// Keeps the same room for a retry, if it still fits after all that has been paid.
    pub fn renew(&self) -> Result<(), Shortfall> {
        self.release();
        self.budget.reserve(self.worst)?;
        self.is_held.store(true, Relaxed);
        Ok(())
    }

    fn release(&self) {
        if self.is_held.swap(false, Relaxed) {
            let reserved = &mut locked(&self.budget.account).reserved;
            if let Some(index) = reserved.iter().position(|each| *each == self.worst) {
                reserved.swap_remove(index);
            }
            self.budget.released.notify_all();
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
