//! The verdict: one pure function from the evidence. Whatever is absent counts against shipping,
//! so the default evidence is a HOLD and no count can make it a SHIP.

use serde::{Deserialize, Serialize};

use super::evidence::{BlindState, QaEvidence};
use super::objections::{self, NO_SKIP, Objection, ObjectionLevel, QaGate};

pub const MOST_REPAIRS: usize = 3;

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

/// What one gate says, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum GateVerdict {
    #[serde(rename = "NOT APPLICABLE")]
    NotApplicable,
    Pass,
    Clear,
    #[default]
    #[serde(rename = "NOT JUDGED")]
    NotJudged,
    Hold,
    Repair,
    #[serde(rename = "REPAIR REQUIRED")]
    RepairRequired,
    Fail,
    NonCanonical,
    HoldForHuman,
}

/// An override changes the overall verdict only: each gate goes on saying what it found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdicts {
    pub pipeline_integrity: GateVerdict,
    pub package: GateVerdict,
    pub human_subject: GateVerdict,
    pub absolute_force: GateVerdict,
    pub personality_fidelity: GateVerdict,
    pub somatic: GateVerdict,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub overall: Overall,
    pub verdicts: Verdicts,
    /// Worst first.
    pub findings: Vec<Objection>,
}

pub fn decide(evidence: &QaEvidence) -> Verdict {
    weigh(objections::of(evidence), evidence)
}

/// The verdict on a collection: its own objections, and at each judged gate its worst piece.
pub fn combine(own: Vec<Objection>, evidence: &QaEvidence, pieces: &[&Verdict]) -> Verdict {
    let mut whole = weigh(own, evidence);
    let worst = |gate: fn(&Verdicts) -> GateVerdict| {
        let said = pieces.iter().map(|piece| gate(&piece.verdicts));
        said.max().unwrap_or_default()
    };
    whole.verdicts = Verdicts {
        pipeline_integrity: whole.verdicts.pipeline_integrity,
        package: worst(|piece| piece.package).max(whole.verdicts.package),
        human_subject: worst(|piece| piece.human_subject),
        absolute_force: worst(|piece| piece.absolute_force),
        personality_fidelity: worst(|piece| piece.personality_fidelity),
        somatic: worst(|piece| piece.somatic),
    };
    whole
}

/// Applies the overrides, and lets the worst objection that is left decide.
pub fn weigh(mut findings: Vec<Objection>, evidence: &QaEvidence) -> Verdict {
    let lifted = |check: &String| evidence.overrides.iter().any(|o| o.lifted.contains(check));
    for finding in &mut findings {
        finding.lifted = finding.liftable && lifted(&finding.check);
    }
    findings.sort_by_key(|finding| (finding.lifted, std::cmp::Reverse(finding.level)));

    let in_force = findings.iter().filter(|finding| !finding.lifted);
    let overall = match in_force.map(|finding| finding.level).max() {
        None => Overall::Ship,
        Some(ObjectionLevel::Hold) => Overall::Hold,
        Some(ObjectionLevel::Repair) if evidence.repairs_spent < MOST_REPAIRS => Overall::Repair,
        Some(ObjectionLevel::Repair | ObjectionLevel::Fail) => Overall::Fail,
        Some(ObjectionLevel::HoldForHuman) => Overall::HoldForHuman,
    };
    Verdict {
        overall,
        verdicts: gate_verdicts(evidence, &findings),
        findings,
    }
}

fn gate_verdicts(evidence: &QaEvidence, findings: &[Objection]) -> Verdicts {
    use GateVerdict::{Clear, NotApplicable, Pass, Repair, RepairRequired};
    let worst = |gate: QaGate, clean: GateVerdict, repair: GateVerdict| {
        let levels = findings.iter().filter(|f| f.gate == gate).map(|f| f.level);
        levels.max().map_or(clean, |level| match level {
            ObjectionLevel::Hold => GateVerdict::Hold,
            ObjectionLevel::Repair => repair,
            ObjectionLevel::Fail => GateVerdict::Fail,
            ObjectionLevel::HoldForHuman => GateVerdict::HoldForHuman,
        })
    };
    let judged = |clean| match evidence.is_judged() {
        true => clean,
        false => GateVerdict::NotJudged,
    };
    Verdicts {
        pipeline_integrity: match &evidence.integrity {
            _ if findings.iter().any(|found| found.check == NO_SKIP) => GateVerdict::NonCanonical,
            None => NotApplicable,
            Some(_) => worst(QaGate::Integrity, Pass, RepairRequired),
        },
        package: worst(QaGate::Package, Pass, RepairRequired),
        human_subject: worst(QaGate::HumanSubject, judged(Clear), Repair),
        absolute_force: match evidence.first_read {
            BlindState::NotAsked => worst(QaGate::AbsoluteForce, NotApplicable, Repair),
            _ => worst(QaGate::AbsoluteForce, judged(Clear), Repair),
        },
        personality_fidelity: worst(QaGate::Personality, judged(Pass), Repair),
        somatic: worst(QaGate::Somatic, judged(Pass), Repair),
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
    pub fn in_force(&self) -> impl Iterator<Item = &Objection> {
        self.findings.iter().filter(|finding| !finding.lifted)
    }
}

impl Verdicts {
    pub fn rows(&self) -> [(&'static str, GateVerdict); 6] {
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

displayed_as_stored!(Overall, GateVerdict);

#[cfg(test)]
mod tests;
