//! The texts and rule files that the user names. Their paths are kept as they were typed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::book::layout;
use crate::error::{Error, Result};
use crate::files::{Cap, Files, ends_in};
use crate::lint::InputText;
use crate::lint::calibration::{Origin, Work};

const RULES: Cap = Cap {
    mebibytes: 1,
    of: "a pack or a ledger",
};
const PROSE_EXTENSIONS: [&str; 4] = ["md", "markdown", "txt", "text"];

/// Each file once, in the order given; a folder's files in natural order.
pub fn read(files: &Files, paths: &[PathBuf]) -> Result<Vec<InputText>> {
    let (mut texts, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths {
        let found = match files.locate(path).is_dir() {
            true => prose_files(files, path)?,
            false => vec![path.clone()],
        };
        for file in found {
            let real = files.locate(&file).canonicalize();
            if seen.insert(real.unwrap_or_else(|_| file.clone())) {
                texts.push(InputText {
                    path: file.display().to_string(),
                    chapter: chapter_of(&file),
                    text: files.text(&file, Cap::DRAFT)?.into(),
                });
            }
        }
    }
    Ok(texts)
}

/// A work for each folder inside the corpus's `human/`, `human-modern/` and `model/`.
pub fn works(files: &Files, corpus: &Path) -> Result<Vec<Work>> {
    let entries = |folder: &Path| std::fs::read_dir(files.locate(folder));
    entries(corpus).map_err(|cause| Error::io(corpus, &cause))?;
    let mut works = Vec::new();
    for origin in Origin::ALL {
        let group = corpus.join(origin.to_string());
        let found = entries(&group).into_iter().flatten().flatten();
        let folders = found.filter(|entry| entry.path().is_dir());
        for name in BTreeSet::from_iter(folders.map(|entry| entry.file_name())) {
            works.push(Work {
                origin,
                folder: name.to_string_lossy().into_owned(),
                chapters: read(files, &[group.join(name)])?,
            });
        }
    }
    Ok(works)
}

pub fn read_rules(files: &Files, path: &Path) -> Result<String> {
    if !files.locate(path).exists() && path.extension().is_none() {
        let hint =
            "Give a file's path, or for a pack one of offenders, tells, book, habits and ai-isms.";
        return Err(Error::input("there is no such file", hint).at(path.display().to_string()));
    }
    files.text(path, RULES)
}

pub fn is_prose_file(path: &Path) -> bool {
    ends_in(path, &PROSE_EXTENSIONS)
}

/// A folder that holds a book's drafts gives only those: its plans and notes are not prose, and
/// its compiled copy would repeat every chapter.
fn prose_files(files: &Files, folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let root = files.locate(folder);
    let walk = WalkDir::new(&root).sort_by_key(|entry| natural_key(entry.file_name()));
    let as_typed = |path: &Path| folder.join(path.strip_prefix(&root).unwrap_or(path));
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|cause| {
            let path = as_typed(cause.path().unwrap_or(&root));
            Error::io(path, &std::io::Error::from(cause).kind().into())
        })?;
        if is_prose_file(entry.path()) && entry.path().is_file() {
            found.push(as_typed(entry.path()));
        }
    }
    if found.iter().any(|file| chapter_of(file).is_some()) {
        found.retain(|file| chapter_of(file).is_some());
    }
    Ok(found)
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
