//! The edits that the author asks for: by an instruction, or as suggestions from readers' notes.

pub mod fixes;
mod passage;
mod record;
pub mod revise;
#[cfg(test)]
mod tests;

pub use self::record::{Answer, Change};
