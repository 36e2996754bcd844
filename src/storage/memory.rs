//! A disk in memory that can fail any call and lose whatever was not synced.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use super::disk::{Bytes, Disk, EntryKind, Guard, Lock, not_plain};
use super::mutex::locked;
use super::path::{folders_above, parent};

/// Clones share one disk.
#[derive(Clone, Default)]
pub struct MemDisk(Arc<Mutex<Machine>>);

#[derive(Default)]
struct Machine {
    live: BTreeMap<String, Node>,
    durable: BTreeMap<String, Node>,
    /// Changes of name whose folder has not been synced, oldest first.
    unsynced: Vec<(String, Option<Node>)>,
    calls: usize,
    failing: std::ops::Range<usize>,
    locks: Vec<Lock>,
}

#[derive(Clone)]
enum Node {
    Dir,
    File(Arc<Mutex<Inode>>),
}

struct Inode {
    bytes: Bytes,
    synced: usize,
}

impl Node {
    fn file(bytes: Bytes, synced: usize) -> Self {
        Self::File(Arc::new(Mutex::new(Inode { bytes, synced })))
    }
}

impl MemDisk {
    pub fn new() -> Self {
        Self::default()
    }

    /// Saves a file durably, as a person's editor would.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let mut machine = locked(&self.0);
        let content = content.as_ref();
        let file = (path, Node::file(Bytes::from(content), content.len()));
        for (path, node) in folders_above(path)
            .map(|dir| (dir, Node::Dir))
            .chain([file])
        {
            machine.unsynced.retain(|(changed, _)| changed != path);
            machine.live.insert(path.to_owned(), node.clone());
            machine.durable.insert(path.to_owned(), node);
        }
    }

    /// Every file, with its bytes.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let machine = locked(&self.0);
        let files = machine.live.iter().filter_map(|(path, node)| match node {
            Node::File(inode) => Some((path.clone(), locked(inode).bytes.to_vec())),
            Node::Dir => None,
        });
        files.collect()
    }

    pub fn calls(&self) -> usize {
        locked(&self.0).calls
    }

    /// Lets `spared` more calls succeed, then fails every call until [`Self::crash`].
    pub fn fail_after(&self, spared: usize) {
        let mut machine = locked(&self.0);
        machine.failing = machine.calls + spared..usize::MAX;
    }

    /// Lets `spared` more calls succeed, then fails one.
    pub fn fail_once_after(&self, spared: usize) {
        let mut machine = locked(&self.0);
        machine.failing = machine.calls + spared..machine.calls + spared + 1;
    }

    /// Loses power: all that was not synced is gone, and calls work again.
    pub fn crash(&self) {
        self.crash_keeping(|| false);
    }

    /// Loses power, but each unsynced name, and half of each unsynced write, survives if `lucky`.
    pub fn crash_keeping(&self, mut lucky: impl FnMut() -> bool) {
        let mut machine = locked(&self.0);
        for (path, node) in std::mem::take(&mut machine.unsynced) {
            if lucky() {
                set(&mut machine.durable, path, node);
            }
        }
        let mut survivors = BTreeMap::new();
        for (path, node) in std::mem::take(&mut machine.durable) {
            if let Node::File(inode) = &node {
                let mut inode = locked(inode);
                let unsynced = inode.bytes.len() - inode.synced;
                if unsynced > 0 {
                    inode.synced += if lucky() { unsynced / 2 } else { 0 };
                    inode.bytes = Bytes::from(&inode.bytes[..inode.synced]);
                }
            }
            if parent(&path).is_empty() || survivors.contains_key(parent(&path)) {
                survivors.insert(path, node);
            }
        }
        machine.live = survivors.clone();
        machine.durable = survivors;
        machine.failing = 0..0;
    }

    fn call(&self) -> io::Result<MutexGuard<'_, Machine>> {
        let mut machine = locked(&self.0);
        machine.calls += 1;
        match machine.failing.contains(&(machine.calls - 1)) {
            true => Err(io::Error::other("the disk failed")),
            false => Ok(machine),
        }
    }
}

impl Machine {
    fn link(&mut self, path: &str, node: Option<Node>) -> io::Result<()> {
        let folder = parent(path);
        if node.is_some() && !folder.is_empty() && !matches!(self.live.get(folder), Some(Node::Dir))
        {
            return Err(io::ErrorKind::NotFound.into());
        }
        set(&mut self.live, path.to_owned(), node.clone());
        self.unsynced.push((path.to_owned(), node));
        Ok(())
    }

    fn inode(&self, path: &str) -> io::Result<Option<&Arc<Mutex<Inode>>>> {
        match self.live.get(path) {
            Some(Node::File(inode)) => Ok(Some(inode)),
            Some(Node::Dir) => Err(not_plain(path, "file")),
            None => Ok(None),
        }
    }

    fn names_in(&self, dir: &str) -> Vec<String> {
        let prefix = super::path::join(dir, "");
        let below = self
            .live
            .range(prefix.clone()..)
            .map_while(|(path, _)| path.strip_prefix(&prefix));
        below
            .filter(|name| !name.as_bytes().contains(&b'/'))
            .map(str::to_owned)
            .collect()
    }
}

fn set(tree: &mut BTreeMap<String, Node>, path: String, node: Option<Node>) {
    match node {
        Some(node) => tree.insert(path, node),
        None => tree.remove(&path),
    };
}

impl Disk for MemDisk {
    fn kind(&self, path: &str) -> io::Result<Option<EntryKind>> {
        Ok(match self.call()?.live.get(path) {
            Some(Node::File(inode)) => Some(EntryKind::File {
                len: locked(inode).bytes.len() as u64,
            }),
            Some(Node::Dir) => Some(EntryKind::Dir),
            None => path.is_empty().then_some(EntryKind::Dir),
        })
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Bytes>> {
        match self
            .call()?
            .inode(path)?
            .map(|inode| locked(inode).bytes.clone())
        {
            Some(bytes) if bytes.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
            bytes => Ok(bytes),
        }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        Ok(self.call()?.names_in(dir))
    }

    fn write(&self, path: &str, bytes: &Bytes) -> io::Result<()> {
        self.call()?.link(path, Some(Node::file(bytes.clone(), 0)))
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let mut machine = self.call()?;
        if let Some(inode) = machine.inode(path)? {
            let mut inode = locked(inode);
            inode.bytes = Bytes::from([&inode.bytes, bytes].concat());
            return Ok(());
        }
        machine.link(path, Some(Node::file(Bytes::from(bytes), 0)))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut machine = self.call()?;
        let inode = machine.inode(from)?.ok_or(io::ErrorKind::NotFound)?.clone();
        machine.link(to, Some(Node::File(inode)))?;
        machine.link(from, None)
    }

    fn remove_file(&self, path: &str) -> io::Result<()> {
        self.call()?.link(path, None)
    }

    fn make_dir(&self, path: &str) -> io::Result<()> {
        let mut machine = self.call()?;
        match machine.live.get(path) {
            Some(Node::File(_)) => Err(not_plain(path, "folder")),
            None if !path.is_empty() => machine.link(path, Some(Node::Dir)),
            _ => Ok(()),
        }
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        let mut machine = self.call()?;
        match machine.names_in(path).is_empty() {
            true => machine.link(path, None),
            false => Ok(()),
        }
    }

    fn sync_file(&self, path: &str) -> io::Result<()> {
        let machine = self.call()?;
        let mut inode = locked(machine.inode(path)?.ok_or(io::ErrorKind::NotFound)?);
        inode.synced = inode.bytes.len();
        Ok(())
    }

    fn sync_dir(&self, path: &str) -> io::Result<()> {
        let machine = &mut *self.call()?;
        for (name, node) in machine
            .unsynced
            .extract_if(.., |(name, _)| parent(name) == path)
        {
            set(&mut machine.durable, name, node);
        }
        Ok(())
    }

    fn try_lock(&self, lock: Lock) -> io::Result<Option<Guard>> {
        let mut machine = self.call()?;
        let clashes = |held: &Lock| match (lock, held) {
            (Lock::Run, Lock::Run) => true,
            (Lock::Run, _) | (_, Lock::Run) | (Lock::Read, Lock::Read) => false,
            _ => true,
        };
        if machine.locks.iter().any(clashes) {
            return Ok(None);
        }
        machine.locks.push(lock);
        Ok(Some(Box::new(Held(self.clone(), lock))))
    }
}

struct Held(MemDisk, Lock);

impl Drop for Held {
    fn drop(&mut self) {
        let locks = &mut locked(&self.0.0).locks;
        if let Some(index) = locks.iter().position(|held| *held == self.1) {
            locks.swap_remove(index);
        }
    }
}
