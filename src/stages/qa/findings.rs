//! The objections that the evidence supports, each with its weight and the step at fault.

use serde::{Deserialize, Serialize};

use super::bracket::{Reading, Standing};
use super::evidence::{Evidence, Integrity};
use super::judgment::{Answer, Audit, Axis, Ballot, Outcome, Resolution};
use crate::command::Command;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Level {
    #[default]
    Hold,
    Repair,
    Fail,
    HoldForHuman,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    Integrity,
    Package,
    HumanSubject,
    AbsoluteForce,
    Personality,
    Somatic,
    /// Whether there is a judgment, and whether it can be believed.
    #[default]
    Judge,
}

/// Where the fault came in, and so where it is put right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    ScenePlanning,
    Drafting,
    Voice,
    LineEdit,
    Pipeline,
    Judging,
    #[default]
    Author,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub check: String,
    pub gate: Gate,
    pub level: Level,
    pub problem: String,
    pub quote: Option<String>,
    pub fix: String,
    pub step: Route,
    /// For a measured check: how far off it is.
    pub gap: Option<usize>,
    /// Whether `qa override` may lift it.
    pub liftable: bool,
    pub lifted: bool,
}

impl Finding {
    fn new(gate: Gate, check: &str, level: Level, problem: impl Into<String>) -> Self {
        Self {
            gate,
            check: check.to_owned(),
            level,
            problem: problem.into(),
            ..Self::default()
        }
    }

    fn fix(self, step: Route, fix: impl Into<String>) -> Self {
        Self {
            step,
            fix: fix.into(),
            ..self
        }
    }

    fn quoting(self, quote: &str) -> Self {
        Self {
            quote: Some(quote.to_owned()),
            ..self
        }
    }

    fn liftable(self) -> Self {
        Self {
            liftable: true,
            ..self
        }
    }

    /// Whether a judge said no to the work itself.
    pub fn is_objection(&self) -> bool {
        self.liftable && !matches!(self.gate, Gate::Integrity | Gate::Judge)
    }
}

pub(super) fn of(evidence: &Evidence) -> Vec<Finding> {
    let mut found = mechanical(evidence);
    found.extend(evidence.integrity.iter().flat_map(integrity));
    found.extend(
        evidence
            .first_read
            .sealed()
            .into_iter()
            .flat_map(|s| first_read(s.reading())),
    );
    found.extend(evidence.audit.iter().flat_map(audit));
    found.extend(
        Axis::ALL
            .into_iter()
            .filter_map(|axis| somatic(axis, &evidence.ballots)),
    );
    let audited = evidence.tripwire.as_ref().and_then(|stage| stage.sealed());
    found.extend(audited.and_then(|sealed| tripwire(sealed.reading())));
    found
}

/// What needs no judge, or the lack of one. No override lifts these.
fn mechanical(evidence: &Evidence) -> Vec<Finding> {
    let mut found = Vec::new();
    for hold in evidence.holds.iter().filter(|hold| hold.decision.is_none()) {
        let problem = format!("{} may be a real private person. {}", hold.who, hold.reason);
        let held = Finding::new(
            Gate::HumanSubject,
            "human-subject",
            Level::HoldForHuman,
            problem,
        );
        let fix = format!(
            "A person must decide, and record why with `{}`. No edit clears this.",
            Command::QaOverride
        );
        found.push(held.quoting(&hold.quote).fix(Route::Author, fix));
    }
    if !evidence.unwritten.is_empty() {
        let problem = format!(
            "Empty, or only a placeholder: {}.",
            some_of(&evidence.unwritten)
        );
        let empty = Finding::new(Gate::Package, "unwritten", Level::Fail, problem);
        found.push(empty.fix(Route::Drafting, "Write it."));
    } else if !evidence.is_judged() {
        let problem = "The judged stages have not run, and no measurement can approve a piece.";
        let unjudged = Finding::new(Gate::Judge, "missing-judgment", Level::Hold, problem);
        found.push(unjudged.fix(
            Route::Judging,
            format!("Run `{}` without --measure-only.", Command::Qa),
        ));
    }
    for row in evidence.measurements.iter().filter(|row| row.blocks()) {
        let problem = format!("Not met: {}. Measured: {}.", row.says, row.actual);
        let failed = Finding::new(Gate::Package, &row.check, Level::Repair, problem);
        let failed = failed.fix(Route::LineEdit, format!("Make this true: {}.", row.says));
        found.push(Finding {
            quote: row.quote.clone(),
            gap: Some(row.gap),
            ..failed
        });
    }
    if evidence.lacks_controls {
        let problem = "This profile cannot ship without a bracket, and there are no controls.";
        let fix = "Put three pieces that set your bar in working/qa/controls/, or pass --controls.";
        let bare = Finding::new(Gate::AbsoluteForce, "no-controls", Level::Hold, problem);
        found.push(bare.fix(Route::Author, fix));
    }
    found
}

fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 3;
    match names.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

fn integrity(integrity: &Integrity) -> Vec<Finding> {
    let mut found = Vec::new();
    if !integrity.missing.is_empty() {
        let problem = format!(
            "NON-CANONICAL: steps were skipped. Absent: {}.",
            some_of(&integrity.missing)
        );
        let fix = format!(
            "Run the skipped steps: `{}` gives the gate verdicts, and `{}` \
                   the plans and notes of any chapter without a done.flag.",
            Command::GateAll,
            Command::Run
        );
        let skipped = Finding::new(Gate::Integrity, "no-skip", Level::Hold, problem);
        found.push(skipped.fix(Route::Pipeline, fix));
    }
    if !integrity.thread.lost.is_empty() {
        let problem = format!(
            "THREAD LOSS: written without the frozen block: {}.",
            some_of(&integrity.thread.lost)
        );
        let fix = "Draft those passages again, with the premise, voice and cast in place.";
        // No patch can change how a passage was written, so a person must be able to accept it.
        let lost = Finding::new(Gate::Integrity, "thread-loss", Level::Repair, problem);
        found.push(lost.fix(Route::Drafting, fix).liftable());
    }
    found
}

const CHANGE_THE_JUDGE: &str =
    "Use a stronger judge, or controls that are plainly better than competent.";

fn first_read(reading: &Reading) -> Vec<Finding> {
    let (standing, receipt) = (reading.standing(), &reading.receipt);
    let ranked = format!("{} ({})", standing.meaning(), reading.ranking());
    let weak = |check, level, problem: &str| {
        let finding = Finding::new(Gate::AbsoluteForce, check, level, problem);
        finding
            .quoting(&reading.opening)
            .fix(Route::Drafting, &receipt.best_change)
            .liftable()
    };
    let mut found = Vec::from_iter(match standing {
        Standing::AboveControls | Standing::BeatDecoy => None,
        Standing::BelowControls => Some(weak("below-the-bar", Level::Repair, &ranked)),
        Standing::Mixed => Some(weak("mixed-bracket", Level::Hold, &ranked)),
        Standing::LostToDecoy => Some(weak("lost-to-decoy", Level::Hold, &ranked)),
        Standing::JudgeBroken => {
            let broken = Finding::new(Gate::AbsoluteForce, "judge-broken", Level::Hold, &ranked);
            Some(broken.fix(Route::Judging, CHANGE_THE_JUDGE).liftable())
        }
    });
    let lacks = [
        (
            &receipt.first_necessity,
            "no line that makes the next one matter",
        ),
        (&receipt.line_to_borrow, "no line worth borrowing"),
    ];
    let lacks: Vec<&str> = lacks
        .iter()
        .filter(|(line, _)| line.is_none())
        .map(|(_, lack)| *lack)
        .collect();
    if !lacks.is_empty() {
        let problem = format!("The blind first read found {}.", lacks.join(", and "));
        found.push(weak("first-read", Level::Hold, &problem));
    }
    found
}

fn audit(audit: &Audit) -> Vec<Finding> {
    let ruled = |gate, check: &str, step, lead: &str, resolution: &Resolution| {
        let (level, lead) = match resolution.verdict {
            Outcome::Pass => return None,
            Outcome::Borderline => (Level::Hold, "Borderline: "),
            Outcome::Fail => (Level::Repair, lead),
        };
        let finding = Finding::new(gate, check, level, format!("{lead}{}", resolution.reason));
        let fix = resolution.repair.clone().unwrap_or_default();
        Some(finding.quoting(&resolution.quote).fix(step, fix).liftable())
    };
    let force = Gate::AbsoluteForce;
    let fixed = [
        ruled(
            Gate::Personality,
            "voice",
            Route::Voice,
            "SOUL LOSS: ",
            &audit.voice,
        ),
        ruled(
            force,
            "proxy-capture",
            Route::ScenePlanning,
            "",
            &audit.proxy_capture,
        ),
        ruled(
            force,
            "evidence-boundary",
            Route::Drafting,
            "",
            &audit.evidence_boundary,
        ),
    ];
    let asserted = (audit.assertions.iter())
        .map(|a| ruled(Gate::Package, &a.id, Route::LineEdit, "", &a.resolution));
    fixed.into_iter().chain(asserted).flatten().collect()
}

fn somatic(axis: Axis, ballots: &[Ballot]) -> Option<Finding> {
    let votes = |answer| {
        ballots
            .iter()
            .map(move |b| b.on(axis))
            .filter(move |v| v.vote == answer)
    };
    let (level, answer) = match (votes(Answer::No).count(), axis) {
        (2.., _) => (Level::Repair, Answer::No),
        (1, Axis::Recognition | Axis::EvidenceBoundary) => (Level::Hold, Answer::No),
        _ => (Level::Hold, Answer::Borderline),
    };
    let vote = votes(answer).next()?;
    let name = axis.name().replace('_', "-");
    let problem = format!(
        "{} of {} skeptics voted {} on {name}. {}",
        votes(answer).count(),
        ballots.len(),
        super::verdict::word(answer).to_uppercase(),
        vote.reason
    );
    let step = if axis == Axis::Necessity {
        Route::ScenePlanning
    } else {
        Route::Drafting
    };
    let finding = Finding::new(Gate::Somatic, &format!("somatic-{name}"), level, problem);
    let fix = vote.counter_move.clone().unwrap_or_default();
    Some(finding.quoting(&vote.quote).fix(step, fix).liftable())
}

fn tripwire(reading: &Reading) -> Option<Finding> {
    let standing = reading.standing();
    let fix = match standing {
        Standing::AboveControls | Standing::BeatDecoy => return None,
        Standing::JudgeBroken => CHANGE_THE_JUDGE.to_owned(),
        _ => format!(
            "Read the sampled chapter yourself, or judge it with `{}`.",
            Command::QaAnyChapter
        ),
    };
    let problem = format!(
        "QA had objected to nothing, so a sampled chapter was read blind. {} ({})",
        standing.meaning(),
        reading.ranking()
    );
    let finding = Finding::new(Gate::Judge, "tripwire", Level::Hold, problem);
    Some(
        finding
            .quoting(&reading.opening)
            .fix(Route::Judging, fix)
            .liftable(),
    )
}
