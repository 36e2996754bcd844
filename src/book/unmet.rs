//! A rule that a book does not meet yet.

use serde::Serialize;

use super::layout;
use crate::command::Command;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unmet {
    pub reason: String,
    pub chapters: Vec<u32>,
    /// The file to mend, as users know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What to run next.
    pub command: Command,
}

impl Unmet {
    pub fn new(reason: impl Into<String>, command: Command) -> Self {
        Self {
            reason: reason.into(),
            chapters: Vec::new(),
            path: None,
            command,
        }
    }

    /// One entry for all of `chapters`, as in "no prose: chapters 2–4"; none if there are none.
    pub fn among(chapters: Vec<u32>, what: &str, command: Command) -> Option<Self> {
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
            ..Self::new(reason, Command::Next)
        }
    }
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
