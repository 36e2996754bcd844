//! The book's own job: the phases in order, from the premise to `done`.

use super::{BookOptions, Progress};
use crate::error::Result;
use crate::project::Book;

pub fn progress(_book: &Book, _options: &BookOptions) -> Result<Progress> {
    Ok(Progress::Settled)
}

pub fn keep_derived_files_fresh(_book: &mut Book) -> Result<()> {
    Ok(())
}
