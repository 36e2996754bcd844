//! Faults that several chapters share, and the place in the book's plans where each begins.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::evaluation::Evaluation;
use super::pattern::Pattern;
use super::policy::Policy;
use super::score::Dimension;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// Scored under the floor.
    Dimension(Dimension),
    Pattern(Pattern),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Spread {
    /// Three chapters or more.
    Systemic,
    Watch,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    AntiPatterns,
    VoiceBank,
    Characters,
    Outline,
}

displayed_as_stored!(Spread, Source);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub fault: Fault,
    pub name: String,
    pub level: Spread,
    pub chapters: Vec<u32>,
    pub source: Source,
}

/// Takes each chapter's latest evaluation. The widest faults come first.
pub fn detect<'e>(
    chapters: impl IntoIterator<Item = (u32, &'e Evaluation)>,
    policy: &Policy,
) -> Vec<Finding> {
    let mut found: BTreeMap<Fault, Vec<u32>> = BTreeMap::new();
    for (number, evaluation) in chapters {
        let weak = evaluation.reading.under(policy.limits.genesis_floor);
        let faults = (weak.map(|mark| Fault::Dimension(mark.name.clone())))
            .chain(evaluation.patterns().into_keys().map(Fault::Pattern));
        faults.for_each(|fault| found.entry(fault).or_default().push(number));
    }
    let mut findings: Vec<Finding> = (found.into_iter())
        .map(|(fault, chapters)| Finding {
            name: fault.to_string(),
            level: match chapters.len() {
                1 => Spread::Local,
                2 => Spread::Watch,
                _ => Spread::Systemic,
            },
            source: fault.source(),
            fault,
            chapters,
        })
        .collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.chapters.len()));
    findings
}

impl Fault {
    pub fn source(&self) -> Source {
        match self {
            Self::Pattern(pattern) if pattern.is_planned() => Source::Outline,
            Self::Pattern(_) => Source::AntiPatterns,
            Self::Dimension(Dimension::ProseVoice) => Source::VoiceBank,
            Self::Dimension(Dimension::Characters) => Source::Characters,
            Self::Dimension(_) => Source::Outline,
        }
    }

    /// What one evaluation says of this fault, without its score.
    pub fn evidence(&self, evaluation: &Evaluation) -> Option<String> {
        let reading = &evaluation.reading;
        match self {
            Self::Dimension(name) => {
                let mark = reading.dimensions.iter().find(|mark| mark.name == *name)?;
                Some(format!("{} \"{}\"", mark.reason, mark.place.quote))
            }
            Self::Pattern(pattern) => {
                let measured = evaluation
                    .measures
                    .excess
                    .get(pattern)
                    .map(|excess| &excess.places);
                let place = reading.patterns.get(pattern).or(measured)?.first()?;
                Some(format!("\"{}\"", place.quote))
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimension(dimension) => write!(f, "Weak {dimension}"),
            Self::Pattern(pattern) => pattern.fmt(f),
        }
    }
}

impl Source {
    pub fn action(self) -> &'static str {
        match self {
            Self::AntiPatterns => {
                "add it to the book's anti-patterns, which every later writing prompt carries"
            }
            Self::VoiceBank => "sharpen the voice definition in voice-bank/",
            Self::Characters => "deepen the files of the characters concerned",
            Self::Outline => "amend these chapters' entries in the outline",
        }
    }
}
