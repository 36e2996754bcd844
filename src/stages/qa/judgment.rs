//! What the judges say after the first read (notes on parts, Stage B, the skeptics' ballots),
//! and the checks that a reply must pass before it is believed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profile::Assertion;
use crate::prompt::Problems;
use crate::text::Quotes;

pub const SKEPTICS: usize = 3;

/// A reader's notes on one part of a work that is too long for one sitting.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notes {
    /// What happens and what changes, in at most 50 words.
    pub summary: String,
    /// An exact quotation: the sentence with most life in it.
    pub most_alive: String,
    /// An exact quotation: the sentence with least.
    pub least_alive: String,
    pub real_people: Vec<Suspicion>,
}

/// A figure who may be a real private person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Suspicion {
    pub who: String,
    pub quote: String,
    pub reason: String,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
    IdentifyingDetails,
    NameOnly,
}

/// Stage B.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Audit {
    /// One sentence: the human pressure.
    pub pressure: String,
    /// One sentence: the device or mechanism.
    pub mechanism: String,
    pub proxy_capture: Resolution,
    /// What is intended or promised, and is not in the text.
    pub intended_only: Vec<String>,
    pub evidence_boundary: Resolution,
    pub voice: Resolution,
    /// One for each listed assertion.
    pub assertions: Vec<Asserted>,
    pub real_people: Vec<Suspicion>,
    pub lesson: Lesson,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Resolution {
    pub quote: String,
    pub reason: String,
    pub verdict: Outcome,
    #[serde(default)]
    pub repair: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Pass,
    #[default]
    Borderline,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Asserted {
    pub id: String,
    #[serde(flatten)]
    pub resolution: Resolution,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// Two or three theme tags.
    pub tags: Vec<String>,
    /// Something worth checking next time.
    pub rule: String,
    /// Whether following it could have harmed a strong piece of another kind.
    pub could_harm: bool,
}

/// One skeptic's votes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ballot {
    /// Only those that you found.
    pub corpses: Vec<Sighting>,
    pub recognition: Vote,
    pub necessity: Vote,
    pub evidence_boundary: Vote,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sighting {
    pub corpse: Corpse,
    pub quote: String,
    pub reason: String,
}

/// The named ways in which a competent piece can be dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Corpse {
    OneNote,
    OneSectionCarriesAll,
    UnchangingMotif,
    RepetitionCollapse,
    LatePerson,
    ProxyCapture,
    OffThePage,
    ProofSet,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Vote {
    pub quote: String,
    pub reason: String,
    pub vote: Answer,
    #[serde(default)]
    pub counter_move: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Yes,
    #[default]
    Borderline,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Recognition,
    Necessity,
    EvidenceBoundary,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::Recognition, Self::Necessity, Self::EvidenceBoundary];

    pub fn name(self) -> &'static str {
        match self {
            Self::Recognition => "recognition",
            Self::Necessity => "necessity",
            Self::EvidenceBoundary => "evidence_boundary",
        }
    }
}

impl Notes {
    /// Returns how many invented quotes were dropped.
    pub fn check(&mut self, quotes: &Quotes) -> Result<usize, Problems> {
        let mut problems = Problems::default();
        said("summary", &self.summary, &mut problems);
        let mut dropped = 0;
        for line in [&mut self.most_alive, &mut self.least_alive] {
            if !is_evidence(line, quotes) {
                line.clear();
                dropped += 1;
            }
        }
        if dropped == 2 {
            problems.push("Neither quotation is in the text. Copy each exactly, from one place.");
        }
        suspicions(&self.real_people, quotes, &mut problems);
        problems.check().map(|()| dropped)
    }
}

impl Audit {
    pub fn check(&mut self, assertions: &[Assertion], quotes: &Quotes) -> Result<(), Problems> {
        let mut problems = Problems::default();
        said("pressure", &self.pressure, &mut problems);
        said("mechanism", &self.mechanism, &mut problems);
        self.assertions
            .retain(|ruled| assertions.iter().any(|asked| asked.id == ruled.id));
        for Assertion { id, .. } in assertions {
            if self
                .assertions
                .iter()
                .filter(|ruled| ruled.id == *id)
                .count()
                != 1
            {
                problems.push(format!(
                    "`assertions` needs exactly one entry with the id `{id}`."
                ));
            }
        }
        for (name, resolution) in self.resolutions() {
            quoted(name, &resolution.quote, quotes, &mut problems);
            said(&format!("{name}.reason"), &resolution.reason, &mut problems);
            if resolution.verdict == Outcome::Fail && !is_given(resolution.repair.as_deref()) {
                problems.push(format!("`{name}` fails, so it needs a `repair`."));
            }
        }
        suspicions(&self.real_people, quotes, &mut problems);
        problems.check()
    }

    pub fn resolutions(&self) -> impl Iterator<Item = (&str, &Resolution)> {
        let fixed = [
            ("proxy_capture", &self.proxy_capture),
            ("evidence_boundary", &self.evidence_boundary),
            ("voice", &self.voice),
        ];
        let asserted = self
            .assertions
            .iter()
            .map(|ruled| (ruled.id.as_str(), &ruled.resolution));
        fixed.into_iter().chain(asserted)
    }
}

impl Ballot {
    /// Returns how many sightings were dropped for an invented quote.
    pub fn check(&mut self, quotes: &Quotes) -> Result<usize, Problems> {
        let mut problems = Problems::default();
        for axis in Axis::ALL {
            let (name, vote) = (axis.name(), self.on(axis));
            quoted(name, &vote.quote, quotes, &mut problems);
            said(&format!("{name}.reason"), &vote.reason, &mut problems);
            if vote.vote == Answer::No && !is_given(vote.counter_move.as_deref()) {
                problems.push(format!(
                    "The no on `{name}` needs a `counter_move`: the one change that would win you."
                ));
            }
        }
        let sighted = self.corpses.len();
        self.corpses
            .retain(|sighting| is_evidence(&sighting.quote, quotes));
        problems.check().map(|()| sighted - self.corpses.len())
    }

    pub fn on(&self, axis: Axis) -> &Vote {
        match axis {
            Axis::Recognition => &self.recognition,
            Axis::Necessity => &self.necessity,
            Axis::EvidenceBoundary => &self.evidence_boundary,
        }
    }
}

/// A mark of punctuation is in every text, and shows nothing.
fn is_evidence(quote: &str, quotes: &Quotes) -> bool {
    quote.chars().filter(|c| c.is_alphanumeric()).count() >= 2 && quotes.contains(quote)
}

fn is_given(words: Option<&str>) -> bool {
    let words = words
        .unwrap_or_default()
        .trim()
        .trim_end_matches('.')
        .to_lowercase();
    words.contains(char::is_alphanumeric) && !["none", "null", "n/a"].contains(&words.as_str())
}

fn said(field: &str, words: &str, problems: &mut Problems) {
    if words.trim().is_empty() {
        problems.push(format!("`{field}` is empty."));
    }
}

fn quoted(field: &str, quote: &str, quotes: &Quotes, problems: &mut Problems) {
    if !is_evidence(quote, quotes) {
        problems.push(format!(
            "The quote for `{field}` is not in the text. Copy one unbroken passage of it exactly."
        ));
    }
}

fn suspicions(people: &[Suspicion], quotes: &Quotes, problems: &mut Problems) {
    for (index, suspicion) in people.iter().enumerate() {
        quoted(
            &format!("real_people[{index}]"),
            &suspicion.quote,
            quotes,
            problems,
        );
    }
}
