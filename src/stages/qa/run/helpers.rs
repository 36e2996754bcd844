//! What a run's own tools left: limits in `gates.yaml`, and measurements in `GATE_REPORT.json`.
//! Neither is needed, so whatever is wrong with one becomes a note and never an error.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{FileKind, RunFile, of_kind};
use super::layout::{RunLayout, Setting};
use crate::files::{Cap, Files};
use crate::stages::qa::profile::{QaProfile, Rule};
use crate::text;

/// The values of each key of `gates.yaml`.
pub type Limits = BTreeMap<String, Vec<String>>;

/// A measurement that the run's own validator made, as it wrote it. It informs, and never blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ValidatorRow {
    pub pair: String,
    step: String,
    pub check: String,
    pub expected: String,
    pub actual: String,
    pub pass: String,
}

pub fn validator_rows(files: &[RunFile], notes: &mut Vec<String>) -> Vec<ValidatorRow> {
    let mut rows = Vec::new();
    for file in of_kind(files, FileKind::GateReport) {
        let before = rows.len();
        collect_rows(
            &serde_json::from_str(&file.text).unwrap_or_default(),
            &mut rows,
        );
        if rows.len() == before {
            notes.push(format!(
                "{} has no rows that can be read, and was not used.",
                file.name
            ));
        }
    }
    if rows.is_empty() {
        notes.push(
            "With no rows from a GATE_REPORT.json, every measurement is QA's own.".to_owned(),
        );
    }
    rows
}

fn collect_rows(value: &Value, rows: &mut Vec<ValidatorRow>) {
    let cell = |key: &str| match value.get(key) {
        Some(Value::String(text)) => text.clone(),
        other => other.map(Value::to_string).unwrap_or_default(),
    };
    match value {
        Value::Object(row) if row.contains_key("check") && row.contains_key("actual") => {
            rows.push(ValidatorRow {
                pair: cell("pair"),
                step: cell("step"),
                check: cell("check"),
                expected: cell("expected"),
                actual: cell("actual"),
                pass: cell("pass"),
            });
        }
        Value::Object(fields) => fields.values().for_each(|field| collect_rows(field, rows)),
        Value::Array(items) => items.iter().for_each(|item| collect_rows(item, rows)),
        _ => {}
    }
}

/// The limits that change the profile, from the nearest `gates.yaml` or `vault/gates.yaml` in the
/// run's folder or above it, as far up as the folder in which `novel` runs.
pub fn limits(
    files: &Files,
    folder: &Path,
    profile: &QaProfile,
    layout: &RunLayout,
    notes: &mut Vec<String>,
) -> Limits {
    let run = files.locate(folder);
    let run = run.canonicalize().unwrap_or(run);
    let outside = !run.starts_with(&files.root);
    let folders = run
        .ancestors()
        .filter(|above| outside || above.starts_with(&files.root));
    let mut paths =
        folders.flat_map(|above| ["gates.yaml", "vault/gates.yaml"].map(|name| above.join(name)));
    let Some(path) = paths.find(|path| path.is_file()) else {
        return Limits::new();
    };
    let mut limits = parse(&files.text(&path, Cap::DRAFT).unwrap_or_default());
    limits.retain(|key, _| layout.gates.contains_key(key));
    let mut trial = profile.clone();
    limits.retain(|key, values| {
        let usable = set(&mut trial, layout, key, values).is_some();
        notes
            .extend((!usable).then(|| format!("The value of {key} in gates.yaml cannot be used.")));
        usable
    });
    let shown = path.strip_prefix(&files.root).unwrap_or(&path).display();
    notes.push(format!(
        "Limits taken from {shown}: {}.",
        text::listed(limits.keys())
    ));
    limits
}

pub fn apply(limits: &Limits, profile: &mut QaProfile, layout: &RunLayout) {
    for (key, values) in limits {
        set(profile, layout, key, values);
    }
}

/// `None`, with nothing changed, if the values do not suit the check.
fn set(profile: &mut QaProfile, layout: &RunLayout, key: &str, values: &[String]) -> Option<()> {
    let (id, setting) = layout.gates.get(key)?;
    let check = profile.checks.iter_mut().find(|check| check.id == *id)?;
    let (min, max) = match (&mut check.rule, setting) {
        (Rule::Banned { words }, Setting::Words) => {
            let known = |new: &String| words.iter().any(|word| word.eq_ignore_ascii_case(new));
            words.extend(Vec::from_iter(
                values.iter().filter(|new| !known(new)).cloned(),
            ));
            return Some(());
        }
        (Rule::Band { min, max, .. } | Rule::Pattern { min, max, .. }, _) => (min, max),
        _ => return None,
    };
    let numbers: Option<Vec<usize>> = values.iter().map(|value| value.parse().ok()).collect();
    let bounds = match (setting, &numbers?[..]) {
        (Setting::Range, &[low, high]) => (Some(low), Some(high)),
        (Setting::Min, &[low]) => (Some(low), *max),
        (Setting::Above, &[low]) => (Some(low.checked_add(1)?), *max),
        (Setting::Max, &[high]) => (*min, Some(high)),
        (Setting::Below, &[high]) => (*min, Some(high.checked_sub(1)?)),
        _ => return None,
    };
    if bounds.1.is_some() && bounds.0 > bounds.1 {
        return None;
    }
    if bounds != (*min, *max) {
        (*min, *max) = bounds;
        check.says = format!("It keeps to {key} in gates.yaml ({})", values.join(" to "));
    }
    Some(())
}

/// Reads the part of YAML that such a file needs: `key: value`, `key: [a, b]` and `- item` lines.
fn parse(yaml: &str) -> Limits {
    let (mut limits, mut key) = (Limits::new(), "");
    for line in yaml.lines() {
        let line = line.split(" #").next().unwrap_or_default().trim();
        let values = match (line.strip_prefix("- "), line.split_once(':')) {
            (Some(item), _) => vec![item],
            (None, Some((name, values))) if !line.starts_with('#') => {
                key = name.trim();
                values.split(',').collect()
            }
            _ => continue,
        };
        let values = values
            .iter()
            .map(|value| value.trim_matches([' ', '[', ']', '"', '\'']));
        let values = values.filter(|value| !value.is_empty()).map(str::to_owned);
        limits.entry(key.to_owned()).or_default().extend(values);
    }
    limits
}
