//! How far a book has come: whether its state is coherent, a phase may be left, and it is finished.
//!
//! These are pure rules over a book, which the `state` verbs and the planner share.

pub mod check;
pub mod done;
pub mod faults;
pub mod imported;
mod phase;
pub mod reconcile;
pub mod verbs;

pub use self::phase::{Advanced, advance_phase, complete_final_pass, unmet_in};
