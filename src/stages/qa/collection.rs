//! Several pieces that are judged together, from one file or a whole run, and their joint verdict.

use serde::{Deserialize, Serialize};

use super::evidence::{Integrity, QaEvidence};
use super::objections::{
    MISSING_JUDGMENT, NO_CONTROLS, NO_SKIP, Objection, ObjectionLevel, QaGate, RepairStep, run_step,
};
use super::pieces::Piece;
use super::profile::QaProfile;
use super::repair::{self, Repair};
use super::report::{PieceReport, QaReport};
use super::run::layout::RunLayout;
use super::run::survey::RunSurvey;
use super::verdict::{self, Overall};
use crate::error::Result;
use crate::task::Subject;
use crate::text::Fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Collection {
    pub name: String,
    pub pieces: Vec<Piece>,
    /// `None` for the pieces of one file.
    pub run: Option<RunSurvey>,
}

impl Collection {
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&serde_json::to_string(self).unwrap_or_default())
    }

    pub fn subject_of(&self, piece: &Piece) -> Subject {
        Subject::piece(&self.name, &piece.id)
    }

    /// What stands against every piece: nothing from a NON-CANONICAL run may ship.
    pub fn against_each_piece(&self) -> Vec<Objection> {
        let objections = self.run.iter().flat_map(|run| &run.objections);
        objections
            .filter(|found| found.check == NO_SKIP)
            .cloned()
            .collect()
    }

    /// Joins the pieces' reports. `evidence` holds what was judged of the whole, and its overrides.
    pub fn report(
        &self,
        profile: &QaProfile,
        reports: Vec<QaReport>,
        mut evidence: QaEvidence,
    ) -> Result<QaReport> {
        let layout = profile.layout()?;
        let mut own = evidence.from_run.clone();
        if let Some(run) = &self.run {
            own.extend(run.objections.iter().cloned());
            evidence.integrity = Some(Integrity {
                missing: run.missing.clone(),
                ..Integrity::default()
            });
        }
        if reports.is_empty() {
            let empty = Objection::new(
                QaGate::Package,
                "no-pieces",
                ObjectionLevel::Fail,
                "The run holds no finished piece.",
            );
            own.push(empty.fix(RepairStep::Drafting, "Finish the run."));
        }
        let mut repairs = repair::briefs(&verdict::weigh(own.clone(), &evidence), &[], &[]);
        let mut pieces = Vec::new();
        for (piece, mut report) in self.pieces.iter().zip(reports) {
            let subject = self.subject_of(piece);
            for repair in &mut report.repairs {
                repair.return_to = piece
                    .pair
                    .map(|pair| run_step(Some(pair), step_for(repair, &layout)));
            }
            let of_piece = |repair: &Repair| Repair {
                piece: Some(piece.id.clone()),
                ..repair.clone()
            };
            repairs.extend(report.repairs.iter().map(of_piece));
            let worst = worst_objection(piece, &subject, &report);
            own.extend(worst.filter(|worst| !own.contains(worst)));
            pieces.push(PieceReport::new(piece, subject, report));
        }
        let verdicts = Vec::from_iter(pieces.iter().map(|piece| &piece.report.verdict));
        let judged = pieces
            .iter()
            .filter(|piece| piece.report.evidence.is_judged());
        Ok(QaReport {
            profile: profile.name.clone(),
            text: self.fingerprint(),
            read: format!(
                "The judges read {} of {} pieces, each by itself.",
                judged.count(),
                pieces.len()
            ),
            verdict: verdict::combine(own, &evidence, &verdicts),
            run: self.run.as_ref().map(|run| run.facts.clone()),
            repairs,
            evidence,
            pieces,
        })
    }
}

fn step_for(repair: &Repair, layout: &RunLayout) -> u32 {
    match repair.step {
        RepairStep::ScenePlanning => layout.return_to.plan,
        RepairStep::LineEdit => layout.return_to.format,
        _ => layout.return_to.draft,
    }
}

/// What the whole is told of a piece that cannot ship. It is lifted only by naming that piece.
fn worst_objection(piece: &Piece, subject: &Subject, report: &QaReport) -> Option<Objection> {
    let worst = report.verdict.in_force().next()?.clone();
    if [MISSING_JUDGMENT, NO_SKIP, NO_CONTROLS].contains(&worst.check.as_str()) {
        return Some(worst);
    }
    let command = subject.override_command();
    let fix = match worst.level {
        ObjectionLevel::HoldForHuman => {
            format!("A person must decide, and record why with `{command}`.")
        }
        _ if worst.liftable => format!("{} To let it stand: `{command}`.", worst.fix),
        _ => worst.fix,
    };
    Some(Objection {
        problem: format!("Piece {}: {}", piece.id, worst.problem),
        level: match report.verdict.overall {
            Overall::Fail => ObjectionLevel::Fail,
            _ => worst.level,
        },
        liftable: false,
        fix,
        ..worst
    })
}
