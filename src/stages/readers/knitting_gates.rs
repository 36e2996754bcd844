//! The three knitting gates: when each is due, and when it may be set.

use crate::book::length::recount;
use crate::book::state::Knitting;
use crate::book::{Book, Unmet, layout};
use crate::command::{Command, GateFlags};
use crate::error::{Error, Result};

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
    Ok(book.is_flagged(number) || crate::stages::gate::done::awaits_person(book, number)?)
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

/// The gates that are not both set and backed by a review.
pub fn unknitted(book: &Book) -> Result<Vec<Unmet>> {
    let mut unmet = Vec::new();
    for gate in Knitting::ALL {
        let review = layout::knitting_review(gate);
        if !book.has_text(&review)? {
            unmet.push(Unmet::in_file(&review, "is missing or empty"));
        } else if !book.state().knitted(gate) {
            let command = match due_gates(book)?.contains(&gate) {
                true => Command::StateSetGate(GateFlags(vec![(gate.percent(), true)])),
                false => Command::Next,
            };
            unmet.push(Unmet::new(format!("the {gate} gate is not set"), command));
        }
    }
    Ok(unmet)
}
