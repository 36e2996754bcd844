//! Reads the file or folder that is being imported.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::{EXTENSIONS, folder};
use crate::error::{Error, Result};
use crate::files::{Cap, Files};
use crate::formats::read;
use crate::formats::{Document, UNPACKED_MEBIBYTES, too_large};

const CAP: Cap = Cap {
    mebibytes: UNPACKED_MEBIBYTES,
    of: "an import",
};

pub struct Source {
    pub document: Document,
    /// The files of a folder that are not manuscripts.
    pub skipped: Vec<String>,
}

pub fn read(from: &Files, path: &Path) -> Result<Source> {
    let mut room = CAP.mebibytes << 20;
    let folder = from.locate(path);
    if !folder.is_dir() {
        return Ok(Source {
            document: file(from, path, &mut room)?,
            skipped: Vec::new(),
        });
    }
    if extension(path) == "scriv" {
        let hint = "In Scrivener choose File > Compile, save as DOCX, and import that.";
        return Err(Error::input("cannot import a Scrivener project", hint).at(shown(path)));
    }
    let entries = WalkDir::new(&folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let entries = entries.into_iter().filter_entry(|entry| !is_clutter(entry));
    let (mut files, mut skipped) = (Vec::new(), Vec::new());
    for entry in entries {
        let entry = entry.map_err(|cause| Error::io(path, &cause.into()))?;
        let inside = entry.path().strip_prefix(&folder).unwrap_or(entry.path());
        if entry.file_type().is_file() && EXTENSIONS.contains(&extension(inside).as_str()) {
            let steps = inside.with_extension("");
            files.push(folder::File {
                path: steps
                    .iter()
                    .map(|step| step.to_string_lossy().into_owned())
                    .collect(),
                document: file(from, &path.join(inside), &mut room)?,
            });
        } else if !entry.file_type().is_dir() {
            skipped.push(shown(inside));
        }
    }
    if files.is_empty() {
        let hint = "Name a folder of DOCX, EPUB, Markdown or text files.";
        return Err(Error::input("there is no manuscript in this folder", hint).at(shown(path)));
    }
    Ok(Source {
        document: folder::join(files),
        skipped,
    })
}

/// Hidden files, Word's lock files, and a book that novel itself keeps in the folder.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_ours = matches!(&*name, "working" | "exports")
        && entry.path().with_file_name("working/state.toml").exists();
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || is_ours
}

/// Reads one file, and charges its text to `room`.
fn file(from: &Files, path: &Path, room: &mut u64) -> Result<Document> {
    let located = |error: Error| error.at(shown(path));
    if from
        .locate(path)
        .metadata()
        .is_ok_and(|file| file.len() > *room)
    {
        return Err(located(too_large()));
    }
    let document =
        read::file(&from.bytes(path, CAP)?, &extension(path), from.encoding).map_err(located)?;
    let size: usize = document
        .blocks
        .iter()
        .map(|block| block.markdown.len())
        .sum();
    *room = room
        .checked_sub(size as u64)
        .ok_or_else(|| located(too_large()))?;
    Ok(document)
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}
