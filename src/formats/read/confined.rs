//! Reads the files that a manuscript names, which must lie inside the folder being imported.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::formats::archive::{UNPACKED_MEBIBYTES, too_large};

pub struct Confined {
    folder: PathBuf,
    /// Bytes that may still be read.
    budget: u64,
}

impl Confined {
    pub fn to(folder: &Path) -> Self {
        Self {
            folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
            budget: UNPACKED_MEBIBYTES << 20,
        }
    }

    /// The file that `path` names from the folder, with its size. `None` if there is none, or if
    /// the path or any link on it leads outside.
    pub fn find(&self, path: &Path) -> Option<(PathBuf, u64)> {
        // On Windows, even looking at a path that names a server would contact it.
        let path = Some(path).filter(|path| !path.has_root())?;
        let found = self.folder.join(path).canonicalize().ok()?;
        let file = found.metadata().ok().filter(|file| file.is_file())?;
        found
            .starts_with(&self.folder)
            .then_some((found, file.len()))
    }

    pub fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>> {
        let Some((found, size)) = self.find(path) else {
            return Ok(None);
        };
        self.budget = self.budget.checked_sub(size).ok_or_else(too_large)?;
        std::fs::read(found)
            .map(Some)
            .map_err(|cause| Error::io(path, &cause))
    }
}
