//! What one invocation knows of the world outside: its directory, its input and its terminal.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::page::printable;
use crate::error::{Error, ErrorKind, Result};
use crate::project::Project;

pub struct Session {
    /// The directory whose `working/` holds the book.
    pub root: PathBuf,
    pub human: bool,
    project: Project,
}

impl Session {
    /// Moves into `-C DIR`, so that every relative path on the line starts there, as in git.
    pub fn new(directory: Option<PathBuf>, human: bool) -> Result<Self> {
        if let Some(directory) = directory {
            std::env::set_current_dir(&directory).map_err(|cause| Error::io(directory, &cause))?;
        }
        let root = std::env::current_dir().map_err(|cause| Error::io(".", &cause))?;
        let project = Project::open(&root);
        Ok(Self {
            root,
            human,
            project,
        })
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

/// A cap on the size of an input, with the name that its refusal gives.
#[derive(Clone, Copy)]
pub struct Cap {
    pub mebibytes: u64,
    pub of: &'static str,
}

/// Reads a file that the user named, or standard input for `-`.
pub fn read_input(path: &Path, cap: Cap) -> Result<Vec<u8>> {
    let limit = cap.mebibytes << 20;
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(limit + 1).read_to_end(&mut bytes),
        _ => fs_err::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
    };
    read.map_err(|cause| Error::io(path, &cause))?;
    if bytes.len() as u64 > limit {
        let message = format!("over the limit of {} MiB for {}", cap.mebibytes, cap.of);
        let hint = "Check that this is the file you meant, or split it.";
        return Err(Error::new(ErrorKind::Limit, message, hint).at(path.display().to_string()));
    }
    Ok(bytes)
}

/// The premise from `--premise` or `--premise-file`, if either was given.
pub fn read_premise(premise: Option<&str>, file: Option<&Path>) -> Result<Option<String>> {
    const PREMISE: Cap = Cap {
        mebibytes: 1,
        of: "a premise",
    };
    let premise = match (premise, file) {
        (_, Some(path)) => crate::text::decode(&read_input(path, PREMISE)?).map_err(|cause| {
            Error::input(cause.to_string(), "Save the premise as UTF-8 text.")
                .at(path.display().to_string())
        })?,
        (Some(premise), None) => premise.replace("\r\n", "\n"),
        (None, None) => return Ok(None),
    };
    match premise.trim() {
        "" => Err(Error::input(
            "the premise is empty",
            "Say in a sentence or two what the book is about.",
        )),
        premise => Ok(Some(premise.to_owned())),
    }
}
