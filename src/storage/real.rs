//! The disk of the operating system.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;

use super::blocked;
use super::disk::{Bytes, Disk, EntryKind, Guard, Lock, not_plain};
use super::path::{MACHINERY, folders_above, is_editor_lock, join};

pub struct RealDisk {
    root: PathBuf,
}

impl RealDisk {
    /// `root` itself may be a link, since the user chose it; nothing below it may.
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    /// The full path, once no folder on the way has proved to be a link.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        for folder in folders_above(path) {
            let found = unless_missing(fs::symlink_metadata(self.root.join(folder)))?;
            if found.is_some_and(|found| !found.is_dir()) {
                return Err(not_plain(folder, "folder"));
            }
        }
        Ok(self.root.join(path))
    }

    /// The full path of something that is an ordinary file, or nothing yet.
    fn resolve_file(&self, path: &str) -> io::Result<PathBuf> {
        match self.kind(path)? {
            None | Some(EntryKind::File { .. }) => Ok(self.root.join(path)),
            Some(_) => Err(not_plain(path, "file")),
        }
    }

    fn has_dir(&self, path: &str) -> io::Result<bool> {
        match self.kind(path)? {
            None => Ok(false),
            Some(EntryKind::Dir) => Ok(true),
            Some(_) => Err(not_plain(path, "folder")),
        }
    }

    /// What the lock is taken on; `None` where there is nothing yet for anyone to hold.
    fn lock_handle(&self, lock: Lock) -> io::Result<Option<File>> {
        let create = |path| {
            let mut options = OpenOptions::new();
            options.read(true).write(true).create(true).truncate(false);
            options.open(self.resolve_file(path)?)
        };
        match lock {
            Lock::Run => create(".novel/run.lock").map(Some),
            // Locking the folder itself needs no file, so it guards a read-only checkout too.
            _ if cfg!(unix) => unless_missing(File::open(self.root.join("."))),
            Lock::Read => unless_missing(File::open(self.resolve_file(".novel/lock")?)),
            Lock::Write => unless_missing(
                self.make_dir(MACHINERY)
                    .and_then(|()| create(".novel/lock")),
            ),
        }
    }
}

impl Disk for RealDisk {
    fn kind(&self, path: &str) -> io::Result<Option<EntryKind>> {
        let found = match path {
            "" => fs::metadata(&self.root),
            _ => fs::symlink_metadata(self.resolve(path)?),
        };
        Ok(unless_missing(found)?.map(|found| match found.file_type() {
            kind if kind.is_file() => EntryKind::File { len: found.len() },
            kind if kind.is_dir() => EntryKind::Dir,
            _ => EntryKind::Other,
        }))
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Bytes>> {
        let Some(file) = unless_missing(File::open(self.resolve_file(path)?))? else {
            return Ok(None);
        };
        let len = file.metadata()?.len();
        if len > limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(len as usize);
        // The file may have grown since it was measured.
        match file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            true => Err(ErrorKind::FileTooLarge.into()),
            false => Ok(Some(bytes.into())),
        }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        if self.has_dir(dir)? {
            for entry in fs::read_dir(self.root.join(dir))? {
                // A name that is not Unicode is none of ours, and is left alone.
                names.extend(entry?.file_name().into_string());
            }
        }
        Ok(names)
    }

    fn write(&self, path: &str, bytes: &Bytes) -> io::Result<()> {
        self.remove_file(path)?;
        File::create_new(self.root.join(path))?.write_all(bytes)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.resolve_file(path)?;
        OpenOptions::new()
            .append(true)
            .create(true)
            .open(path)?
            .write_all(bytes)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let (from, to) = (self.resolve_file(from)?, self.resolve_file(to)?);
        if let Ok(replaced) = fs::metadata(&to) {
            // A private draft stays private. Some file systems have no permissions to set.
            let _ = fs::set_permissions(&from, replaced.permissions());
        }
        blocked::retry(|| fs::rename(&from, &to))
    }

    fn remove_file(&self, path: &str) -> io::Result<()> {
        let path = self.resolve(path)?;
        unless_missing(blocked::retry(|| fs::remove_file(&path))).map(drop)
    }

    fn make_dir(&self, path: &str) -> io::Result<()> {
        if self.has_dir(path)? {
            return Ok(());
        }
        match fs::create_dir(self.root.join(path)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.has_dir(path)? => Ok(()),
            Ok(()) if path.is_empty() => self.root.parent().map_or(Ok(()), sync_folder),
            outcome => outcome,
        }
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        let names = self.list(path)?;
        if names.iter().all(|name| is_editor_lock(name)) {
            (names.iter()).try_for_each(|name| self.remove_file(&join(path, name)))?;
        }
        match unless_missing(fs::remove_dir(self.resolve(path)?)) {
            Err(error) if error.kind() != ErrorKind::DirectoryNotEmpty => Err(error),
            _ => Ok(()),
        }
    }

    fn sync_file(&self, path: &str) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.read(true).write(cfg!(windows));
        options.open(self.resolve_file(path)?)?.sync_all()
    }

    fn sync_dir(&self, path: &str) -> io::Result<()> {
        match self.has_dir(path)? {
            true => sync_folder(&self.root.join(path)),
            false => Ok(()),
        }
    }

    fn try_lock(&self, lock: Lock) -> io::Result<Option<Guard>> {
        let Some(handle) = self.lock_handle(lock)? else {
            return Ok(Some(Box::new(())));
        };
        let taken = match lock {
            Lock::Read => handle.try_lock_shared(),
            Lock::Write | Lock::Run => handle.try_lock(),
        };
        match taken {
            Ok(()) => Ok(Some(Box::new(Held(handle)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            // A file system with no locks admits no writer, so a reader is safe without one.
            Err(TryLockError::Error(_)) if lock == Lock::Read => Ok(Some(Box::new(()))),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

struct Held(File);

impl Drop for Held {
    /// Closing is not enough: a child that is being spawned shares the handle for a moment.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Windows and some network file systems cannot sync a folder, and order its changes themselves.
fn sync_folder(folder: &std::path::Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(folder)?.sync_all() {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
