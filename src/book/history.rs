//! Every version of every file that a person or a model wrote.
//!
//! Bytes are stored once, under their hash. An append-only index has a line for each write, with
//! the hash that it replaced: where that is not what we last wrote, a person edited the file. A
//! commit also gives a line to each such edit that it finds in a file that it leaves alone.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Book, Role, layout};
use crate::error::{Error, Result};
use crate::files::ends_in;
use crate::storage::{self, Blob, Bytes, Change, EntryKind, Snapshot};
use crate::text::{self, Fingerprint};

const INDEX: &str = ".novel/history/index.jsonl";
/// A larger text is kept only when novel replaces it, or by a snapshot.
const LARGEST_HAND_EDIT: u64 = 16 << 20;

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

/// A command that changes a file, though nobody writes anything new.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Rename,
    /// The restore of the snapshot of this name.
    Snapshot(String),
}

/// How a staged file came to be.
#[derive(Clone, Default)]
pub(super) struct Origin {
    pub who: Author,
    pub moved_from: Option<String>,
    pub via: Option<Via>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    via: Option<Via>,
    /// It was found on disk, and no command wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    by_hand: bool,
}

impl Entry {
    fn append_to(&self, files: &mut Snapshot) -> Result<()> {
        let line = serde_json::to_string(self).map_err(|cause| Error::bug(cause.to_string()))?;
        files.append(INDEX, (line + "\n").as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Version {
    /// Counted from 1 for each path.
    pub version: usize,
    pub who: Author,
    /// When it was written. A person's own edit has the time at which novel found it, and
    /// none until then.
    pub at: Option<Timestamp>,
    /// `None` where the file was removed.
    pub hash: Option<Fingerprint>,
    /// The hash with LF line ends. Git changes line ends on checkout, which is nobody's edit.
    #[serde(skip)]
    hash_lf: Option<Fingerprint>,
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
    #[serde(skip)]
    by_hand: bool,
}

pub fn is_versioned(path: &str) -> bool {
    !layout::is_machinery(path) && path != layout::STATE && path != layout::LOG
}

pub(super) fn object(hash: Fingerprint) -> String {
    format!(".novel/history/objects/{hash}")
}

/// Stages these bytes under their hash, unless they are kept already.
pub(super) fn keep(files: &mut Snapshot, blob: &Blob) -> Result<()> {
    let object = object(blob.hash());
    match files.kind(&object)? {
        None => files.put(&object, Blob::new(blob.bytes().clone())),
        Some(_) => Ok(()),
    }
}

/// `None` if the bytes of this hash are missing or damaged.
pub(super) fn kept(book: &Book, hash: Fingerprint) -> Result<Option<Bytes>> {
    let bytes = book.bytes(&object(hash))?;
    Ok(bytes.filter(|bytes| Fingerprint::of_bytes(bytes) == hash))
}

/// Every file and folder that is `wanted`, and lies in no folder that is not.
pub(super) fn entries(
    files: &Snapshot,
    wanted: fn(&str) -> bool,
) -> Result<Vec<(String, EntryKind)>> {
    let (mut entries, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for name in files.list(&folder)? {
            let path = storage::path::join(&folder, &name);
            if wanted(&path)
                && layout::is_inside(&path)
                && let Some(kind) = files.kind(&path)?
            {
                folders.extend((kind == EntryKind::Dir).then(|| path.clone()));
                entries.push((path, kind));
            }
        }
    }
    Ok(entries)
}

/// Stages a version of each text that a person has written, changed or deleted since its last one.
pub(super) fn record_hand_edits(book: &mut Book) -> Result<()> {
    let known = recorded(book, None)?;
    let is_watched = |path: &str| is_versioned(path) && !layout::is_hidden(path);
    let is_text = |path: &str| ends_in(Path::new(path), &layout::TEXT_ENDINGS);
    let (at, files) = (book.now(), book.tree_mut());
    let mut on_disk = BTreeMap::new();
    let found = BTreeMap::from_iter(entries(files, is_watched)?);
    for (path, kind) in &found {
        let most = LARGEST_HAND_EDIT.min(layout::limit_of(path).mebibytes << 20);
        if is_text(path) && matches!(kind, EntryKind::File { len } if *len <= most) {
            on_disk.insert(path.clone(), files.file(path)?);
        }
    }
    let deleted = known
        .keys()
        .filter(|path| is_watched(path) && !found.contains_key(*path));
    on_disk.extend(deleted.map(|path| (path.clone(), None)));
    let replaced = files
        .changes()
        .into_iter()
        .filter(|change| is_watched(&change.path));
    on_disk.extend(replaced.map(|change| (change.path, change.before)));

    for (path, blob) in on_disk {
        let last = known.get(&path).and_then(|versions| versions.last());
        let (before, after) = (
            last.and_then(|last| last.hash),
            blob.as_ref().map(|b| b.hash()),
        );
        if before == after {
            continue;
        }
        let before_lf = last.and_then(|last| last.hash_lf);
        let after_lf = blob.as_ref().and_then(|blob| hash_with_lf(blob.bytes()));
        if before_lf == after_lf.or(after) {
            continue;
        }
        blob.map_or(Ok(()), |blob| keep(files, &blob))?;
        let entry = Entry {
            path,
            who: Author::Person,
            at,
            before,
            after,
            before_lf: before_lf.filter(|hash| Some(*hash) != before),
            after_lf,
            moved_from: None,
            via: None,
            by_hand: true,
        };
        entry.append_to(files)?;
    }
    Ok(())
}

/// Whether any edit by hand has been recorded. It is quick, since nothing is parsed.
pub fn has_hand_edits(book: &Book) -> Result<bool> {
    let index = book.bytes(INDEX)?.unwrap_or_default();
    Ok(memchr::memmem::find(&index, b"\"by_hand\":true").is_some())
}

/// A file's text before and after each spell of editing by hand, the latest first. Recording an
/// edit does not change this. A version that cannot be read is passed over.
pub fn hand_edits(book: &Book, path: &str) -> Result<Vec<[String; 2]>> {
    let read = |version: &Version| text::decode(&content(book, path, version).ok()??).ok();
    let versions = versions(book, path)?;
    let spells = versions.chunk_by(|_, next| next.by_hand).rev();
    let ends = spells.filter_map(|spell| match spell {
        [first, .., last] if !first.by_hand => Some([read(first)?, read(last)?]),
        _ => None,
    });
    Ok(ends.collect())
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
            keep(files, blob)?;
        }
        let Origin {
            who,
            moved_from,
            via,
        } = origins.get(path).cloned().unwrap_or_default();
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
            via,
            by_hand: false,
        };
        entry.append_to(files)?;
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
            via: entry.via,
            by_hand: entry.by_hand,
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
            via: None,
            by_hand: true,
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
