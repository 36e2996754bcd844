//! `novel gate status` and `novel gate systemic`: the whole book at a glance.

use serde::Serialize;
use serde_json::json;

use crate::book::Book;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone};
use crate::error::Result;
use crate::stages::gate::check::{self, Test};
use crate::stages::gate::evaluation::CasualReader;
use crate::stages::gate::systemic::{Finding, Spread};
use crate::stages::gate::tasks::Mended;
use crate::stages::gate::{self, Dimension, Policy, Reason, Score, Status};
use crate::stages::revision::ledger::{Ledger, Tally};
use crate::text::listed;

/// One chapter's standing. The scores are those of its latest evaluation.
#[derive(Clone, Serialize)]
pub struct Summary {
    pub number: u32,
    pub title: String,
    pub status: Status,
    /// Made since its budget was last renewed.
    pub revisions: usize,
    genesis_floor: Option<Score>,
    weakest: Option<Dimension>,
    anti_ai: Option<usize>,
    casual_reader: Option<CasualReader>,
    failed_tests: Vec<Test>,
    near_miss: bool,
    escalation_reasons: Vec<Reason>,
    systemic_flags: Vec<String>,
    /// Every edit ever proposed for it, the critic's included.
    pub edits: Tally,
}

impl Summary {
    pub fn of(book: &Book, number: u32) -> Result<Self> {
        Self::among(book, number, &gate::findings(book)?)
    }

    pub fn among(book: &Book, number: u32, findings: &[Finding]) -> Result<Self> {
        let standing = gate::standing(book, number)?;
        let (policy, latest) = (
            &standing.policy,
            standing.latest().map(|round| &round.evaluation),
        );
        let shared = |finding: &&Finding| {
            finding.level == Spread::Systemic && finding.chapters.contains(&number)
        };
        Ok(Self {
            number,
            title: book
                .state()
                .chapter(number)
                .map(|chapter| chapter.title.clone())
                .unwrap_or_default(),
            status: standing.status,
            revisions: standing.history.revisions(),
            genesis_floor: latest.map(|latest| latest.reading.floor()),
            weakest: latest
                .and_then(|latest| latest.reading.weakest())
                .map(|mark| mark.name.clone()),
            anti_ai: latest.map(|latest| latest.anti_ai(policy.anti_ai_unit)),
            casual_reader: latest.map(|latest| latest.reading.casual_reader),
            failed_tests: latest
                .map(|latest| check::failures(latest, policy))
                .unwrap_or_default(),
            near_miss: latest.is_some_and(|latest| check::near_miss(latest, policy).is_some()),
            escalation_reasons: standing
                .escalation()
                .map(|escalation| escalation.reasons.clone())
                .unwrap_or_default(),
            systemic_flags: findings
                .iter()
                .filter(shared)
                .map(|finding| finding.name.clone())
                .collect(),
            edits: Tally::of(&Ledger::of(book, number)?.revisions),
        })
    }

    pub fn show_title(&self, page: &mut Page) {
        let title = format!("Chapter {}, {}: ", self.number, self.title);
        page.spans([Tone::Strong.on(title), self.badge()]);
    }

    fn badge(&self) -> Span {
        match self.status {
            Status::Passing => Tone::Good.on("passing"),
            Status::Accepted => Tone::Good.on("accepted"),
            Status::Pending => Tone::Faint.on("pending"),
            Status::Stale => Tone::Warn.on("edited since its verdict"),
            Status::Escalated => Tone::Bad.on("escalated"),
            Status::InRevision if self.near_miss => Tone::Warn.on("near-miss"),
            Status::InRevision if self.failed_tests.is_empty() => Tone::Warn.on("being rewritten"),
            Status::InRevision => Tone::Warn.on("failing"),
        }
    }
}

/// A score in the colour of its verdict.
pub fn score_cell(score: Option<Score>, policy: &Policy) -> Span {
    match score < Some(policy.limits.genesis_floor) {
        true => Tone::Bad.on(listed(score)),
        false => Tone::Plain.on(listed(score)),
    }
}

pub fn status(book: &Book) -> Result<Outcome> {
    let (policy, findings) = (gate::policy(book)?, gate::findings(book)?);
    let chapters = book
        .state()
        .numbers()
        .map(|number| Summary::among(book, number, &findings));
    let chapters = chapters.collect::<Result<Vec<_>>>()?;
    let headline = tally(&chapters);
    let result = json!({"genre": policy.genre, "chapters": chapters});
    Ok(Outcome::success(result)
        .message(headline.clone())
        .view(move |page| {
            page.heading(format!(
                "Quality gate ({}, floor {})",
                policy.genre, policy.limits.genesis_floor
            ));
            show_chapters(page, &chapters);
            page.gap();
            page.line(headline);
        }))
}

pub fn tally(chapters: &[Summary]) -> String {
    let cleared = chapters
        .iter()
        .filter(|chapter| chapter.status.is_cleared())
        .count();
    format!(
        "Chapters through the gate: {cleared} of {}.",
        chapters.len()
    )
}

pub fn show_chapters(page: &mut Page, chapters: &[Summary]) {
    fn cell(value: Option<impl ToString>) -> Span {
        value.map_or(Tone::Faint.on("–"), |value| value.to_string().into())
    }
    let row = |chapter: &Summary| {
        vec![
            chapter.number.to_string().into(),
            chapter.title.clone().into(),
            cell(chapter.genesis_floor),
            cell(chapter.weakest.as_ref()),
            cell(chapter.anti_ai),
            chapter.revisions.to_string().into(),
            chapter.badge(),
        ]
    };
    page.table(
        &[
            ">",
            "Chapter",
            ">Floor",
            "Weakest",
            ">Anti-AI",
            ">Revisions",
            "Status",
        ],
        chapters.iter().map(row),
    );
}

pub fn systemic(book: &Book) -> Result<Outcome> {
    let (findings, mended) = (gate::findings(book)?, Mended::of(book)?);
    let evaluated = gate::standings(book)?
        .iter()
        .filter(|(_, standing)| standing.latest().is_some())
        .count();
    let count = findings
        .iter()
        .filter(|finding| finding.level == Spread::Systemic)
        .count();
    let headline =
        format!("Chapters evaluated: {evaluated}. Faults that three or more share: {count}.");
    let issues = findings.iter().map(|finding| {
        let mut issue = json!(finding);
        issue["mended_at_source"] = mended.faults.contains(&finding.fault).into();
        issue
    });
    let result = json!({"evaluated": evaluated, "issues": issues.collect::<Vec<_>>()});
    Ok(Outcome::success(result)
        .message(headline.clone())
        .view(move |page| {
            page.line(headline);
            show_findings(page, &findings, &mended);
        }))
}

/// Shows the faults that more than one chapter has.
pub fn show_findings(page: &mut Page, findings: &[Finding], mended: &Mended) {
    for finding in findings
        .iter()
        .filter(|finding| finding.level != Spread::Local)
    {
        let is_systemic = finding.level == Spread::Systemic;
        let level = if is_systemic { Tone::Bad } else { Tone::Warn }.on(finding.level.to_string());
        page.gap();
        page.spans([
            level,
            Tone::Strong.on(format!(" {}", finding.name)),
            format!(", in chapters {}", listed(&finding.chapters)).into(),
        ]);
        if is_systemic {
            let state = if mended.faults.contains(&finding.fault) {
                "Done"
            } else {
                "To do"
            };
            page.paragraph(2, format!("{state}: {}.", finding.source.action()));
        }
    }
}
