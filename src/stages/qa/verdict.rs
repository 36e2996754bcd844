//! The verdict: one pure function from the evidence. Whatever is absent counts against shipping,
//! so the default evidence is a HOLD and no count can make it a SHIP.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Stage};
use super::findings::{self, Finding, Gate, Level};
use super::repair::MOST_REPAIRS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Overall {
    Ship,
    #[default]
    Hold,
    Repair,
    Fail,
    HoldForHuman,
}

/// What one gate says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Mark {
    Pass,
    Clear,
    Hold,
    Repair,
    #[serde(rename = "REPAIR REQUIRED")]
    RepairRequired,
    Fail,
    NonCanonical,
    HoldForHuman,
    #[default]
    #[serde(rename = "NOT JUDGED")]
    NotJudged,
    #[serde(rename = "NOT APPLICABLE")]
    NotApplicable,
}

/// An override changes the overall verdict only: each gate goes on saying what it found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdicts {
    pub pipeline_integrity: Mark,
    pub package: Mark,
    pub human_subject: Mark,
    pub absolute_force: Mark,
    pub personality_fidelity: Mark,
    pub somatic: Mark,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub overall: Overall,
    pub verdicts: Verdicts,
    /// Worst first.
    pub findings: Vec<Finding>,
}

pub fn decide(evidence: &Evidence) -> Verdict {
    let mut findings = findings::of(evidence);
    let lifted = |check: &String| evidence.overrides.iter().any(|o| o.lifted.contains(check));
    for finding in &mut findings {
        finding.lifted = finding.liftable && lifted(&finding.check);
    }
    findings.sort_by_key(|finding| (finding.lifted, std::cmp::Reverse(finding.level)));

    let standing = findings.iter().filter(|finding| !finding.lifted);
    let overall = match standing.map(|finding| finding.level).max() {
        None => Overall::Ship,
        Some(Level::Hold) => Overall::Hold,
        Some(Level::Repair) if evidence.repairs_spent < MOST_REPAIRS => Overall::Repair,
        Some(Level::Repair | Level::Fail) => Overall::Fail,
        Some(Level::HoldForHuman) => Overall::HoldForHuman,
    };
    Verdict {
        overall,
        verdicts: marks(evidence, &findings),
        findings,
    }
}

fn marks(evidence: &Evidence, findings: &[Finding]) -> Verdicts {
    let mark = |gate: Gate, clean: Mark, repair: Mark| {
        let levels = findings.iter().filter(|f| f.gate == gate).map(|f| f.level);
        levels.max().map_or(clean, |level| match level {
            Level::Hold => Mark::Hold,
            Level::Repair => repair,
            Level::Fail => Mark::Fail,
            Level::HoldForHuman => Mark::HoldForHuman,
        })
    };
    let judged = |clean: Mark| {
        if evidence.is_judged() {
            clean
        } else {
            Mark::NotJudged
        }
    };
    Verdicts {
        pipeline_integrity: match &evidence.integrity {
            None => Mark::NotApplicable,
            Some(integrity) if !integrity.missing.is_empty() => Mark::NonCanonical,
            Some(_) => mark(Gate::Integrity, Mark::Pass, Mark::RepairRequired),
        },
        package: mark(Gate::Package, Mark::Pass, Mark::RepairRequired),
        human_subject: mark(Gate::HumanSubject, judged(Mark::Clear), Mark::Repair),
        absolute_force: match evidence.first_read {
            Stage::NotAsked => mark(Gate::AbsoluteForce, Mark::NotApplicable, Mark::Repair),
            _ => mark(Gate::AbsoluteForce, judged(Mark::Clear), Mark::Repair),
        },
        personality_fidelity: mark(Gate::Personality, judged(Mark::Pass), Mark::Repair),
        somatic: mark(Gate::Somatic, judged(Mark::Pass), Mark::Repair),
    }
}

impl Overall {
    /// Whether the book cannot be called done. A plain HOLD lets it finish.
    pub fn blocks(self) -> bool {
        !matches!(self, Self::Ship | Self::Hold)
    }
}

impl Verdict {
    /// The findings that no person has lifted.
    pub fn standing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.lifted)
    }
}

impl Verdicts {
    pub fn rows(&self) -> [(&'static str, Mark); 6] {
        [
            ("Pipeline Integrity", self.pipeline_integrity),
            ("Package", self.package),
            ("Human-Subject", self.human_subject),
            ("Absolute Force", self.absolute_force),
            ("Personality Fidelity", self.personality_fidelity),
            ("Somatic Gate", self.somatic),
        ]
    }
}

/// The word under which a unit variant is stored, so that people and programs see the same one.
pub fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

impl fmt::Display for Overall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(self))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(self))
    }
}

#[cfg(test)]
mod tests;
