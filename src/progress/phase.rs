//! Leaving a phase, and completing the final pass.

use serde::Serialize;

use super::done;
use crate::book::length::{out_of_band, recount};
use crate::book::state::Phase;
use crate::book::waivers::{self, Waiver, WaiverKind};
use crate::book::{Book, Unmet};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::planning::exit;
use crate::stages::readers::knitting_gates;

#[derive(Clone, Debug, Serialize)]
pub struct Advanced {
    pub from: Phase,
    pub to: Phase,
    pub warnings: Vec<String>,
}

/// What keeps the book in `phase`.
pub fn unmet_in(book: &Book, phase: Phase) -> Result<Vec<Unmet>> {
    match phase {
        Phase::Drafting => Ok([done::unflagged(book)?, knitting_gates::unknitted(book)?].concat()),
        Phase::FinalPass => done::unmet_but_phase(book),
        _ => exit::unmet_plans(book, phase),
    }
}

/// Leaves the present phase. `force` is the reason for doing so with its rules unmet.
pub fn advance_phase(book: &mut Book, force: Option<&str>) -> Result<Advanced> {
    let from = book.state().phase.current;
    let Some(to) = from.next() else {
        let hint = format!("`{}` shows whether anything is still open.", Command::Done);
        return Err(Error::refused(
            "the book is already in its last phase",
            hint,
        ));
    };
    if to == Phase::Drafting && book.state().chapters.is_empty() {
        let unmet = unmet_in(book, from)?;
        let hint = format!(
            "Plan them with `{}`, or record your own with `{}`.",
            Command::Next,
            Command::StateSetChapters
        );
        return Err(refusal("drafting cannot begin with no chapters", &unmet).with_hint(hint));
    }
    let (unmet, warnings) = (
        unmet_in(book, from)?,
        exit::exit_rules(book, from)?.warnings,
    );
    if !unmet.is_empty() {
        let why =
            force.ok_or_else(|| refusal(&format!("the {from} phase is not finished"), &unmet))?;
        waivers::add(book, Waiver::new(waivers::WaiverKind::Phase, from, why))?;
    }
    book.state_mut().enter(to);
    if to == Phase::Drafting {
        book.state_mut().set_cursor(1, 0, 0);
    } else if to > Phase::Drafting {
        recount(book)?;
    }
    book.log(format!("Moved from {from} to {to}."));
    Ok(Advanced { from, to, warnings })
}

/// Closes the final pass. `force` is the reason for doing so too early or outside the band.
pub fn complete_final_pass(book: &mut Book, force: Option<&str>) -> Result<()> {
    let words = recount(book)?;
    let phase = book.state().phase.current;
    let early = phase < Phase::FinalPass && !book.state().final_pass_complete();
    let early = early.then(|| {
        Unmet::new(
            format!("the book is still in the {phase} phase"),
            Command::StateAdvance,
        )
    });
    let length = out_of_band(book)?.pop();
    let unmet = [(WaiverKind::FinalPass, early), (WaiverKind::Length, length)];
    let (kinds, unmet): (Vec<_>, Vec<_>) = unmet
        .into_iter()
        .filter_map(|(kind, unmet)| Some((kind, unmet?)))
        .unzip();
    for kind in kinds {
        let why = force.ok_or_else(|| refusal("the final pass cannot be completed", &unmet))?;
        waivers::add(book, Waiver::new(kind, "", why))?;
    }
    if !book.state().final_pass_complete() {
        book.state_mut().gates.r#final.final_pass_complete = true;
        book.log(format!("Completed the final pass at {words} words."));
    }
    Ok(())
}

/// The refusal of a step that `--force` can override.
fn refusal(what: &str, unmet: &[Unmet]) -> Error {
    let reasons: Vec<&str> = unmet.iter().map(|unmet| unmet.reason.as_str()).collect();
    let command = unmet.first().map_or(&Command::Next, |unmet| &unmet.command);
    let hint =
        format!("Mend that (try `{command}`), or go on regardless by adding `--force --why TEXT`.");
    Error::refused(format!("{what}: {}", reasons.join("; ")), hint).with("unmet", unmet)
}
