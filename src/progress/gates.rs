//! The three knitting gates and the final one: when each is due, and when it may be set.

use super::length::out_of_band;
use super::{Unmet, recount, refusal};
use crate::error::{Error, Result};
use crate::project::waivers::{self, Kind, Waiver};
use crate::project::{Book, layout};
use crate::state::{Knitting, Phase};

/// Whether drafting has nothing more to add to any chapter.
pub fn every_chapter_is_settled(book: &Book) -> Result<bool> {
    // From the end, because that is where an unsettled chapter is most likely to be.
    for number in book.state().numbers().rev() {
        if !is_settled(book, number)? {
            return Ok(false);
        }
    }
    Ok(!book.state().chapters.is_empty())
}

fn is_settled(book: &Book, number: u32) -> Result<bool> {
    Ok(book.is_flagged(number) || super::verdicts::awaits_person(book, number)?)
}

/// The unset gates whose threshold the drafts have crossed; all unset ones once every chapter is
/// settled, since otherwise a short book would never leave drafting.
pub fn due_gates(book: &Book) -> Result<Vec<Knitting>> {
    let mut unset = Vec::from(Knitting::ALL);
    unset.retain(|gate| !book.state().knitted(*gate));
    if !unset.is_empty() && !every_chapter_is_settled(book)? {
        let words = book.words()?;
        unset.retain(|gate| words >= gate.threshold(book.state().target()));
    }
    Ok(unset)
}

/// Sets or clears a knitting gate, and records the counts that justify it.
pub fn set_gate(book: &mut Book, gate: Knitting, passed: bool) -> Result<()> {
    let words = recount(book)?;
    if book.state().knitted(gate) == passed {
        return Ok(());
    }
    if passed && !due_gates(book)?.contains(&gate) {
        let needed = gate.threshold(book.state().target());
        return Err(Error::refused(
            format!("{gate} is not due: it needs {needed} words, and the drafts have {words}"),
            "Keep drafting. It falls due at that length, or once every chapter has its done.flag.",
        ));
    }
    book.state_mut().set_knitted(gate, passed);
    book.log(format!(
        "{} {gate} at {words} words.",
        if passed { "Passed" } else { "Reopened" }
    ));
    Ok(())
}

/// Closes the final pass. `force` is the reason for doing so too early or outside the band.
pub fn complete_final_pass(book: &mut Book, force: Option<&str>) -> Result<()> {
    let words = recount(book)?;
    let phase = book.state().phase.current;
    let early = phase < Phase::FinalPass && !book.state().final_pass_complete();
    let early = early.then(|| {
        Unmet::new(
            format!("the book is still in the {phase} phase"),
            "novel next",
        )
    });
    let length = out_of_band(book)?.pop();
    let unmet = [(Kind::FinalPass, early), (Kind::Length, length)];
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

/// The gates that are not both set and backed by a review.
pub(super) fn unknitted(book: &Book) -> Result<Vec<Unmet>> {
    let mut unmet = Vec::new();
    for gate in Knitting::ALL {
        let review = layout::knitting_review(gate);
        if !book.has_text(&review)? {
            unmet.push(Unmet::in_file(&review, "is missing or empty"));
        } else if !book.state().knitted(gate) {
            let command = match due_gates(book)?.contains(&gate) {
                true => format!("novel state set-gate --{gate}"),
                false => "novel next".to_owned(),
            };
            unmet.push(Unmet::new(format!("the {gate} gate is not set"), command));
        }
    }
    Ok(unmet)
}
