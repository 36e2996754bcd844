//! `novel gate status` and `novel gate systemic`: the whole book at a glance.

use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone};
use crate::stages::gate::summary::{GateOverview, GateSummary, SharedFaults};
use crate::stages::gate::systemic::{FaultSpread, SharedFault};
use crate::stages::gate::{Dimension, GateStatus, Policy, Score};
use crate::text::listed;

pub fn show_title(page: &mut Page, chapter: &GateSummary) {
    let title = format!("Chapter {}, {}: ", chapter.number, chapter.title);
    page.spans([Tone::Strong.on(title), badge(chapter)]);
}

fn badge(chapter: &GateSummary) -> Span {
    if let Some(fault) = chapter.open_fault.filter(|_| chapter.status.is_cleared()) {
        return Tone::Bad.on(format!("has a {fault}"));
    }
    match chapter.status {
        GateStatus::Passing => Tone::Good.on("passing"),
        GateStatus::Accepted => Tone::Good.on("accepted"),
        GateStatus::Pending => Tone::Faint.on("not yet scored"),
        GateStatus::Stale => Tone::Warn.on("changed since it was scored"),
        GateStatus::Escalated => Tone::Bad.on("left to you"),
        GateStatus::InRevision if chapter.near_miss => Tone::Warn.on("nearly passing"),
        GateStatus::InRevision if chapter.failed_tests.is_empty() => {
            Tone::Warn.on("being rewritten")
        }
        GateStatus::InRevision => Tone::Warn.on("failing"),
    }
}

pub fn dimension(dimension: &Dimension) -> String {
    dimension.name().replace('_', " ")
}

/// A score in the colour of its verdict.
pub fn score_cell(score: Option<Score>, policy: &Policy) -> Span {
    match score < Some(policy.limits.genesis_floor) {
        true => Tone::Bad.on(listed(score)),
        false => Tone::Plain.on(listed(score)),
    }
}

pub fn overview(book: GateOverview) -> Outcome {
    let outcome = Outcome::success(&book).message(headline(&book.chapters));
    outcome.view(move |page| {
        let (genre, floor) = (book.genre, book.floor);
        let rule = format!(
            "A model scores seven sides of each chapter out of ten. By the `{genre}` settings, \
             the lowest must reach {floor}. “Patterns” counts the habits of machine prose."
        );
        page.paragraph(0, rule);
        page.gap();
        show_chapters(page, &book.chapters);
        page.gap();
        page.line(headline(&book.chapters));
    })
}

pub fn headline(chapters: &[GateSummary]) -> String {
    let cleared = chapters.iter().filter(|it| it.status.is_cleared()).count();
    let all = chapters.len();
    let headline = format!("Chapters through the gate: {cleared} of {all}.");
    let is_held = |it: &&GateSummary| it.status.is_cleared() && it.open_fault.is_some();
    match chapters.iter().filter(is_held).count() {
        0 => headline,
        1 => format!("{headline} One of them still has a fault that scores do not count."),
        held => format!("{headline} {held} of them still have a fault that scores do not count."),
    }
}

pub fn show_chapters(page: &mut Page, chapters: &[GateSummary]) {
    fn cell(value: Option<impl ToString>) -> Span {
        value.map_or(Tone::Faint.on("–"), |value| value.to_string().into())
    }
    let row = |chapter: &GateSummary| {
        vec![
            chapter.number.to_string().into(),
            chapter.title.clone().into(),
            cell(chapter.genesis_floor),
            cell(chapter.weakest.as_ref().map(dimension)),
            cell(chapter.anti_ai),
            chapter.revisions.to_string().into(),
            badge(chapter),
        ]
    };
    page.table(
        &[
            ">",
            "Chapter",
            ">Lowest",
            "Weakest",
            ">Patterns",
            ">Revisions",
            "Status",
        ],
        chapters.iter().map(row),
    );
}

pub fn systemic(found: SharedFaults) -> Outcome {
    let systemic = found.issues.iter().filter(|it| it.is_systemic()).count();
    let headline = format!(
        "Chapters scored: {}. Faults that three or more share: {systemic}.",
        found.evaluated
    );
    Outcome::success(&found)
        .message(&headline)
        .view(move |page| {
            page.line(headline);
            show_faults(page, &found.issues);
        })
}

/// Shows the faults that more than one chapter has.
pub fn show_faults(page: &mut Page, faults: &[SharedFault]) {
    for fault in faults {
        let tone = match fault.level {
            FaultSpread::Systemic => Tone::Bad,
            FaultSpread::Watch => Tone::Warn,
            FaultSpread::Local => continue,
        };
        page.gap();
        page.spans([
            tone.on(fault.level.to_string()),
            Tone::Strong.on(format!(" {}", fault.name)),
            format!(", in chapters {}", listed(&fault.chapters)).into(),
        ]);
        if fault.is_systemic() {
            page.paragraph(2, fault.remedy());
        }
    }
}
