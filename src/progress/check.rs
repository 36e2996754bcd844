//! The invariants that bind `state.toml` to itself and to the files around it.

use serde::Serialize;

use crate::book::compiled::compiled;
use crate::book::manifest::{misnumbering, unlisted_folders};
use crate::book::state::{Knitting, Phase, chapter_key};
use crate::book::{Book, Compiled, chapter_list, chapters_where, layout, waivers};
use crate::command::{Command, GateFlags};
use crate::error::{Error, Result};
use crate::stages::readers::knitting_gates::every_chapter_is_settled;

fn run(command: Command) -> String {
    format!("Run `{command}`.")
}

/// In reporting order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Invariant {
    CompletedPrefix,
    ByChapterSum,
    ConsecutiveCleanWithinTarget,
    ConvergenceTargetAtLeastOne,
    ConsecutiveCleanWithinDrafted,
    CursorCoherent,
    GateRatioConsistent,
    ManifestDiskBijection,
    CursorPlanPresent,
    DoneFlagWithoutDraft,
    CompiledMatchesDrafts,
    PendingTurnCleared,
    WordCountsMatchDrafts,
    LogPresent,
    WordCountsCoverDrafts,
}

displayed_as_stored!(Invariant);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    pub invariant: Invariant,
    pub reason: String,
    pub hint: String,
}

#[derive(Default)]
struct Found(Vec<Violation>);

impl Found {
    fn add(&mut self, invariant: Invariant, reason: impl Into<String>, hint: impl Into<String>) {
        self.0.push(Violation {
            invariant,
            reason: reason.into(),
            hint: hint.into(),
        });
    }

    fn among(
        &mut self,
        invariant: Invariant,
        chapters: &[u32],
        what: &str,
        hint: impl Into<String>,
    ) {
        if !chapters.is_empty() {
            self.add(
                invariant,
                format!("{what}: {}", chapter_list(chapters)),
                hint,
            );
        }
    }
}

/// Every violation, in reporting order. One invariant may be broken in several ways.
pub fn check(book: &Book) -> Result<Vec<Violation>> {
    let mut found = within_state(book)?;
    folders(book, &mut found)?;
    plans_and_flags(book, &mut found)?;
    derived_files(book, &mut found)?;
    Ok(found.0)
}

/// The names of what is broken, each once.
pub fn invariants(violations: &[Violation]) -> Vec<Invariant> {
    let mut names: Vec<_> = violations
        .iter()
        .map(|violation| violation.invariant)
        .collect();
    names.dedup();
    names
}

/// Refuses a state that contradicts itself.
pub fn require_coherent(book: &Book) -> Result<()> {
    let Found(violations) = within_state(book)?;
    let Some(Violation {
        invariant,
        reason,
        hint,
    }) = violations.first()
    else {
        return Ok(());
    };
    let error = Error::refused(format!("the state would break {invariant}: {reason}"), hint);
    Err(error.with("violations", invariants(&violations)))
}

fn within_state(book: &Book) -> Result<Found> {
    let (state, mut found) = (book.state(), Found::default());
    let (counts, drafting, critic) = (&state.word_counts, &state.drafting, &state.drafting.critic);
    if state.phase.completed != state.phase.current.earlier() {
        let reason = format!(
            "`phase.completed` is not the phases before {}",
            state.phase.current
        );
        found.add(
            Invariant::CompletedPrefix,
            reason,
            run(Command::StateReconcile),
        );
    }
    if counts.sum() != counts.current {
        let reason = format!(
            "the chapters sum to {} words, not {}",
            counts.sum(),
            counts.current
        );
        found.add(Invariant::ByChapterSum, reason, run(Command::StateRecount));
    }
    let (clean, target) = (critic.consecutive_clean, critic.convergence_target);
    if !(0..=target).contains(&clean) {
        let reason = format!("`consecutive_clean` is {clean}, outside 0 to {target}");
        found.add(
            Invariant::ConsecutiveCleanWithinTarget,
            reason,
            run(Command::StateReconcile),
        );
    }
    if target < 1 {
        let reason = format!("`convergence_target` is {target}");
        found.add(
            Invariant::ConvergenceTargetAtLeastOne,
            reason,
            run(Command::StateReconcile),
        );
    }
    if clean > counts.drafted() {
        let reason = format!(
            "`consecutive_clean` is {clean}, with {} chapters drafted",
            counts.drafted()
        );
        found.add(
            Invariant::ConsecutiveCleanWithinDrafted,
            reason,
            run(Command::StateReconcile),
        );
    }
    if let Some(reason) = drafting.cursor_fault(state.chapters.len()) {
        found.add(
            Invariant::CursorCoherent,
            reason,
            run(Command::StateReconcile),
        );
    }
    gates(book, &mut found)?;
    Ok(found)
}

/// One violation for all three gates, so that its one command mends them all.
fn gates(book: &Book, found: &mut Found) -> Result<()> {
    let state = book.state();
    let past_drafting = state.phase.current > Phase::Drafting;
    let (mut reasons, mut reviews, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    for gate in Knitting::ALL {
        let crossed = state.word_counts.sum() >= gate.threshold(state.target()) as i64;
        let review = layout::knitting_review(gate);
        if state.knitted(gate) && !crossed && !book.has_text(&review)? {
            reasons.push(format!("{gate} is set below its threshold with no review"));
            reviews.push(layout::shown(&review));
            flags.extend((!past_drafting).then(|| (gate.percent(), false)));
        } else if !state.knitted(gate)
            && past_drafting
            && (crossed || every_chapter_is_settled(book)?)
            && !waivers::covers(book, waivers::Kind::Phase, Phase::Drafting.name())?
        {
            reasons.push(format!("{gate} is still due after drafting"));
            reviews.extend((!book.has_text(&review)?).then(|| layout::shown(&review)));
            flags.push((gate.percent(), true));
        }
    }
    let write = format!("Write the circle's review in {}", reviews.join(" and "));
    let command = format!("`{}`", Command::StateSetGate(GateFlags(flags.clone())));
    let hint = match (reviews.is_empty(), flags.is_empty()) {
        (true, true) => return Ok(()),
        (true, false) => format!("Run {command}."),
        (false, true) => format!("{write}."),
        (false, false) if past_drafting => format!("{write}, then run {command}."),
        (false, false) => format!("{write}, or run {command}."),
    };
    found.add(Invariant::GateRatioConsistent, reasons.join(", and "), hint);
    Ok(())
}

fn folders(book: &Book, found: &mut Found) -> Result<()> {
    let (state, invariant) = (book.state(), Invariant::ManifestDiskBijection);
    for (_, folder) in unlisted_folders(book)? {
        let reason = format!("{} is not in the list of chapters", layout::shown(&folder));
        let hint = match crate::book::manifest::next_folder_waits(book) {
            true => {
                format!(
                    "List the next chapter with `{}`, or move that folder out of working/manuscript.",
                    Command::ChapterAdd
                )
            }
            false => {
                "Move that folder out of working/manuscript, or give it the number of a listed chapter.".to_owned()
            }
        };
        found.add(invariant, reason, hint);
    }
    if let Some(reason) = misnumbering(&state.chapters) {
        let hint = "Number the chapters in working/state.toml from 1 with no gaps, and their folders to match.";
        found.add(invariant, reason, hint);
    }
    if state.phase.current != Phase::Drafting {
        let missing = chapters_where(
            book,
            |number| Ok(!book.is_dir(&layout::chapter_dir(number))),
        )?;
        let hint = "Bring back working/manuscript/chapter-NN, or make it anew if it was empty.";
        found.among(invariant, &missing, "no folder", hint);
    }
    Ok(())
}

fn plans_and_flags(book: &Book, found: &mut Found) -> Result<()> {
    let (state, cursor) = (book.state(), &book.state().drafting);
    let chapter = u32::try_from(cursor.current_chapter)
        .ok()
        .and_then(|number| state.chapter(number));
    if let Some(number) = chapter.map(|chapter| chapter.number) {
        for (position, plan) in [
            (cursor.current_scene, layout::SCENES),
            (cursor.current_beat, layout::BEATS),
        ] {
            let plan = layout::chapter_file(number, plan);
            if position > 0 && !book.exists(&plan) {
                let reason = format!(
                    "the cursor points into {}, which is missing",
                    layout::shown(&plan)
                );
                let hint = format!(
                    "Write that plan, or run `{}`.",
                    Command::StateSetCursor(number)
                );
                found.add(Invariant::CursorPlanPresent, reason, hint);
            }
        }
    }
    let hollow = chapters_where(book, |n| {
        Ok(book.is_flagged(n) && !book.draft(n)?.has_prose())
    })?;
    let hint = format!(
        "Bring back the draft (`{}` lists its versions), or delete that done.flag.",
        Command::History
    );
    found.among(
        Invariant::DoneFlagWithoutDraft,
        &hollow,
        "done.flag with no prose",
        hint,
    );
    Ok(())
}

fn derived_files(book: &Book, found: &mut Found) -> Result<()> {
    let state = book.state();
    if compiled(book)? == Compiled::Stale {
        found.add(
            Invariant::CompiledMatchesDrafts,
            "compiled.md differs from the drafts",
            run(Command::StateReconcile),
        );
    }
    if let Some(turn) = &state.pending_turn {
        found.add(
            Invariant::PendingTurnCleared,
            format!("a `{}` was interrupted", turn.operation),
            run(Command::StateReconcile),
        );
    }
    let recorded = |number| state.word_counts.by_chapter.get(&chapter_key(number));
    let miscounted = chapters_where(book, |number| match recorded(number) {
        Some(&words) => Ok(words != book.draft(number)?.words() as i64),
        None => Ok(false),
    })?;
    found.among(
        Invariant::WordCountsMatchDrafts,
        &miscounted,
        "the recorded words are out of date",
        run(Command::StateRecount),
    );
    if !book.exists(layout::LOG) {
        found.add(
            Invariant::LogPresent,
            "working/log.md is missing",
            run(Command::StateReconcile),
        );
    }
    let mut numbers: Vec<u32> = state.numbers().collect();
    numbers.dedup();
    if numbers.len() != state.word_counts.by_chapter.len()
        || numbers.iter().any(|n| recorded(*n).is_none())
    {
        let reason = "`by_chapter` does not have exactly the listed chapters";
        found.add(
            Invariant::WordCountsCoverDrafts,
            reason,
            run(Command::StateRecount),
        );
    }
    Ok(())
}
