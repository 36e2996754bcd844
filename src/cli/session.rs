//! What one invocation knows of the world outside: its directory and its terminal.

use std::io::Write;
use std::path::PathBuf;

use super::page::printable;
use crate::error::{Error, Result};
use crate::project::Project;

pub struct Session {
    /// The directory whose `working/` holds the book.
    pub root: PathBuf,
    project: Project,
}

impl Session {
    /// Moves into `-C DIR`, so that every relative path on the line starts there, as in git.
    pub fn new(directory: Option<PathBuf>) -> Result<Self> {
        if let Some(directory) = directory {
            std::env::set_current_dir(&directory).map_err(|cause| Error::io(directory, &cause))?;
        }
        let root = std::env::current_dir().map_err(|cause| Error::io(".", &cause))?;
        let project = Project::here(&root);
        Ok(Self { root, project })
    }

    /// The book in this directory, whether or not it exists yet.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Reports progress on standard error.
    pub fn progress(&self, line: &str) {
        let _ = writeln!(std::io::stderr(), "{}", printable(line));
    }
}
