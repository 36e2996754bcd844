//! The quality gate's rules: what a chapter must achieve, how it stands, and what happens next.
//!
//! Measured checks can block but never approve, judged ones need true quotes, and every verdict is
//! computed here from the record and the policy. Nothing in this module asks a model.

pub mod annotations;
pub mod calibration;
pub mod check;
pub mod cvi;
pub mod decision;
pub mod done;
pub mod evaluation;
pub mod feedback;
#[cfg(test)]
pub mod fixtures;
pub mod history;
mod locator;
pub mod measure;
pub mod movement;
pub mod pattern;
pub mod policy;
pub mod reply;
pub mod report;
mod score;
mod standing;
pub mod systemic;
pub mod tasks;
#[cfg(test)]
mod tests;

pub use decision::{Licence, Reason, Verdict, decide};
pub use history::{History, Opening, Status};
pub use policy::Policy;
pub use score::{Dimension, Score};
pub use standing::{Standing, findings, overrides, policy, standing, standings, today};
