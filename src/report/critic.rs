//! The findings in a chapter's `critic-notes.md`, which a person may have written or amended.

use crate::text;

const SEVERITIES: [&str; 4] = ["blocker", "major", "minor", "taste"];

#[derive(Debug, Default, PartialEq)]
pub struct Finding {
    pub severity: &'static str,
    pub label: String,
    pub resolved: bool,
    pub quote: String,
    pub problem: String,
    pub fix: String,
}

impl Finding {
    pub fn is_serious(&self) -> bool {
        SEVERITIES[..2].contains(&self.severity) && !self.resolved
    }

    fn headed(severity: &'static str, heading: &str) -> Self {
        let open = heading.strip_suffix("[resolved]");
        let label = open.unwrap_or(heading);
        Self {
            severity,
            label: label
                .split_once(" — ")
                .map_or(label, |(_, label)| label)
                .trim()
                .to_owned(),
            resolved: open.is_some(),
            ..Self::default()
        }
    }

    fn add(&mut self, line: &str) {
        let after = |labels: [&str; 2]| labels.iter().find_map(|label| line.strip_prefix(label));
        let (field, words) = if let Some(quote) = line.strip_prefix('>') {
            (&mut self.quote, quote)
        } else if let Some(fix) = after(["Fix:", "Suggested action:"]) {
            (&mut self.fix, fix)
        } else if self.fix.is_empty() {
            (
                &mut self.problem,
                after(["Problem:", "What's wrong:"]).unwrap_or(line),
            )
        } else {
            (&mut self.fix, line)
        };
        field.push_str(if field.is_empty() { "" } else { " " });
        field.push_str(words.trim());
    }
}

/// Each `###` heading under a `## SEVERITY`, with what is written beneath it.
pub fn findings(notes: &str) -> Vec<Finding> {
    let (mut findings, mut severity, mut is_open) = (Vec::new(), None, false);
    let notes = text::without_notes(notes);
    for line in notes.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(heading) = line.strip_prefix("### ") {
            findings.extend(severity.map(|severity| Finding::headed(severity, heading)));
            is_open = severity.is_some();
        } else if let Some(heading) = line.strip_prefix("## ").or(line.strip_prefix("# ")) {
            let heading = heading.trim().to_lowercase();
            severity = SEVERITIES
                .into_iter()
                .find(|name| heading.starts_with(name));
            is_open = false;
        } else if let Some(finding) = findings.last_mut().filter(|_| is_open) {
            finding.add(line);
        }
    }
    findings
}
