//! Replies are distrusted: the answer is dug out of whatever surrounds it, then checked.

mod json;
mod language;
mod prose;
#[cfg(test)]
mod tests;

pub use json::{json, plan_json};
pub use language::keeps_language;
pub use prose::{prose, repeats_itself};

use crate::text::one_line;

const REASONING_TAGS: [&str; 3] = ["think", "thinking", "reasoning"];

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

/// What follows the model's reasoning; `None` if that never ends. A chat template may have
/// supplied the opening tag, so the closing one is enough.
pub fn after_reasoning(raw: &str) -> Option<&str> {
    REASONING_TAGS.into_iter().try_fold(raw, |text, tag| {
        let after = text.rsplit_once(&format!("</{tag}>"));
        let text = after.map_or(text, |(_, after)| after.trim_start());
        (!text.trim_start().starts_with(&format!("<{tag}>"))).then_some(text)
    })
}

fn answer(raw: &str) -> Result<&str, Problems> {
    match after_reasoning(raw.trim_start_matches('\u{FEFF}')).map(str::trim) {
        None => Err(Problems::one(
            "The reply is all reasoning, with no answer after it.",
        )),
        Some("") => Err(Problems::one("The reply is empty.")),
        Some(answer) => Ok(answer),
    }
}
