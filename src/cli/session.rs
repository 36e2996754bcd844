//! What one invocation knows of the world outside: its directory and its terminal.

use std::io::Write;
use std::path::PathBuf;

use super::page::Page;
use crate::book::Project;
use crate::error::{Error, Result};

pub struct Session {
    /// The directory whose `working/` holds the book.
    pub root: PathBuf,
    project: Project,
}

impl Session {
    /// Every relative path on the line starts at `-C DIR`, as in git.
    pub fn new(directory: Option<PathBuf>) -> Result<Self> {
        let directory = directory.unwrap_or_else(|| ".".into());
        // The trailing dot fails unless the path is a folder.
        let root = directory.join(".").canonicalize();
        let root = root.map_err(|cause| Error::io(directory, &cause))?;
        let project = Project::open(&root);
        Ok(Self { root, project })
    }

    /// The book in this directory, whether or not it exists yet.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Reports progress on standard error.
    pub fn progress(&self, line: &str) {
        let mut page = Page::default();
        page.line(line);
        let _ = std::io::stderr().write_all(page.finish().as_bytes());
    }
}
