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

pub use self::apply::{Proposed, undone};
pub use self::compare::{Judgment, pending};
pub use self::edit_log::EditOrigin;
pub use self::propose::{Proposal, ProposedEdit, propose, refuse_locked};
pub use self::whole::propose_whole;
