//! Adversarial QA: whether a work is alive, whether its pipeline ran, and whether its judge can
//! be believed.
//!
//! Measurements and judgments become [`evidence::Evidence`], [`verdict::decide`] turns that into
//! a verdict, and a [`Case`] binds the verdict to the hash of the text. Nothing here asks a model.

pub mod annotations;
pub mod bracket;
pub mod case;
pub mod done;
pub mod evidence;
pub mod findings;
#[cfg(test)]
pub mod fixtures;
pub mod holds;
pub mod judgment;
pub mod ledger;
mod markdown;
pub mod measure;
pub mod pages;
pub mod plates;
pub mod profile;
pub mod repair;
pub mod report;
mod sections;
mod skim;
mod standing;
mod subject;
pub mod tasks;
pub mod verdict;

pub use case::Case;
pub use report::Report;
pub use standing::{Standing, blockers, overrides, standing};
pub use subject::Work;

pub use crate::task::Subject;
pub use verdict::Overall;
