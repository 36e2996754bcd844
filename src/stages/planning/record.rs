//! The little that planning must remember beyond its pages.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::book::state::Phase;
use crate::book::{Book, chapter_list};
use crate::error::Result;
use crate::stages::context::outline::Entry;
use crate::text::Fingerprint;

const PATH: &str = ".novel/planning.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Planning {
    /// How many chapters the outline is to have, so that an unfinished one is known as such.
    pub chapters: Option<u32>,
    /// The phases that have used their one chance to send the treatment back.
    pub sent_back_by: Vec<Phase>,
    /// Why the treatment is waiting to be revised.
    pub objections: Vec<String>,
    /// What happens in each run of chapters of a long book.
    pub sequences: Vec<Sequence>,
    /// How likely each concept was said to be, in order. It is kept off their pages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub concept_probabilities: Vec<f64>,
    /// The title, if a model gave it to a book that has other concepts to fall back on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The treatment as a model wrote it, unless the author had begun it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub treatment: Option<Fingerprint>,
    /// The same for each entry of the outline, by chapter.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub entries: BTreeMap<u32, Fingerprint>,
    #[serde(skip_serializing_if = "Review::is_unbegun")]
    pub review: Review,
}

/// How far the criticism of the outline has come.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// The findings of each finished reading of the whole outline.
    pub rounds: Vec<Vec<Finding>>,
    /// The last chapter of the reading in hand, or 0 if there is none.
    pub read_to: u32,
    /// What that reading has found so far.
    pub findings: Vec<Finding>,
    pub to_revise: Vec<u32>,
}

impl Review {
    fn is_unbegun(&self) -> bool {
        self.rounds_begun().next().is_none()
    }

    pub fn rounds_begun(&self) -> impl Iterator<Item = &Vec<Finding>> {
        let in_hand = (self.read_to > 0).then_some(&self.findings);
        self.rounds.iter().chain(in_hand)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    fault: Fault,
    pub quote: String,
    /// What it costs the reader, in a sentence.
    problem: String,
    fix: String,
    pub chapters: Vec<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Fault {
    PromiseUnkept,
    PassiveEnding,
    FlatEscalation,
    SaggingMiddle,
    WeakHook,
    UnpaidSetup,
    RepeatedShape,
    SingleTrack,
    PloddingTime,
    ThemeExplained,
    Implausible,
}

displayed_as_stored!(Fault);

impl Finding {
    pub fn line(&self) -> String {
        let chapters = chapter_list(&self.chapters);
        format!(
            "**{}** ({chapters}), at “{}”: {} Fix: {}",
            self.fault, self.quote, self.problem, self.fix
        )
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sequence {
    pub first: u32,
    pub last: u32,
    pub story: String,
}

impl Planning {
    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(PATH)
    }

    /// Whether the entry stands as a model wrote it.
    pub fn wrote(&self, entry: &Entry) -> bool {
        self.entries.get(&entry.number) == Some(&Fingerprint::of(&entry.text))
    }

    pub fn amend(book: &mut Book, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(PATH, change)
    }
}
