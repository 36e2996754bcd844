//! A verdict with all that it rests on.

use serde::{Deserialize, Serialize};

use super::evidence::{Override, QaEvidence};
use super::measure::Measurement;
use super::objections::Objection;
use super::pieces::Piece;
use super::profile::QaProfile;
use super::repair::{self, Attempt, Repair};
use super::run::survey::RunFacts;
use super::subject::SubjectText;
use super::verdict::{MOST_REPAIRS, Overall, Verdict, Verdicts, decide};
use crate::task::Subject;
use crate::text::Fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct QaReport {
    pub profile: String,
    pub text: Fingerprint,
    /// What the judges were given, in words.
    pub read: String,
    pub verdict: Verdict,
    pub repairs: Vec<Repair>,
    pub evidence: QaEvidence,
    /// Empty unless this is the report on a collection.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pieces: Vec<PieceReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunFacts>,
}

/// One piece of a collection, with its report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PieceReport {
    pub label: PieceLabel,
    pub subject: Subject,
    pub report: QaReport,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PieceLabel {
    pub id: String,
    pub title: String,
    pub file: String,
    pub pair: Option<u32>,
}

impl PieceReport {
    pub fn new(piece: &Piece, subject: Subject, report: QaReport) -> Self {
        let Piece {
            id,
            title,
            file,
            pair,
            ..
        } = piece.clone();
        let label = PieceLabel {
            id,
            title,
            file,
            pair,
        };
        Self {
            label,
            subject,
            report,
        }
    }
}

/// A report as `result` shows it.
#[derive(Serialize)]
pub struct ReportResult {
    subject: Subject,
    profile: String,
    text_hash: Fingerprint,
    overall: Overall,
    verdicts: Verdicts,
    missing: Vec<String>,
    measurements: Vec<Measurement>,
    findings: Vec<Objection>,
    repairs: Vec<Repair>,
    repairs_spent: usize,
    overrides: Vec<Override>,
    read: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pieces: Option<Vec<PieceResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunFacts>,
}

#[derive(Serialize)]
struct PieceResult {
    #[serde(flatten)]
    label: PieceLabel,
    #[serde(flatten)]
    result: ReportResult,
}

impl QaReport {
    pub fn new(
        profile: &QaProfile,
        work: &SubjectText,
        evidence: QaEvidence,
        attempts: &[Attempt],
    ) -> Self {
        let evidence = QaEvidence {
            repairs_spent: attempts.len(),
            ..evidence
        };
        let verdict = decide(&evidence);
        Self {
            profile: profile.name.clone(),
            text: work.fingerprint,
            read: "No judge has read this text.".to_owned(),
            repairs: repair::briefs(&verdict, &evidence.ballots, attempts),
            verdict,
            evidence,
            ..Self::default()
        }
    }

    pub fn attempt(&self) -> Attempt {
        Attempt {
            text: self.text,
            repairs: self.repairs.clone(),
        }
    }

    /// One line on the verdict and its chief cause.
    pub fn summary(&self, subject: &Subject) -> String {
        let mut line = format!("QA says {} of {subject}", self.verdict.overall);
        if let spent @ 1.. = self.evidence.repairs_spent {
            line += &format!(", with {spent} of {MOST_REPAIRS} repairs spent");
        }
        match self.verdict.in_force().next() {
            Some(worst) => format!("{line}. {}", worst.problem),
            None if self.verdict.findings.is_empty() => line + ".",
            None => line + ", by a person's override.",
        }
    }

    pub fn is_collection(&self) -> bool {
        self.run.is_some() || !self.pieces.is_empty()
    }

    /// A file always has `pieces`: one that holds a single piece lists itself.
    pub fn result(&self, subject: &Subject) -> ReportResult {
        let of_piece = |piece: &PieceReport| PieceResult {
            label: piece.label.clone(),
            result: piece.report.own_result(&piece.subject),
        };
        let pieces = subject.file().map(|file| match self.is_collection() {
            true => self.pieces.iter().map(of_piece).collect(),
            false => vec![PieceResult {
                label: PieceLabel {
                    id: "1".to_owned(),
                    file: file.to_owned(),
                    ..PieceLabel::default()
                },
                result: self.own_result(subject),
            }],
        });
        ReportResult {
            pieces,
            ..self.own_result(subject)
        }
    }

    fn own_result(&self, subject: &Subject) -> ReportResult {
        let report = self.clone();
        ReportResult {
            subject: subject.clone(),
            profile: report.profile,
            text_hash: report.text,
            overall: report.verdict.overall,
            verdicts: report.verdict.verdicts,
            missing: report.evidence.missing().to_vec(),
            measurements: report.evidence.measurements,
            findings: report.verdict.findings,
            repairs: report.repairs,
            repairs_spent: report.evidence.repairs_spent,
            overrides: report.evidence.overrides,
            read: report.read,
            pieces: None,
            run: report.run,
        }
    }
}
