//! The quality gate: what a chapter must achieve, where it stands, and what happens next.
//!
//! Measured checks can block but never approve, judged ones need true quotes, and every verdict is
//! computed from the record and the policy. Only [`tasks`] asks anything of a model.

pub mod annotations;
pub mod calibration;
pub mod check;
pub mod cvi;
mod decision;
pub mod details;
pub mod done;
pub mod evaluation;
pub mod feedback;
#[cfg(test)]
pub mod fixtures;
pub mod history;
mod measure;
mod movement;
mod parts;
pub mod pattern;
mod places;
pub mod policy;
mod reply;
pub mod report;
mod score;
pub mod settings;
mod state;
pub mod state_yaml;
pub mod summary;
pub mod systemic;
pub mod tasks;
#[cfg(test)]
mod tests;

pub use decision::{NextAction, Permission};
pub use history::{CycleOpening, EscalationReason, GateStatus, History};
pub use policy::{Policy, genre_note};
pub use score::{Dimension, Score};
pub use state::GateState;
