//! What git and sync services leave in a book when two people have changed the same file.

use std::collections::BTreeSet;
use std::path::Path;

use derive_more::Display;
use serde::Serialize;

use super::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::files::ends_in;
use crate::storage::path::join;
use crate::text;

pub const MARKERS_HINT: &str = "Keep the version that you want, and delete the lines of <<<<<<<, \
    ======= and >>>>>>>. If they are part of the story, put a space before the first.";

/// An unresolved merge in a file that the book prints.
#[derive(Display)]
#[display("{path} has git's conflict markers at line {line}")]
pub struct MergeConflict {
    pub path: String,
    pub line: usize,
}

/// A file that a sync service made beside another. No prompt is given it.
#[derive(Clone, Debug, Serialize, Display)]
#[display(
    "{path} looks like a sync service's conflict copy, and is not used. Move what you want from it into {original}, or give it a name of its own."
)]
pub struct SyncCopy {
    pub path: String,
    pub original: String,
}

/// The first conflict in each draft, and in the front and back matter.
pub fn merge_conflicts(book: &Book) -> Result<Vec<MergeConflict>> {
    let matter = [layout::FRONT_MATTER, layout::BACK_MATTER].map(String::from);
    let mut found = Vec::new();
    for path in book.state().numbers().map(layout::draft).chain(matter) {
        if let Some(line) = book.text(&path)?.and_then(|text| first_marker(&text)) {
            let path = layout::shown(&path);
            found.push(MergeConflict { path, line });
        }
    }
    Ok(found)
}

pub fn refuse_markers(book: &Book) -> Result<()> {
    let Some(MergeConflict { path, line }) = merge_conflicts(book)?.into_iter().next() else {
        return Ok(());
    };
    let hint = format!("{MARKERS_HINT} `{}` lists any others.", Command::StateCheck);
    let error = Error::state("git's conflict markers are in the text", hint);
    Err(error.at(path).on_line(line))
}

/// The line of an opening marker. Rows of these signs also serve as ornaments and as the quoting
/// in an e-mail, so all three must come in order, unless the label is git's own `HEAD`.
fn first_marker(text: &str) -> Option<usize> {
    if !text.contains("<<<<<<< ") {
        return None;
    }
    let (mut opening, mut is_divided) = (None, false);
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("<<<<<<<", "HEAD") => return Some(number),
            ("<<<<<<<", label) if !label.is_empty() => {
                (opening, is_divided) = (Some(number), false)
            }
            ("=======", "") => is_divided = opening.is_some(),
            (">>>>>>>", label) if is_divided && !label.is_empty() => return opening,
            _ => {}
        }
    }
    None
}

impl Book {
    /// The names in a folder, sorted and without conflict copies; none if it is missing.
    pub fn list(&self, dir: &str) -> Result<Vec<String>> {
        let names = BTreeSet::from_iter(self.list_all(dir)?);
        let own = (names.iter()).filter(|name| self.original_of(dir, name, &names).is_none());
        Ok(own.cloned().collect())
    }

    /// Every conflict copy of a file that a person writes or reads.
    pub fn sync_copies(&self) -> Result<Vec<SyncCopy>> {
        let (mut copies, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(dir) = folders.pop() {
            let names = BTreeSet::from_iter(self.list_all(&dir)?);
            for name in names.iter().filter(|name| !name.starts_with('.')) {
                let path = join(&dir, name);
                if let Some(original) = self.original_of(&dir, name, &names) {
                    let [path, original] = [path, original].map(|path| layout::shown(&path));
                    copies.push(SyncCopy { path, original });
                } else if !is_text(name) && self.is_dir(&path) {
                    folders.push(path);
                }
            }
        }
        copies.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(copies)
    }

    /// The path of the neighbour that `name` is a conflict copy of.
    fn original_of(&self, dir: &str, name: &str, names: &BTreeSet<String>) -> Option<String> {
        // A copy's name is its original's with something added before the ending.
        let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut shorter = stem.match_indices([' ', '(', '[', '.', '_', '-']);
        shorter.find(|(at, _)| {
            names.contains(&format!("{}{ending}", &stem[..*at])) || names.contains(&stem[..*at])
        })?;
        let copy = text::conflict_copy(name, |other| names.contains(other))?;
        let paths = [name, &copy.original].map(|name| join(dir, name));
        let read = |path: &String| is_text(path).then(|| self.text(path).ok()?).flatten();
        let [own, original] = paths.each_ref().map(|path| read(path).unwrap_or_default());
        copy.is_confirmed_by(&own, &original)
            .then(|| paths[1].clone())
    }
}

fn is_text(name: &str) -> bool {
    ends_in(Path::new(name), &layout::TEXT_ENDINGS)
}

#[cfg(test)]
mod tests {
    use super::first_marker;

    #[test]
    fn only_a_real_conflict_is_taken_for_one() {
        for (text, line) in [
            (
                "A.\n<<<<<<< ours\nB.\n=======\nC.\n>>>>>>> theirs\n",
                Some(2),
            ),
            (
                "<<<<<<< Updated upstream\nB.\n||||||| base\n=======\n>>>>>>> Stashed changes",
                Some(1),
            ),
            ("A.\n\n<<<<<<< HEAD\nHalf resolved.\n", Some(3)),
            ("Ash\n=======\n\n>>>>>>> On Monday, Wen wrote:\n", None),
            ("<<<<<<< WEST\n\n>>>>>>> EAST\n\nAsh\n=======\n", None),
            ("<<<<<<<\n=======\n>>>>>>>\n", None),
            ("It said <<<<<<< HEAD, and she swore.\n", None),
            (" <<<<<<< HEAD\nB.\n=======\nC.\n>>>>>>> other\n", None),
        ] {
            assert_eq!(first_marker(text), line, "{text}");
        }
    }
}
