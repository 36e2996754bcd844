//! A model's edits are checked, compared blind with the text that they would replace, and
//! recorded whatever becomes of them.

mod apply;
mod compare;
pub mod edit_log;
pub mod editing;
pub mod notes;
mod passage;
mod propose;
pub mod suggestions;
#[cfg(test)]
mod tests;
mod whole;

pub use self::apply::{Proposed, make_requested, undone};
pub use self::compare::{Judgment, pending};
pub use self::edit_log::EditOrigin;
pub use self::passage::in_context;
pub use self::propose::{Proposal, ProposedEdit, new_tells, propose, refuse_locked, suggest};
pub use self::whole::propose_whole;
