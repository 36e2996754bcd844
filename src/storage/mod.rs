//! The bytes under `working/`: locked, read as snapshots, and changed only by whole commits.
//!
//! Every write to a book comes through here, and none of it depends on what the bytes mean.

mod bytes;
mod clock;
mod disk;
mod journal;
#[cfg(test)]
mod memory;
pub mod path;
mod real;
mod snapshot;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use self::bytes::Bytes;
#[cfg(test)]
pub use self::clock::FixedClock;
pub use self::clock::{Clock, SystemClock};
pub use self::disk::{Disk, Guard, Kind, Lock};
use self::journal::Journal;
#[cfg(test)]
pub use self::memory::MemDisk;
pub use self::real::RealDisk;
pub use self::snapshot::{Blob, Change, Snapshot};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};

/// The folder for everything that is not the book itself.
pub const MACHINERY: &str = ".novel";
const RUN_HOLDER: &str = ".novel/run.holder";
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// The most that a file may hold, and the name that a refusal gives it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub mebibytes: u64,
    pub of: &'static str,
}

impl Limit {
    fn bytes(self) -> u64 {
        self.mebibytes << 20
    }

    fn exceeded(self, path: &str) -> Error {
        let message = format!("over the limit of {} MiB for {}", self.mebibytes, self.of);
        let hint = "Check that the file holds what it should, and shorten or split it.";
        Error::new(ErrorKind::Limit, message, hint).at(path::shown(path))
    }
}

pub struct Workspace {
    disk: Box<dyn Disk>,
    limit_of: fn(&str) -> Limit,
    /// What earlier snapshots derived from each file, reused while its bytes are the same.
    memo: Mutex<BTreeMap<String, Arc<Blob>>>,
}

/// The right to commit, which only the exclusive lock confers.
pub struct Transaction<'a> {
    workspace: &'a Arc<Workspace>,
    _lock: Guard,
}

/// Files that a commit left alone, because a person changed them after it was decided.
pub type Kept = Vec<String>;

impl Workspace {
    pub fn new(disk: impl Disk + 'static, limit_of: fn(&str) -> Limit) -> Arc<Self> {
        Arc::new(Self {
            disk: Box::new(disk),
            limit_of,
            memo: Mutex::default(),
        })
    }

    /// The tree as of the last commit, finished or not. No commit starts while the guard lives.
    pub fn read(self: &Arc<Self>) -> Result<(Snapshot, Guard)> {
        let lock = self.wait_for(Lock::Read)?;
        let mut snapshot = Snapshot::new(self.clone());
        if let Some(journal) = Journal::load(&*self.disk)? {
            journal.lay_over(&mut snapshot, &*self.disk)?;
        }
        Ok((snapshot, lock))
    }

    /// Takes the exclusive lock and finishes any interrupted commit.
    pub fn begin(self: &Arc<Self>) -> Result<(Transaction<'_>, Kept)> {
        let transaction = Transaction {
            workspace: self,
            _lock: self.wait_for(Lock::Write)?,
        };
        let kept = match Journal::load(&*self.disk)? {
            Some(journal) => journal.resume(&*self.disk)?,
            None => Kept::new(),
        };
        Ok((transaction, kept))
    }

    /// Runs `work` with the root folder in place, and takes an unused one away again.
    pub fn creating<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let existed = self.disk.kind("").map_err(failed(""))?.is_some();
        self.disk.make_dir("").map_err(failed(""))?;
        let outcome = work();
        if outcome.is_err() && !existed {
            let _ = self.disk.remove_dir("");
        }
        outcome
    }

    /// Claims the book for one long run, or says who has it.
    pub fn claim_run(&self, holder: &str) -> Result<Guard> {
        for folder in ["", MACHINERY] {
            self.disk.make_dir(folder).map_err(failed(folder))?;
        }
        let Some(guard) = self.disk.try_lock(Lock::Run).map_err(failed(MACHINERY))? else {
            let holder = self
                .disk
                .read(RUN_HOLDER, 1024)
                .ok()
                .flatten()
                .unwrap_or_default();
            let holder = String::from_utf8_lossy(&holder);
            let holder = if holder.is_empty() {
                "just started"
            } else {
                &holder
            };
            let message = format!("another run is working on this book ({holder})");
            let hint = format!(
                "Wait for it to end, or stop it; `{}` shows how far it has come.",
                Command::Status
            );
            return Err(Error::new(ErrorKind::Busy, message, hint));
        };
        let holder = Bytes::new(holder);
        self.disk
            .write(RUN_HOLDER, &holder)
            .map_err(failed(RUN_HOLDER))?;
        Ok(guard)
    }

    fn wait_for(&self, lock: Lock) -> Result<Guard> {
        let started = Instant::now();
        loop {
            if let Some(guard) = self.disk.try_lock(lock).map_err(failed(""))? {
                return Ok(guard);
            }
            if started.elapsed() > LOCK_PATIENCE {
                let message = "another novel process is holding this book";
                let hint = "Repeat the command once it ends. The lock dies with that process.";
                return Err(Error::new(ErrorKind::Busy, message, hint));
            }
            std::thread::sleep(Duration::from_millis(3));
        }
    }

    fn read_bytes(&self, path: &str) -> Result<Option<Bytes>> {
        let limit = (self.limit_of)(path);
        self.disk
            .read(path, limit.bytes())
            .map_err(|cause| match cause.kind() {
                std::io::ErrorKind::FileTooLarge => limit.exceeded(path),
                _ => failed(path)(cause),
            })
    }

    fn load(&self, path: &str) -> Result<Option<Arc<Blob>>> {
        let Some(bytes) = self.read_bytes(path)? else {
            return Ok(None);
        };
        let mut memo = locked(&self.memo);
        if let Some(known) = memo.get(path).filter(|known| *known.bytes() == bytes) {
            return Ok(Some(known.clone()));
        }
        let blob = Blob::new(bytes);
        memo.insert(path.to_owned(), blob.clone());
        Ok(Some(blob))
    }
}

impl Transaction<'_> {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.workspace.clone())
    }

    /// Makes all that is staged on `snapshot` durable, or none of it.
    pub fn commit(self, snapshot: &Snapshot) -> Result<Kept> {
        let journal = snapshot.to_journal()?;
        let kept = journal.commit(&*self.workspace.disk)?;
        let derived = snapshot
            .staged_files()
            .filter(|(_, blob)| blob.has_derived());
        locked(&self.workspace.memo)
            .extend(derived.map(|(path, blob)| (path.to_owned(), blob.clone())));
        Ok(kept)
    }
}

/// Turns a failed disk call into an error that names the file.
fn failed(path: &str) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| match cause.kind() {
        disk::NOT_PLAIN => {
            let hint = "Put an ordinary file or folder there: novel follows no link in a book.";
            Error::state(cause.to_string(), hint).at(path::shown(path))
        }
        _ => Error::io(path::shown(path), &cause),
    }
}

/// Our mutexes guard caches and lists, which a panic elsewhere leaves whole.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
