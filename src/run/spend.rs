//! What the book has cost so far, by role and by chapter.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::calls::Calls;
use crate::book::state::chapter_key;
use crate::book::{Book, Role, layout};
use crate::error::{Error, Result};
use crate::provider::{Money, Usage};
use crate::task::Task;

/// Unlike the calls themselves this is meant for git, so that a cap holds on another checkout.
const LEDGER: &str = ".novel/spend.json";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub calls: u64,
    #[serde(flatten)]
    pub usage: Usage,
    /// Of the calls that had a price.
    pub cost: Money,
    pub unpriced_calls: u64,
    /// Calls whose provider gave no count, so that their tokens are estimated.
    pub estimated_calls: u64,
}

impl Tally {
    pub fn cost_in_words(self) -> String {
        match self.unpriced_calls {
            0 => self.cost.to_string(),
            unpriced if unpriced == self.calls => "no price".to_owned(),
            _ => format!("at least {}", self.cost),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            usage: self.usage.plus(other.usage),
            cost: self.cost.plus(other.cost),
            unpriced_calls: self.unpriced_calls.saturating_add(other.unpriced_calls),
            estimated_calls: self.estimated_calls.saturating_add(other.estimated_calls),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spend {
    pub total: Tally,
    pub by_role: BTreeMap<Role, Tally>,
    /// A removed chapter's calls count only in the other two.
    pub by_chapter: BTreeMap<String, Tally>,
}

impl Spend {
    /// In reading order. The keys' own order is that of text, which puts "100" before "11".
    pub fn chapters(&self) -> impl Iterator<Item = (&String, &Tally)> {
        let mut chapters = Vec::from_iter(&self.by_chapter);
        chapters.sort_by_key(|(key, _)| key.len());
        chapters.into_iter()
    }
}

/// If the ledger has been deleted, the total is that of the stored calls.
pub fn of(book: &Book) -> Result<Arc<Spend>> {
    match book.has_record(LEDGER) {
        true => book.record(LEDGER),
        false => from_calls(book).map(Arc::new),
    }
}

fn from_calls(book: &Book) -> Result<Spend> {
    let mut spend = Spend::default();
    for path in book.files_under(".novel/calls", ".json")? {
        spend.total = spend.total.plus(book.record::<Calls>(&path)?.tally());
    }
    Ok(spend)
}

/// Replaces a lost ledger. With no stored calls that would reset the caps, and is refused.
pub fn rebuild(book: &mut Book) -> Result<()> {
    let spend = from_calls(book)?;
    if spend.total.calls == 0 {
        let message = "this record is damaged, and no stored calls show what has been spent";
        let hint = r#"Bring it back from version control, or write in it the dollars spent so far, as in {"total": {"cost": 12.5}}."#;
        return Err(Error::state(message, hint).at(layout::shown(LEDGER)));
    }
    book.write_record(LEDGER, &spend)
}

/// Files each chapter's tally under the number that `new` gives it, if any.
pub fn renumber(book: &mut Book, new: impl Fn(u32) -> Option<u32>) -> Result<()> {
    if of(book)?.by_chapter.is_empty() {
        return Ok(());
    }
    book.amend_record(LEDGER, |spend: &mut Spend| {
        for (old, tally) in std::mem::take(&mut spend.by_chapter) {
            if let Some(number) = old.parse().ok().and_then(&new) {
                let sum = spend.by_chapter.entry(chapter_key(number)).or_default();
                *sum = sum.plus(tally);
            }
        }
    })
}

/// Must come before the call is stored, or a missing ledger would count it twice.
pub(super) fn add(book: &mut Book, task: &Task, tally: Tally) -> Result<()> {
    let mut spend = Spend::clone(&*of(book)?);
    let role = task.role.map(|role| spend.by_role.entry(role).or_default());
    let chapter = (task.chapter).map(|n| spend.by_chapter.entry(chapter_key(n)).or_default());
    for sum in [Some(&mut spend.total), role, chapter]
        .into_iter()
        .flatten()
    {
        *sum = sum.plus(tally);
    }
    book.write_record(LEDGER, &spend)
}
