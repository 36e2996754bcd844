//! The two files in which a report is published: one for people and one for programs.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::{Deserialize, Serialize};

use super::bracket::BlindRead;
use super::evidence::{BlindState, Thread};
use super::holds::HumanHold;
use super::judgment::{Ballot, QaAudit, Ruling};
use super::ledger::Lesson;
use super::report::{PieceLabel, QaReport, ReportResult};
use super::verdict::{GateVerdict, MOST_REPAIRS};
use crate::book::Book;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::markdown::escaped;
use crate::task::Subject;

pub const MARKDOWN: &str = "qa/QA_REPORT.md";
pub const JSON: &str = "qa/GATE_REPORT.json";
const TEMPLATE: &str = include_str!("../../../references/qa/report.md");

/// The result, with the judgments behind it.
#[derive(Serialize)]
struct FullResult<'a> {
    #[serde(flatten)]
    result: ReportResult,
    first_read: &'a BlindState,
    audit: &'a Option<QaAudit>,
    skeptics: &'a [Ballot],
    tripwire: &'a Option<BlindState>,
    frozen_block: Option<&'a Thread>,
    holds: &'a [HumanHold],
    #[serde(skip_serializing_if = "Option::is_none")]
    variety: &'a Option<Ruling>,
}

/// What the template is given.
#[derive(Serialize)]
struct ReportPage<'a> {
    #[serde(flatten)]
    full: FullResult<'a>,
    name: String,
    gates: [(&'static str, GateVerdict); 6],
    is_collection: bool,
    /// Set when this is one piece's part of a longer report.
    label: Option<&'a PieceLabel>,
    unwritten: bool,
    lesson: Option<String>,
    override_command: Command,
}

fn full_result<'a>(report: &'a QaReport, subject: &Subject) -> FullResult<'a> {
    let evidence = &report.evidence;
    FullResult {
        result: report.result(subject),
        first_read: &evidence.first_read,
        audit: &evidence.audit,
        skeptics: &evidence.ballots,
        tripwire: &evidence.tripwire,
        frozen_block: evidence.integrity.as_ref().map(|i| &i.thread),
        holds: &evidence.holds,
        variety: &evidence.variety,
    }
}

pub fn publish(book: &mut Book, subject: &Subject, report: &QaReport) -> Result<()> {
    let page = |report, subject: &Subject, label| ReportPage {
        full: full_result(report, subject),
        name: match subject {
            Subject::Book => book.state().novel.title.clone(),
            _ => subject.to_string(),
        },
        gates: report.verdict.verdicts.rows(),
        is_collection: report.is_collection(),
        label,
        unwritten: !report.evidence.unwritten.is_empty(),
        lesson: Lesson::of(report).map(|lesson| lesson.line()),
        override_command: subject.override_command(),
    };
    let mut pages = vec![page(report, subject, None)];
    pages.extend(
        (report.pieces.iter()).map(|piece| page(&piece.report, &piece.subject, Some(&piece.label))),
    );
    let markdown = render(&pages).map_err(|cause| Error::bug(format!("QA's template: {cause}")))?;
    book.write(MARKDOWN, markdown)?;
    book.write_record(JSON, &full_result(report, subject))
}

pub fn is_published(book: &Book, subject: &Subject, report: &QaReport) -> Result<bool> {
    let json = serde_json::to_string_pretty(&full_result(report, subject)).ok();
    Ok(book.exists(MARKDOWN) && book.text(JSON)?.as_deref().map(str::trim_end) == json.as_deref())
}

/// What the published report is about.
pub fn last_subject(book: &Book) -> Result<Option<Subject>> {
    #[derive(Deserialize)]
    struct Published {
        subject: Subject,
    }
    let parse = |text: &str| serde_json::from_str::<Published>(text).ok();
    Ok(book
        .text(JSON)?
        .as_deref()
        .and_then(parse)
        .map(|report| report.subject))
}

/// Every value is escaped unless it is marked safe, so nobody's words can add to the structure.
fn render(pages: &[ReportPage]) -> Result<String, minijinja::Error> {
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    engine.set_formatter(|out, _, value| {
        Ok(match value.is_safe() {
            true => write!(out, "{value}"),
            false => write!(out, "{}", escaped(&value.to_string())),
        }?)
    });
    engine.add_global("most_repairs", MOST_REPAIRS);
    engine.add_filter("code", |text: &str| {
        Value::from_safe_string(format!("`{}`", text.replace(['`', '\n'], " ")))
    });
    engine.add_filter("meaning", |Serde(read): Serde<BlindRead>| {
        read.result().meaning()
    });
    let template = engine.template_from_str(TEMPLATE)?;
    let mut filled = String::new();
    for page in pages {
        // A piece's headings go one level down.
        let deeper = if page.label.is_some() { "\n##" } else { "\n#" };
        filled += &format!("\n\n{}", template.render(Serde(page))?).replace("\n#", deeper);
    }
    let mut lines = Vec::from_iter(filled.trim().lines().map(str::trim_end));
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    Ok(lines.join("\n") + "\n")
}
