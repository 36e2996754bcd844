//! The author's research, as a prompt is given it.

use crate::book::Book;
use crate::error::Result;
use crate::prompt::material::{clip, files, fit, join, read};

/// Research is sent with every scene, so even a large window gets no more of it than this.
const RESEARCH_TOKENS: usize = 6_000;

/// The author's notes in `research/`, each under its name.
pub fn research(book: &Book) -> Result<String> {
    let mut notes = Vec::new();
    for path in files(book, "research")? {
        let note = read(book, &path)?;
        if !note.is_empty() {
            notes.push(format!("From {path}:\n{}", clip(&note, RESEARCH_TOKENS)));
        }
    }
    Ok(join(&fit(&notes, RESEARCH_TOKENS)))
}
