//! The gate's use cases that need the planner: accepting a chapter, and the result of a job.

use serde::Serialize;

use crate::book::{Book, Project, layout};
use crate::error::Result;
use crate::planner::{self, decisions};
use crate::progress;
use crate::stages::gate::details::{self, ChapterHistory, EvaluationDetails};
use crate::stages::gate::evaluation::{Issue, IssueClass, QuotedPlace};
use crate::stages::gate::summary::{self, GateOverview, GateSummary};
use crate::stages::gate::systemic::{self, SharedFault};
use crate::stages::gate::{Dimension, GateState, GateStatus, feedback, report};
use crate::stages::readers::contradictions::{self, OpenContradiction};
use crate::task::{Decision, DecisionKind, GateJob, Job, Resolution};

/// What a gate job that has ended found.
#[derive(Serialize)]
pub struct GateResult {
    pub passed: bool,
    pub chapters: Vec<GateSummary>,
    /// The page that says most about it.
    pub report: Option<String>,
    /// Null, where a job that has not ended gives its next task.
    task: (),
    pub decisions: Vec<Decision>,
    /// Those that touch the job's chapters. They have no part in `passed`.
    pub contradictions: Vec<OpenContradiction>,
    /// Only for a job on one chapter.
    #[serde(flatten)]
    pub critique: Option<ChapterCritique>,
    #[serde(skip)]
    pub faults: Vec<SharedFault>,
}

#[derive(Serialize)]
pub struct ChapterCritique {
    evaluation: Option<EvaluationDetails>,
    /// What is worth mending in the present prose, whether or not it passed.
    pub feedback: Vec<IssueDetails>,
    #[serde(skip)]
    pub state: GateState,
}

#[derive(Serialize)]
pub struct IssueDetails {
    pub class: IssueClass,
    dimension: Option<Dimension>,
    pub places: Vec<PlaceDetails>,
    pub problem: String,
    cause: String,
    pub fix: String,
    verify: String,
}

#[derive(Serialize)]
pub struct PlaceDetails {
    pub paragraph: usize,
    pub quote: String,
}

/// Lets a chapter through as it stands, and records that as a person's decision.
pub fn accept(project: &Project, chapter: u32, why: &str) -> Result<GateSummary> {
    project.change(|book| {
        let resolution = Resolution {
            kind: DecisionKind::Escalation,
            subject: book.require_chapter(chapter)?.to_string(),
            why: why.to_owned(),
        };
        decisions::resolve(book, &resolution)?;
        GateSummary::of(book, chapter)
    })
}

pub fn result(project: &Project, job: &GateJob) -> Result<GateResult> {
    project.read(|book| {
        let faults = systemic::faults(book)?;
        let summary = |number| GateSummary::among(book, number, &faults);
        let chapters = job.chapters(book)?.into_iter().map(summary);
        let mut chapters = chapters.collect::<Result<Vec<_>>>()?;
        add_open_faults(book, &mut chapters)?;
        let state = job.chapter.map(|n| GateState::of(book, n)).transpose()?;
        Ok(GateResult {
            passed: chapters.iter().all(|chapter| chapter.status.is_cleared()),
            chapters,
            report: report_path(book, state.as_ref())?.map(|path| layout::shown(&path)),
            task: (),
            decisions: planner::decisions_of(book, &Job::Gate(job.clone()))?,
            contradictions: contradictions_of(book, job)?,
            critique: state.map(critique),
            faults,
        })
    })
}

/// What a job of the archivist alone found.
#[derive(Serialize)]
pub struct ContinuityResult {
    pub contradictions: Vec<OpenContradiction>,
    /// Null, where a job that has not ended gives its next task.
    task: (),
}

pub fn continuity(project: &Project, job: &GateJob) -> Result<ContinuityResult> {
    Ok(ContinuityResult {
        contradictions: project.read(|book| contradictions_of(book, job))?,
        task: (),
    })
}

fn contradictions_of(book: &Book, job: &GateJob) -> Result<Vec<OpenContradiction>> {
    let mut open = contradictions::open(book)?;
    if let Some(number) = job.chapter {
        open.retain(|found| [found.chapter, found.other_chapter].contains(&number));
    }
    Ok(open)
}

pub fn overview(project: &Project) -> Result<GateOverview> {
    project.read(|book| {
        let mut overview = summary::status(book)?;
        add_open_faults(book, &mut overview.chapters)?;
        Ok(overview)
    })
}

pub fn history(project: &Project, chapter: u32) -> Result<ChapterHistory> {
    project.read(|book| {
        let mut history = details::history(book, chapter)?;
        add_open_faults(book, std::slice::from_mut(&mut history.summary))?;
        Ok(history)
    })
}

/// Notes what stands against each chapter, so that no view calls it simply passed.
fn add_open_faults(book: &Book, chapters: &mut [GateSummary]) -> Result<()> {
    let faults = progress::faults::by_chapter(book)?;
    for chapter in chapters {
        chapter.open_fault = faults.get(&chapter.number).copied();
    }
    Ok(())
}

/// The page on one chapter, or else the last batch report.
fn report_path(book: &Book, state: Option<&GateState>) -> Result<Option<String>> {
    let Some(state) = state else {
        let names = book.list("evaluations")?;
        let last = names.iter().rfind(|name| name.contains("-batch-"));
        return Ok(last.map(|name| format!("evaluations/{name}")));
    };
    let path = match state.status {
        GateStatus::Passing => report::final_path(state.chapter),
        GateStatus::Escalated => report::escalation_path(state.chapter),
        _ => report::feedback_path(state.chapter, state.history.iteration()),
    };
    Ok(book.exists(&path).then_some(path))
}

fn critique(state: GateState) -> ChapterCritique {
    let place = |it: QuotedPlace| PlaceDetails {
        paragraph: it.paragraph,
        quote: it.quote,
    };
    let details = |issue: Issue| IssueDetails {
        class: issue.class,
        dimension: issue.dimension,
        places: issue.places.into_iter().map(place).collect(),
        problem: issue.problem,
        cause: issue.cause,
        fix: issue.fix,
        verify: issue.verify,
    };
    let (latest, policy) = (state.evaluation(), &state.policy);
    let issues = latest.map(|latest| feedback::on_evaluation(latest, policy, None).issues);
    ChapterCritique {
        evaluation: latest.map(|latest| EvaluationDetails::of(latest, policy)),
        feedback: issues.into_iter().flatten().map(details).collect(),
        state,
    }
}
