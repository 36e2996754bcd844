//! The locks on a book, and the reads and transactions that they permit.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::disk::{Bytes, Disk, Guard, Lock, failed};
use super::journal::{Journal, Skipped};
use super::mutex::locked;
use super::path::{self, MACHINERY};
use super::snapshot::{Blob, Snapshot};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};

const RUN_HOLDER: &str = ".novel/run.holder";
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// The most that a file may hold, and the name that a refusal gives it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub mebibytes: u64,
    pub of: &'static str,
}

impl Limit {
    pub(super) fn bytes(self) -> u64 {
        self.mebibytes << 20
    }

    pub(super) fn exceeded(self, path: &str) -> Error {
        let message = format!("over the limit of {} MiB for {}", self.mebibytes, self.of);
        let hint = format!(
            "Shorten or split it, or bring back an earlier version; `{}` lists them.",
            Command::History
        );
        Error::new(ErrorKind::Limit, message, hint).at(path::shown(path))
    }
}

pub struct Workspace {
    pub(super) disk: Box<dyn Disk>,
    pub(super) limit_of: fn(&str) -> Limit,
    /// What earlier snapshots derived from each file, reused while its bytes are the same.
    memo: Mutex<BTreeMap<String, Arc<Blob>>>,
}

/// The right to commit, which only the exclusive lock confers.
pub struct Transaction<'a> {
    workspace: &'a Arc<Workspace>,
    _lock: Guard,
}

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
    pub fn begin(self: &Arc<Self>) -> Result<(Transaction<'_>, Skipped)> {
        let transaction = Transaction {
            workspace: self,
            _lock: self.wait_for(Lock::Write)?,
        };
        let skipped = match Journal::load(&*self.disk)? {
            Some(journal) => journal.resume(&*self.disk)?,
            None => Skipped::new(),
        };
        Ok((transaction, skipped))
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
            let holder = self.disk.read(RUN_HOLDER, 1024).ok().flatten();
            let holder = holder
                .as_deref()
                .map_or("just started".into(), String::from_utf8_lossy);
            let message = format!("another run is working on this book ({holder})");
            let hint = format!(
                "Wait for it to end, or stop it; `{}` shows how far it has come.",
                Command::Status
            );
            return Err(Error::new(ErrorKind::Busy, message, hint));
        };
        self.disk
            .write(RUN_HOLDER, &holder.as_bytes().into())
            .map_err(failed(RUN_HOLDER))?;
        Ok(guard)
    }

    fn wait_for(&self, lock: Lock) -> Result<Guard> {
        let started = Instant::now();
        loop {
            if let Some(guard) = self.disk.try_lock(lock).map_err(failed(""))? {
                return Ok(guard);
            }
            if started.elapsed() > LOCK_TIMEOUT {
                let message = "another novel process is holding this book";
                let hint = "Repeat the command once it ends. The lock dies with that process.";
                return Err(Error::new(ErrorKind::Busy, message, hint));
            }
            std::thread::sleep(Duration::from_millis(3));
        }
    }

    pub(super) fn read_bytes(&self, path: &str, limit: Limit) -> Result<Option<Bytes>> {
        self.disk
            .read(path, limit.bytes())
            .map_err(|cause| match cause.kind() {
                std::io::ErrorKind::FileTooLarge => limit.exceeded(path),
                _ => failed(path)(cause),
            })
    }

    pub(super) fn load(&self, path: &str, limit: Limit) -> Result<Option<Arc<Blob>>> {
        let Some(bytes) = self.read_bytes(path, limit)? else {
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
    pub fn commit(self, snapshot: &Snapshot) -> Result<Skipped> {
        let journal = snapshot.to_journal()?;
        let skipped = journal.commit(&*self.workspace.disk)?;
        let derived = snapshot
            .staged_files()
            .filter(|(_, blob)| blob.has_derived());
        locked(&self.workspace.memo)
            .extend(derived.map(|(path, blob)| (path.to_owned(), blob.clone())));
        Ok(skipped)
    }
}
