//! The evaluator's latest notes on a chapter.

use std::slice::from_ref as one;

use super::evaluation::{IssueClass, QuotedPlace};
use super::{Dimension, GateState};
use crate::book::Book;
use crate::book::annotation::{Anchor, Annotation, Annotator, Category, Severity};
use crate::error::Result;
use crate::text::capitalised;

const PUT_DOWN: &str = "A casual reader would put the book down here.";

pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let gate = GateState::of(book, chapter)?;
    let Some(reading) = gate.latest().map(|round| &round.evaluation.reading) else {
        return Ok(Vec::new());
    };
    let issues = reading.issues.iter().map(|issue| {
        let topic = (issue.dimension.as_ref()).map_or(issue.class.to_string(), title);
        Annotation {
            severity: Severity::major_if(matches!(
                issue.class,
                IssueClass::Structural | IssueClass::Factual
            )),
            fix: issue.fix.clone(),
            ..note(&topic, &issue.places, &issue.problem)
        }
    });
    let patterns = reading.patterns.iter().map(|(pattern, places)| Annotation {
        category: Category::Tell,
        label: capitalised(pattern.name()),
        ..note("pattern", places, pattern.remedy())
    });
    let strengths = reading.strengths.iter().map(|strength| Annotation {
        category: Category::Strength,
        ..note("keep", one(&strength.place), &strength.why)
    });
    let stop = reading.stops_at.iter().map(|place| Annotation {
        severity: Severity::Major,
        ..note("reader", one(place), PUT_DOWN)
    });
    Ok(issues
        .chain(patterns)
        .chain(strengths)
        .chain(stop)
        .collect())
}

/// A dimension's name, for an author.
pub fn title(dimension: &Dimension) -> String {
    match dimension {
        Dimension::ProseVoice => "Prose".to_owned(),
        other => capitalised(&other.name().replace('_', " ")),
    }
}

fn note(topic: &str, places: &[QuotedPlace], problem: &str) -> Annotation {
    let anchors = places.iter().map(|place| Anchor {
        quote: place.quote.clone(),
        offset: place.span.start,
    });
    Annotation {
        topic: topic.to_owned(),
        problem: problem.to_owned(),
        ..Annotation::at(Annotator::Gate, anchors.collect())
    }
}
