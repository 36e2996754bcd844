//! The author's hand on the book: notes given at any time, and pauses for approval.

pub mod notes;
