//! A note on some words of a chapter, whoever made it.
//!
//! A note holds its words, not their position, so it follows them through edits.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::Quotes;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    pub by: Annotator,
    pub category: Category,
    pub severity: Severity,
    /// The rule, dimension or check that it comes under, if its maker has such things.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub topic: String,
    /// The point, in a few words.
    pub label: String,
    /// Empty for a note on the chapter as a whole.
    pub quote: String,
    /// Every passage meant. With none, the note is on the first occurrence of `quote`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// What is wrong; for a strength, what works.
    pub problem: String,
    pub fix: String,
    /// The id of a recorded fact that the words contradict.
    pub contradicts: Option<String>,
    pub resolved: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Annotator {
    Linter,
    /// A stored note that names nobody is the critic's.
    #[default]
    Critic,
    Gate,
    Archivist,
    #[strum(to_string = "QA")]
    Qa,
    /// The knitting circle, or another reader of the whole book.
    Reader,
    Editor,
    Author,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    #[default]
    Fault,
    /// A habit of machine-made prose.
    Tell,
    /// Words to keep.
    Strength,
}

// Worst first. A doc comment here would become part of the critic's prompt.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Severity {
    Blocker,
    Major,
    #[default]
    Minor,
    Taste,
}

/// One occurrence of some words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub quote: String,
    /// Where they stood in the draft's source. It only chooses among their present occurrences.
    pub offset: usize,
}

impl Severity {
    pub fn is_serious(self) -> bool {
        self <= Self::Major
    }

    pub fn major_if(is_serious: bool) -> Self {
        if is_serious { Self::Major } else { Self::Minor }
    }
}

impl Annotation {
    /// A note on these passages, which quotes the first of them.
    pub fn at(by: Annotator, anchors: Vec<Anchor>) -> Self {
        let quote = anchors.first().map(|anchor| anchor.quote.clone());
        Self {
            by,
            quote: quote.unwrap_or_default(),
            anchors,
            ..Self::default()
        }
    }

    /// A change that a reader of the whole book asks of the editor.
    pub fn request(quote: String, problem: String, fix: String) -> Self {
        Self {
            by: Annotator::Reader,
            severity: Severity::Major,
            quote,
            problem,
            fix,
            ..Self::default()
        }
    }

    /// Where its words stand in the present text. Those that are gone have no span.
    pub fn spans(&self, text: &Quotes) -> Vec<Range<usize>> {
        if self.anchors.is_empty() {
            return Vec::from_iter(text.find(&self.quote));
        }
        let find = |anchor: &Anchor| text.find_near(&anchor.quote, anchor.offset);
        self.anchors.iter().filter_map(find).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_follows_its_words_through_an_edit() {
        let anchor = |quote: &str, offset| Anchor {
            quote: quote.to_owned(),
            offset,
        };
        let note = Annotation::at(
            Annotator::Gate,
            vec![anchor("No one", 25), anchor("She waited", 13)],
        );
        let spans = |text| note.spans(&Quotes::new(text));
        assert_eq!(
            spans("No one came. She waited. No one came."),
            [25..31, 13..23]
        );
        assert_eq!(
            spans("No one came. Still she waited. No one came."),
            vec![31..37; 1]
        );
        assert!(spans("The ferry sank.").is_empty());
    }
}
