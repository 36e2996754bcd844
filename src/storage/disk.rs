//! The calls that storage is built from. Paths are relative to `working/`, which is `""`.

use std::io;
use std::sync::Arc;

use super::path::shown;
use crate::error::Error;

/// The contents of a file, cheap to clone.
pub type Bytes = Arc<[u8]>;

/// A held lock, released when dropped.
pub type Guard = Box<dyn Send + Sync>;

/// The kind of error for a link, pipe or device, or a folder and a file in each other's place.
const NOT_PLAIN: io::ErrorKind = io::ErrorKind::InvalidData;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File {
        len: u64,
    },
    Dir,
    /// A link, pipe or device, which is never opened.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// Shared with other readers. Taking it writes nothing.
    Read,
    Write,
    /// Independent of the other two.
    Run,
}

/// Nothing is durable until it is synced: a file's bytes by `sync_file`, and the names in a
/// folder by `sync_dir`. No call follows a link.
pub trait Disk: Send + Sync {
    fn kind(&self, path: &str) -> io::Result<Option<EntryKind>>;
    /// Fails with `FileTooLarge` above `limit` bytes.
    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Bytes>>;
    /// The names in a folder, in any order; none if it is missing.
    fn list(&self, dir: &str) -> io::Result<Vec<String>>;
    /// Makes a new file, unlinking whatever had the name.
    fn write(&self, path: &str, bytes: &Bytes) -> io::Result<()>;
    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Succeeds if the file is already gone.
    fn remove_file(&self, path: &str) -> io::Result<()>;
    /// Succeeds if the folder is already there.
    fn make_dir(&self, path: &str) -> io::Result<()>;
    /// Does nothing unless the folder is there and empty, an editor's locks apart.
    fn remove_dir(&self, path: &str) -> io::Result<()>;
    fn sync_file(&self, path: &str) -> io::Result<()>;
    /// Succeeds if the folder is gone.
    fn sync_dir(&self, path: &str) -> io::Result<()>;
    /// `None` while someone else holds it.
    fn try_lock(&self, lock: Lock) -> io::Result<Option<Guard>>;
}

pub fn not_plain(path: &str, wanted: &str) -> io::Error {
    let message = format!("{} is not an ordinary {wanted}", shown(path));
    io::Error::new(NOT_PLAIN, message)
}

/// Turns a failed disk call into an error that names the file.
pub fn failed(path: &str) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| match cause.kind() {
        NOT_PLAIN => {
            let hint = "Put an ordinary file or folder there: novel follows no link in a book.";
            Error::state(cause.to_string(), hint).at(shown(path))
        }
        _ => Error::io(shown(path), &cause),
    }
}
