//! `novel snapshot`: the whole book at one moment, kept under a name and brought back whole.
//!
//! A saved book is a list of paths and hashes. Its bytes are the history's, stored once.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Author, Book, Project, history, layout, records};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::storage::{Bytes, EntryKind};
use crate::text::{self, Fingerprint};

const FOLDER: &str = ".novel/history/snapshots";
const LONGEST_NAME: usize = 50;
/// What a restore must not turn back: the history, the money spent, and the locks.
const LEFT_AS_IT_IS: [&str; 10] = [
    "history",
    "calls",
    "unused",
    "spend.json",
    "token-counts.json",
    "journal",
    "incoming",
    "lock",
    "run.lock",
    "run.holder",
];

#[derive(Serialize, Deserialize)]
struct SavedBook {
    #[serde(flatten)]
    label: Label,
    /// Counted from 1, since several may be saved in one second.
    number: usize,
    #[serde(flatten)]
    contents: Contents,
}

/// What a list shows of a saved book.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub at: Timestamp,
    pub chapters: usize,
    /// How many of them have no prose, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unwritten: Option<usize>,
    /// `None` if a draft could not be read as text.
    pub words: Option<usize>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Contents {
    files: BTreeMap<String, Fingerprint>,
    folders: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub snapshots: Vec<Label>,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    #[serde(flatten)]
    pub label: Label,
    pub files: usize,
    /// Links, and files over their size limit.
    pub left_out: Vec<String>,
    pub restore: Command,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub label: Label,
    pub changed: bool,
    /// The author's files that were written back, and those that were taken away.
    pub restored: Vec<String>,
    pub removed: Vec<String>,
    pub undo: Option<Command>,
}

fn path_of(name: &str) -> String {
    format!("{FOLDER}/{}.json", text::slug(name))
}

/// Hidden files belong to editors and to git.
fn belongs_to_book(path: &str) -> bool {
    match path.strip_prefix(".novel/") {
        Some(record) => {
            let top = record.split('/').next().unwrap_or_default();
            !layout::is_hidden(record) && !LEFT_AS_IT_IS.contains(&top)
        }
        None => path == ".novel" || (!layout::is_hidden(path) && path != layout::LOG),
    }
}

/// The book as it stands, and the paths that cannot be kept.
fn present(book: &Book) -> Result<(Contents, Vec<String>)> {
    let (mut contents, mut left_out) = (Contents::default(), Vec::new());
    for entry in history::entries(book.tree(), belongs_to_book)? {
        match entry {
            (path, EntryKind::Dir) => {
                contents
                    .folders
                    .extend((!path.starts_with('.')).then_some(path));
            }
            (path, EntryKind::File { len }) if len <= layout::limit_of(&path).mebibytes << 20 => {
                let hash = book.tree().file(&path)?.map(|blob| blob.hash());
                contents.files.extend(hash.map(|hash| (path, hash)));
            }
            (path, _) => left_out.push(layout::shown(&path)),
        }
    }
    Ok((contents, left_out))
}

fn read(book: &Book, path: &str) -> Result<Option<SavedBook>> {
    let stored = book
        .bytes(path)?
        .and_then(|bytes| text::decode(&bytes).ok());
    let saved = stored.and_then(|json| serde_json::from_str::<SavedBook>(&json).ok());
    Ok(saved.filter(|saved| {
        let Contents { files, folders } = &saved.contents;
        files.contains_key(layout::STATE) && files.keys().chain(folders).all(|p| belongs_to_book(p))
    }))
}

/// Oldest first. A damaged one costs only itself.
fn all(book: &Book) -> Result<Vec<SavedBook>> {
    let mut all = Vec::new();
    for path in book.files_under(FOLDER, ".json")? {
        all.extend(read(book, &path)?);
    }
    all.sort_by_key(|saved| (saved.label.at, saved.number));
    Ok(all)
}

pub fn list(project: &Project) -> Result<Listed> {
    let all = project.lenient().read(all)?;
    let snapshots = all.into_iter().map(|saved| saved.label).collect();
    Ok(Listed { snapshots })
}

/// Without a name, it is called after the time.
pub fn save(project: &Project, name: Option<&str>) -> Result<Saved> {
    project.change(|book| {
        let name = match name {
            Some(name) => checked_name(book, name)?,
            None => unused_name(book, &book.now().strftime("%Y-%m-%d-%H%M").to_string()),
        };
        store(book, name)
    })
}

/// Makes sure that the book as it stands is saved, and returns the command that brings it back.
/// `purpose` names it if it was not.
pub fn before_change(book: &mut Book, purpose: &str) -> Result<Command> {
    let (contents, _) = present(book)?;
    Ok(
        match all(book)?.iter().rfind(|it| it.contents == contents) {
            Some(same) => Command::SnapshotRestore((&same.label.name).into()),
            None => {
                let name = unused_name(book, &text::slug(&text::shortened(purpose, 35)));
                store(book, name)?.restore
            }
        },
    )
}

fn checked_name(book: &Book, name: &str) -> Result<String> {
    let name = text::one_line(&name.replace(char::is_control, " "));
    if !name.starts_with(char::is_alphanumeric) || name.chars().count() > LONGEST_NAME {
        return Err(Error::usage(
            format!(
                "a snapshot's name starts with a letter or a digit, and has at most \
                 {LONGEST_NAME} characters"
            ),
            "Give one such as \"first draft\", or leave the name out.",
        ));
    }
    if book.exists(&path_of(&name)) {
        return Err(Error::refused(
            format!("there is already a snapshot with a name like \"{name}\""),
            format!(
                "Choose another; `{}` shows those in use.",
                Command::SnapshotList
            ),
        ));
    }
    Ok(name)
}

fn unused_name(book: &Book, stem: &str) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while book.exists(&path_of(&name)) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}

fn store(book: &mut Book, name: String) -> Result<Saved> {
    records::restore_deleted(book)?;
    let (contents, left_out) = present(book)?;
    for path in contents.files.keys() {
        if let Some(blob) = book.tree().file(path)? {
            history::keep(book.tree_mut(), &blob)?;
        }
    }
    let is_unwritten = |n: &u32| book.draft(*n).is_ok_and(|draft| !draft.has_prose());
    let unwritten = book.state().numbers().filter(is_unwritten).count();
    let label = Label {
        unwritten: (unwritten > 0).then_some(unwritten),
        at: book.now(),
        chapters: book.state().chapters.len(),
        words: book.words().ok(),
        name,
    };
    let saved = Saved {
        label: label.clone(),
        files: contents.files.len(),
        left_out,
        restore: Command::SnapshotRestore((&label.name).into()),
    };
    book.log(format!("Saved the snapshot \"{}\".", label.name));
    let (path, number) = (path_of(&label.name), book.list(FOLDER)?.len() + 1);
    let record = SavedBook {
        label,
        number,
        contents,
    };
    book.write_record(&path, &record).map(|()| saved)
}

fn named(book: &Book, name: &str) -> Result<SavedBook> {
    let path = path_of(name);
    read(book, &path)?.ok_or_else(|| match book.exists(&path) {
        true => damaged(name, &path),
        false => Error::usage(
            format!("there is no snapshot called \"{name}\""),
            format!("`{}` shows their names.", Command::SnapshotList),
        ),
    })
}

fn damaged(name: &str, path: &str) -> Error {
    let message = format!("this part of the snapshot \"{name}\" is missing or damaged");
    let hint = "Bring that file back from version control or a backup, or choose another snapshot.";
    Error::state(message, hint).at(layout::shown(path))
}

/// One commit, which first saves the book as it stands.
pub fn restore(project: &Project, name: &str) -> Result<Restored> {
    let project = project.lenient();
    project.read(|book| named(book, name))?;
    // A run would go on writing into the older book.
    let _no_run = project.claim_run()?;
    project.change(|book| {
        let SavedBook {
            label, contents, ..
        } = named(book, name)?;
        let (now, _) = present(book)?;
        let mut differing: Vec<(&String, Bytes)> = Vec::new();
        for (path, hash) in &contents.files {
            if now.files.get(path) != Some(hash) {
                let missing = || damaged(name, &history::object(*hash));
                differing.push((path, history::kept(book, *hash)?.ok_or_else(missing)?));
            }
        }
        let mut added = Vec::from_iter(now.files.keys());
        added.retain(|path| !contents.files.contains_key(*path));
        let authors = |path: &String| history::is_versioned(path).then(|| layout::shown(path));
        let mut outcome = Restored {
            changed: now != contents,
            restored: (differing.iter().filter_map(|(path, _)| authors(path))).collect(),
            removed: added.iter().filter_map(|path| authors(path)).collect(),
            undo: None,
            label,
        };
        if !outcome.changed {
            return Ok(outcome);
        }
        outcome.undo = Some(before_change(book, "before restore")?);
        book.set_author(Author::Person);
        book.set_via(history::Via::Snapshot(outcome.label.name.clone()));
        // Saving may have put back a deleted record, so what is to go is listed again.
        let (now, _) = present(book)?;
        for path in now
            .files
            .keys()
            .filter(|p| !contents.files.contains_key(*p))
        {
            book.remove(path)?;
        }
        for folder in Vec::from_iter(now.folders.difference(&contents.folders))
            .iter()
            .rev()
        {
            if book.list_all(folder)?.is_empty() {
                book.remove(folder)?;
            }
        }
        for folder in &contents.folders {
            book.make_dir(folder)?;
        }
        for (path, bytes) in differing {
            match path == layout::STATE {
                true => book.replace_state(bytes)?,
                false => book.write_bytes(path, bytes)?,
            }
        }
        book.log(format!("Restored the snapshot \"{}\".", outcome.label.name));
        Ok(outcome)
    })
}

#[cfg(test)]
mod tests;
