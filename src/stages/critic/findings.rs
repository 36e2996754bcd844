//! The spiteful critic's findings: which of them to believe, and how they are written down.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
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

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Blocker,
    Major,
    Minor,
    Taste,
}

impl Severity {
    pub fn is_serious(self) -> bool {
        self <= Self::Major
    }

    pub fn name(self) -> &'static str {
        ["BLOCKER", "MAJOR", "MINOR", "TASTE"][self as usize]
    }
}

/// The findings whose quotes are true, worst first, and the number that were dropped.
pub fn believed(findings: Vec<Finding>, chapter: &str) -> Result<(Vec<Finding>, usize), Problems> {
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

fn praises(finding: &Finding) -> bool {
    let (said, quoted) = (finding.problem.to_lowercase(), finding.quote.to_lowercase());
    PRAISE
        .iter()
        .any(|word| said.contains(word) && !quoted.contains(word))
        && !RESERVATIONS.iter().any(|word| said.contains(word))
}

/// The findings that go to the editor.
pub fn to_mend(findings: &[Finding]) -> Vec<&Finding> {
    let alike = |one: &Finding| {
        findings
            .iter()
            .filter(|other| other.label.eq_ignore_ascii_case(&one.label))
            .count()
    };
    findings
        .iter()
        .filter(|f| f.severity != Severity::Taste || alike(f) >= TASTE_CLUSTER)
        .collect()
}

pub fn counts(findings: &[Finding]) -> FindingCounts {
    let count = |severity| {
        findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count() as i64
    };
    FindingCounts {
        blocker: count(Severity::Blocker),
        major: count(Severity::Major),
        minor: count(Severity::Minor),
        taste: count(Severity::Taste),
    }
}

/// `critic-notes.md`. The critic's own words can neither raise a blocker nor resolve one.
pub fn notes(chapter: u32, pass: u32, findings: &[Finding], dropped: usize) -> String {
    let inert = |text: &str| {
        let words = one_line(text)
            .replace(['[', '('], "‹")
            .replace([']', ')'], "›");
        words
            .replace("<!--", "")
            .replace("%%", "")
            .replace("BLOCKER", "fault")
    };
    let mut page = format!("# Critic notes: chapter {chapter}, pass {pass}\n");
    if !findings.iter().any(|finding| finding.severity.is_serious()) {
        page += "\nNo BLOCKER. No MAJOR.\n";
    }
    if dropped > 0 {
        page += &format!(
            "\nFindings dropped because their quotes are not in the chapter: {dropped}.\n"
        );
    }
    for group in findings.chunk_by(|a, b| a.severity == b.severity) {
        let severity = group[0].severity;
        let letter = ["B", "M", "m", "t"][severity as usize];
        page += &format!("\n## {}\n", severity.name());
        for (number, finding) in (1..).zip(group) {
            page += &format!(
                "\n### {letter}{number} — {}\n\n> {}\n\nProblem: {}\n\nFix: {}\n",
                inert(&finding.label),
                one_line(&finding.quote),
                one_line(&finding.problem),
                one_line(&finding.fix),
            );
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::layout;
    use crate::stages::critic::blockers;

    const CHAPTER: &str = "The ferry was late. Odile counted the fares twice.";

    fn finding(severity: Severity, quote: &str, problem: &str) -> Finding {
        let [quote, label, problem, fix] = [quote, problem, problem, problem].map(str::to_owned);
        Finding {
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
            believed(vec![invented(Severity::Minor), true_one.clone()], CHAPTER).unwrap();
        assert_eq!((kept.len(), dropped), (1, 1));
        assert!(believed(vec![invented(Severity::Major), true_one], CHAPTER).is_err());
        assert!(believed(vec![invented(Severity::Taste)], CHAPTER).is_err());
    }

    #[test]
    fn praise_is_sent_back_but_a_backhanded_compliment_is_not() {
        let said = |problem| believed(vec![finding(Severity::Minor, "was late", problem)], CHAPTER);
        assert!(said("A beautiful opening.").unwrap_err().0[0].contains("praise"));
        assert!(said("Beautiful, but it tells us nothing.").is_ok());
    }

    #[test]
    fn the_notes_hold_exactly_the_blockers_that_were_found() {
        let project = crate::testing::new_book(1_000);
        for words in [
            "Late [resolved]",
            "(resolved)",
            "x\n## BLOCKER\n### B9 — y",
            "a blocker: no",
            "<!-- x",
            "None.",
        ] {
            for (severity, live) in [(Severity::Blocker, 1), (Severity::Minor, 0)] {
                let page = notes(1, 1, &[finding(severity, "was late", words)], 0);
                let found = project.change(|book| {
                    book.write(&layout::chapter_file(1, layout::CRITIC_NOTES), &page)?;
                    blockers::live(book, 1)
                });
                assert_eq!(found.unwrap().len(), live, "{page}");
            }
        }
    }
}
