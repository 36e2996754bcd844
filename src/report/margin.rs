//! What the critic, the gate and the linter have to say of a chapter, and of which words.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use super::{critic, scores};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::lint::Tell;
use crate::stages::gate::Standing;
use crate::stages::gate::evaluation::{Class, Place, Reading};
use crate::text::{Quotes, capitalised};

/// In bytes. A longer hit is the shape of a sentence, and may hold other tells.
const LONGEST_PHRASE: usize = 60;

/// Where marks overlap, the earliest kind is the one that shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Serious,
    Tell,
    #[default]
    Finding,
    Strength,
}

#[derive(Debug, Default, Serialize)]
pub struct Note {
    pub kind: Kind,
    /// Counted along the chapter, once the note has been placed.
    pub number: usize,
    /// Who speaks, and of what.
    pub source: String,
    pub label: String,
    pub comment: String,
    pub fix: String,
    /// Shown only when its words are no longer in the chapter.
    pub quote: String,
    /// In the draft's source.
    #[serde(skip)]
    pub spans: Vec<Range<usize>>,
}

pub fn notes(book: &Book, chapter: u32, gate: &Standing, tells: &[Tell]) -> Result<Vec<Note>> {
    let quotes = Quotes::new(&book.draft(chapter)?.source);
    let written = book.text(&layout::chapter_file(chapter, layout::CRITIC_NOTES))?;
    let findings = critic::findings(&written.unwrap_or_default()).into_iter();
    let mut notes: Vec<Note> = findings.map(|f| of_critic(f, &quotes)).collect();
    if let Some(round) = gate.latest() {
        notes.extend(of_gate(&round.evaluation.reading, &quotes));
    }
    notes.extend(of_linter(tells));
    Ok(notes)
}

fn of_critic(finding: critic::Finding, quotes: &Quotes) -> Note {
    let resolved = if finding.resolved { ", resolved" } else { "" };
    Note {
        kind: seriousness(finding.is_serious()),
        source: format!("Critic · {}{resolved}", finding.severity),
        spans: Vec::from_iter(quotes.find(&finding.quote)),
        label: finding.label,
        comment: finding.problem,
        fix: finding.fix,
        quote: finding.quote,
        ..Note::default()
    }
}

fn of_gate(reading: &Reading, quotes: &Quotes) -> Vec<Note> {
    // The draft may have changed since it was read, so a stored span only picks among matches.
    let locate = |place: &Place| {
        let matches = quotes.find_all(&place.quote).into_iter();
        matches.min_by_key(|span| span.start.abs_diff(place.span.start))
    };
    let note = |kind, topic: &str, places: &[Place], comment: &str| Note {
        kind,
        source: format!("Gate · {topic}"),
        comment: comment.to_owned(),
        quote: places.first().map(|p| p.quote.clone()).unwrap_or_default(),
        spans: places.iter().filter_map(locate).collect(),
        ..Note::default()
    };
    let one = std::slice::from_ref;
    let issues = reading.issues.iter().map(|issue| {
        let topic = (issue.dimension.as_ref()).map_or(issue.class.to_string(), scores::title);
        let kind = seriousness(matches!(issue.class, Class::Structural | Class::Factual));
        Note {
            fix: issue.fix.clone(),
            ..note(kind, &topic, &issue.places, &issue.problem)
        }
    });
    let patterns = reading.patterns.iter().map(|(pattern, places)| Note {
        label: capitalised(pattern.name()),
        ..note(Kind::Tell, "pattern", places, pattern.remedy())
    });
    let strengths = (reading.strengths.iter())
        .map(|strength| note(Kind::Strength, "keep", one(&strength.place), &strength.why));
    let put_down = "A casual reader would put the book down here.";
    let stop = (reading.stops_at.iter()).map(|at| note(Kind::Serious, "reader", one(at), put_down));
    issues
        .chain(patterns)
        .chain(strengths)
        .chain(stop)
        .collect()
}

/// A rule is explained at its first hit in the chapter, and only named after that.
fn of_linter(tells: &[Tell]) -> Vec<Note> {
    let mut tells = tells.to_vec();
    tells.sort_by_key(|tell| tell.hit.span.start);
    // Several rules often catch one phrase, and only the weightiest of them gets a note.
    tells.dedup_by(|later, kept| {
        let (a, b) = (kept.hit, later.hit);
        let is_one_phrase = b.span.start < a.span.end
            && a.span.len().max(b.span.len()) <= LONGEST_PHRASE
            && !(a.fails && b.fails);
        if is_one_phrase && (b.fails, b.points) > (a.fails, a.points) {
            *kept = *later;
        }
        is_one_phrase
    });
    let mut explained = BTreeSet::new();
    let note = |Tell { rule, hit }: &Tell| {
        let is_first = explained.insert(rule.rule_id.clone());
        let once = |advice: &str| if is_first { advice } else { "" }.to_owned();
        let over = if hit.fails {
            ", over its allowance"
        } else {
            ""
        };
        Note {
            kind: Kind::Tell,
            source: format!("Tell · {}{over}", rule.rule_id),
            comment: once(&rule.why),
            fix: once(&rule.instead),
            spans: vec![hit.span.clone()],
            ..Note::default()
        }
    };
    tells.iter().map(note).collect()
}

fn seriousness(is_serious: bool) -> Kind {
    if is_serious {
        Kind::Serious
    } else {
        Kind::Finding
    }
}
