//! The disk of the operating system.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use super::disk::{Disk, Guard, Kind, Lock, not_plain};
use super::path::folders_above;
use super::{Bytes, locked};

const COMPARED_AT_ONCE: usize = 32 << 10;

pub struct RealDisk {
    root: PathBuf,
    /// Folders seen to be real since the lock was last taken.
    vetted: Mutex<BTreeSet<String>>,
}

impl RealDisk {
    /// `root` itself may be a link, since the user chose it; nothing below it may.
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            vetted: Mutex::default(),
        }
    }

    /// The full path, once no folder on the way has proved to be a link.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let mut vetted = locked(&self.vetted);
        for folder in folders_above(path) {
            if vetted.contains(folder) {
                continue;
            }
            match unless_missing(fs::symlink_metadata(self.root.join(folder)))? {
                Some(found) if !found.is_dir() => return Err(not_plain(folder, "folder")),
                Some(_) => _ = vetted.insert(folder.to_owned()),
                None => break,
            }
        }
        Ok(self.root.join(path))
    }

    /// The full path of something that is an ordinary file, or nothing yet.
    fn resolve_file(&self, path: &str) -> io::Result<PathBuf> {
        match self.kind(path)? {
            None | Some(Kind::File { .. }) => Ok(self.root.join(path)),
            Some(_) => Err(not_plain(path, "file")),
        }
    }

    /// An ordinary file and its length, if it is there.
    fn open(&self, path: &str) -> io::Result<Option<(File, u64)>> {
        match self.kind(path)? {
            None => Ok(None),
            Some(Kind::File { len }) => {
                Ok(unless_missing(File::open(self.root.join(path)))?.map(|file| (file, len)))
            }
            Some(_) => Err(not_plain(path, "file")),
        }
    }

    fn has_dir(&self, path: &str) -> io::Result<bool> {
        match self.kind(path)? {
            None => Ok(false),
            Some(Kind::Dir) => Ok(true),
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
                self.make_dir(super::MACHINERY)
                    .and_then(|()| create(".novel/lock")),
            ),
        }
    }
}

impl Disk for RealDisk {
    fn kind(&self, path: &str) -> io::Result<Option<Kind>> {
        let found = match path {
            "" => fs::metadata(&self.root),
            _ => fs::symlink_metadata(self.resolve(path)?),
        };
        Ok(unless_missing(found)?.map(|found| match found.file_type() {
            kind if kind.is_file() => Kind::File { len: found.len() },
            kind if kind.is_dir() => Kind::Dir,
            _ => Kind::Other,
        }))
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Bytes>> {
        let Some((mut file, len)) = self.open(path)? else {
            return Ok(None);
        };
        if len > limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        // With room for a byte more, one call both reads the file and shows that it has not grown.
        let mut bytes = vec![0; len as usize + 1];
        let first = file.read(&mut bytes)?;
        bytes.truncate(first);
        if first as u64 != len {
            file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(Some(Bytes::new(bytes)))
    }

    fn holds(&self, path: &str, pieces: &[&[u8]]) -> io::Result<bool> {
        let whole: u64 = pieces.iter().map(|piece| piece.len() as u64).sum();
        let Some((file, _)) = self.open(path)?.filter(|(_, len)| *len == whole) else {
            return Ok(false);
        };
        let mut file = BufReader::with_capacity(COMPARED_AT_ONCE, file);
        for mut piece in pieces.iter().copied() {
            while !piece.is_empty() {
                let found = file.fill_buf()?;
                let shared = found.len().min(piece.len());
                if shared == 0 || found[..shared] != piece[..shared] {
                    return Ok(false);
                }
                file.consume(shared);
                piece = &piece[shared..];
            }
        }
        Ok(true)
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
        fs::rename(from, to)
    }

    fn remove_file(&self, path: &str) -> io::Result<()> {
        unless_missing(fs::remove_file(self.resolve(path)?)).map(drop)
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
        locked(&self.vetted).clear();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_holds_its_pieces_and_nothing_that_differs_by_a_byte() {
        let folder = tempfile::tempdir().unwrap();
        let disk = RealDisk::new(folder.path().to_owned());
        let whole = Vec::from_iter((0..COMPARED_AT_ONCE * 3).map(|at| (at % 251) as u8));
        let holds = |bytes: &[u8]| {
            let pieces = Vec::from_iter([&[][..]].into_iter().chain(bytes.chunks(40_001)));
            disk.holds("book", &pieces).unwrap()
        };
        assert!(!holds(&[]));
        disk.write("book", &Bytes::new(&whole)).unwrap();
        assert!(holds(&whole));
        assert!(!holds(&whole[..whole.len() - 1]) && !holds(&[&whole[..], b"\n"].concat()));
        for at in [0, COMPARED_AT_ONCE, 40_001, whole.len() - 1] {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            assert!(!holds(&changed), "{at}");
        }
    }
}
