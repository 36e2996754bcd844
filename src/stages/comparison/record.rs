//! Two texts and what the judge said of them, as stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::error::Result;
use crate::text::Fingerprint;

/// A text by its place on the command line. The judge never learns this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    A,
    B,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::A => Self::B,
            Self::B => Self::A,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// Both sides. Empty only where the record is missing.
    pub texts: BTreeMap<Side, Text>,
    /// What both were meant to be: a premise, a genre, or nothing.
    pub brief: String,
    /// Notes on the parts of texts that are too long to read together, by the part's hash.
    pub notes: BTreeMap<Fingerprint, String>,
    /// By the side that was shown first.
    pub readings: BTreeMap<Side, JudgeReading>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Text {
    #[serde(flatten)]
    pub about: About,
    pub prose: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    pub path: String,
    pub words: usize,
    /// What it took to write, where it is a book that keeps receipts.
    pub tokens: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JudgeReading {
    pub criteria: BTreeMap<Criterion, Opinion>,
    #[serde(flatten)]
    pub overall: Opinion,
    pub margin: Margin,
    /// The passage of each side that weighed most.
    pub quotes: BTreeMap<Side, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opinion {
    pub preferred: Option<Side>,
    pub reason: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    #[strum(to_string = "Wanting to read on")]
    ReadOn,
    Characters,
    #[strum(to_string = "Plot and ending")]
    Plot,
    Freshness,
    Prose,
    #[strum(to_string = "Keeping its promise")]
    Promise,
    Consistency,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Margin {
    Slight,
    Clear,
    Strong,
}

displayed_as_stored!(Margin);

fn path(id: &str) -> String {
    format!(".novel/comparisons/{id}.json")
}

impl Comparison {
    pub fn of(book: &Book, id: &str) -> Result<Arc<Self>> {
        book.record(&path(id))
    }

    /// Stores it, and returns its id. What was said of the same texts before stands, unless `again`.
    pub fn begin(mut self, book: &mut Book, again: bool) -> Result<String> {
        let id = self.id();
        if !again {
            let earlier = Self::of(book, &id)?;
            (self.notes, self.readings) = (earlier.notes.clone(), earlier.readings.clone());
        }
        book.write_record(&path(&id), &self)?;
        Ok(id)
    }

    pub fn amend(&self, book: &mut Book, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&path(&self.id()), change)
    }

    pub fn prose(&self, side: Side) -> &str {
        self.texts.get(&side).map_or("", |text| &text.prose)
    }

    /// The side that each reading shows first. The texts decide, so a task's name gives nothing away.
    pub fn orders(&self) -> [Side; 2] {
        let mut sides = [Side::A, Side::B];
        sides.sort_by_key(|side| Fingerprint::of(self.prose(*side)));
        sides
    }

    fn id(&self) -> String {
        let inputs = [self.prose(Side::A), self.prose(Side::B), &self.brief];
        format!("{:016x}", Fingerprint::of(&inputs.join("\0")).seed())
    }
}
