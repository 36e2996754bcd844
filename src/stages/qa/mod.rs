//! Adversarial QA: whether a work is alive, whether its pipeline ran, and whether its judge can
//! be believed.
//!
//! Measurements and judgments become [`evidence::QaEvidence`], [`verdict::decide`] turns that into
//! a verdict, and a [`record::QaRecord`] binds the verdict to the hash of the text. [`tasks`] holds
//! the judges' steps, and [`commands`] what a user can ask for.

pub mod annotations;
pub mod bracket;
mod collection;
pub mod commands;
pub mod done;
pub mod evidence;
mod excerpts;
#[cfg(test)]
pub mod fixtures;
mod holds;
mod inputs;
pub mod judgment;
pub mod ledger;
mod measure;
pub mod objections;
mod pages;
mod pattern;
mod pieces;
mod profile;
pub mod publish;
pub mod record;
mod repair;
pub mod report;
pub mod retitle;
mod run;
mod sections;
pub mod status;
mod subject;
pub mod tasks;
pub mod verdict;
