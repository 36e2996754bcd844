//! Every version of every file that a person or a model wrote.
//!
//! Bytes are stored once, under their hash. An append-only index has a line for each write, with
//! the hash that it replaced: where that is not what we last wrote, a person edited the file.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Book, Role, layout};
use crate::error::{Error, Result};
use crate::storage::{Blob, Bytes, Change, Snapshot};
use crate::text::{self, Fingerprint};

const INDEX: &str = ".novel/history/index.jsonl";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    Person,
    #[default]
    Tool,
    #[serde(untagged)]
    Model(Role),
}

displayed_as_stored!(Author);

/// How a staged file came to be.
#[derive(Clone, Default)]
pub(super) struct Origin {
    pub who: Author,
    pub moved_from: Option<String>,
}

/// A line of the index. A hash of `None` is a file that is not there.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    who: Author,
    at: Timestamp,
    before: Option<Fingerprint>,
    after: Option<Fingerprint>,
    /// The same two with LF line ends, where that makes a difference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    before_lf: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    after_lf: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_from: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Version {
    /// Counted from 1 for each path.
    pub version: usize,
    pub who: Author,
    /// When it was written. A person's own edit has the time at which novel replaced it, and
    /// none until then.
    pub at: Option<Timestamp>,
    /// `None` where the file was removed.
    pub hash: Option<Fingerprint>,
    /// The hash with LF line ends. Git changes line ends on checkout, which is nobody's edit.
    #[serde(skip)]
    hash_lf: Option<Fingerprint>,
    pub moved_from: Option<String>,
}

pub fn is_versioned(path: &str) -> bool {
    !layout::is_machinery(path) && path != layout::STATE && path != layout::LOG
}

fn object(hash: Fingerprint) -> String {
    format!(".novel/history/objects/{hash}")
}

/// `None` unless the bytes are UTF-8 with CRLF in them.
fn hash_with_lf(bytes: &[u8]) -> Option<Fingerprint> {
    let text = str::from_utf8(bytes)
        .ok()
        .filter(|text| text.contains("\r\n"))?;
    Some(Fingerprint::of(&text.replace("\r\n", "\n")))
}

/// Stages the history of `changes`, so that it commits with them.
pub(super) fn record(
    files: &mut Snapshot,
    changes: &[Change],
    origins: &BTreeMap<String, Origin>,
    at: Timestamp,
) -> Result<()> {
    // Of the state and the log, only what a conversion to UTF-8 replaced is kept.
    let is_converted = |change: &Change| {
        let mut before = change.before.iter();
        !layout::is_machinery(&change.path) && before.any(|blob| !text::is_utf8(blob.bytes()))
    };
    let kept = |change: &&Change| is_versioned(&change.path) || is_converted(change);
    for Change {
        path,
        before,
        after,
    } in changes.iter().filter(kept)
    {
        for blob in before.iter().chain(after) {
            let object = object(blob.hash());
            if files.kind(&object)?.is_none() {
                files.put(&object, Blob::new(blob.bytes().clone()))?;
            }
        }
        let Origin { who, moved_from } = origins.get(path).cloned().unwrap_or_default();
        let [before_lf, after_lf] =
            [before, after].map(|blob| hash_with_lf(blob.as_ref()?.bytes()));
        let [before, after] = [before, after].map(|blob| blob.as_ref().map(|blob| blob.hash()));
        let entry = Entry {
            path: path.clone(),
            who,
            at,
            before,
            after,
            before_lf,
            after_lf,
            moved_from,
        };
        let line = serde_json::to_string(&entry).map_err(|cause| Error::bug(cause.to_string()))?;
        files.append(INDEX, (line + "\n").as_bytes())?;
    }
    Ok(())
}

/// The recorded versions of each file, or of `only` one, oldest first.
fn recorded(book: &Book, only: Option<&str>) -> Result<BTreeMap<String, Vec<Version>>> {
    let index = book.bytes(INDEX)?.unwrap_or_default();
    let mut files: BTreeMap<String, Vec<Version>> = BTreeMap::new();
    // Parsing is the slow part, so lines that do not name the file are passed over first.
    let quoted = only.map(|path| serde_json::Value::from(path).to_string());
    let name = memchr::memmem::Finder::new(quoted.as_deref().unwrap_or_default());
    // A line spoiled by a merge or a power cut costs that line, not the whole history.
    let entries = index
        .split(|byte| matches!(byte, b'\n' | 0))
        .filter(|line| name.find(line).is_some())
        .filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
    for entry in entries.filter(|entry| layout::is_inside(&entry.path)) {
        let versions = files.entry(entry.path).or_default();
        add_outside_edit(versions, entry.before, entry.before_lf, Some(entry.at));
        versions.push(Version {
            version: versions.len() + 1,
            who: entry.who,
            at: Some(entry.at),
            hash: entry.after,
            hash_lf: entry.after_lf.or(entry.after),
            moved_from: entry.moved_from,
        });
    }
    Ok(files)
}

/// The versions of one file, oldest first. The last is the file as it is now.
pub fn versions(book: &Book, path: &str) -> Result<Vec<Version>> {
    let mut versions = recorded(book, Some(path))?.remove(path).unwrap_or_default();
    add_present(book, path, &mut versions)?;
    Ok(versions)
}

/// The versions of a file that has a staged change, ending with the one that was `found` on disk.
pub(super) fn versions_up_to(book: &Book, path: &str, found: &Blob) -> Result<Vec<Version>> {
    let mut versions = recorded(book, Some(path))?.remove(path).unwrap_or_default();
    let found_lf = hash_with_lf(found.bytes());
    add_outside_edit(&mut versions, Some(found.hash()), found_lf, None);
    Ok(versions)
}

/// The versions of every file that novel has written or replaced.
pub fn all_versions(book: &Book) -> Result<BTreeMap<String, Vec<Version>>> {
    let mut files = recorded(book, None)?;
    files
        .iter_mut()
        .try_for_each(|(path, versions)| add_present(book, path, versions))?;
    Ok(files)
}

fn add_present(book: &Book, path: &str, versions: &mut Vec<Version>) -> Result<()> {
    if is_versioned(path) && !book.is_dir(path) {
        let present = book.bytes(path)?;
        let hash = present.as_deref().map(Fingerprint::of_bytes);
        add_outside_edit(
            versions,
            hash,
            present.as_deref().and_then(hash_with_lf),
            None,
        );
    }
    Ok(())
}

/// Adds a version by a person if the file was `found` to differ from its last known one.
fn add_outside_edit(
    versions: &mut Vec<Version>,
    found: Option<Fingerprint>,
    found_lf: Option<Fingerprint>,
    at: Option<Timestamp>,
) {
    let (last, hash_lf) = (versions.last(), found_lf.or(found));
    if last.and_then(|last| last.hash) != found && last.and_then(|last| last.hash_lf) != hash_lf {
        let version = versions.len() + 1;
        versions.push(Version {
            version,
            who: Author::Person,
            at,
            hash: found,
            hash_lf,
            moved_from: None,
        });
    }
}

/// The bytes of a version of `path`; `None` where it was removed.
pub fn content(book: &Book, path: &str, version: &Version) -> Result<Option<Bytes>> {
    let Some(hash) = version.hash else {
        return Ok(None);
    };
    for place in [&object(hash), path] {
        if let Some(bytes) = book
            .bytes(place)?
            .filter(|bytes| Fingerprint::of_bytes(bytes) == hash)
        {
            return Ok(Some(bytes));
        }
    }
    let message = format!(
        "version {} of {path} is missing or damaged",
        version.version
    );
    let hint = "Bring that file back from version control or a backup, or choose another version.";
    Err(Error::state(message, hint).at(layout::shown(&object(hash))))
}
