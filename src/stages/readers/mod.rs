//! The readers: the fangirl after each chapter, the knitting circle at three marks, and the last
//! critic and the check of the ending on the finished book.
//!
//! A reader is a module here whose `progress` the planner calls, and a prompt of the same name as
//! its task in `references/prompts/`. It may use `whole_book` to read a book of any length, and
//! `actions` to ask for changes, which `fixes` sees through.

mod actions;
pub mod contradictions;
pub mod ending;
pub mod fangirl;
#[cfg(test)]
mod fix_tests;
pub mod fixes;
pub mod knitting;
pub mod knitting_gates;
pub mod last_critic;
mod recheck;
pub mod skipped;
#[cfg(test)]
mod tests;
pub mod whole_book;
