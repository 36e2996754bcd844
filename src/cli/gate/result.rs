//! What `novel gate` says when its job has ended.

use strum::IntoEnumIterator;

use super::{continuity, history, status};
use crate::api::gate::{self, ChapterCritique, GateResult, IssueDetails};
use crate::book::Project;
use crate::cli::envelope::Exit;
use crate::cli::next::show_decisions;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, bar, mark};
use crate::error::Result;
use crate::stages::gate::Policy;
use crate::stages::gate::check::GateTest;
use crate::stages::gate::evaluation::{Evaluation, Strength};
use crate::stages::gate::summary::GateSummary;
use crate::stages::revision::edit_log::EditCounts;
use crate::task::GateJob;

/// The most quotes shown for one issue. Its report has them all.
const QUOTES_SHOWN: usize = 2;

pub fn outcome(project: &Project, job: &GateJob) -> Result<Outcome> {
    if job.continuity_only {
        return continuity::outcome(project, job);
    }
    let result = gate::result(project, job)?;
    let outcome = Outcome::new(Exit::finding_if(!result.passed), &result)
        .message(status::headline(&result.chapters))
        .messages(result.decisions.iter().map(|it| it.reason.clone()))
        .messages(continuity::messages(&result.contradictions))
        .view(move |page| show(page, &result));
    match job.suggest {
        true => crate::cli::review::with_count(outcome, project),
        false => Ok(outcome),
    }
}

fn show(page: &mut Page, result: &GateResult) {
    if let (Some(critique), [summary]) = (&result.critique, &result.chapters[..]) {
        show_chapter(page, summary, critique);
    } else {
        status::show_chapters(page, &result.chapters);
        status::show_faults(page, &result.faults);
        page.gap();
        page.line(status::headline(&result.chapters));
    }
    continuity::show(page, &result.contradictions);
    if let Some(report) = &result.report {
        page.gap();
        page.line(Tone::Faint.on(format!("Full report: {report}")));
    }
    if !result.decisions.is_empty() {
        show_decisions(page, &result.decisions);
    }
}

fn show_chapter(page: &mut Page, summary: &GateSummary, critique: &ChapterCritique) {
    status::show_title(page, summary);
    let Some(evaluation) = critique.state.evaluation() else {
        return;
    };
    show_evaluation(page, evaluation, &critique.state.policy);
    let (revisions, edits) = (summary.revisions, summary.edits);
    if edits != EditCounts::default() {
        let edits = history::fates(edits);
        page.line(format!("  Revisions: {revisions}. Edits: {edits}."));
    }
    let title = match summary.status.is_cleared() {
        true => "Could still be better",
        false => "To mend",
    };
    show_issues(page, title, &critique.feedback);
    show_strengths(page, &evaluation.reading.strengths);
}

fn show_evaluation(page: &mut Page, evaluation: &Evaluation, policy: &Policy) {
    let scores = evaluation.reading.dimensions.iter().map(|mark| {
        vec![
            status::dimension(&mark.name).into(),
            status::score_cell(Some(mark.score), policy),
            bar(mark.score.value() / 10.0, 20),
        ]
    });
    page.gap();
    page.table(&["", ">", ""], scores);
    let tests = GateTest::iter().map(|test| {
        let [name, found, needed] = test.describe_plainly(evaluation, policy);
        vec![
            mark(test.holds(evaluation, policy)),
            name.into(),
            found.into(),
            Tone::Faint.on(needed),
        ]
    });
    page.gap();
    page.table(&["", "", "", ""], tests);
    page.gap();
    if let Some(cvi) = evaluation.reading.cvi() {
        page.line(format!(
            "  A model's guess at its appeal, out of ten: {:.1} at launch, {:.1} in later years.",
            cvi.launch, cvi.legacy
        ));
    }
}

fn show_issues(page: &mut Page, title: &str, issues: &[IssueDetails]) {
    if !issues.is_empty() {
        page.heading(title);
    }
    for (number, issue) in (1..).zip(issues) {
        page.gap();
        page.paragraph(2, format!("{number}. ({}) {}", issue.class, issue.problem));
        for place in issue.places.iter().take(QUOTES_SHOWN) {
            show_quote(page, place.paragraph, &place.quote);
        }
        page.paragraph(5, format!("Fix: {}", issue.fix));
    }
}

fn show_strengths(page: &mut Page, strengths: &[Strength]) {
    if !strengths.is_empty() {
        page.heading("To keep");
    }
    for strength in strengths {
        page.gap();
        page.paragraph(2, &strength.why);
        show_quote(page, strength.place.paragraph, &strength.place.quote);
    }
}

fn show_quote(page: &mut Page, paragraph: usize, quote: &str) {
    page.paragraph(5, Tone::Accent.on(format!("¶{paragraph} “{quote}”")));
}
