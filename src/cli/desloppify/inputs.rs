//! The texts and rule files that the command line names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::book::{Book, layout};
use crate::error::{Error, Result};
use crate::files::{Cap, Files, ends_in};
use crate::lint::Source;

const RULES: Cap = Cap {
    mebibytes: 1,
    of: "a pack or a ledger",
};
const PROSE_EXTENSIONS: [&str; 4] = ["md", "markdown", "txt", "text"];

pub struct Text {
    path: String,
    chapter: Option<u32>,
    pub text: Arc<str>,
}

impl Text {
    pub fn of_chapter(book: &Book, number: u32) -> Result<Self> {
        Ok(Self {
            path: layout::shown(&layout::draft(number)),
            chapter: Some(number),
            text: book.draft(number)?.source.clone(),
        })
    }

    pub fn source(&self) -> Source<'_> {
        Source {
            path: &self.path,
            chapter: self.chapter,
            text: &self.text,
        }
    }
}

/// Each file once, in the order given; a folder's files in natural order.
pub fn read(files: &Files, paths: &[PathBuf]) -> Result<Vec<Text>> {
    let (mut texts, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths {
        let found = if files.locate(path).is_dir() {
            let inside = prose_files(&files.locate(path))?.into_iter();
            inside
                .map(|file| path.join(file.strip_prefix(files.locate(path)).unwrap_or(&file)))
                .collect()
        } else {
            vec![path.clone()]
        };
        for file in found {
            if seen.insert(
                files
                    .locate(&file)
                    .canonicalize()
                    .unwrap_or_else(|_| file.clone()),
            ) {
                let text = files.text(&file, Cap::DRAFT)?.into();
                texts.push(Text {
                    path: file.display().to_string(),
                    chapter: chapter_of(&file),
                    text,
                });
            }
        }
    }
    Ok(texts)
}

pub fn read_rules(files: &Files, path: &Path) -> Result<String> {
    if !files.locate(path).exists() && path.extension().is_none() {
        let hint = "Give a file's path, or for a pack one of offenders, tells, book and ai-isms.";
        return Err(Error::input("there is no such file", hint).at(path.display().to_string()));
    }
    files.text(path, RULES)
}

pub fn is_prose_file(path: &Path) -> bool {
    ends_in(path, &PROSE_EXTENSIONS)
}

/// A folder that holds a book's drafts gives only those: its plans and notes are not prose, and
/// its compiled copy would repeat every chapter.
fn prose_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(folder).sort_by_key(|entry| natural_key(entry.file_name()));
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let path = entry
            .map_err(|cause| Error::io(folder, &cause.into()))?
            .into_path();
        files.extend((is_prose_file(&path) && path.is_file()).then_some(path));
    }
    if files.iter().any(|file| chapter_of(file).is_some()) {
        files.retain(|file| chapter_of(file).is_some());
    }
    Ok(files)
}

fn chapter_of(file: &Path) -> Option<u32> {
    let folder = file.parent()?.file_name()?.to_str()?;
    layout::chapter_of_folder(folder).filter(|_| file.ends_with(layout::DRAFT))
}

/// Puts 2 before 10.
fn natural_key(name: &OsStr) -> Vec<(usize, Vec<u8>)> {
    let name = name.as_encoded_bytes().to_ascii_lowercase();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run.iter().position(|&byte| byte != b'0') {
        Some(first) if run[0].is_ascii_digit() => (run.len() - first, run[first..].to_vec()),
        None => (0, Vec::new()),
        Some(_) => (usize::MAX, run.to_vec()),
    };
    runs.map(key).collect()
}
