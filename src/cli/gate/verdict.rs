//! What `novel gate` says when its job has ended.

use serde_json::{Value, json};

use super::status::{self, Summary};
use crate::book::{Book, layout};
use crate::cli::envelope::Exit;
use crate::cli::next::show_decisions;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, bar, mark};
use crate::error::Result;
use crate::stages::gate::check::Test;
use crate::stages::gate::evaluation::{Evaluation, Issue, Place, Strength};
use crate::stages::gate::policy::Unit;
use crate::stages::gate::tasks::Mended;
use crate::stages::gate::{self, Policy, Standing, Status, feedback, report};
use crate::stages::revision::ledger::Tally;
use crate::task::{GateJob, Job};

/// The most quotes shown for one issue. Its report has them all.
const QUOTES_SHOWN: usize = 2;

pub fn outcome(book: &Book, job: &GateJob) -> Result<Outcome> {
    let (findings, mended) = (gate::findings(book)?, Mended::of(book)?);
    let chapters = job
        .chapters(book)?
        .into_iter()
        .map(|number| Summary::among(book, number, &findings));
    let chapters = chapters.collect::<Result<Vec<_>>>()?;
    let decisions = crate::planner::decisions_of(book, &Job::Gate(job.clone()))?;
    let passed = chapters.iter().all(|chapter| chapter.status.is_cleared());
    let single = job
        .chapter
        .map(|number| gate::standing(book, number))
        .transpose()?;
    let report = match job.chapter.zip(single.as_ref()) {
        Some((number, standing)) => {
            Some(report_on(number, standing)).filter(|path| book.exists(path))
        }
        None => last_batch_report(book)?,
    };
    let report = report.map(|path| layout::shown(&path));

    let mut result = json!({"passed": passed, "chapters": chapters, "report": report, "task": null, "decisions": decisions});
    let issues = single.as_ref().map(open_issues).unwrap_or_default();
    if let Some(standing) = &single {
        result["evaluation"] = json!(
            standing
                .latest()
                .map(|round| details(&round.evaluation, &standing.policy))
        );
        result["feedback"] = issues.iter().map(issue_details).collect();
    }
    let messages = [status::tally(&chapters)]
        .into_iter()
        .chain(decisions.iter().map(|decision| decision.reason.clone()));
    Ok(Outcome::new(Exit::finding_if(!passed), result)
        .messages(messages)
        .view(move |page| {
            match (&single, chapters.first()) {
                (Some(standing), Some(summary)) => show_chapter(page, summary, standing, &issues),
                _ => {
                    status::show_chapters(page, &chapters);
                    status::show_findings(page, &findings, &mended);
                    page.gap();
                    page.line(status::tally(&chapters));
                }
            }
            if let Some(report) = report {
                page.gap();
                page.line(Tone::Faint.on(format!("Full report: {report}")));
            }
            if !decisions.is_empty() {
                show_decisions(page, &decisions);
            }
        }))
}

fn report_on(chapter: u32, standing: &Standing) -> String {
    match standing.status {
        Status::Passing => report::final_path(chapter),
        Status::Escalated => report::escalation_path(chapter),
        _ => report::feedback_path(chapter, standing.history.iteration()),
    }
}

fn last_batch_report(book: &Book) -> Result<Option<String>> {
    let names = book.list("evaluations")?;
    let last = names.iter().rfind(|name| name.contains("-batch-"));
    Ok(last.map(|name| format!("evaluations/{name}")))
}

/// What is worth mending in the present prose, whether or not it passed.
fn open_issues(standing: &Standing) -> Vec<Issue> {
    let feedback = standing
        .latest()
        .map(|round| feedback::on_round(round, &standing.policy));
    feedback.map(|feedback| feedback.issues).unwrap_or_default()
}

/// An evaluation as programs see it.
pub fn details(evaluation: &Evaluation, policy: &Policy) -> Value {
    let reading = &evaluation.reading;
    let dimensions = reading.dimensions.iter().map(|mark| json!({"name": mark.name, "score": mark.score, "reason": mark.reason, "quote": mark.place.quote}));
    let patterns = evaluation.patterns().into_iter().map(
        |(pattern, count)| json!({"pattern": pattern, "name": pattern.name(), "count": count}),
    );
    json!({
        "genesis_floor": reading.floor(),
        "dimensions": dimensions.collect::<Vec<_>>(),
        "anti_ai": {"patterns": evaluation.anti_ai(Unit::Patterns), "instances": evaluation.anti_ai(Unit::Instances)},
        "patterns": patterns.collect::<Vec<_>>(),
        "pattern_11": evaluation.pattern_11(),
        "em_dash": evaluation.measures.em_dashes,
        "casual_reader": reading.casual_reader,
        "fulfils_outline": reading.fulfils_outline,
        "failed_tests": gate::check::failures(evaluation, policy),
        "anchors": reading.anchors.iter().map(|place| &place.quote).collect::<Vec<_>>(),
        "discovery": reading.discovery,
        "residue": reading.residue,
        "cvi": reading.cvi(),
        "invented_quotes": reading.invented_quotes,
    })
}

fn issue_details(issue: &Issue) -> Value {
    let Issue {
        class,
        dimension,
        places,
        problem,
        cause,
        fix,
        verify,
        ..
    } = issue;
    let places: Vec<Value> = places
        .iter()
        .map(|place| json!({"paragraph": place.paragraph, "quote": place.quote}))
        .collect();
    json!({"class": class, "dimension": dimension, "places": places, "problem": problem, "cause": cause, "fix": fix, "verify": verify})
}

fn show_chapter(page: &mut Page, summary: &Summary, standing: &Standing, issues: &[Issue]) {
    summary.show_title(page);
    let Some(round) = standing.latest() else {
        return;
    };
    show_evaluation(page, &round.evaluation, &standing.policy);
    if summary.edits != Tally::default() {
        page.line(format!(
            "  Revisions: {}. Edits: {}.",
            summary.revisions, summary.edits
        ));
    }
    let title = match summary.status.is_cleared() {
        true => "Could still be better",
        false => "To mend",
    };
    show_issues(page, title, issues);
    show_strengths(page, &round.evaluation.reading.strengths);
}

fn show_evaluation(page: &mut Page, evaluation: &Evaluation, policy: &Policy) {
    let scores = evaluation.reading.dimensions.iter().map(|mark| {
        vec![
            mark.name.name().into(),
            status::score_cell(Some(mark.score), policy),
            bar(mark.score.value() / 10.0, 20),
        ]
    });
    page.gap();
    page.table(&["", ">", ""], scores);
    let tests = Test::ALL.map(|test| {
        let [name, found, needed] = test.describe(evaluation, policy);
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
            "  CVI, a model's estimate: launch {:.1}, legacy {:.1}",
            cvi.launch, cvi.legacy
        ));
    }
}

fn show_issues(page: &mut Page, title: &str, issues: &[Issue]) {
    if !issues.is_empty() {
        page.heading(title);
    }
    for (number, issue) in (1..).zip(issues) {
        page.gap();
        page.paragraph(2, format!("{number}. ({}) {}", issue.class, issue.problem));
        for place in issue.places.iter().take(QUOTES_SHOWN) {
            show_place(page, place);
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
        show_place(page, &strength.place);
    }
}

fn show_place(page: &mut Page, place: &Place) {
    page.paragraph(
        5,
        Tone::Accent.on(format!("¶{} “{}”", place.paragraph, place.quote)),
    );
}
