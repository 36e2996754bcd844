//! Tells a person when a task has replaced or removed what they wrote.
//!
//! This looks at the commit and not at the task, so that no task can forget it. A sentence is a
//! person's if the first version to hold it was theirs: to edit one line of a model's text, or to
//! restore it, does not make the rest their own.

use std::collections::{HashMap, HashSet};

use super::history::{self, Author, Version, Via};
use super::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::storage::Change;
use crate::text;

/// A file that is about to lose some of a person's sentences.
struct Loss {
    path: String,
    /// The version that is being replaced.
    version: usize,
    /// Until now it held all that they last left in it.
    is_first: bool,
}

impl Loss {
    fn notice(&self, culprit: &str) -> String {
        let path = layout::shown(&self.path);
        let restore = Command::HistoryRestore(path.as_str().into(), self.version);
        format!(
            "{culprit} replaced text that you left in {path}. Your version is kept, and \
             `{restore}` brings it back."
        )
    }
}

/// A file is named once, however many tasks then work on it.
pub(super) fn notices(book: &Book) -> Result<Vec<String>> {
    let losses = losses(book, book.changes_by_tasks())?;
    let first = losses.iter().filter(|loss| loss.is_first);
    Ok(first.map(|loss| loss.notice("A task")).collect())
}

/// The same for all that is staged, for a command that puts a model's text in place with no task.
pub fn notices_blaming(book: &Book, culprit: &str) -> Result<Vec<String>> {
    let losses = losses(book, book.tree().changes())?;
    Ok(losses.iter().map(|loss| loss.notice(culprit)).collect())
}

fn losses(book: &Book, changes: Vec<Change>) -> Result<Vec<Loss>> {
    let losses = changes.iter().map(|change| loss(book, change));
    losses.filter_map(Result::transpose).collect()
}

fn loss(book: &Book, change: &Change) -> Result<Option<Loss>> {
    let (path, Some(before)) = (&change.path, &change.before) else {
        return Ok(None);
    };
    let after = change.after.as_ref().map_or(&[][..], |blob| blob.bytes());
    if !history::is_versioned(path) || after.starts_with(before.bytes()) {
        return Ok(None);
    }
    let versions = history::versions_up_to(book, path, before)?;
    let Some(last_left) = versions.iter().rfind(|it| is_by_person(it)) else {
        return Ok(None);
    };
    let read = |version: &Version| match version.hash == Some(before.hash()) {
        true => sentences(before.bytes()),
        false => stored_sentences(book, path, version),
    };
    let mut owners = Owners::default();
    owners.add(book, path, &versions, &read)?;
    let [held, kept] = [before.bytes(), after].map(|it| HashSet::<_>::from_iter(sentences(it)));
    let is_lost = match text::decode(before.bytes()) {
        Ok(_) => held.difference(&kept).any(|it| owners.is_persons(it)),
        // Nothing shows that what cannot be read was kept.
        Err(_) => last_left.hash == Some(before.hash()),
    };
    Ok(is_lost.then(|| Loss {
        path: path.clone(),
        version: versions.len(),
        is_first: (read(last_left).iter()).all(|it| held.contains(it) || !owners.is_persons(it)),
    }))
}

fn is_by_person(version: &Version) -> bool {
    version.who == Author::Person && !matches!(version.via, Some(Via::Snapshot(_)))
}

#[derive(Default)]
struct Owners {
    by_person: HashMap<String, bool>,
    paths: HashSet<String>,
}

impl Owners {
    fn is_persons(&self, sentence: &str) -> bool {
        self.by_person.get(sentence) == Some(&true)
    }

    /// Takes in a file's versions, and those of every file that was moved to its place.
    fn add(
        &mut self,
        book: &Book,
        path: &str,
        versions: &[Version],
        read: &dyn Fn(&Version) -> Vec<String>,
    ) -> Result<()> {
        self.paths.insert(path.to_owned());
        let mut previous = Vec::<String>::new();
        for version in versions {
            let present = read(version);
            if let Some(from) = &version.moved_from {
                if layout::is_inside(from) && !self.paths.contains(from) {
                    let read = |version: &Version| stored_sentences(book, from, version);
                    self.add(book, from, &history::versions(book, from)?, &read)?;
                }
            } else {
                for (place, sentence) in present.iter().enumerate() {
                    let is_persons = match version.via {
                        Some(Via::Rename) => {
                            (previous.get(place)).is_some_and(|old| self.is_persons(old))
                        }
                        _ => is_by_person(version),
                    };
                    self.by_person.entry(sentence.clone()).or_insert(is_persons);
                }
            }
            previous = present;
        }
        Ok(())
    }
}

/// A version that is missing from the history must not stop a task.
fn stored_sentences(book: &Book, path: &str, version: &Version) -> Vec<String> {
    let bytes = history::content(book, path, version).ok().flatten();
    sentences(&bytes.unwrap_or_default())
}

/// Encoding, line ends and blank lines aside. Headings and private notes count too.
fn sentences(file: &[u8]) -> Vec<String> {
    let mut all = Vec::new();
    for line in text::decode(file).unwrap_or_default().lines() {
        let mut start = 0;
        for end in (text::sentences(line).iter().map(|it| it.end)).chain([line.len()]) {
            all.push(line[start..end].trim().to_owned());
            start = end;
        }
    }
    all.retain(|sentence| !sentence.is_empty());
    all
}
