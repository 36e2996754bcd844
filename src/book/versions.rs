//! Listing, reading, comparing and restoring the versions in a book's history.

use std::path::{MAIN_SEPARATOR, Path};
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use similar::TextDiff;

use super::history::{self, Version};
use super::{Author, Book, Project, layout, manifest};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, Encoding};

/// After this a diff is still true, though no longer the smallest.
pub const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct FileList {
    pub files: Vec<ListedFile>,
}

/// A file, and who last changed it.
#[derive(Serialize)]
pub struct ListedFile {
    pub path: String,
    pub versions: usize,
    pub who: Author,
    pub at: Option<Timestamp>,
    pub removed: bool,
}

#[derive(Serialize)]
pub struct VersionList {
    pub path: String,
    pub versions: Vec<ListedVersion>,
}

#[derive(Serialize)]
pub struct ListedVersion {
    #[serde(flatten)]
    pub version: Version,
    /// `None` for a version that is not text, or not there.
    pub words: Option<usize>,
}

#[derive(Serialize)]
pub struct VersionText {
    #[serde(flatten)]
    pub version: Version,
    pub path: String,
    /// Empty where the file was removed.
    pub text: String,
}

#[derive(Serialize)]
pub struct Comparison {
    pub path: String,
    pub from: Option<usize>,
    pub to: usize,
    /// In the unified format.
    pub diff: String,
    #[serde(skip)]
    pub old: Option<VersionText>,
    #[serde(skip)]
    pub new: VersionText,
}

#[derive(Serialize)]
pub struct Restored {
    pub path: String,
    pub restored: usize,
    pub changed: bool,
    pub undo: Option<Command>,
    /// The chapter whose folder the file is in, if the book has no such chapter.
    #[serde(skip)]
    pub unlisted: Option<u32>,
}

pub fn files(project: &Project) -> Result<FileList> {
    let all = project.lenient().read(history::all_versions)?.into_iter();
    let files = all.filter_map(|(path, versions)| {
        versions.last().map(|last| ListedFile {
            path: layout::shown(&path),
            versions: last.version,
            who: last.who,
            at: last.at,
            removed: last.hash.is_none(),
        })
    });
    Ok(FileList {
        files: files.collect(),
    })
}

pub fn list(project: &Project, file: &str) -> Result<VersionList> {
    project.lenient().read(|book| {
        let file = File::open(project, book, file)?;
        let versions = file.versions.iter().map(|version| {
            let read = version
                .hash
                .and(file.read(book, version.version, Encoding::default()).ok());
            let words = read.map(|read| text::count_words(&read.text));
            ListedVersion {
                version: version.clone(),
                words,
            }
        });
        Ok(VersionList {
            path: layout::shown(&file.path),
            versions: versions.collect(),
        })
    })
}

pub fn show(
    project: &Project,
    file: &str,
    number: usize,
    encoding: Encoding,
) -> Result<VersionText> {
    project
        .lenient()
        .read(|book| File::open(project, book, file)?.read(book, number, encoding))
}

/// `to` is the present version by default, and `from` the one before `to`.
pub fn compare(
    project: &Project,
    file: &str,
    [from, to]: [Option<usize>; 2],
    encoding: Encoding,
) -> Result<Comparison> {
    project.lenient().read(|book| {
        let file = File::open(project, book, file)?;
        let to = to.unwrap_or(file.versions.len());
        let new = file.read(book, to, encoding)?;
        let from = from.or((to > 1).then(|| to - 1));
        let old = (from.map(|from| file.read(book, from, encoding))).transpose()?;
        let diff = TextDiff::configure()
            .timeout(DIFF_TIMEOUT)
            .diff_lines(old.as_ref().map_or("", |old| &old.text), new.text.as_str())
            .unified_diff()
            .header(&new.path, &new.path)
            .to_string();
        Ok(Comparison {
            path: new.path.clone(),
            from,
            to,
            diff,
            old,
            new,
        })
    })
}

/// Makes a version the present one, as a person's edit.
pub fn restore(project: &Project, file: &str, number: usize) -> Result<Restored> {
    project.lenient().change(|book| {
        let file = File::open(project, book, file)?;
        let (path, changed) = (layout::shown(&file.path), file.restore(book, number)?);
        let mut unlisted = manifest::unlisted_folders(book)?;
        unlisted.retain(|(_, folder)| Path::new(&file.path).starts_with(folder));
        Ok(Restored {
            undo: changed.then(|| Command::HistoryRestore((&path).into(), file.versions.len())),
            unlisted: unlisted.first().map(|(number, _)| *number),
            path,
            restored: number,
            changed,
        })
    })
}

struct File {
    path: String,
    /// Never empty.
    versions: Vec<Version>,
}

impl File {
    /// Takes a path as a shell completes it or as messages show it, or a chapter's number.
    fn open(project: &Project, book: &Book, name: &str) -> Result<Self> {
        let relative = Path::new(name).strip_prefix(project.files().root).ok();
        let relative = relative.and_then(Path::to_str).unwrap_or(name);
        let relative = relative.replace(MAIN_SEPARATOR, "/");
        let relative = relative.trim_start_matches("./");
        let inside = relative.strip_prefix("working/").unwrap_or(relative);
        let path = name.parse().map_or(inside.to_owned(), layout::draft);
        let versions = history::versions(book, &path)?;
        if versions.is_empty() {
            let hint = format!("`{}` lists the files that have one.", Command::History);
            return Err(Error::input(
                format!("{} has no history", layout::shown(&path)),
                hint,
            ));
        }
        Ok(Self { path, versions })
    }

    fn version(&self, number: usize) -> Result<&Version> {
        let found = number
            .checked_sub(1)
            .and_then(|index| self.versions.get(index));
        found.ok_or_else(|| {
            let message = format!("{} has no version {number}", layout::shown(&self.path));
            let hint = format!("Give a number from 1 to {}.", self.versions.len());
            Error::input(message, hint)
        })
    }

    fn read(&self, book: &Book, number: usize, encoding: Encoding) -> Result<VersionText> {
        let (version, path) = (self.version(number)?.clone(), layout::shown(&self.path));
        let bytes = history::content(book, &self.path, &version)?.unwrap_or_default();
        let text = encoding
            .unless_utf8(&bytes)
            .decode(&bytes)
            .map_err(|cause| {
                let hint =
                    "Name the encoding that it was saved in, as in `--encoding windows-1252`.";
                Error::input(format!("version {number} cannot be read: {cause}"), hint).at(&path)
            })?;
        Ok(VersionText {
            version,
            path,
            text,
        })
    }

    /// Returns whether that changed the file.
    fn restore(&self, book: &mut Book, number: usize) -> Result<bool> {
        let path = self.path.as_str();
        if !history::is_versioned(path) {
            let message = format!("an old {path} would no longer match the book");
            let show = Command::HistoryShow(path.into(), number);
            return Err(Error::refused(
                message,
                format!("Copy what you need from `{show}`."),
            ));
        }
        let wanted = history::content(book, path, self.version(number)?)?;
        if wanted == book.bytes(path)? {
            return Ok(false);
        }
        book.set_author(Author::Person);
        match wanted {
            Some(bytes) => book.write_bytes(path, bytes)?,
            None => book.remove(path)?,
        }
        if let Some(chapter) = book.state().numbers().find(|n| layout::draft(*n) == path) {
            book.make_dir(&layout::chapter_dir(chapter))?;
            // A version that is not UTF-8 is counted when it is converted.
            if let Ok(draft) = book.draft(chapter) {
                book.state_mut().word_counts.record(chapter, draft.words());
            }
        }
        book.log(format!("Restored version {number} of {path}."));
        Ok(true)
    }
}
