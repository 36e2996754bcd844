//! Repairs whatever can be derived from the drafts, and refuses what needs judgement.

use std::collections::BTreeMap;

use serde::Serialize;

use super::check::{Invariant, Violation, check, invariants};
use crate::book::compiled::compile;
use crate::book::length::recount;
use crate::book::state::PendingTurn;
use crate::book::{Book, layout};
use crate::error::Result;

/// Of several, the earliest is the one reported as `action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Refuse,
    CompletePendingTurn,
    RollbackPendingTurn,
    RepairState,
    Recount,
    Recompile,
    RecreateLog,
    None,
}

displayed_as_stored!(Action);

#[derive(Debug, Serialize)]
pub struct Reconciliation {
    pub action: Action,
    pub discrepancies: Vec<Invariant>,
    pub detail: String,
    /// Every repair that was made.
    pub repairs: Vec<Action>,
    #[serde(flatten)]
    pub counts: Option<Counts>,
    /// What only a person can put right.
    #[serde(skip)]
    pub refused: Vec<Violation>,
}

#[derive(Debug, Serialize)]
pub struct Counts {
    pub current: i64,
    pub by_chapter: BTreeMap<String, i64>,
}

impl Counts {
    pub fn of(book: &Book) -> Self {
        let counts = &book.state().word_counts;
        Self {
            current: counts.current,
            by_chapter: counts.by_chapter.clone(),
        }
    }
}

/// Makes every repair, unless the book would still be broken after them. Then the counts and
/// `compiled.md` are left, since they may be the last trace of a lost draft.
pub fn reconcile(book: &mut Book) -> Result<Reconciliation> {
    let found = check(book)?;
    let mut repaired = book.clone();
    let mut repairs = Vec::new();
    for invariant in invariants(&found) {
        repairs.extend(repair(&mut repaired, invariant)?);
    }
    // A recount can lower the bound on the critic's counter.
    repairs.extend(repair_counters(&mut repaired));
    repairs.sort();
    repairs.dedup();
    let refused = if found.is_empty() {
        Vec::new()
    } else {
        check(&repaired)?
    };
    if refused.is_empty() {
        *book = repaired;
    } else {
        // These are mended with a `state` verb, which would refuse to run on bad counters.
        let needs_a_verb = refused.iter().any(|violation| {
            matches!(
                violation.invariant,
                Invariant::GateRatioConsistent | Invariant::CursorPlanPresent
            )
        });
        repairs = needs_a_verb
            .then(|| repair_counters(book))
            .flatten()
            .into_iter()
            .collect();
    }
    if !repairs.is_empty() {
        let names: Vec<String> = repairs.iter().map(Action::to_string).collect();
        book.log(format!("Reconciled: {}.", names.join(", ")));
    }
    let (action, reported) = match refused.is_empty() {
        true => (repairs.first().copied().unwrap_or(Action::None), &found),
        false => (Action::Refuse, &refused),
    };
    let reasons: Vec<&str> = reported
        .iter()
        .map(|violation| violation.reason.as_str())
        .collect();
    Ok(Reconciliation {
        action,
        discrepancies: invariants(reported),
        detail: if found.is_empty() {
            "the state matches the files".into()
        } else {
            reasons.join("; ")
        },
        counts: repairs.contains(&Action::Recount).then(|| Counts::of(book)),
        repairs,
        refused,
    })
}

fn repair(book: &mut Book, invariant: Invariant) -> Result<Option<Action>> {
    Ok(Some(match invariant {
        Invariant::ByChapterSum
        | Invariant::WordCountsMatchDrafts
        | Invariant::WordCountsCoverDrafts => {
            recount(book)?;
            Action::Recount
        }
        Invariant::CompiledMatchesDrafts => {
            match book.state().chapters.is_empty() {
                true => book.remove(layout::COMPILED)?,
                false => drop(compile(book)?),
            }
            Action::Recompile
        }
        Invariant::PendingTurnCleared => match book.state_mut().pending_turn.take() {
            Some(turn) => finish_turn(book, &turn)?,
            None => return Ok(None),
        },
        Invariant::LogPresent => {
            book.write(layout::LOG, "")?;
            Action::RecreateLog
        }
        _ => return Ok(None),
    }))
}

fn repair_counters(book: &mut Book) -> Option<Action> {
    let mut state = book.state().clone();
    state.enter(state.phase.current);
    let (critic, drafted) = (&mut state.drafting.critic, state.word_counts.drafted());
    critic.convergence_target = critic.convergence_target.max(1);
    critic.consecutive_clean = critic
        .consecutive_clean
        .clamp(0, critic.convergence_target.min(drafted));
    if state.drafting.cursor_fault(state.chapters.len()).is_some() {
        let chapter = state
            .drafting
            .current_chapter
            .clamp(0, state.chapters.len() as i64);
        state.set_cursor(chapter, 0, 0);
    }
    (state != *book.state()).then(|| {
        *book.state_mut() = state;
        Action::RepairState
    })
}

/// Finishes the turn if all that it left undone can be derived; otherwise only forgets it.
fn finish_turn(book: &mut Book, turn: &PendingTurn) -> Result<Action> {
    let mut folders = Vec::new();
    for path in &turn.paths {
        let path = path
            .strip_prefix("working/")
            .unwrap_or(path)
            .trim_end_matches('/');
        let chapter = path
            .strip_prefix("manuscript/")
            .and_then(layout::chapter_of_folder);
        let listed = chapter.is_some_and(|number| book.state().chapter(number).is_some());
        if listed && turn.operation == "set-chapters" {
            folders.push(path);
        } else if path != layout::LOG && !(layout::is_inside(path) && book.exists(path)) {
            return Ok(Action::RollbackPendingTurn);
        }
    }
    folders
        .into_iter()
        .try_for_each(|folder| book.make_dir(folder))?;
    Ok(Action::CompletePendingTurn)
}
