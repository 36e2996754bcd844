//! What a prompt is told about the book: the frozen block, and a chapter's own surroundings.

mod cast;
mod chapter;
mod frozen;
mod notes;
pub mod outline;
pub mod plan_files;
mod summaries;
#[cfg(test)]
mod tests;

pub use cast::characters;
pub use chapter::{for_chapter, previous_ending};
pub use frozen::{VOICE, VOICE_SAMPLES, frozen};
pub use notes::{clip, condense, read, read_all, research};
pub use outline::{outline_entry, replace_outline_entries, replace_outline_entry};
pub use summaries::{gists, summaries};

/// Phrases that the book overuses, as a JSON list of strings.
pub const HABITS: &str = ".novel/habits.json";
/// The knitting circle's notes for later chapters, under `## Chapter N`.
pub const ADJUSTMENTS: &str = "plan/adjustments.md";
pub const ANTI_PATTERNS: &str = "voice-bank/anti-patterns.md";
