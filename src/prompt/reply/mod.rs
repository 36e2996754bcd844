//! Replies are distrusted: the answer is dug out of whatever surrounds it, then checked.

mod chat;
mod json;
mod language;
mod markers;
mod prose;
#[cfg(test)]
mod tests;

pub use json::{bounded_json, json};
pub use language::keeps_language;
pub use markers::after_reasoning;
pub use prose::{prose, repeats_itself};

use crate::text::one_line;

/// Why a reply is sent back, in words that tell the model what to do instead.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(pub Vec<String>);

impl Problems {
    pub fn one(problem: impl Into<String>) -> Self {
        Self(vec![problem.into()])
    }

    pub fn push(&mut self, problem: impl Into<String>) {
        self.0.push(problem.into());
    }

    /// `Ok` when no problem was found.
    pub fn check(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

/// A field of a reply on one line, unable to open a heading or a private note on a page.
pub fn inert_line(field: &str) -> String {
    let line = one_line(field);
    let line = line.trim_start_matches(['#', ' ']);
    line.replace("<!--", "<! --").replace("%%", "% % ")
}

fn answer(raw: &str, after_reasoning: fn(&str) -> Option<&str>) -> Result<&str, Problems> {
    match after_reasoning(raw.trim_start_matches('\u{FEFF}')).map(str::trim) {
        None => Err(all_reasoning()),
        Some("") => Err(Problems::one("The reply is empty.")),
        Some(answer) => Ok(answer),
    }
}

fn all_reasoning() -> Problems {
    Problems::one("The reply is all reasoning, with no answer after it.")
}
