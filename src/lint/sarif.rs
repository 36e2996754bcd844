//! Findings as SARIF 2.1.0, which code-scanning services show beside the text.

use std::fmt::Write;

use serde_json::{Value, json};

use super::ledger::LedgerResult;
use super::scan::{Hit, Scan};

impl Scan {
    pub fn sarif(&self) -> Value {
        let mut log = Log::default();
        for finding in self.findings.iter().chain(&self.advice) {
            let why = if finding.why.is_empty() {
                &finding.allowance
            } else {
                &finding.why
            };
            log.add(&finding.rule_id, why, &finding.instead, &finding.lines);
        }
        for habits in self.habits.chunk_by(|a, b| a.rule_id == b.rule_id) {
            for habit in habits {
                let message = format!("{} {}", habit.message, habit.instead);
                log.hits(&habit.rule_id, &message, &habit.lines[..1]);
            }
            log.add(&habits[0].rule_id, &habits[0].why, &habits[0].instead, &[]);
        }
        log.finish()
    }
}

impl LedgerResult {
    pub fn sarif(&self) -> Value {
        let mut log = Log::default();
        for device in &self.findings {
            let why = format!(
                "Used {} times; the ration is {}.",
                device.count,
                device.ration()
            );
            // Too few uses are at no place in the text, and code scanning refuses a result
            // without a location. So that result points at the device in the ledger.
            if !device.lines.iter().any(|hit| hit.fails) {
                let region = json!({"startLine": device.line_in_ledger});
                let result = log.result(&device.device_id, true, &why, &self.ledger, region);
                log.results.push(result);
            }
            log.add(&device.device_id, &why, "", &device.lines);
        }
        log.finish()
    }
}

#[derive(Default)]
struct Log {
    rules: Vec<Value>,
    results: Vec<Value>,
}

impl Log {
    fn add(&mut self, id: &str, why: &str, instead: &str, hits: &[Hit]) {
        let help = format!("{why} {instead}");
        let help = help.trim_end();
        self.hits(id, help, hits);
        self.rules
            .push(json!({"id": id, "shortDescription": {"text": why}, "help": {"text": help}}));
    }

    /// Results of the rule that is added next.
    fn hits(&mut self, id: &str, message: &str, hits: &[Hit]) {
        for hit in hits {
            let mut result = self.result(id, hit.fails, message, &hit.path, region(hit));
            result["partialFingerprints"] = json!({"waiverId/v1": hit.id});
            self.results.push(result);
        }
    }

    /// A result of the rule that is added next.
    fn result(&self, id: &str, fails: bool, message: &str, path: &str, region: Value) -> Value {
        json!({
            "ruleId": id,
            "ruleIndex": self.rules.len(),
            "level": if fails { "error" } else { "note" },
            "message": {"text": message},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(path)},
                "region": region,
            }}],
        })
    }

    fn finish(self) -> Value {
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "novel", "version": env!("CARGO_PKG_VERSION"), "rules": self.rules}},
                "columnKind": "unicodeCodePoints",
                "results": self.results,
            }],
        })
    }
}

fn region(hit: &Hit) -> Value {
    let end_column = match hit.text.rsplit_once('\n') {
        Some((_, last_line)) => 1 + last_line.chars().count(),
        None => hit.column + hit.text.chars().count(),
    };
    json!({
        "startLine": hit.line,
        "startColumn": hit.column,
        "endLine": hit.line + hit.text.matches('\n').count(),
        "endColumn": end_column,
        "snippet": {"text": hit.text},
    })
}

fn uri(path: &str) -> String {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.trim_start_matches("./").bytes() {
        let _ = match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => uri.write_char(byte.into()),
            false => write!(uri, "%{byte:02X}"),
        };
    }
    uri
}
