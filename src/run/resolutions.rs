//! The decisions that a person made in a recorded run, for a replay to make again.

use std::path::Path;

use crate::book::Book;
use crate::error::{Error, Result};
use crate::task::{Decision, RESOLUTIONS, Resolution};

/// The first recorded resolution that answers an open decision and that this book has not yet used.
pub fn next(recording: &Path, book: &Book, open: &[Decision]) -> Result<Option<Resolution>> {
    let path = recording.join("decisions.json");
    // As with its replies, a link in a stranger's recording is not followed.
    if open.is_empty() || !path.symlink_metadata().is_ok_and(|entry| entry.is_file()) {
        return Ok(None);
    }
    let bytes = fs_err::read(&path).map_err(|cause| Error::io(&path, &cause))?;
    let mut recorded: Vec<Resolution> = serde_json::from_slice(&bytes).map_err(|cause| {
        let hint = "Restore the file, or remove it to make these decisions yourself.";
        let error = Error::input(format!("the recorded decisions are damaged: {cause}"), hint);
        error.at(path.display().to_string())
    })?;
    for used in book.record::<Vec<Resolution>>(RESOLUTIONS)?.iter() {
        if let Some(index) = recorded.iter().position(|resolution| resolution == used) {
            recorded.remove(index);
        }
    }
    Ok(recorded
        .into_iter()
        .find(|resolution| open.iter().any(|decision| resolution.answers(decision))))
}
