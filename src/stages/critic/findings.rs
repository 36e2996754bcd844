//! The spiteful critic's findings: the reply, and the checks that it must pass.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::annotation::{Annotation, Annotator, Severity};
use crate::book::state::FindingCounts;
use crate::prompt::Problems;
use crate::text::{Quotes, one_line};

pub const MOST_FINDINGS: usize = 8;
/// This many matters of taste with one label are a tic, which the editor should see.
const TASTE_CLUSTER: usize = 5;
const PRAISE: [&str; 14] = [
    "beautiful",
    "brilliant",
    "masterful",
    "wonderful",
    "excellent",
    "superb",
    "stunning",
    "gorgeous",
    "i love",
    "well done",
    "works well",
    "no problem",
    "nothing wrong",
    "perfect as",
];
const RESERVATIONS: [&str; 7] = ["but ", "too ", " not ", "n't", "n’t", " yet ", "though"];

#[derive(Deserialize, JsonSchema)]
pub struct Critique {
    #[schemars(length(min = 1, max = MOST_FINDINGS))]
    pub findings: Vec<Criticism>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Criticism {
    pub quote: String,
    /// The fault in a few words.
    pub label: String,
    /// What is wrong, and what it costs the reader.
    pub problem: String,
    /// Where the cure lies.
    pub fix: String,
    /// If recorded facts are listed above and the quote contradicts one, its id; else null.
    #[serde(default)]
    pub contradicts: Option<String>,
    pub severity: Severity,
}

impl From<Criticism> for Annotation {
    fn from(found: Criticism) -> Self {
        Self {
            by: Annotator::Critic,
            severity: found.severity,
            label: found.label,
            quote: found.quote,
            problem: found.problem,
            fix: found.fix,
            contradicts: found.contradicts,
            ..Self::default()
        }
    }
}

/// The findings whose quotes are true, worst first, and the number that were dropped.
pub fn verified(
    findings: Vec<Criticism>,
    chapter: &str,
) -> Result<(Vec<Criticism>, usize), Problems> {
    let quotes = Quotes::new(chapter);
    if findings.iter().filter(|finding| praises(finding)).count() * 2 > findings.len() {
        return Err(Problems::one(
            "This is praise. Report only faults, and say what each costs the reader.",
        ));
    }
    let (mut kept, invented): (Vec<_>, Vec<_>) = findings
        .into_iter()
        .partition(|f| quotes.contains(&f.quote));
    let unproved = invented
        .iter()
        .filter(|finding| finding.severity.is_serious() || kept.is_empty());
    let unproved = unproved.map(|f| {
        format!(
            "\"{}\" is not in the chapter. Copy its words exactly.",
            one_line(&f.quote)
        )
    });
    Problems(unproved.collect()).check()?;
    kept.sort_by_key(|finding| finding.severity);
    kept.truncate(MOST_FINDINGS);
    Ok((kept, invented.len()))
}

fn praises(finding: &Criticism) -> bool {
    let (said, quoted) = (finding.problem.to_lowercase(), finding.quote.to_lowercase());
    PRAISE
        .iter()
        .any(|word| said.contains(word) && !quoted.contains(word))
        && !RESERVATIONS.iter().any(|word| said.contains(word))
}

pub fn for_editor(findings: &[Annotation]) -> impl Iterator<Item = &Annotation> {
    findings.iter().filter(move |one| {
        let alike = |other: &&Annotation| other.label.eq_ignore_ascii_case(&one.label);
        one.severity != Severity::Taste || findings.iter().filter(alike).count() >= TASTE_CLUSTER
    })
}

pub fn counts(findings: &[Annotation]) -> FindingCounts {
    let count = |severity| findings.iter().filter(|f| f.severity == severity).count() as i64;
    FindingCounts {
        blocker: count(Severity::Blocker),
        major: count(Severity::Major),
        minor: count(Severity::Minor),
        taste: count(Severity::Taste),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHAPTER: &str = "The ferry was late. Odile counted the fares twice.";

    fn finding(severity: Severity, quote: &str, problem: &str) -> Criticism {
        let [quote, label, problem, fix] = [quote, problem, problem, problem].map(str::to_owned);
        Criticism {
            quote,
            label,
            problem,
            fix,
            contradicts: None,
            severity,
        }
    }

    #[test]
    fn an_invented_quote_is_dropped_unless_the_finding_is_serious() {
        let true_one = finding(Severity::Minor, "counted the fares", "Flat.");
        let invented = |severity| finding(severity, "She wept", "Unearned.");
        let (kept, dropped) =
            verified(vec![invented(Severity::Minor), true_one.clone()], CHAPTER).unwrap();
        assert_eq!((kept.len(), dropped), (1, 1));
        assert!(verified(vec![invented(Severity::Major), true_one], CHAPTER).is_err());
        assert!(verified(vec![invented(Severity::Taste)], CHAPTER).is_err());
    }

    #[test]
    fn praise_is_sent_back_but_a_backhanded_compliment_is_not() {
        let said = |problem| verified(vec![finding(Severity::Minor, "was late", problem)], CHAPTER);
        assert!(said("A beautiful opening.").unwrap_err().0[0].contains("praise"));
        assert!(said("Beautiful, but it tells us nothing.").is_ok());
    }
}
