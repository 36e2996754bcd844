//! The objections that the evidence supports, each with its weight and the step at fault.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use self::ObjectionLevel::{Fail, Hold, HoldForHuman, Repair};
use super::bracket::{BlindRead, BracketResult};
use super::evidence::{Integrity, QaEvidence};
use super::judgment::{Axis, Ballot, Grade, QaAudit, Ruling, YesNo};
use crate::command::Command;

pub const NO_SKIP: &str = "no-skip";
pub const MISSING_JUDGMENT: &str = "missing-judgment";
pub const NO_CONTROLS: &str = "no-controls";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum ObjectionLevel {
    #[default]
    Hold,
    Repair,
    Fail,
    HoldForHuman,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QaGate {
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

/// The step at which a fault arose, and to which its repair returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RepairStep {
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
pub struct Objection {
    pub check: String,
    pub gate: QaGate,
    pub level: ObjectionLevel,
    pub problem: String,
    pub quote: Option<String>,
    pub fix: String,
    pub step: RepairStep,
    /// In a run: its own step, as "step 08 of pair 03".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_to: Option<String>,
    /// For a measured check: how far off it is.
    pub gap: Option<usize>,
    /// Whether `qa override` may lift it.
    pub liftable: bool,
    pub lifted: bool,
}

displayed_as_stored!(ObjectionLevel);

impl Objection {
    pub(super) fn new(
        gate: QaGate,
        check: &str,
        level: ObjectionLevel,
        problem: impl Into<String>,
    ) -> Self {
        Self {
            gate,
            check: check.to_owned(),
            level,
            problem: problem.into(),
            ..Self::default()
        }
    }

    pub(super) fn fix(self, step: RepairStep, fix: impl Into<String>) -> Self {
        Self {
            step,
            fix: fix.into(),
            ..self
        }
    }

    pub(super) fn returning_to(self, pair: Option<u32>, step: Option<u32>) -> Self {
        let return_to = step.map(|step| run_step(pair, step));
        Self { return_to, ..self }
    }

    fn quoting(self, quote: &str) -> Self {
        Self {
            quote: Some(quote.to_owned()),
            ..self
        }
    }

    pub(super) fn liftable(self) -> Self {
        Self {
            liftable: true,
            ..self
        }
    }

    /// Whether a judge said no to the work itself.
    pub fn faults_the_work(&self) -> bool {
        self.liftable && !matches!(self.gate, QaGate::Integrity | QaGate::Judge)
    }
}

pub fn run_step(pair: Option<u32>, step: u32) -> String {
    let of_pair = pair.map(|pair| format!(" of pair {pair:02}"));
    format!("step {step:02}{}", of_pair.unwrap_or_default())
}

pub(super) fn of(evidence: &QaEvidence) -> Vec<Objection> {
    let mut found = evidence.from_run.clone();
    found.extend(mechanical(evidence));
    found.extend(evidence.integrity.iter().flat_map(integrity));
    if let Some(sealed) = evidence.first_read.sealed() {
        found.extend(first_read(&sealed.reading));
    }
    found.extend(evidence.audit.iter().flat_map(audit));
    found.extend(Axis::iter().filter_map(|axis| somatic(axis, &evidence.ballots)));
    let audited = evidence.tripwire.as_ref().and_then(|stage| stage.sealed());
    found.extend(audited.and_then(|sealed| tripwire(&sealed.reading)));
    found
}

/// The objections that do not come from a judgment. No override lifts these.
fn mechanical(evidence: &QaEvidence) -> Vec<Objection> {
    let mut found = Vec::new();
    for hold in evidence.holds.iter().filter(|hold| hold.decision.is_none()) {
        let problem = format!("{} may be a real private person. {}", hold.who, hold.reason);
        let held = Objection::new(QaGate::HumanSubject, "human-subject", HoldForHuman, problem);
        let fix = format!(
            "A person must decide, and record why with `{}`. No edit clears this.",
            Command::QaOverride
        );
        found.push(held.quoting(&hold.quote).fix(RepairStep::Author, fix));
    }
    if !evidence.unwritten.is_empty() {
        let problem = format!(
            "Empty, or only a placeholder: {}.",
            some_of(&evidence.unwritten)
        );
        let empty = Objection::new(QaGate::Package, "unwritten", Fail, problem);
        found.push(empty.fix(RepairStep::Drafting, "Write it."));
    } else if !evidence.is_judged() {
        let problem = "The judged stages have not run, and no measurement can approve a piece.";
        let unjudged = Objection::new(QaGate::Judge, MISSING_JUDGMENT, Hold, problem);
        found.push(unjudged.fix(
            RepairStep::Judging,
            format!("Run `{}` without --measure-only.", Command::Qa),
        ));
    }
    for row in evidence.measurements.iter().filter(|row| row.blocks()) {
        let problem = format!("Not met: {}. Measured: {}.", row.says, row.actual);
        let failed = Objection::new(QaGate::Package, &row.check, Repair, problem);
        let failed = failed.fix(
            RepairStep::LineEdit,
            format!("Make this true: {}.", row.says),
        );
        found.push(Objection {
            quote: row.quote.clone(),
            gap: Some(row.gap),
            ..failed
        });
    }
    if evidence.lacks_controls {
        let problem = "This profile cannot ship without a bracket, and there are no controls.";
        let fix = "Put three pieces that set your bar in working/qa/controls/, or pass --controls.";
        let bare = Objection::new(QaGate::AbsoluteForce, NO_CONTROLS, Hold, problem);
        found.push(bare.fix(RepairStep::Author, fix));
    }
    found
}

pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 3;
    match names.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

fn integrity(integrity: &Integrity) -> Vec<Objection> {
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
        let skipped = Objection::new(QaGate::Integrity, NO_SKIP, Hold, problem);
        found.push(skipped.fix(RepairStep::Pipeline, fix));
    }
    if !integrity.thread.lost.is_empty() {
        let problem = format!(
            "THREAD LOSS: written without the frozen block: {}.",
            some_of(&integrity.thread.lost)
        );
        let fix = "Draft those passages again, with the premise, voice and cast in place.";
        // No patch can change how a passage was written, so a person must be able to accept it.
        let lost = Objection::new(QaGate::Integrity, "thread-loss", Repair, problem);
        found.push(lost.fix(RepairStep::Drafting, fix).liftable());
    }
    found
}

const CHANGE_THE_JUDGE: &str =
    "Use a stronger judge, or controls that are plainly better than competent.";

fn first_read(reading: &BlindRead) -> Vec<Objection> {
    let (result, receipt) = (reading.result(), &reading.receipt);
    let ranked = format!("{} ({})", result.meaning(), reading.ranking());
    let weak = |check, level, problem: &str| {
        let objection = Objection::new(QaGate::AbsoluteForce, check, level, problem);
        objection
            .quoting(&reading.opening)
            .fix(RepairStep::Drafting, &receipt.best_change)
            .liftable()
    };
    let mut found = Vec::from_iter(match result {
        BracketResult::AboveControls | BracketResult::BeatDecoy => None,
        BracketResult::BelowControls => Some(weak("below-the-bar", Repair, &ranked)),
        BracketResult::Mixed => Some(weak("mixed-bracket", Hold, &ranked)),
        BracketResult::LostToDecoy => Some(weak("lost-to-decoy", Hold, &ranked)),
        BracketResult::JudgeBroken => {
            let broken = Objection::new(QaGate::AbsoluteForce, "judge-broken", Hold, &ranked);
            Some(broken.fix(RepairStep::Judging, CHANGE_THE_JUDGE).liftable())
        }
    });
    let lacks = receipt.lacks();
    if !lacks.is_empty() {
        let problem = format!("The blind first read found {}.", lacks.join(", "));
        found.push(weak("first-read", Hold, &problem));
    }
    found
}

fn audit(audit: &QaAudit) -> Vec<Objection> {
    use RepairStep::{Drafting, LineEdit, ScenePlanning, Voice};
    let force = QaGate::AbsoluteForce;
    let fixed = [
        (&audit.voice, "voice", QaGate::Personality, Voice),
        (&audit.proxy_capture, "proxy-capture", force, ScenePlanning),
        (
            &audit.evidence_boundary,
            "evidence-boundary",
            force,
            Drafting,
        ),
    ];
    let asserted =
        (audit.assertions.iter()).map(|a| (&a.ruling, &*a.id, QaGate::Package, LineEdit));
    let all = fixed.into_iter().chain(asserted);
    all.filter_map(|(ruling, check, gate, step)| ruled(ruling, check, gate, step))
        .collect()
}

pub fn ruled(ruling: &Ruling, check: &str, gate: QaGate, step: RepairStep) -> Option<Objection> {
    let (level, lead) = match (ruling.verdict, gate) {
        (Grade::Pass, _) => return None,
        (Grade::Borderline, _) => (Hold, "Borderline: "),
        (Grade::Fail, QaGate::Personality) => (Repair, "SOUL LOSS: "),
        (Grade::Fail, _) => (Repair, ""),
    };
    let objection = Objection::new(gate, check, level, format!("{lead}{}", ruling.reason));
    let fix = ruling.repair.clone().unwrap_or_default();
    Some(objection.quoting(&ruling.quote).fix(step, fix).liftable())
}

fn somatic(axis: Axis, ballots: &[Ballot]) -> Option<Objection> {
    let all = ballots.iter().map(|ballot| ballot.on(axis));
    let votes = |answer| all.clone().filter(move |vote| vote.vote == answer);
    let (level, answer) = match (votes(YesNo::No).count(), axis) {
        (2.., _) => (Repair, YesNo::No),
        (1, Axis::Recognition | Axis::EvidenceBoundary) => (Hold, YesNo::No),
        _ => (Hold, YesNo::Borderline),
    };
    let vote = votes(answer).next()?;
    let name = axis.to_string().replace('_', "-");
    let problem = format!(
        "{} of {} skeptics voted {} on {name}. {}",
        votes(answer).count(),
        ballots.len(),
        answer.to_string().to_uppercase(),
        vote.reason
    );
    let step = match axis {
        Axis::Necessity => RepairStep::ScenePlanning,
        _ => RepairStep::Drafting,
    };
    let objection = Objection::new(QaGate::Somatic, &format!("somatic-{name}"), level, problem);
    let fix = vote.counter_move.clone().unwrap_or_default();
    Some(objection.quoting(&vote.quote).fix(step, fix).liftable())
}

fn tripwire(reading: &BlindRead) -> Option<Objection> {
    let result = reading.result();
    let fix = match result {
        _ if result.is_win() => return None,
        BracketResult::JudgeBroken => CHANGE_THE_JUDGE.to_owned(),
        _ => format!(
            "Read the sampled chapter yourself, or judge it with `{}`.",
            Command::QaAnyChapter
        ),
    };
    let problem = format!(
        "QA had objected to nothing, so a sampled chapter was read blind. {} ({})",
        result.meaning(),
        reading.ranking()
    );
    let objection = Objection::new(QaGate::Judge, "tripwire", Hold, problem);
    let objection = objection.quoting(&reading.opening);
    Some(objection.fix(RepairStep::Judging, fix).liftable())
}
