//! QA's verdicts, for people.

use crate::book::layout::shown;
use crate::cli::page::{Page, Span, Tone};
use crate::stages::qa::evidence::Evidence;
use crate::stages::qa::findings::{Finding, Level};
use crate::stages::qa::judgment::{Answer, Axis};
use crate::stages::qa::verdict::{Mark, word};
use crate::stages::qa::{Overall, Report, Standing, Subject, ledger, report};

pub fn report(page: &mut Page, report: &Report, subject: &Subject, published: bool) {
    headline(page, report, subject);
    measurements(page, &report.evidence);
    judgments(page, &report.evidence);
    if !report.verdict.findings.is_empty() {
        page.heading("Findings");
    }
    for found in &report.verdict.findings {
        finding(page, found, report);
    }
    page.gap();
    page.paragraph(0, Tone::Faint.on(&report.read));
    if published {
        page.line(format!("The full report is {}.", shown(report::MARKDOWN)));
    }
    if report
        .verdict
        .standing()
        .any(|f| f.liftable || f.level == Level::HoldForHuman)
    {
        page.line("A person can let the judges' findings stand:");
        page.command(&subject.override_command());
    }
}

pub fn status(page: &mut Page, standing: &Standing, chapters: &[Standing], lessons: usize) {
    if let Some(report) = standing.present() {
        headline(page, report, &standing.subject);
        page.gap();
    }
    page.paragraph(0, standing.summary());
    for hold in &standing.holds {
        page.paragraph(
            2,
            Tone::Faint.on(format!("“{}” {}", hold.quote, hold.reason)),
        );
    }
    standing
        .commands()
        .iter()
        .for_each(|command| page.command(command));
    if !chapters.is_empty() {
        page.heading("Chapters judged by themselves");
        let row = |chapter: &Standing| {
            let verdict = chapter
                .overall()
                .map_or_else(|| Tone::Faint.on("stale"), overall);
            vec![chapter.subject.to_string().into(), verdict]
        };
        page.table(&["", ""], chapters.iter().map(row));
    }
    if lessons > 0 {
        page.gap();
        page.line(Tone::Faint.on(format!("Lessons in {}: {lessons}", shown(ledger::LESSONS))));
    }
}

fn headline(page: &mut Page, report: &Report, subject: &Subject) {
    let about = format!("  {subject}, as {}", report.profile);
    page.spans([overall(report.verdict.overall), Tone::Strong.on(about)]);
    page.gap();
    let rows = report
        .verdict
        .verdicts
        .rows()
        .into_iter()
        .filter(|(_, mark)| *mark != Mark::NotApplicable);
    page.table(
        &["", ""],
        rows.map(|(gate, said)| vec![gate.into(), mark(said)]),
    );
}

fn overall(overall: Overall) -> Span {
    let tone = match overall {
        Overall::Ship => Tone::Good,
        Overall::Hold => Tone::Warn,
        Overall::Repair | Overall::Fail | Overall::HoldForHuman => Tone::Bad,
    };
    tone.on(overall.to_string())
}

fn mark(mark: Mark) -> Span {
    let tone = match mark {
        Mark::Pass | Mark::Clear => Tone::Good,
        Mark::Hold | Mark::NonCanonical => Tone::Warn,
        Mark::NotJudged | Mark::NotApplicable => Tone::Faint,
        Mark::Repair | Mark::RepairRequired | Mark::Fail | Mark::HoldForHuman => Tone::Bad,
    };
    tone.on(mark.to_string())
}

fn measurements(page: &mut Page, evidence: &Evidence) {
    if evidence.measurements.is_empty() {
        return;
    }
    page.gap();
    let rows = evidence.measurements.iter().map(|row| {
        let tone = match (row.pass, row.flag) {
            (true, _) => Tone::Good,
            (false, true) => Tone::Warn,
            (false, false) => Tone::Bad,
        };
        vec![
            tone.on(row.outcome()),
            (&row.check).into(),
            (&row.expected).into(),
            (&row.actual).into(),
        ]
    });
    page.table(&["", "check", "expected", "measured"], rows);
}

fn judgments(page: &mut Page, evidence: &Evidence) {
    if let Some(sealed) = evidence.first_read.sealed() {
        page.heading("Blind ranking");
        page.paragraph(2, sealed.reading().ranking());
        page.paragraph(2, Tone::Faint.on(sealed.reading().standing().meaning()));
    }
    if evidence.ballots.is_empty() {
        return;
    }
    page.heading("Skeptics");
    let row = |axis: Axis| {
        let votes = evidence
            .ballots
            .iter()
            .map(|ballot| match ballot.on(axis).vote {
                Answer::Yes => Tone::Good.on("yes"),
                Answer::Borderline => Tone::Warn.on("borderline"),
                Answer::No => Tone::Bad.on("no"),
            });
        [axis.name().replace('_', " ").into()]
            .into_iter()
            .chain(votes)
            .collect()
    };
    page.table(&["", "", "", ""], Axis::ALL.map(row));
}

fn finding(page: &mut Page, finding: &Finding, report: &Report) {
    let repair = report
        .repairs
        .iter()
        .find(|repair| repair.check == finding.check);
    let (tone, note) = match (finding.lifted, finding.level) {
        (true, _) => (Tone::Faint, ", lifted by a person".to_owned()),
        (false, Level::Hold) => (Tone::Warn, String::new()),
        (false, _) => (
            Tone::Bad,
            repair
                .and_then(|r| r.chapter)
                .map(|n| format!(", chapter {n}"))
                .unwrap_or_default(),
        ),
    };
    page.gap();
    page.spans([
        "  ".into(),
        tone.on(word(finding.level)),
        format!(" {}{note}", finding.check).into(),
    ]);
    if let Some(quote) = &finding.quote {
        page.paragraph(4, Tone::Faint.on(format!("“{quote}”")));
    }
    page.paragraph(4, &finding.problem);
    // A measured failure has already said what would mend it.
    if !finding.lifted && finding.gap.is_none() && !finding.fix.is_empty() {
        page.paragraph(4, Tone::Accent.on(format!("→ {}", finding.fix)));
    }
    if let Some(redirect) = repair.and_then(|repair| repair.redirect.as_ref()) {
        page.paragraph(
            4,
            Tone::Warn.on(format!(
                "REDIRECT, since {}: {}",
                redirect.because, redirect.proposal
            )),
        );
    }
}
