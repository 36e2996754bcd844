//! Overriding QA, which the planner records as a person's decision.

use serde::Serialize;

use crate::book::Project;
use crate::error::{Error, Result};
use crate::planner::decisions;
use crate::stages::qa::commands::QaTarget;
use crate::stages::qa::objections::Objection;
use crate::stages::qa::status::QaStatus;
use crate::stages::qa::verdict::Overall;
use crate::task::{DecisionKind, Resolution};

/// The result of `novel qa override`.
#[derive(Serialize)]
pub struct Overridden {
    #[serde(flatten)]
    pub status: QaStatus,
    why: String,
    findings: Option<Vec<Objection>>,
}

pub fn override_verdict(project: &Project, target: &QaTarget, why: &str) -> Result<Overridden> {
    let status = project.change(|book| {
        let unshipped = |whole: &QaStatus| whole.overall().is_some_and(|o| o != Overall::Ship);
        let QaStatus { subject, holds, .. } = target.status(book, unshipped)?;
        // A hold for a human is about a person, so it can be decided whatever the text is now.
        if holds.is_empty() && !target.is_unchanged(book, &subject)? {
            let message = format!("{subject} has changed since QA judged it");
            let hint = format!("Run `{}` again first.", subject.command());
            return Err(Error::refused(message, hint));
        }
        let resolution = Resolution {
            kind: DecisionKind::Qa,
            subject: subject.decision_name(),
            why: why.to_owned(),
        };
        decisions::resolve(book, &resolution)?;
        QaStatus::of(book, &subject)
    })?;
    Ok(Overridden {
        findings: status
            .present()
            .map(|report| report.verdict.findings.clone()),
        why: why.to_owned(),
        status,
    })
}
