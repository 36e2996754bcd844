//! Everything that a verdict rests on, gathered in one value.

use serde::{Deserialize, Serialize};

use super::bracket::SealedRead;
use super::holds::HumanHold;
use super::judgment::{Ballot, QaAudit, Ruling, SKEPTICS};
use super::measure::Measurement;
use super::objections::Objection;
use super::profile::QaProfile;
use super::subject::SubjectText;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct QaEvidence {
    /// What is empty, or only a placeholder.
    pub unwritten: Vec<String>,
    /// A lone file has no pipeline behind it.
    pub integrity: Option<Integrity>,
    pub measurements: Vec<Measurement>,
    /// The profile cannot ship without controls, and there are none.
    pub lacks_controls: bool,
    pub first_read: BlindState,
    pub audit: Option<QaAudit>,
    pub ballots: Vec<Ballot>,
    /// The blind read of a sample, which tests a judge who has never said no.
    pub tripwire: Option<BlindState>,
    pub holds: Vec<HumanHold>,
    pub overrides: Vec<Override>,
    pub repairs_spent: usize,
    /// Objections that concern a whole run, and no one text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_run: Vec<Objection>,
    /// Whether the pairs of a run differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variety: Option<Ruling>,
}

/// A blind read and its one possible re-run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum BlindState {
    NotAsked,
    #[default]
    Awaited,
    Read {
        #[serde(flatten)]
        sealed: Box<SealedRead>,
        /// An earlier ranking put the decoy above a control.
        rerun: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Integrity {
    /// The paths of what the pipeline should have left, and did not.
    pub missing: Vec<String>,
    pub thread: Thread,
}

/// Whether the frozen block headed the writing prompts on record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub prompts: usize,
    /// The tasks that were written without it.
    pub lost: Vec<String>,
    /// How many different blocks were used. An author may change it, so this only informs.
    pub versions: usize,
}

/// A person's decision to let findings stand on one text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Override {
    pub why: String,
    pub lifted: Vec<String>,
}

impl QaEvidence {
    /// What can be known of a work with no judge.
    pub fn measured(
        profile: &QaProfile,
        work: &SubjectText,
        measurements: Vec<Measurement>,
    ) -> Self {
        Self {
            unwritten: work.unwritten.clone(),
            measurements,
            first_read: match profile.first_read {
                Some(_) => BlindState::Awaited,
                None => BlindState::NotAsked,
            },
            ..Self::default()
        }
    }

    pub fn is_judged(&self) -> bool {
        self.first_read != BlindState::Awaited
            && self.audit.is_some()
            && self.ballots.len() == SKEPTICS
            && self.tripwire != Some(BlindState::Awaited)
    }

    pub fn missing(&self) -> &[String] {
        self.integrity
            .as_ref()
            .map_or(&[], |integrity| &integrity.missing)
    }
}

impl BlindState {
    pub fn sealed(&self) -> Option<&SealedRead> {
        match self {
            Self::Read { sealed, .. } => Some(sealed),
            Self::NotAsked | Self::Awaited => None,
        }
    }
}
