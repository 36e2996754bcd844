//! What follows every change to the list of chapters.

use crate::book::state::Phase;
use crate::book::{Book, Compiled, compiled, length};
use crate::error::Result;

/// What a change touched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Changed {
    /// Only names, so a finished book stays finished.
    Names,
    Story,
}

/// Refreshes what is derived from the drafts, and reopens a book that is no longer finished.
pub fn refresh(book: &mut Book, changed: Changed) -> Result<()> {
    match compiled::compiled(book)? {
        Compiled::Stale => compiled::compile(book)?,
        _ => length::recount(book)?,
    };
    let unfinished = book
        .state()
        .numbers()
        .find(|number| !book.is_flagged(*number));
    let state = book.state_mut();
    let critic = &mut state.drafting.critic;
    critic.consecutive_clean = critic.consecutive_clean.min(state.word_counts.drafted());
    if changed == Changed::Story && state.phase.current > Phase::Drafting {
        state.gates.r#final.final_pass_complete = false;
        state.enter(if unfinished.is_some() {
            Phase::Drafting
        } else {
            Phase::FinalPass
        });
        if let Some(number) = unfinished {
            state.set_cursor(number, 0, 0);
        }
        book.log(format!(
            "Reopened the book at {}.",
            book.state().phase.current
        ));
    }
    Ok(())
}
