//! QA's verdicts, for people.

use strum::IntoEnumIterator;

use crate::book::layout::shown;
use crate::cli::page::{Page, Span, Tone};
use crate::stages::qa::commands::{Assessed, ChapterVerdict, QaOverview};
use crate::stages::qa::evidence::QaEvidence;
use crate::stages::qa::judgment::{Axis, YesNo};
use crate::stages::qa::ledger;
use crate::stages::qa::objections::{Objection, ObjectionLevel};
use crate::stages::qa::report::{PieceReport, QaReport};
use crate::stages::qa::verdict::{GateVerdict, Overall};
use crate::task::Subject;
use crate::text::shortened;

/// What each verdict answers, in the order of `Verdicts::rows`.
const QUESTIONS: [&str; 6] = [
    "Was every step of its making done?",
    "Is it complete, and cleanly presented?",
    "Does it leave real private people alone?",
    "Does it hold a reader who knows nothing?",
    "Is its voice its own?",
    "Do the three skeptics believe in it?",
];

pub fn report(page: &mut Page, assessed: &Assessed) {
    let (report, subject) = (&assessed.report, &assessed.subject);
    headline(page, report, subject);
    measurements(page, &report.evidence);
    judgments(page, &report.evidence);
    pieces(page, report);
    if !report.verdict.findings.is_empty() {
        page.heading("Findings");
    }
    for found in &report.verdict.findings {
        finding(page, found, report);
    }
    page.gap();
    page.paragraph(0, Tone::Faint.on(&report.read));
    if let Some(path) = &assessed.path {
        page.line(format!("The full report is {path}."));
    }
    let for_a_person = |f: &Objection| f.liftable || f.level == ObjectionLevel::HoldForHuman;
    if report.verdict.in_force().any(for_a_person) {
        page.line("A person can let the judges' findings stand:");
        page.command(&subject.override_command());
    }
}

pub fn status(page: &mut Page, overview: &QaOverview) {
    let (status, chapters, lessons) = (&overview.status, &overview.chapters, overview.lessons);
    if let Some(report) = status.present() {
        headline(page, report, &status.subject);
        page.gap();
    }
    page.paragraph(0, status.summary());
    for hold in &status.holds {
        let said = format!("“{}” {}", hold.quote, hold.reason);
        page.paragraph(2, Tone::Faint.on(said));
    }
    for command in status.commands() {
        page.command(&command);
    }
    if !chapters.is_empty() {
        page.heading("Chapters judged by themselves");
        let row = |chapter: &ChapterVerdict| {
            let verdict = chapter.overall.map_or(Tone::Faint.on("stale"), overall);
            vec![format!("chapter {}", chapter.number).into(), verdict]
        };
        page.table(&["", ""], chapters.iter().map(row));
    }
    if lessons > 0 {
        page.gap();
        page.line(Tone::Faint.on(format!("Lessons in {}: {lessons}", shown(ledger::LESSONS))));
    }
}

fn headline(page: &mut Page, report: &QaReport, subject: &Subject) {
    let about = format!("  {subject}, as {}", report.profile);
    page.spans([overall(report.verdict.overall), Tone::Strong.on(about)]);
    page.gap();
    let rows = report.verdict.verdicts.rows().into_iter().zip(QUESTIONS);
    let rows = rows.filter(|((_, said), _)| *said != GateVerdict::NotApplicable);
    let rows = rows.map(|((gate, said), question)| {
        vec![gate.into(), gate_verdict(said), Tone::Faint.on(question)]
    });
    page.table(&["", "", ""], rows);
}

fn overall(overall: Overall) -> Span {
    let tone = match overall {
        Overall::Ship => Tone::Good,
        Overall::Hold => Tone::Warn,
        Overall::Repair | Overall::Fail | Overall::HoldForHuman => Tone::Bad,
    };
    tone.on(overall.to_string())
}

fn gate_verdict(verdict: GateVerdict) -> Span {
    let tone = match verdict {
        GateVerdict::Pass | GateVerdict::Clear => Tone::Good,
        GateVerdict::Hold | GateVerdict::NonCanonical => Tone::Warn,
        GateVerdict::NotJudged | GateVerdict::NotApplicable => Tone::Faint,
        GateVerdict::Repair
        | GateVerdict::RepairRequired
        | GateVerdict::Fail
        | GateVerdict::HoldForHuman => Tone::Bad,
    };
    tone.on(verdict.to_string())
}

fn pieces(page: &mut Page, report: &QaReport) {
    if !report.pieces.is_empty() {
        page.heading("Pieces");
        let row = |PieceReport { label, report, .. }: &PieceReport| {
            let title = shortened(&label.title, 48).into_owned();
            vec![
                (&label.id).into(),
                overall(report.verdict.overall),
                title.into(),
            ]
        };
        page.table(&["", "", ""], report.pieces.iter().map(row));
    }
    if let Some(run) = &report.run {
        page.heading("The run");
        for note in [&run.continuity].into_iter().chain(&run.notes) {
            page.paragraph(2, note);
        }
    }
}

fn measurements(page: &mut Page, evidence: &QaEvidence) {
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

fn judgments(page: &mut Page, evidence: &QaEvidence) {
    if let Some(sealed) = evidence.first_read.sealed() {
        page.heading("Blind ranking");
        page.paragraph(2, sealed.reading.ranking());
        page.paragraph(2, Tone::Faint.on(sealed.reading.result().meaning()));
    }
    if evidence.ballots.is_empty() {
        return;
    }
    page.heading("Skeptics");
    let row = |axis: Axis| {
        let votes = (evidence.ballots.iter()).map(|ballot| match ballot.on(axis).vote {
            YesNo::Yes => Tone::Good.on("yes"),
            YesNo::Borderline => Tone::Warn.on("borderline"),
            YesNo::No => Tone::Bad.on("no"),
        });
        let name = axis.to_string().replace('_', " ");
        [name.into()].into_iter().chain(votes).collect()
    };
    page.table(&["", "", "", ""], Axis::iter().map(row));
}

fn finding(page: &mut Page, finding: &Objection, report: &QaReport) {
    let repair = (report.repairs.iter()).find(|r| r.check == finding.check && r.piece.is_none());
    let (tone, note) = match (finding.level, repair.and_then(|r| r.chapter)) {
        _ if finding.lifted => (Tone::Faint, ", lifted by a person".to_owned()),
        (ObjectionLevel::Hold, _) => (Tone::Warn, String::new()),
        (_, Some(number)) => (Tone::Bad, format!(", chapter {number}")),
        (_, None) => (Tone::Bad, String::new()),
    };
    page.gap();
    page.spans([
        "  ".into(),
        tone.on(finding.level.to_string()),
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
        let said = format!(
            "REDIRECT, since {}: {}",
            redirect.because, redirect.proposal
        );
        page.paragraph(4, Tone::Warn.on(said));
    }
}
