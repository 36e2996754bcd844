//! How an annotation is shown beside the text.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::book::annotation::{Annotation, Annotator, Category};

/// Where highlights overlap, the earliest of these is the one that shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Highlight {
    Serious,
    Tell,
    #[serde(rename = "finding")]
    Lesser,
    Strength,
}

#[derive(Debug, Serialize)]
pub struct MarginNote {
    pub kind: Highlight,
    /// Counted along the chapter, once the note has been placed.
    pub number: usize,
    /// Who speaks, and of what.
    pub source: String,
    #[serde(flatten)]
    pub annotation: Annotation,
}

/// A rule of the linter is explained at its first hit in the chapter, and only named after that.
pub fn notes(annotations: Vec<Annotation>) -> Vec<MarginNote> {
    let mut explained = BTreeSet::new();
    let show = |mut annotation: Annotation| {
        if annotation.by == Annotator::Linter && !explained.insert(annotation.topic.clone()) {
            (annotation.problem, annotation.fix) = Default::default();
        }
        MarginNote {
            kind: highlight(&annotation),
            number: 0,
            source: source(&annotation),
            annotation,
        }
    };
    annotations.into_iter().map(show).collect()
}

fn highlight(note: &Annotation) -> Highlight {
    match note.category {
        Category::Tell => Highlight::Tell,
        Category::Strength => Highlight::Strength,
        Category::Fault if note.severity.is_serious() && !note.resolved => Highlight::Serious,
        Category::Fault => Highlight::Lesser,
    }
}

fn source(note: &Annotation) -> String {
    let (topic, severity) = (&note.topic, note.severity);
    let source = match note.by {
        Annotator::Linter if note.category != Category::Tell => format!("Habit · {topic}"),
        Annotator::Linter if severity.is_serious() => format!("Tell · {topic}, over its allowance"),
        Annotator::Linter => format!("Tell · {topic}"),
        by if topic.is_empty() => format!("{by} · {}", severity.to_string().to_lowercase()),
        by => format!("{by} · {topic}"),
    };
    source + if note.resolved { ", resolved" } else { "" }
}
