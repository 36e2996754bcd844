//! The decisions that a person made in a recorded run, for a replay to make again.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::book::Book;
use crate::error::{Error, Result};
use crate::stages::steering::directions::Recorded;
use crate::task::{Decision, RESOLUTIONS, Resolution};

/// The first recorded resolution that answers an open decision and that this book has not yet used.
pub fn next(recording: &Path, book: &Book, open: &[Decision]) -> Result<Option<Resolution>> {
    if open.is_empty() {
        return Ok(None);
    }
    let mut recorded: Vec<Resolution> = list(&recording.join("decisions.json"))?;
    for used in book.record::<Vec<Resolution>>(RESOLUTIONS)?.iter() {
        if let Some(index) = recorded.iter().position(|resolution| resolution == used) {
            recorded.remove(index);
        }
    }
    Ok(recorded
        .into_iter()
        .find(|resolution| open.iter().any(|decision| resolution.answers(decision))))
}

/// The notes and approvals of the recorded run.
pub fn directions(recording: &Path) -> Result<Vec<Recorded>> {
    list(&recording.join("directions.json"))
}

fn list<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    // As with its replies, a link in a stranger's recording is not followed.
    if !path.symlink_metadata().is_ok_and(|entry| entry.is_file()) {
        return Ok(Vec::new());
    }
    let bytes = fs_err::read(path).map_err(|cause| Error::io(path, &cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| {
        let hint = "Restore the file, or remove it to make these decisions yourself.";
        let error = Error::input(format!("the recorded decisions are damaged: {cause}"), hint);
        error.at(path.display().to_string())
    })
}
