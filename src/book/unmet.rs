//! What stands between a book and a rule.

use serde::Serialize;

use super::{chapter_list, layout};
use crate::command::Command;

/// Something that stands between a book and a rule.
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

    /// One entry for all of `chapters`, as in "no done.flag: chapters 2–4"; none if there are none.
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
