//! Paths inside a book: relative to `working/`, separated by `/`, and unable to leave it.

use crate::error::{Error, Result};

/// The folder for everything that is not the book itself.
pub const MACHINERY: &str = ".novel";

pub fn validate(path: &str) -> Result<()> {
    if path.split('/').all(is_plain_name) {
        return Ok(());
    }
    Err(Error::input(
        format!("{path:?} is not a path inside the book"),
        "Give it relative to working/, with `/` between folders and no `..`.",
    ))
}

/// `.git` is barred too, since a book's folder may be a repository and git runs what is in there.
fn is_plain_name(name: &str) -> bool {
    let windows_would_bend = || name.contains(['\\', ':', '~']) || name.ends_with(['.', ' ']);
    let barred = matches!(name, "" | "." | "..")
        || name.eq_ignore_ascii_case(".git")
        || name.as_bytes().contains(&0)
        || (cfg!(windows) && windows_would_bend());
    !barred
}

/// The path as users know it.
pub fn shown(path: &str) -> String {
    match path {
        "" => "working".to_owned(),
        _ => format!("working/{path}"),
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn join(dir: &str, name: &str) -> String {
    match dir {
        "" => name.to_owned(),
        _ => format!("{dir}/{name}"),
    }
}

/// The folders above `path`, outermost first, without the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// Emacs marks a file that it is editing with a link of such a name, which is no part of the book.
pub fn is_editor_lock(name: &str) -> bool {
    name.starts_with(".#")
}
