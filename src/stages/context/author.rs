//! What the author asks of all the prose: their settings, and the voice of their samples.
//!
//! The planner adds this to every task by its role, so that no prompt can forget it.

use super::samples;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::markdown;
use crate::prompt::Prompt;
use crate::text::one_line;

const TITLE: &str = "What the author asks for";

/// One line for each thing asked; none for a book with no such settings.
fn requirements(book: &Book) -> Result<Vec<String>> {
    let config = book.config();
    let mut lines = Vec::new();
    lines.extend((config.viewpoint.iter()).map(|viewpoint| format!("Viewpoint: {viewpoint}")));
    lines.extend((config.tense).map(|tense| format!("Tense: narrate in the {tense} tense")));
    lines.extend(
        config
            .spelling
            .map(|it| format!("Spelling: {}", it.described())),
    );
    lines.extend((config.limits.iter()).map(|limit| format!("Limit on content: {limit}")));
    Ok(lines)
}

/// The prompt as it is sent. Only the roles that plan, write or edit prose are bound.
pub fn bind(book: &Book, role: Role, prompt: Prompt) -> Result<Prompt> {
    if !matches!(role, Role::Architect | Role::Writer | Role::Editor) {
        return Ok(prompt);
    }
    // The samples are in the frozen block.
    let imitates = role != Role::Architect && !prompt.opening_block().is_empty();
    let prompt = match imitates && !samples::by_author(book)?.is_empty() {
        true => prompt.also("author-sample"),
        false => prompt,
    };
    let mut lines = requirements(book)?;
    lines.extend(super::given_notes::rules(book)?.1);
    Ok(with_list(prompt, &lines, "author"))
}

/// Has a critic report breaches of the settings. Standing rules have a reading of their own.
pub fn have_checked(book: &Book, prompt: Prompt) -> Result<Prompt> {
    Ok(with_list(prompt, &requirements(book)?, "author-check"))
}

fn with_list(prompt: Prompt, lines: &[String], template: &'static str) -> Prompt {
    if lines.is_empty() {
        return prompt;
    }
    let list = markdown::bullets(lines.iter().map(|line| one_line(line)));
    prompt.essential(TITLE, list).also(template)
}

#[cfg(test)]
mod tests;
