//! The JSON records under `.novel/`, and the spare copy that outlives an accident to one.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Book;
use super::layout::{self, SPARES, shown};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, Fingerprint};

/// Written once every record has its spare copy.
const HAS_SPARES: &str = ".novel/history/records/README";

impl Book {
    /// A JSON record. If it has been deleted, its spare copy; if it never was, the default.
    pub fn record<T: DeserializeOwned + Default + Any + Send + Sync>(
        &self,
        path: &str,
    ) -> Result<Arc<T>> {
        for place in [Some(path), layout::spare(path).as_deref()]
            .into_iter()
            .flatten()
        {
            if let Some(record) = self.derived(place, |bytes| parse(bytes, path))? {
                return Ok(record);
            }
        }
        Ok(Arc::default())
    }

    pub fn has_record(&self, path: &str) -> bool {
        self.exists(path) || layout::spare(path).is_some_and(|spare| self.exists(&spare))
    }

    pub fn write_record<T: Serialize + ?Sized>(&mut self, path: &str, record: &T) -> Result<()> {
        let json =
            serde_json::to_string_pretty(record).map_err(|cause| Error::bug(cause.to_string()))?;
        self.write(path, json + "\n")
    }

    /// Changes a record, or its default when it is missing, and stages the result.
    pub fn amend_record<T, R>(&mut self, path: &str, change: impl FnOnce(&mut T) -> R) -> Result<R>
    where
        T: Serialize + DeserializeOwned + Default + Clone + Any + Send + Sync,
    {
        let mut record = T::clone(&*self.record::<T>(path)?);
        let outcome = change(&mut record);
        self.write_record(path, &record)?;
        Ok(outcome)
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8], path: &str) -> Result<T> {
    let text = text::decode(bytes).map_err(|cause| damaged(path, cause))?;
    serde_json::from_str(&text).map_err(|cause| damaged(path, &cause).on_line(cause.line()))
}

pub fn damaged(path: &str, cause: impl std::fmt::Display) -> Error {
    let rebuild = Command::StateReconcileRecord(shown(path).into());
    let hint = format!("Run `{rebuild}` to rebuild it.");
    Error::state(format!("this record is damaged: {cause}"), hint).at(shown(path))
}

fn is_json(bytes: &[u8]) -> bool {
    parse::<IgnoredAny>(bytes, "").is_ok()
}

/// The records that have spare copies, or should have.
fn protected(book: &Book) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for name in book.list(".novel")? {
        if !layout::WITHOUT_SPARES.contains(&name.as_str()) {
            paths.extend(book.files_under(&format!(".novel/{name}"), ".json")?);
        }
    }
    Ok(paths)
}

/// The records that are not even JSON.
pub fn unreadable(book: &Book) -> Result<Vec<String>> {
    let mut unreadable = Vec::new();
    for path in protected(book)? {
        let is_readable = is_json(&book.bytes(&path)?.unwrap_or_default());
        unreadable.extend((!is_readable).then_some(path));
    }
    Ok(unreadable)
}

/// Makes the spare copies of a book that was stored without them.
pub(super) fn make_first_spares(book: &mut Book) -> Result<()> {
    if book.exists(HAS_SPARES) {
        return Ok(());
    }
    for path in protected(book)? {
        if let Some(bytes) = book.bytes(&path)?.filter(|bytes| is_json(bytes)) {
            book.write_bytes(&path, bytes)?;
        }
    }
    book.write(
        HAS_SPARES,
        "A copy of each record, from which novel restores a lost or damaged one.\n",
    )
}

/// Puts back each record that someone has deleted, and returns their paths.
pub fn restore_deleted(book: &mut Book) -> Result<Vec<String>> {
    let mut restored = Vec::new();
    for spare in book.files_under(SPARES, ".json")? {
        let path = spare.replacen(SPARES, ".novel", 1);
        if !book.exists(&path) {
            book.write_bytes(&path, book.bytes(&spare)?.unwrap_or_default())?;
            restored.push(path);
        }
    }
    Ok(restored)
}

/// Whether the record is as `novel` last wrote it.
pub fn matches_spare(book: &Book, path: &str) -> Result<bool> {
    let spare = layout::spare(path).map_or(Ok(None), |spare| book.bytes(&spare))?;
    Ok(spare == book.bytes(path)?)
}

/// Replaces a damaged record by its spare copy, and says whether there was a sound one. If not,
/// the record is removed. Its bytes are kept in `.novel/unused/`.
pub fn replace_damaged(book: &mut Book, path: &str) -> Result<bool> {
    let damaged = book.bytes(path)?.unwrap_or_default();
    let (name, hash) = (text::slug(path), Fingerprint::of_bytes(&damaged).short());
    book.write_bytes(&format!(".novel/unused/{name}.{hash}.txt"), damaged.clone())?;
    let spare = layout::spare(path).map_or(Ok(None), |spare| book.bytes(&spare))?;
    match spare.filter(|spare| *spare != damaged && is_json(spare)) {
        Some(spare) => book.write_bytes(path, spare).map(|()| true),
        None => book.remove(path).map(|()| false),
    }
}
