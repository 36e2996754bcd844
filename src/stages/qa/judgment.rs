//! What the judges say after the first read (notes on parts, Stage B, the skeptics' ballots),
//! and the checks that a reply must pass before it is believed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::profile::Assertion;
use crate::prompt::Problems;
use crate::text::Quotes;

pub const SKEPTICS: usize = 3;

/// A reader's notes on one part of a work that is too long for one prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PartSummary {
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
pub struct QaAudit {
    /// One sentence: the human pressure.
    pub pressure: String,
    /// One sentence: the device or mechanism.
    pub mechanism: String,
    pub proxy_capture: Ruling,
    /// What is intended or promised, and is not in the text.
    pub intended_only: Vec<String>,
    pub evidence_boundary: Ruling,
    pub voice: Ruling,
    /// One for each listed assertion.
    pub assertions: Vec<Asserted>,
    pub real_people: Vec<Suspicion>,
    pub lesson: OfferedLesson,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    pub quote: String,
    pub reason: String,
    pub verdict: Grade,
    #[serde(default)]
    pub repair: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Pass,
    #[default]
    Borderline,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Asserted {
    pub id: String,
    #[serde(flatten)]
    pub ruling: Ruling,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OfferedLesson {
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
    pub corpses: Vec<CorpseSighting>,
    pub recognition: AxisVote,
    pub necessity: AxisVote,
    pub evidence_boundary: AxisVote,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CorpseSighting {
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
pub struct AxisVote {
    pub quote: String,
    pub reason: String,
    pub vote: YesNo,
    #[serde(default)]
    pub counter_move: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum YesNo {
    Yes,
    #[default]
    Borderline,
    No,
}

/// The questions on which a skeptic votes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Axis {
    Recognition,
    Necessity,
    EvidenceBoundary,
}

displayed_as_stored!(Corpse, YesNo);

impl PartSummary {
    /// Returns how many invented quotes were dropped.
    pub fn check(&mut self, quotes: &Quotes) -> Result<usize, Problems> {
        let mut problems = Problems::default();
        require_text("summary", &self.summary, &mut problems);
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
        check_suspicions(&self.real_people, quotes, &mut problems);
        problems.check().map(|()| dropped)
    }
}

impl QaAudit {
    pub fn check(&mut self, assertions: &[Assertion], quotes: &Quotes) -> Result<(), Problems> {
        let mut problems = Problems::default();
        require_text("pressure", &self.pressure, &mut problems);
        require_text("mechanism", &self.mechanism, &mut problems);
        self.assertions
            .retain(|ruled| assertions.iter().any(|asked| asked.id == ruled.id));
        for Assertion { id, .. } in assertions {
            let rulings = self.assertions.iter().filter(|ruled| ruled.id == *id);
            if rulings.count() != 1 {
                problems.push(format!(
                    "`assertions` needs exactly one entry with the id `{id}`."
                ));
            }
        }
        for (name, ruling) in self.rulings() {
            ruling.check(name, quotes, &mut problems);
        }
        check_suspicions(&self.real_people, quotes, &mut problems);
        problems.check()
    }

    pub fn rulings(&self) -> impl Iterator<Item = (&str, &Ruling)> {
        let fixed = [
            ("proxy_capture", &self.proxy_capture),
            ("evidence_boundary", &self.evidence_boundary),
            ("voice", &self.voice),
        ];
        let asserted = self
            .assertions
            .iter()
            .map(|ruled| (ruled.id.as_str(), &ruled.ruling));
        fixed.into_iter().chain(asserted)
    }
}

impl Ruling {
    pub fn check(&self, name: &str, quotes: &Quotes, problems: &mut Problems) {
        require_quote(name, &self.quote, quotes, problems);
        require_text(&format!("{name}.reason"), &self.reason, problems);
        if self.verdict == Grade::Fail && !is_given(self.repair.as_deref()) {
            problems.push(format!("`{name}` fails, so it needs a `repair`."));
        }
    }
}

impl Ballot {
    /// Returns how many sightings were dropped for an invented quote.
    pub fn check(&mut self, quotes: &Quotes) -> Result<usize, Problems> {
        let mut problems = Problems::default();
        for axis in Axis::iter() {
            let (name, vote) = (axis.to_string(), self.on(axis));
            require_quote(&name, &vote.quote, quotes, &mut problems);
            require_text(&format!("{name}.reason"), &vote.reason, &mut problems);
            if vote.vote == YesNo::No && !is_given(vote.counter_move.as_deref()) {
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

    pub fn on(&self, axis: Axis) -> &AxisVote {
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

fn require_text(field: &str, words: &str, problems: &mut Problems) {
    if words.trim().is_empty() {
        problems.push(format!("`{field}` is empty."));
    }
}

fn require_quote(field: &str, quote: &str, quotes: &Quotes, problems: &mut Problems) {
    if !is_evidence(quote, quotes) {
        problems.push(format!(
            "The quote for `{field}` is not in the text. Copy one unbroken passage of it exactly."
        ));
    }
}

fn check_suspicions(people: &[Suspicion], quotes: &Quotes, problems: &mut Problems) {
    for (index, suspicion) in people.iter().enumerate() {
        let field = format!("real_people[{index}]");
        require_quote(&field, &suspicion.quote, quotes, problems);
    }
}
