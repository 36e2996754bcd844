//! The readers: the fangirl after each chapter, the knitting circle at three marks, and the last
//! critic and the check of the ending on the finished book.
//!
//! A reader is a module here whose `progress` the planner calls, and a prompt of the same name as
//! its task in `references/prompts/`. It may use `whole_book` to read a book of any length, and
//! `actions` to ask for changes.

mod actions;
pub mod ending;
pub mod fangirl;
pub mod knitting;
pub mod knitting_gates;
pub mod last_critic;
pub mod skipped;
#[cfg(test)]
mod tests;
mod whole_book;
