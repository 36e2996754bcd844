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
    let state = book.state_mut();
    let critic = &mut state.drafting.critic;
    critic.consecutive_clean = critic.consecutive_clean.min(state.word_counts.drafted());
    match changed {
        Changed::Story => reopen(book),
        Changed::Names => Ok(()),
    }
}

/// Sends a book that is past drafting back to its first unfinished chapter, or to its final pass.
pub fn reopen(book: &mut Book) -> Result<()> {
    if book.state().phase.current <= Phase::Drafting {
        return Ok(());
    }
    let unfinished = book.state().numbers().find(|n| !book.is_flagged(*n));
    let phase = unfinished.map_or(Phase::FinalPass, |_| Phase::Drafting);
    let state = book.state_mut();
    state.gates.r#final.final_pass_complete = false;
    state.enter(phase);
    if let Some(number) = unfinished {
        state.set_cursor(number, 0, 0);
    }
    book.log(format!("Reopened the book at {phase}."));
    Ok(())
}
