//! The invariants that bind `state.toml` to itself and to the files around it.

use std::collections::BTreeSet;

use serde::Serialize;

use self::Invariant::*;
use crate::book::compiled::compiled;
use crate::book::manifest::{misnumbering, next_folder_exists, unlisted_folders};
use crate::book::state::{Knitting, Phase, chapter_key};
use crate::book::{Book, Compiled, chapter_list, chapters_where, conflicts, layout, waivers};
use crate::command::{Command, GateFlags};
use crate::error::{Error, Result};
use crate::stages::readers::knitting_gates::every_chapter_is_settled;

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
    NoConflictMarkers,
}

displayed_as_stored!(Invariant);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    pub invariant: Invariant,
    pub reason: String,
    pub hint: String,
}

impl Violation {
    fn new(invariant: Invariant, reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            invariant,
            reason: reason.into(),
            hint: hint.into(),
        }
    }

    /// One that a command repairs with no help.
    fn repairable(invariant: Invariant, reason: impl Into<String>) -> Self {
        let command = match invariant {
            ByChapterSum | WordCountsMatchDrafts | WordCountsCoverDrafts => Command::StateRecount,
            _ => Command::StateReconcile,
        };
        Self::new(invariant, reason, format!("Run `{command}`."))
    }
}

/// "no folder: chapters 2–4", or nothing if no chapter passes `test`.
fn among(book: &Book, what: &str, test: impl FnMut(u32) -> Result<bool>) -> Result<Option<String>> {
    let chapters = chapters_where(book, test)?;
    Ok((!chapters.is_empty()).then(|| format!("{what}: {}", chapter_list(&chapters))))
}

/// Every violation, in reporting order. One invariant may be broken in several ways.
pub fn check(book: &Book) -> Result<Vec<Violation>> {
    let checks = [
        within_state,
        folder_violations,
        plans_and_flags,
        derived_files,
        merge_conflicts,
    ];
    let found: Result<Vec<_>> = checks.iter().map(|check| check(book)).collect();
    Ok(found?.concat())
}

/// The names of what is broken, each once.
pub fn invariants(violations: &[Violation]) -> Vec<Invariant> {
    let mut names = Vec::from_iter(violations.iter().map(|violation| violation.invariant));
    names.dedup();
    names
}

/// Refuses a state that contradicts itself.
pub fn require_coherent(book: &Book) -> Result<()> {
    let violations = within_state(book)?;
    let Some(first) = violations.first() else {
        return Ok(());
    };
    let message = format!(
        "the state would break {}: {}",
        first.invariant, first.reason
    );
    let error = Error::refused(message, &first.hint);
    Err(error.with("violations", invariants(&violations)))
}

fn within_state(book: &Book) -> Result<Vec<Violation>> {
    let (state, mut found) = (book.state(), Vec::new());
    let mut add = |invariant, reason: String| found.push(Violation::repairable(invariant, reason));
    let (phase, critic) = (state.phase.current, &state.drafting.critic);
    if state.phase.completed != phase.earlier() {
        add(
            CompletedPrefix,
            format!("`phase.completed` is not the phases before {phase}"),
        );
    }
    let (sum, current) = (state.word_counts.sum(), state.word_counts.current);
    if sum != current {
        add(
            ByChapterSum,
            format!("the chapters sum to {sum} words, not {current}"),
        );
    }
    let (clean, target) = (critic.consecutive_clean, critic.convergence_target);
    if !(0..=target).contains(&clean) {
        let reason = format!("`consecutive_clean` is {clean}, outside 0 to {target}");
        add(ConsecutiveCleanWithinTarget, reason);
    }
    if target < 1 {
        let reason = format!("`convergence_target` is {target}");
        add(ConvergenceTargetAtLeastOne, reason);
    }
    let drafted = state.word_counts.drafted();
    if clean > drafted {
        let reason = format!("`consecutive_clean` is {clean}, with {drafted} chapters drafted");
        add(ConsecutiveCleanWithinDrafted, reason);
    }
    if let Some(reason) = state.drafting.cursor_fault(state.chapters.len()) {
        add(CursorCoherent, reason);
    }
    found.extend(gates(book)?);
    Ok(found)
}

/// One violation for all three gates, so that its one command mends them all.
fn gates(book: &Book) -> Result<Option<Violation>> {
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
            && !waivers::covers(book, waivers::WaiverKind::Phase, Phase::Drafting.name())?
        {
            reasons.push(format!("{gate} is still due after drafting"));
            reviews.extend((!book.has_text(&review)?).then(|| layout::shown(&review)));
            flags.push((gate.percent(), true));
        }
    }
    let write = format!("Write the circle's review in {}", reviews.join(" and "));
    let command = format!("`{}`", Command::StateSetGate(GateFlags(flags.clone())));
    let hint = match (reviews.is_empty(), flags.is_empty()) {
        (true, true) => return Ok(None),
        (true, false) => format!("Run {command}."),
        (false, true) => format!("{write}."),
        (false, false) if past_drafting => format!("{write}, then run {command}."),
        (false, false) => format!("{write}, or run {command}."),
    };
    let reason = reasons.join(", and ");
    Ok(Some(Violation::new(GateRatioConsistent, reason, hint)))
}

/// Each way in which the manifest and the chapters' folders disagree.
pub fn folder_violations(book: &Book) -> Result<Vec<Violation>> {
    let (state, mut found) = (book.state(), Vec::new());
    let mut add =
        |reason, hint: &str| found.push(Violation::new(ManifestDiskBijection, reason, hint));
    let hint = match next_folder_exists(book) {
        true => &format!(
            "List the next chapter with `{}`, or move that folder out of working/manuscript.",
            Command::ChapterAdd
        ),
        false => {
            "Move that folder out of working/manuscript, or give it the number of a listed chapter."
        }
    };
    for (_, folder) in unlisted_folders(book)? {
        add(
            format!("{} is not in the list of chapters", layout::shown(&folder)),
            hint,
        );
    }
    if let Some(reason) = misnumbering(&state.chapters) {
        let hint = "Number the chapters in working/state.toml from 1 with no gaps, and their folders to match.";
        add(reason, hint);
    }
    let is_missing = |number| Ok(!book.is_dir(&layout::chapter_dir(number)));
    if state.phase.current != Phase::Drafting
        && let Some(reason) = among(book, "no folder", is_missing)?
    {
        let hint = "Bring back working/manuscript/chapter-NN, or make it anew if it was empty.";
        add(reason, hint);
    }
    Ok(found)
}

fn plans_and_flags(book: &Book) -> Result<Vec<Violation>> {
    let (cursor, mut found) = (&book.state().drafting, Vec::new());
    if let Ok(number) = book.require_chapter(cursor.current_chapter) {
        for (position, plan) in [
            (cursor.current_scene, layout::SCENES),
            (cursor.current_beat, layout::BEATS),
        ] {
            let plan = layout::chapter_file(number, plan);
            if position > 0 && !book.exists(&plan) {
                let (plan, reset) = (layout::shown(&plan), Command::StateSetCursor(number));
                let reason = format!("the cursor points into {plan}, which is missing");
                let hint = format!("Write that plan, or run `{reset}`.");
                found.push(Violation::new(CursorPlanPresent, reason, hint));
            }
        }
    }
    let lacks_prose = |n| Ok(book.is_flagged(n) && !book.draft(n)?.has_prose());
    if let Some(reason) = among(book, "done.flag with no prose", lacks_prose)? {
        let hint = format!(
            "Bring back the draft (`{}` lists its versions), or delete that done.flag.",
            Command::History
        );
        found.push(Violation::new(DoneFlagWithoutDraft, reason, hint));
    }
    Ok(found)
}

fn derived_files(book: &Book) -> Result<Vec<Violation>> {
    let (state, mut found) = (book.state(), Vec::new());
    let mut add = |invariant, reason: &str| found.push(Violation::repairable(invariant, reason));
    if compiled(book)? == Compiled::Stale {
        add(CompiledMatchesDrafts, "compiled.md differs from the drafts");
    }
    if let Some(turn) = &state.pending_turn {
        let reason = format!("a `{}` was interrupted", turn.operation);
        add(PendingTurnCleared, &reason);
    }
    let recorded = &state.word_counts.by_chapter;
    let is_miscounted = |number| match recorded.get(&chapter_key(number)) {
        Some(&words) => Ok(words != book.draft(number)?.words() as i64),
        None => Ok(false),
    };
    if let Some(reason) = among(book, "the recorded words are out of date", is_miscounted)? {
        add(WordCountsMatchDrafts, &reason);
    }
    if !book.exists(layout::LOG) {
        add(LogPresent, "working/log.md is missing");
    }
    let listed = BTreeSet::from_iter(state.numbers().map(chapter_key));
    if !listed.iter().eq(recorded.keys()) {
        let reason = "`by_chapter` does not have exactly the listed chapters";
        add(WordCountsCoverDrafts, reason);
    }
    Ok(found)
}

fn merge_conflicts(book: &Book) -> Result<Vec<Violation>> {
    let found = conflicts::merge_conflicts(book)?.into_iter();
    Ok(found
        .map(|at| Violation::new(NoConflictMarkers, at.to_string(), conflicts::MARKERS_HINT))
        .collect())
}
