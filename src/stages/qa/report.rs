//! A verdict with all that it rests on, and the two files in which it is published.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::evidence::{Evidence, Stage};
use super::measure::{Measurement, measure};
use super::profile::Profile;
use super::repair::{self, Attempt, Repair};
use super::verdict::{Verdict, decide};
use super::{Subject, Work, markdown};
use crate::book::Book;
use crate::error::Result;
use crate::text::Fingerprint;

pub const MARKDOWN: &str = "qa/QA_REPORT.md";
pub const JSON: &str = "qa/GATE_REPORT.json";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub profile: String,
    pub text: Fingerprint,
    /// What the judges were given, in words.
    pub read: String,
    pub verdict: Verdict,
    pub repairs: Vec<Repair>,
    pub evidence: Evidence,
}

impl Evidence {
    /// What can be known of a work with no judge.
    pub fn measured(profile: &Profile, work: &Work) -> Self {
        Self::of(profile, work, measure(profile, &work.text))
    }

    /// The same, from measurements that have already been taken.
    pub fn of(profile: &Profile, work: &Work, measurements: Vec<Measurement>) -> Self {
        Self {
            unwritten: work.unwritten.clone(),
            measurements,
            first_read: profile
                .first_read
                .as_ref()
                .map_or(Stage::NotAsked, |_| Stage::Awaited),
            ..Self::default()
        }
    }
}

impl Report {
    pub fn new(profile: &Profile, work: &Work, evidence: Evidence, attempts: &[Attempt]) -> Self {
        let evidence = Evidence {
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
        if self.evidence.repairs_spent > 0 {
            line += &format!(
                ", with {} of {} repairs spent",
                self.evidence.repairs_spent,
                repair::MOST_REPAIRS
            );
        }
        match self.verdict.standing().next() {
            Some(worst) => format!("{line}. {}", worst.problem),
            None if self.verdict.findings.is_empty() => line + ".",
            None => line + ", by a person's override.",
        }
    }

    /// The `result` of `novel qa`.
    pub fn result(&self, subject: &Subject) -> Value {
        json!({
            "subject": subject,
            "profile": self.profile,
            "text_hash": self.text,
            "overall": self.verdict.overall,
            "verdicts": self.verdict.verdicts,
            "missing": self.evidence.missing(),
            "measurements": self.evidence.measurements,
            "findings": self.verdict.findings,
            "repairs": self.repairs,
            "repairs_spent": self.evidence.repairs_spent,
            "overrides": self.evidence.overrides,
            "read": self.read,
        })
    }

    /// The result, with the judgments behind it.
    fn json(&self, subject: &Subject) -> String {
        let (mut all, evidence) = (self.result(subject), &self.evidence);
        all["first_read"] = json!(evidence.first_read);
        all["audit"] = json!(evidence.audit);
        all["skeptics"] = json!(evidence.ballots);
        all["tripwire"] = json!(evidence.tripwire);
        all["frozen_block"] = json!(
            evidence
                .integrity
                .as_ref()
                .map(|integrity| &integrity.thread)
        );
        all["holds"] = json!(evidence.holds);
        format!("{all:#}\n")
    }

    pub fn publish(&self, book: &mut Book, subject: &Subject) -> Result<()> {
        let name = match subject {
            Subject::Book => book.state().novel.title.clone(),
            _ => subject.to_string(),
        };
        book.write(MARKDOWN, markdown::render(self, subject, &name))?;
        book.write(JSON, self.json(subject))
    }

    pub fn is_published(&self, book: &Book, subject: &Subject) -> Result<bool> {
        Ok(book.exists(MARKDOWN)
            && book
                .text(JSON)?
                .is_some_and(|text| *text == self.json(subject)))
    }
}

/// What the published report is about.
pub fn last_subject(book: &Book) -> Result<Option<Subject>> {
    let published = book
        .text(JSON)?
        .and_then(|text| serde_json::from_str::<Value>(&text).ok());
    Ok(published.and_then(|report| Subject::deserialize(&report["subject"]).ok()))
}
