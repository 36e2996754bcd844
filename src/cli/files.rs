//! Files that the command line names, outside the book: capped reads, and writes.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// A cap on the size of an input, with the name that its refusal gives.
#[derive(Clone, Copy)]
pub struct Cap {
    pub mebibytes: u64,
    pub of: &'static str,
}

impl Cap {
    pub const DRAFT: Self = Self {
        mebibytes: 16,
        of: "a draft",
    };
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

/// As [`read_input`], decoded.
pub fn read_text(path: &Path, cap: Cap) -> Result<String> {
    text::decode(&read_input(path, cap)?).map_err(|cause| cause.at(path.display().to_string()))
}

/// As [`read_text`], with a hint that names the input: "the reply".
pub fn read_text_of(name: &str, path: &Path, cap: Cap) -> Result<String> {
    text::decode(&read_input(path, cap)?).map_err(|cause| {
        let hint = format!("Save {name} as UTF-8 text.");
        Error::input(cause.to_string(), hint).at(path.display().to_string())
    })
}

/// The premise from `--premise` or `--premise-file`, if either was given.
pub fn read_premise(premise: Option<&str>, file: Option<&Path>) -> Result<Option<String>> {
    const PREMISE: Cap = Cap {
        mebibytes: 1,
        of: "a premise",
    };
    let premise = match (premise, file) {
        (_, Some(path)) => read_text_of("the premise", path, PREMISE)?,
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

/// Writes a file, and makes any folder above it that is missing.
pub fn write_output(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs_err::create_dir_all);
    let written = folder.and_then(|()| fs_err::write(path, contents));
    written.map_err(|cause| Error::io(path, &cause))
}
