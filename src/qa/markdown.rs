//! `QA_REPORT.md`.

use super::bracket::Sealed;
use super::evidence::{Evidence, Stage};
use super::judgment::{Axis, Ruling};
use super::ledger::Lesson;
use super::repair::MOST_REPAIRS;
use super::verdict::word;
use super::{Overall, Report, Subject};
use crate::text::one_line;

const NOT_RUN: &str = "Not run.";

pub fn render(report: &Report, subject: &Subject, name: &str) -> String {
    let evidence = &report.evidence;
    let mut page = format!(
        "# QA Report — {} ({})\n\n",
        inline(name),
        inline(&report.profile)
    );
    if !evidence.missing().is_empty() {
        page += "**NON-CANONICAL RUN**\n\n";
    }
    page += &format!("Text `{}`. {}\n", report.text.short(), report.read);
    let sections = [
        ("Verdicts", verdicts(report)),
        ("First Read", first_read(&evidence.first_read)),
        ("Bracket", bracket(&evidence.first_read)),
        ("Evidence Boundary", boundary(evidence)),
        ("Proxy-Capture Check", proxy_capture(evidence)),
        ("Pipeline and Frozen-Block Integrity", integrity(evidence)),
        ("Structured Evidence Block", measurements(evidence)),
        ("Score Table", rulings(evidence)),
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
    for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        page += &format!("\n## {title}\n\n{}\n", body.trim_end());
    }
    page
}

/// Someone else's words, on one line and unable to open a tag, a link or a table cell.
pub(super) fn inline(words: &str) -> String {
    let mut line = String::new();
    for c in one_line(words).chars() {
        if matches!(c, '\\' | '|' | '<' | '[') {
            line.push('\\');
        }
        line.push(if c.is_control() { ' ' } else { c });
    }
    line
}

fn quoted(quote: Option<&str>) -> String {
    quote
        .map(|quote| format!("“{}”", inline(quote)))
        .unwrap_or_default()
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items
        .into_iter()
        .map(|item| format!("- {}\n", item.trim_end()))
        .collect()
}

fn table<const N: usize>(titles: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows
        .into_iter()
        .map(|row| format!("| {} |\n", row.join(" | ")));
    format!(
        "| {} |\n{}|\n{}",
        titles.join(" | "),
        "|---".repeat(N),
        rows.collect::<String>()
    )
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
        let line = |line: &Option<String>| or(quoted(line.as_deref()), "none");
        let answers = bullets([
            format!("Pressure: {}", inline(&receipt.pressure)),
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
                inline(&receipt.without_the_device)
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
                inline(&place.name),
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
            table(["Rank", "Plate", "Kind", "Name"], places),
            reading.words,
            inline(&reading.reason)
        )
    })
}

fn ruled(ruling: &Ruling) -> String {
    format!(
        "Ruling: {}. {}",
        word(ruling.verdict),
        inline(&ruling.reason)
    )
}

fn boundary(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    let intended = audit
        .intended_only
        .iter()
        .map(|claim| format!("Intended, not on the page: {}", inline(claim)));
    bullets(intended.chain([ruled(&audit.evidence_boundary)]))
}

fn proxy_capture(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    bullets([
        format!("Pressure: {}", inline(&audit.pressure)),
        format!("Mechanism: {}", inline(&audit.mechanism)),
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
        .map(|task| format!("Written without it: {}", inline(task)));
    let missing = integrity
        .missing
        .iter()
        .map(|path| format!("Missing: `{path}`"));
    bullets([frozen].into_iter().chain(lost).chain(missing))
}

fn measurements(evidence: &Evidence) -> String {
    let rows = evidence.measurements.iter().map(|row| {
        [
            inline(&row.says),
            inline(&row.actual),
            inline(&row.expected),
            row.outcome().to_owned(),
        ]
    });
    let table = table(["Metric", "Measured", "Band or cap", "Result"], rows);
    format!("These can block, and can never approve. A FLAG only informs the skeptics.\n\n{table}")
}

fn rulings(evidence: &Evidence) -> String {
    let Some(audit) = &evidence.audit else {
        return NOT_RUN.to_owned();
    };
    let rows = audit.rulings().map(|(name, ruling)| {
        let shown = format!("{} {}", quoted(Some(&ruling.quote)), inline(&ruling.reason));
        [
            inline(name),
            word(ruling.verdict),
            shown,
            inline(ruling.repair.as_deref().unwrap_or_default()),
        ]
    });
    table(["Gate", "Verdict", "Evidence", "Repair"], rows)
}

fn findings(report: &Report) -> String {
    let lines = report.verdict.findings.iter().map(|finding| {
        let lifted = if finding.lifted {
            ", lifted by a person"
        } else {
            ""
        };
        let (level, check) = (word(finding.level), inline(&finding.check));
        let quote = quoted(finding.quote.as_deref());
        format!(
            "**{level}** ({check}{lifted}): {} {quote}",
            inline(&finding.problem)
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
                    .map(|m| format!("Counter-move: {}", inline(m)));
                let (answer, quote) = (word(vote.vote).to_uppercase(), quoted(Some(&vote.quote)));
                let (axis, reason) = (axis.name().replace('_', " "), inline(&vote.reason));
                format!(
                    "**{answer}** on {axis}: {quote} {reason} {}",
                    counter.unwrap_or_default()
                )
            });
            let corpses = ballot.corpses.iter().map(|seen| {
                format!(
                    "Corpse, {}: {} {}",
                    word(seen.corpse),
                    quoted(Some(&seen.quote)),
                    inline(&seen.reason)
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
                .map(|quote| format!("At: {}", quoted(Some(quote)))),
            Some(format!("Fault: {}", inline(&repair.problem))),
            Some(format!("Repair: {}", inline(&repair.fix))),
            (repair.redirect.as_ref())
                .map(|r| format!("REDIRECT, since {}: {}", r.because, inline(&r.proposal))),
        ];
        format!(
            "### {}\n\n{}\n",
            inline(&repair.check),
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
            inline(&hold.who),
            inline(hold.decision.as_ref()?)
        ))
    });
    let overrides = (evidence.overrides.iter()).map(|o| {
        format!(
            "Override of {}: {}",
            inline(&o.lifted.join(", ")),
            inline(&o.why)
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
        others.map(|finding| format!("{}: {}", inline(&finding.check), inline(&finding.fix)));
    let lift = (report.verdict.standing().any(|finding| finding.liftable)).then(|| {
        format!(
            "To let the judges' findings stand: `{}`",
            subject.override_command().replace(['`', '\n'], " ")
        )
    });
    format!("**{overall}.** {advice}\n\n{}", bullets(fixes.chain(lift)))
}
