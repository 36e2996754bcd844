//! Bringing an author's revision back into their book.

use std::path::Path;

use serde::Serialize;

use super::export::{Export, Punctuation};
use super::import::{ImportOptions, check_split};
use crate::book::{Book, Project, chapters_where, saved};
use crate::chapters::update::{self, Revision, Terms, Updated};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::formats::read::source;

/// The result of `novel import --update`.
#[derive(Debug, Serialize)]
pub struct UpdateReport {
    pub dry_run: bool,
    #[serde(flatten)]
    pub updated: Updated,
}

impl Project {
    pub(crate) fn update(
        &self,
        path: &Path,
        options: &ImportOptions,
        terms: Terms,
    ) -> Result<UpdateReport> {
        let has_prose = |book: &Book| chapters_where(book, |n| Ok(book.draft(n)?.has_prose()));
        if !self.exists() || self.read(has_prose)?.is_empty() {
            let hint = format!(
                "Run it in the book's folder, or bring the manuscript in first with `{}`.",
                Command::Import
            );
            return Err(Error::refused("there are no chapters here to update", hint));
        }
        let files = Files {
            encoding: options.encoding,
            ..self.files()
        };
        let source = source::read(&files, path)?;
        let title = self.read(|book| Ok(book.state().novel.title.clone()))?;
        let revision = Revision::of(source.document, options.split.as_ref(), &title);
        check_split(&revision.manuscript, options, path)?;

        let bring_in = |book: &mut Book| {
            let printed = Export::of(book, Punctuation::Typeset)?.edition;
            update::update(book, revision.clone(), &printed, terms).map_err(|error| {
                match error.path() {
                    Some(_) => error,
                    None => error.at(path.display().to_string()),
                }
            })
        };
        let mut updated = match options.dry_run {
            true => self.read(|book| bring_in(&mut book.clone())),
            false => self.change(|book| {
                let mut trial = book.clone();
                let undo = Some(saved::before_change(&mut trial, "before update")?);
                let updated = bring_in(&mut trial)?;
                if !updated.changed {
                    // There is nothing to undo, so no snapshot is kept.
                    return bring_in(book);
                }
                *book = trial;
                Ok(Updated { undo, ..updated })
            }),
        }?;
        updated.warnings.extend(source.warnings);
        Ok(UpdateReport {
            dry_run: options.dry_run,
            updated,
        })
    }
}
