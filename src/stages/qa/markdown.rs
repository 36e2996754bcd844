//! `QA_REPORT.md`.

use super::bracket::Sealed;
use super::evidence::{Evidence, Stage};
use super::judgment::{Axis, Resolution};
use super::ledger::Lesson;
use super::repair::MOST_REPAIRS;
use super::verdict::word;
use super::{Overall, Report, Subject};
use crate::markdown::{self, bullets, escaped, escaped_table};
use crate::text::one_line;

const NOT_RUN: &str = "Not run.";

pub fn render(report: &Report, subject: &Subject, name: &str) -> String {
    let evidence = &report.evidence;
    let title = format!(
        "QA Report — {} ({})",
        escaped(name),
        escaped(&report.profile)
    );
    let warning = match evidence.missing().is_empty() {
        true => "",
        false => "**NON-CANONICAL RUN**",
    };
    let sections = [
        ("", warning.to_owned()),
        (
            "",
            format!("Text `{}`. {}", report.text.short(), report.read),
        ),
        ("Verdicts", verdicts(report)),
        ("First Read", first_read(&evidence.first_read)),
        ("Bracket", bracket(&evidence.first_read)),
        ("Evidence Boundary", boundary(evidence)),
        ("Proxy-Capture Check", proxy_capture(evidence)),
        ("Pipeline and Frozen-Block Integrity", integrity(evidence)),
        ("Structured Evidence Block", measurements(evidence)),
        ("Score Table", resolutions(evidence)),
        ("Blocking Fails", findings(report)),
        ("Somatic Gate", skeptics(evidence)),
        (
            "Zero-Rejection Tripwire",
            evidence.tripwire.as_ref().map(bracket).unwrap_or_default(),
        ),
        ("Required Repairs", repairs(report)),
        ("Decisions by a Person", decisions(evidence)),
        (
            "Lesson",
            Lesson::of(report)
                .map(|lesson| lesson.line())
                .unwrap_or_default(),
        ),
        ("Final Recommendation", recommendation(report, subject)),
    ];
    markdown::page(&title, &sections)
}

fn quoted(quote: &str) -> String {
    format!("“{}”", escaped(quote))
}

fn or(text: String, otherwise: &str) -> String {
    if text.is_empty() {
        otherwise.to_owned()
    } else {
        text
    }
}

fn verdicts(report: &Report) -> String {
    let gates = report
        .verdict
        .verdicts
        .rows()
        .map(|(gate, mark)| format!("{gate}: {mark}"));
    bullets(
        gates
            .into_iter()
            .chain([format!("Overall: {}", report.verdict.overall)]),
    )
}

fn when_read(stage: &Stage, describe: impl FnOnce(&Sealed, bool) -> String) -> String {
    match stage {
        Stage::NotAsked => String::new(),
        Stage::Awaited => NOT_RUN.to_owned(),
        Stage::Read { sealed, rerun } => describe(sealed, *rerun),
    }
}

fn first_read(stage: &Stage) -> String {
    when_read(stage, |sealed, _| {
        let receipt = &sealed.reading().receipt;
        let line = |line: &Option<String>| line.as_deref().map_or("none".to_owned(), quoted);
        let answers = bullets([
            format!("Pressure: {}", escaped(&receipt.pressure)),
            format!(
                "First line that makes the next one matter: {}",
                line(&receipt.first_necessity)
            ),
            format!(
                "Shows in the opening: {}",
                if receipt.shows_in_opening {
                    "yes"
                } else {
                    "no"
                }
            ),
            format!(
                "Without the device: {}",
                escaped(&receipt.without_the_device)
            ),
            format!("Pressures: {}", word(receipt.pressures)),
            format!("Line worth borrowing: {}", line(&receipt.line_to_borrow)),
        ]);
        format!(
            "Read blind, and sealed as `{}` before Stage B.\n\n{answers}",
            sealed.seal().short()
        )
    })
}

fn bracket(stage: &Stage) -> String {
    when_read(stage, |sealed, rerun| {
        let reading = sealed.reading();
        let places = (1..).zip(&reading.order).map(|(rank, place): (usize, _)| {
            [
                rank.to_string(),
                place.letter.to_string(),
                word(place.source),
                place.name.clone(),
            ]
        });
        format!(
            "{}{}\n\n{}\nEach plate was {} words. The judge: {}",
            if rerun {
                "A first ranking put the decoy above a control; this is the one re-run. "
            } else {
                ""
            },
            reading.standing().meaning(),
            escaped_table(["Rank", "Plate", "Kind", "Name"], places),
            reading.words,
            escaped(&reading.reason)
        )
    })
}

fn ruled(resolution: &Resolution) -> String {
    format!(
        "Resolution: {}. {}",
        word(resolution.verdict),
        escaped(&resolution.reason)
    )
}

fn boundary(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    let intended = audit
        .intended_only
        .iter()
        .map(|claim| format!("Intended, not on the page: {}", escaped(claim)));
    bullets(intended.chain([ruled(&audit.evidence_boundary)]))
}

fn proxy_capture(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    bullets([
        format!("Pressure: {}", escaped(&audit.pressure)),
        format!("Mechanism: {}", escaped(&audit.mechanism)),
        ruled(&audit.proxy_capture),
    ])
}

fn integrity(evidence: &Evidence) -> String {
    let Some(integrity) = &evidence.integrity else {
        return String::new();
    };
    let thread = &integrity.thread;
    let frozen = match thread.prompts {
        0 => "Frozen block: unverifiable, since there is no record to check".to_owned(),
        prompts => format!(
            "Frozen block: headed {} of {prompts} recorded writing prompts; versions of it: {}",
            prompts.saturating_sub(thread.lost.len()),
            thread.versions
        ),
    };
    let lost = thread
        .lost
        .iter()
        .map(|task| format!("Written without it: {}", escaped(task)));
    let missing = integrity
        .missing
        .iter()
        .map(|path| format!("Missing: `{path}`"));
    bullets([frozen].into_iter().chain(lost).chain(missing))
}

fn measurements(evidence: &Evidence) -> String {
    let rows = evidence.measurements.iter().map(|row| {
        [
            row.says.clone(),
            row.actual.clone(),
            row.expected.clone(),
            row.outcome().to_owned(),
        ]
    });
    let table = escaped_table(["Metric", "Measured", "Band or cap", "Result"], rows);
    format!("These can block, and can never approve. A FLAG only informs the skeptics.\n\n{table}")
}

fn resolutions(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    let rows = audit.resolutions().map(|(name, resolution)| {
        let shown = format!("“{}” {}", one_line(&resolution.quote), resolution.reason);
        [
            name.to_owned(),
            word(resolution.verdict),
            shown,
            resolution.repair.clone().unwrap_or_default(),
        ]
    });
    escaped_table(["Gate", "Verdict", "Evidence", "Repair"], rows)
}

fn findings(report: &Report) -> String {
    let lines = report.verdict.findings.iter().map(|finding| {
        let lifted = if finding.lifted {
            ", lifted by a person"
        } else {
            ""
        };
        let (level, check) = (word(finding.level), escaped(&finding.check));
        let quote = finding.quote.as_deref().map(quoted).unwrap_or_default();
        format!(
            "**{level}** ({check}{lifted}): {} {quote}",
            escaped(&finding.problem)
        )
    });
    or(bullets(lines), "None.")
}

fn skeptics(evidence: &Evidence) -> String {
    let seats = (1..)
        .zip(&evidence.ballots)
        .map(|(seat, ballot): (usize, _)| {
            let votes = Axis::ALL.map(|axis| {
                let vote = ballot.on(axis);
                let counter = vote
                    .counter_move
                    .as_ref()
                    .map(|m| format!("Counter-move: {}", escaped(m)));
                let (answer, quote) = (word(vote.vote).to_uppercase(), quoted(&vote.quote));
                let (axis, reason) = (axis.name().replace('_', " "), escaped(&vote.reason));
                format!(
                    "**{answer}** on {axis}: {quote} {reason} {}",
                    counter.unwrap_or_default()
                )
            });
            let corpses = ballot.corpses.iter().map(|seen| {
                format!(
                    "Corpse, {}: {} {}",
                    word(seen.corpse),
                    quoted(&seen.quote),
                    escaped(&seen.reason)
                )
            });
            format!(
                "### Skeptic {seat}\n\n{}\n",
                bullets(votes.into_iter().chain(corpses))
            )
        });
    or(seats.collect(), NOT_RUN)
}

fn repairs(report: &Report) -> String {
    let briefs = report.repairs.iter().map(|repair| {
        let place = repair
            .chapter
            .map(|n| format!(", chapter {n}"))
            .unwrap_or_default();
        let lines = [
            Some(format!("Return to: {}{place}", word(repair.step))),
            repair
                .quote
                .as_deref()
                .map(|quote| format!("At: {}", quoted(quote))),
            Some(format!("Fault: {}", escaped(&repair.problem))),
            Some(format!("Repair: {}", escaped(&repair.fix))),
            (repair.redirect.as_ref())
                .map(|r| format!("REDIRECT, since {}: {}", r.because, escaped(&r.proposal))),
        ];
        format!(
            "### {}\n\n{}\n",
            escaped(&repair.check),
            bullets(lines.into_iter().flatten())
        )
    });
    match report.repairs.is_empty() {
        true => "None.".to_owned(),
        false => {
            let spent = report.evidence.repairs_spent;
            format!(
                "Repairs spent: {spent} of {MOST_REPAIRS}.\n\n{}",
                briefs.collect::<String>()
            )
        }
    }
}

fn decisions(evidence: &Evidence) -> String {
    let holds = evidence.holds.iter().filter_map(|hold| {
        Some(format!(
            "The hold on {} was lifted: {}",
            escaped(&hold.who),
            escaped(hold.decision.as_ref()?)
        ))
    });
    let overrides = (evidence.overrides.iter()).map(|o| {
        format!(
            "Override of {}: {}",
            escaped(&o.lifted.join(", ")),
            escaped(&o.why)
        )
    });
    bullets(holds.chain(overrides))
}

fn recommendation(report: &Report, subject: &Subject) -> String {
    let overall = report.verdict.overall;
    let advice = match overall {
        Overall::Ship if report.verdict.findings.is_empty() => "No gate objects.",
        Overall::Ship => "A person has chosen to let the findings stand.",
        Overall::Hold => "It is not plainly good enough, and nothing has to ship.",
        Overall::Repair => "Make the repairs, then judge it again.",
        Overall::Fail if report.evidence.unwritten.is_empty() => {
            "Three repairs have not mended it."
        }
        Overall::Fail => "There is nothing to judge yet.",
        Overall::HoldForHuman => "It may not ship until a person has decided.",
    };
    let briefed = |check: &String| report.repairs.iter().any(|repair| repair.check == *check);
    let others = report
        .verdict
        .standing()
        .filter(|f| !briefed(&f.check) && !f.fix.is_empty());
    let fixes =
        others.map(|finding| format!("{}: {}", escaped(&finding.check), escaped(&finding.fix)));
    let lift = (report.verdict.standing().any(|finding| finding.liftable)).then(|| {
        format!(
            "To let the judges' findings stand: `{}`",
            subject
                .override_command()
                .to_string()
                .replace(['`', '\n'], " ")
        )
    });
    format!("**{overall}.** {advice}\n\n{}", bullets(fixes.chain(lift)))
}
