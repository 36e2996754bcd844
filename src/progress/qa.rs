//! What QA's verdicts mean for `done`.

use super::Unmet;
use super::done::Excuse;
use crate::error::Result;
use crate::project::Book;
use crate::qa::{self, Overall, Standing, Subject};

pub(super) fn blocking(book: &Book) -> Result<Vec<Unmet>> {
    Ok(qa::blockers(book)?.iter().map(unmet).collect())
}

pub(super) fn unshipped(book: &Book) -> Result<Vec<Unmet>> {
    let standing = qa::standing(book, &Subject::Book)?;
    Ok(Vec::from_iter(
        (standing.overall() != Some(Overall::Ship)).then(|| unmet(&standing)),
    ))
}

pub(super) fn overridden(book: &Book) -> Result<Vec<Excuse>> {
    let excuse = |(id, why)| Excuse {
        kind: "qa".to_owned(),
        id,
        why,
    };
    Ok(qa::overrides(book)?.into_iter().map(excuse).collect())
}

/// Only a hold for a human leads straight to the override; the rest should first be mended.
/// `novel qa` never edits, so a book that needs repair is sent to the loop, which does.
fn unmet(standing: &Standing) -> Unmet {
    let needs_repair =
        standing.subject == Subject::Book && standing.overall().is_some_and(Overall::blocks);
    let command = match standing.holds.is_empty() {
        true if needs_repair => "novel next".to_owned(),
        true => standing.subject.command("novel qa"),
        false => standing.subject.override_command(),
    };
    Unmet {
        chapters: Vec::from_iter(standing.subject.chapter()),
        ..Unmet::new(standing.summary(), command)
    }
}
