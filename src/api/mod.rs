//! The things that a user can ask of a [`Project`](crate::Project), each with a typed result.
//!
//! A few are the library's public methods, and the command line calls the rest. A use case that
//! needs only one capability lives with that capability instead.

pub mod compare;
pub mod demo;
pub mod doctor;
pub mod editorial;
pub mod estimate;
pub mod export;
pub mod gate;
pub mod import;
pub mod lint;
pub mod qa;
pub(crate) mod reconcile;
pub mod report;
pub mod review;
pub mod revise;
pub mod run;
pub mod skill;
pub mod start;
pub mod status;
pub mod steering;
pub mod tasks;
pub mod update;
pub mod voice;
