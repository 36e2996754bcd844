//! What QA's verdicts mean for `done`.

use super::{Overall, Standing, Subject};
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Unmet};
use crate::command::Command;
use crate::error::Result;
use crate::stages::qa;

pub fn blocking(book: &Book) -> Result<Vec<Unmet>> {
    Ok(qa::blockers(book)?.iter().map(unmet).collect())
}

pub fn unshipped(book: &Book) -> Result<Vec<Unmet>> {
    let standing = qa::standing(book, &Subject::Book)?;
    Ok(Vec::from_iter(
        (standing.overall() != Some(Overall::Ship)).then(|| unmet(&standing)),
    ))
}

pub fn overridden(book: &Book) -> Result<Vec<ListedWaiver>> {
    let listed = |(id, why)| ListedWaiver {
        kind: "qa".to_owned(),
        id,
        why,
    };
    Ok(qa::overrides(book)?.into_iter().map(listed).collect())
}

/// Only a hold for a human leads straight to the override; the rest should first be mended.
/// `novel qa` never edits, so a book that needs repair is sent to the loop, which does.
fn unmet(standing: &Standing) -> Unmet {
    let needs_repair =
        standing.subject == Subject::Book && standing.overall().is_some_and(Overall::blocks);
    let command = match standing.holds.is_empty() {
        true if needs_repair => Command::Next,
        true => standing.subject.command(),
        false => standing.subject.override_command(),
    };
    Unmet {
        chapters: Vec::from_iter(standing.subject.chapter()),
        ..Unmet::new(standing.summary(), command)
    }
}
