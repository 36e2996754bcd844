//! Faults that several chapters share, and the place in the book's plans where each begins.

use std::collections::BTreeMap;
use std::sync::Arc;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::evaluation::Evaluation;
use super::pattern::Pattern;
use super::policy::Policy;
use super::score::Dimension;
use super::state::GateState;
use crate::book::Book;
use crate::error::Result;
use crate::text::Fingerprint;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum ChapterFault {
    /// Scored under the floor.
    #[display("Weak {_0}")]
    Dimension(Dimension),
    Pattern(Pattern),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultSpread {
    /// Three chapters or more.
    Systemic,
    Watch,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultSource {
    AntiPatterns,
    VoiceBank,
    Characters,
    Outline,
}

displayed_as_stored!(FaultSpread, FaultSource);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SharedFault {
    #[serde(flatten)]
    pub fault: ChapterFault,
    pub name: String,
    pub level: FaultSpread,
    pub chapters: Vec<u32>,
    pub source: FaultSource,
    pub mended_at_source: bool,
}

/// What the gate has done for the book as a whole.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchRecord {
    /// The faults that have been mended at their source.
    pub faults: Vec<ChapterFault>,
    /// The hash of the last batch report.
    pub reported: Fingerprint,
}

impl BatchRecord {
    const PATH: &str = ".novel/gate-batch.json";

    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(Self::PATH)
    }

    pub fn amend(book: &mut Book, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(Self::PATH, change)
    }
}

/// The faults in each chapter's latest evaluation.
pub fn faults(book: &Book) -> Result<Vec<SharedFault>> {
    let (states, record) = (GateState::all(book)?, BatchRecord::of(book)?);
    let latest = (states.iter()).filter_map(|state| Some((state.chapter, state.evaluation()?)));
    Ok(detect(latest, &Policy::of(book)?, &record.faults))
}

/// The widest faults come first.
pub fn detect<'e>(
    chapters: impl IntoIterator<Item = (u32, &'e Evaluation)>,
    policy: &Policy,
    mended: &[ChapterFault],
) -> Vec<SharedFault> {
    let mut found: BTreeMap<ChapterFault, Vec<u32>> = BTreeMap::new();
    for (number, evaluation) in chapters {
        let weak = evaluation.reading.under(policy.limits.genesis_floor);
        let faults = (weak.map(|scored| ChapterFault::Dimension(scored.name.clone())))
            .chain(evaluation.patterns().into_keys().map(ChapterFault::Pattern));
        faults.for_each(|fault| found.entry(fault).or_default().push(number));
    }
    let mut shared: Vec<SharedFault> = (found.into_iter())
        .map(|(fault, chapters)| SharedFault {
            name: fault.to_string(),
            level: match chapters.len() {
                1 => FaultSpread::Local,
                2 => FaultSpread::Watch,
                _ => FaultSpread::Systemic,
            },
            source: fault.source(),
            mended_at_source: mended.contains(&fault),
            fault,
            chapters,
        })
        .collect();
    shared.sort_by_key(|fault| std::cmp::Reverse(fault.chapters.len()));
    shared
}

impl SharedFault {
    pub fn is_systemic(&self) -> bool {
        self.level == FaultSpread::Systemic
    }

    /// The fix at its source, and whether that has been made.
    pub fn remedy(&self) -> String {
        let action = match self.source {
            FaultSource::AntiPatterns => {
                "add it to the book's anti-patterns, which every later writing prompt carries"
            }
            FaultSource::VoiceBank => "sharpen the voice definition in voice-bank/",
            FaultSource::Characters => "deepen the files of the characters concerned",
            FaultSource::Outline => "amend these chapters' entries in the outline",
        };
        match self.mended_at_source {
            true => format!("Done: {action}."),
            false => format!("To do: {action}."),
        }
    }
}

impl ChapterFault {
    pub fn source(&self) -> FaultSource {
        match self {
            Self::Pattern(pattern) if pattern.is_planned() => FaultSource::Outline,
            Self::Pattern(_) => FaultSource::AntiPatterns,
            Self::Dimension(Dimension::ProseVoice) => FaultSource::VoiceBank,
            Self::Dimension(Dimension::Characters) => FaultSource::Characters,
            Self::Dimension(_) => FaultSource::Outline,
        }
    }

    /// What one evaluation says of this fault, without its score.
    pub fn evidence(&self, evaluation: &Evaluation) -> Option<String> {
        Some(match self {
            Self::Dimension(name) => {
                let scored = evaluation.reading.dimension(name)?;
                format!("{} \"{}\"", scored.reason, scored.place.quote)
            }
            Self::Pattern(it) => format!("\"{}\"", evaluation.places_of(*it).first()?.quote),
        })
    }
}
