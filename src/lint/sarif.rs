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
            log.add(&device.device_id, &why, "", &device.lines);
            if !device.lines.iter().any(|hit| hit.fails) {
                log.results.push(
                    json!({"ruleId": device.device_id, "level": "error", "message": {"text": why}}),
                );
            }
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
        self.results.extend(hits.iter().map(|hit| {
            json!({
                "ruleId": id,
                "ruleIndex": self.rules.len(),
                "level": if hit.fails { "error" } else { "note" },
                "message": {"text": help},
                "locations": [{"physicalLocation": {
                    "artifactLocation": {"uri": uri(&hit.path)},
                    "region": region(hit),
                }}],
                "partialFingerprints": {"waiverId/v1": hit.id},
            })
        }));
        self.rules
            .push(json!({"id": id, "shortDescription": {"text": why}, "help": {"text": help}}));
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
