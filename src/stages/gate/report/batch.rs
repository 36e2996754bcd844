//! The report on all the chapters together.

use crate::markdown::Markdown;
use crate::stages::gate::evaluation::Evaluation;
use crate::stages::gate::systemic::{Fault, Finding, Spread};
use crate::stages::gate::{Policy, Standing, Status, check};
use crate::text::listed;

/// A chapter that has been evaluated, with its latest evaluation.
type Read<'a> = (u32, &'a Standing, &'a Evaluation);

/// The report without its title, which carries the date. `mended` are the faults already dealt
/// with at their source.
pub fn batch(
    chapters: &[(u32, Standing)],
    findings: &[Finding],
    mended: &[Fault],
    policy: &Policy,
) -> String {
    let read: Vec<Read> = (chapters.iter())
        .filter_map(|(number, standing)| Some((*number, standing, &standing.latest()?.evaluation)))
        .collect();
    let mut page = Markdown::default();
    scores(&mut page, &read, policy);
    shared_faults(&mut page, findings, mended);
    open_chapters(&mut page, &read, policy);
    page.finish()
}

fn scores(page: &mut Markdown, read: &[Read], policy: &Policy) {
    let result = |standing: &Standing, evaluation: &Evaluation| match standing.status {
        Status::Passing => "PASS",
        Status::Accepted => "ACCEPTED",
        Status::Escalated => "ESCALATED",
        _ if check::near_miss(evaluation, policy).is_some() => "NEAR-MISS",
        _ => "FAIL",
    };
    let tally = |title: &str, label: &str| {
        let numbers: Vec<u32> = (read.iter().filter(|(_, s, e)| result(s, e) == label))
            .map(|(number, ..)| *number)
            .collect();
        format!("**{title}:** {} ({})", numbers.len(), listed(numbers))
    };
    page.list([
        format!("**Chapters evaluated:** {}", read.len()),
        tally("Passed", "PASS"),
        tally("Near-miss", "NEAR-MISS"),
        tally("Failed", "FAIL"),
        tally("Escalated", "ESCALATED"),
        tally("Accepted", "ACCEPTED"),
    ]);

    page.heading(2, format!("Scores ({})", policy.genre));
    let row = |&(number, standing, evaluation): &Read| {
        let Evaluation { reading, .. } = evaluation;
        vec![
            number.to_string(),
            reading.floor().to_string(),
            listed(reading.weakest().map(|mark| &mark.name)),
            evaluation.anti_ai(policy.anti_ai_unit).to_string(),
            reading.casual_reader.to_string(),
            result(standing, evaluation).to_owned(),
        ]
    };
    page.table(
        &[
            "Chapter",
            "Floor",
            "Weakest",
            "Anti-AI",
            "Casual reader",
            "Result",
        ],
        read.iter().map(row),
    );
}

fn shared_faults(page: &mut Markdown, findings: &[Finding], mended: &[Fault]) {
    let at = |level| {
        findings
            .iter()
            .filter(move |finding| finding.level == level)
    };
    let shared = |finding: &Finding| {
        format!(
            "**{}**, in chapters {}.",
            finding.name,
            listed(&finding.chapters)
        )
    };
    let systemic = at(Spread::Systemic).map(|finding| {
        let state = if mended.contains(&finding.fault) {
            "Done"
        } else {
            "To do"
        };
        format!("{} {state}: {}.", shared(finding), finding.source.action())
    });
    page.section("First: systemic issues, at their source", systemic);
    page.section("To watch", at(Spread::Watch).map(shared));
}

fn open_chapters(page: &mut Markdown, read: &[Read], policy: &Policy) {
    let open: Vec<_> = read
        .iter()
        .filter(|(_, standing, _)| !standing.status.is_cleared())
        .collect();
    let local = open.iter().map(|(number, _, evaluation)| {
        let failed = check::failures(evaluation, policy)
            .into_iter()
            .map(|test| test.describe(evaluation, policy));
        let problems: Vec<&str> = evaluation
            .reading
            .issues
            .iter()
            .take(2)
            .map(|issue| &*issue.problem)
            .collect();
        format!(
            "**Chapter {number}** ({}). {}",
            listed(failed.map(|[name, found, _]| format!("{name}: {found}"))),
            problems.join(" ")
        )
    });
    page.section("Then: each chapter's own issues", local);

    let left: Vec<usize> = (open
        .iter()
        .filter(|(_, standing, _)| standing.status == Status::InRevision))
    .filter_map(|(_, standing, _)| standing.history.cycles.last())
    .map(|cycle| {
        cycle.budget(policy).saturating_sub(cycle.spent()) + usize::from(cycle.has_extra())
    })
    .collect();
    if !left.is_empty() {
        page.paragraph(format!(
            "Revisions still to come: {} at best, {} at worst.",
            left.len(),
            left.iter().sum::<usize>()
        ));
    }
}
