//! A lazy view of the tree, with staged changes laid over it.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use super::disk::{Bytes, EntryKind, failed, not_plain};
use super::journal::{Action, Journal, Step};
use super::mutex::locked;
use super::path::{self, folders_above, parent};
use super::workspace::{Limit, Workspace};
use crate::error::{Error, ErrorKind, Result};
use crate::text::Fingerprint;

/// The bytes of one version of a file, and whatever has been computed from them.
pub struct Blob {
    bytes: Bytes,
    hash: OnceLock<Fingerprint>,
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Blob {
    pub fn new(bytes: impl Into<Bytes>) -> Arc<Self> {
        Arc::new(Self {
            bytes: bytes.into(),
            hash: OnceLock::new(),
            derived: Mutex::default(),
        })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    pub fn hash(&self) -> Fingerprint {
        *self.hash.get_or_init(|| Fingerprint::of_bytes(&self.bytes))
    }

    /// The one `T` of these bytes, computed on first use.
    pub fn derive<T: Any + Send + Sync>(
        &self,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let known = locked(&self.derived)
            .iter()
            .find(|value| value.is::<T>())
            .cloned();
        if let Some(Ok(value)) = known.map(Arc::downcast) {
            return Ok(value);
        }
        let value = Arc::new(compute()?);
        locked(&self.derived).push(value.clone());
        Ok(value)
    }

    pub(super) fn has_derived(&self) -> bool {
        !locked(&self.derived).is_empty()
    }
}

#[derive(Clone)]
enum Staged {
    File(Arc<Blob>),
    /// Bytes to add to a file that need not be read for it.
    Tail(Vec<u8>),
    Dir,
    Gone,
}

/// A file that differs from the disk. `None` is a file that is not there.
pub struct Change {
    pub path: String,
    pub before: Option<Arc<Blob>>,
    pub after: Option<Arc<Blob>>,
}

/// Clones share what was read, and stage apart.
#[derive(Clone)]
pub struct Snapshot {
    workspace: Arc<Workspace>,
    /// Each file as first read, which is what a commit may replace.
    seen: Arc<Mutex<BTreeMap<String, Option<Arc<Blob>>>>>,
    staged: BTreeMap<String, Staged>,
    pub limit_of: fn(&str) -> Limit,
}

impl Snapshot {
    pub(super) fn new(workspace: Arc<Workspace>) -> Self {
        Self {
            limit_of: workspace.limit_of,
            workspace,
            seen: Arc::default(),
            staged: BTreeMap::new(),
        }
    }

    pub fn file(&self, path: &str) -> Result<Option<Arc<Blob>>> {
        match self.staged.get(path) {
            None => self.unchanged(path),
            Some(Staged::File(blob)) => Ok(Some(blob.clone())),
            Some(Staged::Tail(tail)) => {
                let head = self.unchanged(path)?;
                let head = head.as_ref().map_or(&[][..], |blob| blob.bytes());
                Ok(Some(Blob::new([head, tail].concat())))
            }
            Some(Staged::Dir) => Err(failed(path)(not_plain(path, "file"))),
            Some(Staged::Gone) => Ok(None),
        }
    }

    fn unchanged(&self, path: &str) -> Result<Option<Arc<Blob>>> {
        if let Some(seen) = locked(&self.seen).get(path) {
            return Ok(seen.clone());
        }
        path::validate(path)?;
        let found = self.workspace.load(path, (self.limit_of)(path))?;
        Ok(locked(&self.seen)
            .entry(path.to_owned())
            .or_insert(found)
            .clone())
    }

    pub fn kind(&self, path: &str) -> Result<Option<EntryKind>> {
        match self.staged.get(path) {
            None => self.kind_on_disk(path),
            Some(Staged::Dir) => Ok(Some(EntryKind::Dir)),
            Some(_) => Ok(self.file(path)?.map(|blob| EntryKind::File {
                len: blob.bytes.len() as u64,
            })),
        }
    }

    fn kind_on_disk(&self, path: &str) -> Result<Option<EntryKind>> {
        path::validate(path)?;
        self.workspace.disk.kind(path).map_err(failed(path))
    }

    /// The names in a folder, sorted; none if it is missing.
    pub fn list(&self, dir: &str) -> Result<Vec<String>> {
        if !dir.is_empty() {
            path::validate(dir)?;
        }
        let on_disk = self.workspace.disk.list(dir).map_err(failed(dir))?;
        let mut names = BTreeSet::from_iter(on_disk);
        names.retain(|name| !path::is_editor_lock(name));
        let prefix = path::join(dir, "");
        for (path, staged) in self.staged.range(prefix.clone()..) {
            match (path.strip_prefix(&prefix), staged) {
                (None, _) => break,
                (Some(name), _) if name.contains('/') => false,
                (Some(name), Staged::Gone) => names.remove(name),
                (Some(name), _) => names.insert(name.to_owned()),
            };
        }
        Ok(names.into_iter().collect())
    }

    pub fn put(&mut self, path: &str, blob: Arc<Blob>) -> Result<()> {
        let limit = (self.limit_of)(path);
        if blob.bytes.len() as u64 > limit.bytes() {
            return Err(limit.exceeded(path));
        }
        if self.unchanged(path)?.is_none() || self.staged.contains_key(path) {
            self.make_dir(parent(path))?;
        }
        self.staged.insert(path.to_owned(), Staged::File(blob));
        Ok(())
    }

    pub fn append(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        path::validate(path)?;
        match self.staged.get_mut(path) {
            Some(Staged::Tail(tail)) => tail.extend_from_slice(bytes),
            Some(_) => {
                let head = self
                    .file(path)?
                    .map(|blob| blob.bytes.clone())
                    .unwrap_or_default();
                self.put(path, Blob::new([&head, bytes].concat()))?;
            }
            None => {
                self.make_dir(parent(path))?;
                self.staged
                    .insert(path.to_owned(), Staged::Tail(bytes.to_vec()));
            }
        }
        Ok(())
    }

    /// Makes a folder and those above it.
    pub fn make_dir(&mut self, path: &str) -> Result<()> {
        if path.is_empty() || self.kind(path)? == Some(EntryKind::Dir) {
            return Ok(());
        }
        for folder in folders_above(path).chain([path]) {
            match self.kind(folder)? {
                None => drop(self.staged.insert(folder.to_owned(), Staged::Dir)),
                Some(EntryKind::Dir) => {}
                Some(_) => return Err(failed(folder)(not_plain(folder, "folder"))),
            }
        }
        Ok(())
    }

    /// Removes these entries of a [`Self::walk`], and any folder below the top level that this
    /// empties.
    pub fn remove(&mut self, entries: &[(String, EntryKind)]) -> Result<()> {
        for (path, kind) in entries {
            if *kind != EntryKind::Dir {
                // Read now, so that the commit can tell whether it has changed.
                self.unchanged(path)?;
            }
            self.unlink(path);
        }
        let folders = entries
            .iter()
            .flat_map(|(path, _)| folders_above(path).skip(1));
        for folder in BTreeSet::from_iter(folders).into_iter().rev() {
            if self.list(folder)?.is_empty() {
                self.unlink(folder);
            }
        }
        Ok(())
    }

    pub(super) fn unlink(&mut self, path: &str) {
        self.staged.insert(path.to_owned(), Staged::Gone);
    }

    /// `path` and everything below it, each folder before its contents.
    pub fn walk(&self, path: &str) -> Result<Vec<(String, EntryKind)>> {
        let mut entries = Vec::new();
        let mut waiting = vec![path.to_owned()];
        while let Some(path) = waiting.pop() {
            let kind = self.kind(&path)?;
            if kind == Some(EntryKind::Dir) {
                waiting.extend(
                    self.list(&path)?
                        .iter()
                        .rev()
                        .map(|name| path::join(&path, name)),
                );
            }
            entries.extend(kind.map(|kind| (path, kind)));
        }
        Ok(entries)
    }

    pub(super) fn staged_files(&self) -> impl Iterator<Item = (&str, &Arc<Blob>)> {
        self.staged
            .iter()
            .filter_map(|(path, staged)| match staged {
                Staged::File(blob) => Some((path.as_str(), blob)),
                _ => None,
            })
    }

    /// The files that a commit would write or remove. Appends are not among them.
    pub fn changes(&self) -> Vec<Change> {
        let seen = locked(&self.seen);
        let changes = self.staged.iter().filter_map(|(path, staged)| {
            let after = match staged {
                Staged::File(blob) => Some(blob.clone()),
                Staged::Gone => None,
                Staged::Tail(_) | Staged::Dir => return None,
            };
            let before = seen.get(path).cloned().flatten();
            let same =
                before.as_ref().map(|blob| &blob.bytes) == after.as_ref().map(|blob| &blob.bytes);
            (!same).then(|| Change {
                path: path.clone(),
                before,
                after,
            })
        });
        changes.collect()
    }

    pub fn has_appends(&self) -> bool {
        self.staged
            .values()
            .any(|staged| matches!(staged, Staged::Tail(_)))
    }

    /// The steps of a commit. Fails if a file that it would replace has changed since it was read.
    pub(super) fn to_journal(&self) -> Result<Journal> {
        let (mut steps, mut emptied) = (Vec::new(), Vec::new());
        let step = |path, action| Step::new(path, action, Bytes::default());
        for (path, staged) in &self.staged {
            match staged {
                Staged::Dir => steps.push(step(path, Action::MakeDir)),
                Staged::Tail(tail) => {
                    let at = match self.kind_on_disk(path)? {
                        None => 0,
                        Some(EntryKind::File { len }) => len,
                        Some(_) => return Err(failed(path)(not_plain(path, "file"))),
                    };
                    steps.push(Step::new(path, Action::Append { at }, tail[..].into()));
                }
                Staged::Gone if self.kind_on_disk(path)? == Some(EntryKind::Dir) => {
                    emptied.push(step(path, Action::RemoveDir));
                }
                Staged::Gone | Staged::File(_) => {}
            }
        }
        for Change {
            path,
            before,
            after,
        } in self.changes()
        {
            if self
                .workspace
                .read_bytes(&path, (self.limit_of)(&path))?
                .as_ref()
                != before.as_ref().map(|blob| &blob.bytes)
            {
                let message = "this file changed while novel was working, so nothing was written";
                let hint = "The edit is safe. Repeat the command.";
                return Err(Error::new(ErrorKind::Stale, message, hint).at(path::shown(&path)));
            }
            steps.extend(match (before.map(|blob| blob.hash()), after) {
                (over, Some(blob)) => {
                    Some(Step::new(&path, Action::Put { over }, blob.bytes.clone()))
                }
                (over, None) => {
                    over.map(|over| Step::new(&path, Action::Remove { over }, Bytes::default()))
                }
            });
        }
        steps.extend(emptied.into_iter().rev());
        Ok(Journal(steps))
    }
}
