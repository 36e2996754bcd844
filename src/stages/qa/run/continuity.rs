//! Whether a run's creative context, with all its voices, headed each prompt that was saved.

use super::files::{FileKind, RunFile, of_kind};
use super::layout::RunLayout;
use crate::stages::qa::objections::{Objection, ObjectionLevel, QaGate, RepairStep};

/// One line for the report, and an objection for each way in which the thread was lost.
pub fn check(files: &[RunFile], layout: &RunLayout) -> (String, Vec<Objection>) {
    let context = of_kind(files, FileKind::Context).next();
    let block = context.map_or("", |file| file.text.trim());
    let prompts = Vec::from_iter(of_kind(files, FileKind::SavedPrompt));
    let (wanted, voices) = (layout.voices, voices(block, layout));
    let measured = match context {
        Some(file) => format!(
            "{} has {} bytes and {voices} of {wanted} voices.",
            file.name,
            block.len()
        ),
        None => "The run has no creative context file.".to_owned(),
    };
    if prompts.is_empty() {
        let said = "Continuity was not checked, since the run kept no prompts.";
        return (format!("{said} {measured}"), Vec::new());
    }
    let broken = prompts
        .iter()
        .filter(|file| !file.text.trim_start().starts_with(block));
    let mut objections = Vec::from_iter(broken.map(|file| {
        let problem = format!(
            "{} does not open with the creative context, unbroken.",
            file.name
        );
        let step = layout.step.numbers(&file.name).next();
        lost(
            &problem,
            "Run that step again, with the whole context above all else.",
        )
        .returning_to(file.pair, step)
    }));
    let intact = if block.is_empty() {
        0
    } else {
        prompts.len() - objections.len()
    };
    if block.is_empty() || voices != wanted {
        let fix = "Restore the whole context, and run again each step that lacked it.";
        objections
            .push(lost(&measured, fix).returning_to(None, layout.shared_steps.first().copied()));
    }
    let said = format!(
        "The context opens {intact} of {} saved prompts, unbroken.",
        prompts.len()
    );
    (format!("{said} {measured}"), objections)
}

/// The count that comes nearest to what is wanted, of the ways of counting.
fn voices(block: &str, layout: &RunLayout) -> usize {
    let counts = layout
        .voice_tags
        .iter()
        .map(|tag| tag.0.find_iter(block).count());
    counts
        .min_by_key(|count| count.abs_diff(layout.voices))
        .unwrap_or(layout.voices)
}

/// No edit can change how a piece was written, so a person must be able to accept it.
fn lost(problem: &str, fix: &str) -> Objection {
    let problem = format!("THREAD LOSS: {problem}");
    Objection::new(
        QaGate::Integrity,
        "thread-loss",
        ObjectionLevel::Repair,
        problem,
    )
    .fix(RepairStep::Drafting, fix)
    .liftable()
}
