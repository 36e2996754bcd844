//! Tells a person when a task has replaced or removed what they wrote.
//!
//! This looks at the commit and not at the task, so that no task can forget it.

use std::collections::HashSet;

use super::history::{self, Author};
use super::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::storage::Change;
use crate::text;

/// One for each file that held every line of a person's version, and is about to lose some.
pub(super) fn notices(book: &Book) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    for change in book.changes_by_tasks() {
        if let Some(version) = spoiled_version(book, &change)? {
            let path = layout::shown(&change.path);
            let restore = Command::HistoryRestore(path.as_str().into(), version);
            notices.push(format!(
                "A task replaced text that you left in {path}. Your version is kept, and \
                 `{restore}` brings it back."
            ));
        }
    }
    Ok(notices)
}

fn spoiled_version(book: &Book, change: &Change) -> Result<Option<usize>> {
    let Some(before) = &change.before else {
        return Ok(None);
    };
    let after = change.after.as_ref().map_or(&[][..], |blob| blob.bytes());
    if !history::is_versioned(&change.path) || after.starts_with(before.bytes()) {
        return Ok(None);
    }
    let versions = history::versions_up_to(book, &change.path, before)?;
    let Some(theirs) = versions.iter().rfind(|v| v.who == Author::Person) else {
        return Ok(None);
    };
    let is_spoiled = if theirs.hash == Some(before.hash()) {
        !holds_every_line(after, before.bytes())
    } else {
        // A version that is missing from the history cannot be offered, and must not stop a task.
        let written = history::content(book, &change.path, theirs).ok().flatten();
        written.is_some_and(|written| {
            holds_every_line(before.bytes(), &written) && !holds_every_line(after, &written)
        })
    };
    Ok(is_spoiled.then_some(theirs.version))
}

/// Encoding, line ends and blank lines aside. What cannot be read holds nothing and is in nothing.
fn holds_every_line(file: &[u8], written: &[u8]) -> bool {
    let (Ok(file), Ok(written)) = (text::decode(file), text::decode(written)) else {
        return false;
    };
    let lines: HashSet<&str> = file.lines().map(str::trim).chain([""]).collect();
    written.lines().all(|line| lines.contains(line.trim()))
}
