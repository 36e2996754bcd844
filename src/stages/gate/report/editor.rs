//! The feedback as its editor gets it.

use crate::markdown::Markdown;
use crate::stages::gate::evaluation::{Issue, QuotedPlace};
use crate::stages::gate::feedback::Feedback;

/// For one issue. With more, the feedback would repeat the chapter.
const MOST_QUOTES: usize = 24;

/// For a prompt. Nothing is escaped, since the editor must copy the quotes exactly.
pub fn instructions(feedback: &Feedback) -> String {
    let mut page = Markdown::default();
    add_feedback(&mut page, feedback);
    page.finish()
}

/// What to do and what to keep, and no score.
pub(super) fn add_feedback(page: &mut Markdown, feedback: &Feedback) {
    for (number, issue) in (1..).zip(&feedback.issues) {
        page.heading(2, format!("Issue {number}: {}", kind(issue)));
        let fields = [
            ("Problem", &issue.problem),
            ("Cause", &issue.cause),
            ("Fix", &issue.fix),
            ("Check", &issue.verify),
        ];
        let fields = (fields
            .into_iter()
            .filter(|(_, text)| !text.trim().is_empty()))
        .map(|(name, text)| format!("**{name}:** {text}"));
        let more = (issue.places.len() > MOST_QUOTES)
            .then(|| format!("…and {} more like these", issue.places.len() - MOST_QUOTES));
        let quotes = issue.places.iter().take(MOST_QUOTES).map(cited);
        page.list(quotes.chain(more).chain(fields));
    }
    let strengths = feedback
        .strengths
        .iter()
        .map(|strength| format!("{}: {}", cited(&strength.place), strength.why));
    page.section("Strengths to PRESERVE, word for word", strengths);
    let damaged = feedback.protect.iter().map(|scored| {
        format!(
            "The last revision weakened {}. Restore or keep what it had before: {} (\"{}\")",
            scored.name, scored.reason, scored.place.quote
        )
    });
    page.section("PROTECT", damaged);
    let mut tried: Vec<String> = Vec::new();
    for issue in &feedback.tried {
        let attempt = format!("{} Fix tried: {}", issue.problem, issue.fix);
        if !tried.contains(&attempt) {
            tried.push(attempt);
        }
    }
    page.section("Fixes already tried, which did not bring a pass", tried);
}

/// An issue's class, and its dimension if it has one.
pub(super) fn kind(issue: &Issue) -> String {
    match &issue.dimension {
        Some(dimension) => format!("{}, {dimension}", issue.class),
        None => issue.class.to_string(),
    }
}

pub(super) fn cited(place: &QuotedPlace) -> String {
    format!("¶{} \"{}\"", place.paragraph, place.quote)
}
