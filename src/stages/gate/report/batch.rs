//! The report on all the chapters together.

use crate::markdown::Markdown;
use crate::stages::gate::evaluation::Evaluation;
use crate::stages::gate::systemic::{FaultSpread, SharedFault};
use crate::stages::gate::{GateState, GateStatus, Policy, check};
use crate::text::listed;

/// A chapter with its latest evaluation.
type Evaluated<'a> = (&'a GateState, &'a Evaluation);

/// The report without its title, which carries the date.
pub fn batch(chapters: &[GateState], faults: &[SharedFault], policy: &Policy) -> String {
    let mut read: Vec<Evaluated> = (chapters.iter())
        .filter_map(|state| Some((state, state.evaluation()?)))
        .collect();
    let mut page = Markdown::escaping();
    scores(&mut page, &read, policy);
    shared_faults(&mut page, faults);
    read.retain(|(state, _)| !state.status.is_cleared());
    open_chapters(&mut page, &read, policy);
    page.finish()
}

fn scores(page: &mut Markdown, read: &[Evaluated], policy: &Policy) {
    let result = |&(state, evaluation): &Evaluated| match state.status {
        GateStatus::Passing => "PASS",
        GateStatus::Accepted => "ACCEPTED",
        GateStatus::Escalated => "ESCALATED",
        _ if check::near_miss(evaluation, policy).is_some() => "NEAR-MISS",
        _ => "FAIL",
    };
    let count = |title: &str, label: &str| {
        let chapters = read.iter().filter(|chapter| result(chapter) == label);
        let numbers: Vec<u32> = chapters.map(|(state, _)| state.chapter).collect();
        format!("**{title}:** {} ({})", numbers.len(), listed(numbers))
    };
    page.list([
        format!("**Chapters evaluated:** {}", read.len()),
        count("Passed", "PASS"),
        count("Near-miss", "NEAR-MISS"),
        count("Failed", "FAIL"),
        count("Escalated", "ESCALATED"),
        count("Accepted", "ACCEPTED"),
    ]);

    page.heading(2, format!("Scores ({})", policy.genre));
    let row = |chapter @ (state, evaluation): &Evaluated| {
        let reading = &evaluation.reading;
        vec![
            state.chapter.to_string(),
            reading.floor().to_string(),
            listed(reading.weakest().map(|scored| &scored.name)),
            evaluation.anti_ai(policy.anti_ai_unit).to_string(),
            reading.casual_reader.to_string(),
            result(chapter).to_owned(),
        ]
    };
    let titles = [
        "Chapter",
        "Floor",
        "Weakest",
        "Anti-AI",
        "Casual reader",
        "Result",
    ];
    page.table(&titles, read.iter().map(row));
}

fn shared_faults(page: &mut Markdown, faults: &[SharedFault]) {
    let at = |level| faults.iter().filter(move |fault| fault.level == level);
    let shared =
        |it: &SharedFault| format!("**{}**, in chapters {}.", it.name, listed(&it.chapters));
    let systemic = at(FaultSpread::Systemic).map(|it| format!("{} {}", shared(it), it.remedy()));
    page.section("First: systemic issues, at their source", systemic);
    page.section("To watch", at(FaultSpread::Watch).map(shared));
}

fn open_chapters(page: &mut Markdown, open: &[Evaluated], policy: &Policy) {
    let local = open.iter().map(|(state, evaluation)| {
        let issues = evaluation.reading.issues.iter().take(2);
        let problems = Vec::from_iter(issues.map(|issue| &*issue.problem)).join(" ");
        let shortfall = check::shortfall(evaluation, policy);
        format!("**Chapter {}** ({shortfall}). {problems}", state.chapter)
    });
    page.section("Then: each chapter's own issues", local);

    let left: Vec<usize> = (open.iter())
        .filter(|(state, _)| state.status == GateStatus::InRevision)
        .filter_map(|(state, _)| state.history.cycles.last())
        .map(|it| it.budget(policy).saturating_sub(it.spent()) + usize::from(it.has_extra()))
        .collect();
    let (fewest, most) = (left.len(), left.iter().sum::<usize>());
    if fewest > 0 {
        page.paragraph(format!(
            "Revisions still to come: {fewest} at best, {most} at worst."
        ));
    }
}
