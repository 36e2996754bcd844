//! How far a book has come and what may happen next: pure rules over a [`Book`], shared by the
//! `state` verbs and the planner.

pub mod blockers;
pub mod check;
mod compiled;
pub mod done;
pub mod exit;
mod gates;
mod length;
pub mod lint;
mod manifest;
mod qa;
pub mod reconcile;
pub mod sections;
mod verdicts;

use serde::Serialize;

pub use self::check::require_coherent;
pub use self::compiled::{Compiled, compile, compiled, require_manifest};
#[cfg(test)]
pub use self::exit::exit_rules;
pub use self::exit::{advance_phase, unmet_in};
pub use self::gates::{complete_final_pass, due_gates, set_gate};
pub use self::length::{Length, length, recount};
pub use self::manifest::{next_folder_waits, set_chapters, unlisted_folders};
use crate::error::{Error, Result};
use crate::project::{Book, layout};

/// Something that stands between a book and a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unmet {
    pub reason: String,
    pub chapters: Vec<u32>,
    /// The file to mend, as users know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What to run next.
    pub command: String,
}

impl Unmet {
    pub fn new(reason: impl Into<String>, command: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            chapters: Vec::new(),
            path: None,
            command: command.into(),
        }
    }

    /// One entry for all of `chapters`, as in "no done.flag: chapters 2–4"; none if there are none.
    pub fn among(chapters: Vec<u32>, what: &str, command: impl Into<String>) -> Option<Self> {
        let reason =
            (!chapters.is_empty()).then(|| format!("{what}: {}", chapter_list(&chapters)))?;
        Some(Self {
            chapters,
            ..Self::new(reason, command)
        })
    }

    /// A fault of one file, which the pipeline or a person can mend.
    pub fn in_file(path: &str, fault: impl AsRef<str>) -> Self {
        let path = layout::shown(path);
        let reason = format!("{path} {}", fault.as_ref());
        Self {
            path: Some(path),
            ..Self::new(reason, "novel next")
        }
    }
}

/// The refusal of a step that `--force` can override.
fn refusal(what: &str, unmet: &[Unmet]) -> Error {
    let reasons: Vec<&str> = unmet.iter().map(|unmet| unmet.reason.as_str()).collect();
    let command = unmet.first().map_or("novel next", |unmet| &unmet.command);
    let hint =
        format!("Mend that (try `{command}`), or go on regardless by adding `--force --why TEXT`.");
    Error::refused(format!("{what}: {}", reasons.join("; ")), hint).with("unmet", unmet)
}

/// "chapter 3", or "chapters 1, 4–6".
pub fn chapter_list(numbers: &[u32]) -> String {
    let runs = numbers
        .chunk_by(|a, b| a.checked_add(1) == Some(*b))
        .map(|run| match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run.iter().map(u32::to_string).collect(),
        });
    let noun = if numbers.len() == 1 {
        "chapter"
    } else {
        "chapters"
    };
    format!("{noun} {}", runs.collect::<Vec<_>>().join(", "))
}

/// The chapters of the manifest for which `test` holds.
pub fn chapters_where(book: &Book, mut test: impl FnMut(u32) -> Result<bool>) -> Result<Vec<u32>> {
    let found = book
        .state()
        .numbers()
        .map(|number| Ok(test(number)?.then_some(number)));
    found.filter_map(Result::transpose).collect()
}
