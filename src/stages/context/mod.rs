//! What a prompt is told about the book: the frozen block, and a chapter's own surroundings.

pub mod author;
mod chapter;
pub mod corrections;
mod frozen;
pub mod given_notes;
pub mod outline;
pub mod plan_files;
mod research;
pub mod samples;
mod story;
#[cfg(test)]
mod tests;

pub use chapter::{for_chapter, for_writer, previous_ending};
pub use frozen::{BRIEF_TOKENS, VOICE, VOICE_SAMPLES, for_judge, frozen};
pub use outline::{outline_entry, replace_outline_entries, replace_outline_entry};
pub use research::research;
pub use story::WHOLE_STORY_WORDS;

/// Phrases that the book overuses, as a JSON list of strings.
pub const HABITS: &str = ".novel/habits.json";
/// The knitting circle's notes for later chapters, under `## Chapter N`.
pub const ADJUSTMENTS: &str = "plan/adjustments.md";
pub const ANTI_PATTERNS: &str = "voice-bank/anti-patterns.md";
