//! The stages of the pipeline. Each keeps its tasks, its rules and its records together.
//!
//! `context` and `revision` serve the others: what a prompt is told of the book, and how an edit
//! is checked and applied.

mod annotations;
pub mod candidates;
pub mod comparison;
pub mod context;
pub mod continuity;
pub mod critic;
pub mod drafting;
pub mod editorial;
pub mod gate;
pub mod planning;
pub mod qa;
pub mod readers;
pub mod requests;
pub mod revision;
pub mod steering;

pub use self::annotations::annotations;
