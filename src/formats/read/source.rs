//! Reads the file or folder that is being imported.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::longform::Index;
use super::{EXTENSIONS, folder, manuskript, pictures, scrivener};
use crate::error::{Error, Result};
use crate::files::{Cap, Files};
use crate::formats::document::{self, SetAside};
use crate::formats::read;
use crate::formats::{Document, UNPACKED_MEBIBYTES, too_large};
use crate::text::{conflict_copy, listed};

const CAP: Cap = Cap {
    mebibytes: UNPACKED_MEBIBYTES,
    of: "an import",
};

/// All that was found at the path being imported.
#[derive(Default)]
pub struct ImportSource {
    pub document: Document,
    /// The files of a folder that are not manuscripts.
    pub skipped: Vec<String>,
    /// What the author should check, as sentences.
    pub warnings: Vec<String>,
}

/// One file's text, and what a writing program has recorded in it about the project.
struct ReadFile {
    document: Document,
    index: Option<Index>,
    item: Option<manuskript::Item>,
}

/// The manuscripts in a folder, by their paths inside it.
type FolderFiles = BTreeMap<PathBuf, ReadFile>;

pub fn read(from: &Files, path: &Path) -> Result<ImportSource> {
    if let Some(binder) = scrivener::binder_at(&from.locate(path)).map_err(|e| e.at(shown(path)))? {
        return Ok(ImportSource {
            document: scrivener::read_folder(&binder).map_err(|error| error.at(shown(path)))?,
            ..ImportSource::default()
        });
    }
    if from.locate(path).is_dir() {
        return read_folder(from, path, None);
    }
    let ReadFile {
        mut document,
        index,
        ..
    } = file(from, path, &mut (CAP.mebibytes << 20))?;
    match (index, path.parent(), path.file_name()) {
        (Some(_), Some(folder), Some(name)) => read_folder(from, folder, Some(Path::new(name))),
        (_, folder, _) => {
            let folder = from.locate(&folder.unwrap_or(path).join("."));
            pictures::Finder::new(&folder, []).bring_in(&mut document, Path::new(""));
            Ok(ImportSource {
                document,
                ..ImportSource::default()
            })
        }
    }
}

/// `chosen` is the index that the author named, if they named one.
fn read_folder(from: &Files, path: &Path, chosen: Option<&Path>) -> Result<ImportSource> {
    let (mut files, mut skipped) = walk(from, path)?;
    if files.is_empty() {
        let hint = "Name a Scrivener project, or a folder of DOCX, ODT, RTF, EPUB, Markdown or text files.";
        return Err(Error::input("there is no manuscript in this folder", hint).at(shown(path)));
    }
    let copies = take_conflict_copies(&mut files);
    let uncompiled = take_uncompiled(&mut files);
    bring_in_pictures(&from.locate(&path.join(".")), &mut files, &mut skipped);
    let index = take_index(&mut files, chosen).map_err(|error| error.at(shown(path)))?;
    let files = Vec::from_iter(files.into_iter().map(|(inside, file)| folder::File {
        path: steps(&inside.with_extension("")),
        document: file.document,
    }));
    let (mut document, missing) = match index {
        Some((folder, index)) => folder::join_by_index(files, &folder, index),
        None => (folder::join(files), Vec::new()),
    };
    let mut warnings = Vec::from_iter(copies.iter().map(|copy| {
        format!(
            "{}, was set aside. It may hold changes that you want.",
            copy.name
        )
    }));
    if !missing.is_empty() {
        warnings.push(format!(
            "The index lists scenes that have no file: {}.",
            listed(missing)
        ));
    }
    document
        .set_aside
        .extend(copies.into_iter().chain(uncompiled));
    Ok(ImportSource {
        document,
        skipped,
        warnings,
    })
}

/// Reads the manuscripts in a folder, and names its other files.
fn walk(from: &Files, path: &Path) -> Result<(FolderFiles, Vec<String>)> {
    let folder = from.locate(&path.join("."));
    let entries = WalkDir::new(&folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let (mut files, mut skipped) = (FolderFiles::new(), Vec::new());
    let mut room = CAP.mebibytes << 20;
    for entry in entries.into_iter().filter_entry(|entry| !is_clutter(entry)) {
        let entry = match entry {
            // An editor's lock is a link that leads nowhere.
            Err(cause) if cause.depth() > 0 && cause.path().is_some_and(is_hidden) => continue,
            entry => entry.map_err(|cause| Error::io(path, &cause.into()))?,
        };
        let inside = entry.path().strip_prefix(&folder).unwrap_or(entry.path());
        // A project's folder holds notes and old versions too, so it is imported only by its name.
        if let Some(project) = inside.ancestors().find(|above| extension(above) == "scriv") {
            skipped.extend((project == inside).then(|| shown(inside)));
        } else if entry.file_type().is_file() && EXTENSIONS.contains(&extension(inside).as_str()) {
            files.insert(
                inside.to_owned(),
                file(from, &path.join(inside), &mut room)?,
            );
        } else if !entry.file_type().is_dir() {
            skipped.push(shown(inside));
        }
    }
    Ok((files, skipped))
}

/// Those of the `others` that the manuscripts show are taken off that list.
fn bring_in_pictures(folder: &Path, files: &mut FolderFiles, others: &mut Vec<String>) {
    let mut finder = pictures::Finder::new(folder, others.iter().map(Path::new));
    for (inside, file) in files {
        finder.bring_in(&mut file.document, inside);
    }
    others.retain(|inside| !finder.has_taken(Path::new(inside)));
}

/// Takes out the files that a sync service copied, by themselves or with their folder.
fn take_conflict_copies(files: &mut FolderFiles) -> Vec<SetAside> {
    let copies = files
        .keys()
        .filter_map(|path| Some((path.clone(), original_of(path, files)?)));
    let copies = Vec::from_iter(copies);
    let set_aside = |(path, original): (PathBuf, PathBuf)| {
        let name = format!("{}, a conflict copy of {}", shown(&path), shown(&original));
        Some(SetAside::new(name, &files.remove(&path)?.document.blocks))
    };
    copies.into_iter().filter_map(set_aside).collect()
}

fn original_of(path: &Path, files: &FolderFiles) -> Option<PathBuf> {
    let steps = steps(path);
    let text = |path: &Path| {
        files
            .get(path)
            .map(|file| document::joined(&file.document.blocks))
    };
    (0..steps.len()).find_map(|depth| {
        let renamed = |name: &str| {
            let mut steps = steps.clone();
            steps[depth] = name.to_owned();
            PathBuf::from_iter(steps)
        };
        let copy = conflict_copy(&steps[depth], |name| files.contains_key(&renamed(name)))?;
        let original = renamed(&copy.original);
        (copy.is_confirmed_by(&text(path)?, &text(&original)?)).then_some(original)
    })
}

/// Takes out what a Manuskript project leaves out of its book, and the files that describe folders.
fn take_uncompiled(files: &mut FolderFiles) -> Vec<SetAside> {
    let left_out = files.iter().filter_map(|(path, file)| {
        let item = file.item.filter(|item| !item.compiles)?;
        Some(if item.is_folder { path.parent()? } else { path }.to_owned())
    });
    let left_out = BTreeSet::from_iter(left_out);
    files.retain(|_, file| !file.item.is_some_and(|item| item.is_folder));
    let taken = files.extract_if(.., |path, _| {
        path.ancestors().any(|step| left_out.contains(step))
    });
    let set_aside = |(path, file): (PathBuf, ReadFile)| {
        SetAside::new(
            format!("{}, which is not compiled", shown(&path)),
            &file.document.blocks,
        )
    };
    taken.map(set_aside).collect()
}

/// Takes out the index that orders the folder, with the steps to the subfolder that holds it.
fn take_index(
    files: &mut FolderFiles,
    chosen: Option<&Path>,
) -> Result<Option<(Vec<String>, Index)>> {
    let is_wanted = |path: &Path| chosen.is_none_or(|chosen| chosen == path);
    let indexes = files.iter_mut().filter(|(path, _)| is_wanted(path));
    let mut indexes =
        Vec::from_iter(indexes.filter_map(|(path, file)| Some((path.clone(), file.index.take()?))));
    if indexes.len() > 1 {
        let names = listed(indexes.iter().map(|(path, _)| path.display()));
        return Err(Error::input(
            format!("this folder holds several Longform projects or drafts ({names})"),
            "Import the index file of the one that you want.",
        ));
    }
    let Some((path, index)) = indexes.pop() else {
        return Ok(None);
    };
    // Any words in the index itself are set aside with the other files that it does not list.
    if !files[&path].document.blocks.iter().any(|b| b.has_text()) {
        files.remove(&path);
    }
    Ok(Some((steps(path.parent().unwrap_or(Path::new(""))), index)))
}

fn steps(path: &Path) -> Vec<String> {
    let steps = path.iter().map(|step| step.to_string_lossy().into_owned());
    steps.collect()
}

fn is_hidden(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| name.to_string_lossy().starts_with('.'))
}

/// Hidden files, Word's lock files, and a book that novel itself keeps in the folder.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_ours = matches!(&*name, "working" | "exports")
        && entry.path().with_file_name("working/state.toml").exists();
    is_hidden(entry.path()) || name.starts_with("~$") || name == "__MACOSX" || is_ours
}

/// Reads one file, and charges its text to `room`.
fn file(from: &Files, path: &Path, room: &mut u64) -> Result<ReadFile> {
    let located = |error: Error| error.at(shown(path));
    if from
        .locate(path)
        .metadata()
        .is_ok_and(|file| file.len() > *room)
    {
        return Err(located(too_large()));
    }
    let bytes = from.bytes(path, CAP)?;
    let document = read::file(&bytes, &extension(path), from.encoding).map_err(located)?;
    let is_text = matches!(extension(path).as_str(), "md" | "txt");
    let text = is_text.then(|| from.encoding.unless_utf8(&bytes).decode(&bytes).ok());
    let text = text.flatten().unwrap_or_default();
    let size: usize = document
        .blocks
        .iter()
        .map(|block| block.markdown.len())
        .sum();
    *room = room
        .checked_sub(size as u64)
        .ok_or_else(|| located(too_large()))?;
    Ok(ReadFile {
        document,
        index: Index::parse(&text),
        item: manuskript::Item::parse(&text),
    })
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
