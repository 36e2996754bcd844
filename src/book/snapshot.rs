//! One snapshot of a book, read lazily, with staged changes that later reads see.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use super::config::Config;
use super::history::{self, Author, Origin, Via};
use super::layout::{self, shown};
use super::state::{State, StateFile};
use crate::error::{Error, Result};
use crate::storage::{Blob, Bytes, Change, EntryKind, Snapshot, locked};
use crate::text;

/// What git should leave out, must not convert, and can merge by keeping the lines of both sides.
const GIT_FILES: [(&str, &str); 3] = [
    (".gitattributes", "/log.md merge=union\n"),
    (
        ".novel/.gitignore",
        "/lock\n/run.lock\n/run.holder\n/journal\n/incoming\n/calls/\n",
    ),
    (
        ".novel/.gitattributes",
        "/history/objects/* -text\n/history/index.jsonl merge=union\n",
    ),
];

/// Cloning is cheap, so a change can be tried on a clone and dropped.
#[derive(Clone)]
pub struct Book {
    files: Snapshot,
    stored: Arc<StateFile>,
    state: Arc<State>,
    config: Arc<Config>,
    now: Timestamp,
    author: Author,
    via: Option<Via>,
    origins: BTreeMap<String, Origin>,
    receipts: Vec<String>,
    has_run_a_task: bool,
    /// The first disk error under `exists` or `is_dir`, which cannot return one. It fails the
    /// whole read or change instead.
    lookup_error: Arc<Mutex<Option<Error>>>,
}

struct Decoded(Arc<str>);

impl Book {
    pub(super) fn load(files: Snapshot, now: Timestamp) -> Result<Self> {
        let mut book = Self::load_state(files, now)?;
        let config = book.parsed(layout::CONFIG, |text| Config::parse(text))?;
        book.config = config.unwrap_or_default();
        Ok(book)
    }

    /// With default settings, whatever `config.toml` holds.
    pub(super) fn load_state(files: Snapshot, now: Timestamp) -> Result<Self> {
        let stored = parsed(&files, layout::STATE, |text| StateFile::parse(text))?;
        let stored = stored.ok_or_else(|| Error::bug("a book was loaded with no state"))?;
        Ok(Self {
            files,
            state: stored.state().clone(),
            stored,
            config: Arc::default(),
            now,
            author: Author::Tool,
            via: None,
            origins: BTreeMap::new(),
            receipts: Vec::new(),
            has_run_a_task: false,
            lookup_error: Arc::default(),
        })
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut State {
        Arc::make_mut(&mut self.state)
    }

    pub fn state_has_changed(&self) -> bool {
        self.state != *self.stored.state()
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Sets one top-level setting.
    pub fn set_config(&mut self, key: &str, value: &str) -> Result<()> {
        let old = self.text(layout::CONFIG)?.unwrap_or_default();
        self.write(layout::CONFIG, Config::text_with(&old, key, value)?)
    }

    pub fn set_config_list(&mut self, key: &str, values: &[String]) -> Result<()> {
        let old = self.text(layout::CONFIG)?.unwrap_or_default();
        let list = toml_edit::Array::from_iter(values);
        self.write(layout::CONFIG, Config::text_with(&old, key, list)?)
    }

    /// Stages another `state.toml`, byte for byte.
    pub(super) fn replace_state(&mut self, bytes: Bytes) -> Result<()> {
        self.files.put(layout::STATE, Blob::new(bytes))?;
        self.stored = Self::load_state(self.files.clone(), self.now)?.stored;
        self.state = self.stored.state().clone();
        Ok(())
    }

    /// The files as they are staged, for the history, which is kept beside them.
    pub(super) fn tree(&self) -> &Snapshot {
        &self.files
    }

    pub(super) fn tree_mut(&mut self) -> &mut Snapshot {
        &mut self.files
    }

    /// When this snapshot was taken.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The date that records and reports carry, in UTC.
    pub fn today(&self) -> String {
        self.now.strftime("%Y-%m-%d").to_string()
    }

    /// Whether a file or a folder is there.
    pub fn exists(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_dir(&self, path: &str) -> bool {
        self.kind(path) == Some(EntryKind::Dir)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.files.kind(path).unwrap_or_else(|error| {
            locked(&self.lookup_error).get_or_insert(error);
            None
        })
    }

    pub(super) fn check_lookups(&self) -> Result<()> {
        locked(&self.lookup_error).take().map_or(Ok(()), Err)
    }

    /// Every name in a folder, sorted; none if it is missing.
    pub(super) fn list_all(&self, dir: &str) -> Result<Vec<String>> {
        self.files.list(dir)
    }

    /// The files at or below `path` whose names have this ending, hidden ones apart.
    pub fn files_under(&self, path: &str, ending: &str) -> Result<Vec<String>> {
        let files = self.files.walk(path)?.into_iter();
        let files = files.filter(|(_, kind)| matches!(kind, EntryKind::File { .. }));
        let paths = files.map(|(path, _)| path);
        Ok(paths
            .filter(|path| path.ends_with(ending) && !path.contains("/."))
            .collect())
    }

    pub fn bytes(&self, path: &str) -> Result<Option<Bytes>> {
        Ok(self.files.file(path)?.map(|blob| blob.bytes().clone()))
    }

    /// The file decoded, with LF line ends.
    pub fn text(&self, path: &str) -> Result<Option<Arc<str>>> {
        self.files
            .file(path)?
            .map(|blob| decoded(&blob, path))
            .transpose()
    }

    /// Whether the file is there and holds more than white space.
    pub fn has_text(&self, path: &str) -> Result<bool> {
        Ok(self.text(path)?.is_some_and(|text| !text.trim().is_empty()))
    }

    /// The one `T` of this file's text, computed once for as long as its bytes stay the same.
    pub fn parsed<T: Any + Send + Sync>(
        &self,
        path: &str,
        parse: impl FnOnce(&Arc<str>) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        parsed(&self.files, path, parse)
    }

    /// Like [`Self::parsed`], from the file's bytes.
    pub fn derived<T: Any + Send + Sync>(
        &self,
        path: &str,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        let blob = self.files.file(path)?;
        (blob.map(|blob| blob.derive(|| parse(blob.bytes())))).transpose()
    }

    /// Names who the history credits with later writes. It starts as the tool.
    pub fn set_author(&mut self, author: Author) {
        self.author = author;
    }

    /// Names the command that the history gives as the cause of later writes.
    pub fn set_via(&mut self, via: Via) {
        self.via = Some(via);
    }

    /// Credits a task with later writes. If they replace a person's text, the commit says so.
    pub fn begin_task(&mut self, author: Author) {
        (self.author, self.has_run_a_task) = (author, true);
    }

    /// What is staged by anyone but a person, provided that a task has run.
    pub(super) fn changes_by_tasks(&self) -> Vec<Change> {
        let mut changes = self.files.changes();
        changes.retain(|change| {
            let who = self.origins.get(&change.path).map(|origin| origin.who);
            self.has_run_a_task && who != Some(Author::Person)
        });
        changes
    }

    /// Credits `author` with what `work` writes, and only that.
    pub fn credited_to<T>(&mut self, author: Author, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.author, author);
        let outcome = work(self);
        self.author = outer;
        outcome
    }

    /// Drops any NUL, so that what is written can be read back as text.
    pub fn write(&mut self, path: &str, text: impl AsRef<str>) -> Result<()> {
        match text.as_ref() {
            text if text.contains('\0') => self.write(path, text::without_controls(text)),
            text => self.write_bytes(path, text.as_bytes()),
        }
    }

    pub fn write_bytes(&mut self, path: &str, bytes: impl Into<Bytes>) -> Result<()> {
        let moved_from = self
            .origins
            .get(path)
            .and_then(|origin| origin.moved_from.clone());
        self.put(path, Blob::new(bytes), moved_from)
    }

    fn put(&mut self, path: &str, blob: Arc<Blob>, moved_from: Option<String>) -> Result<()> {
        if path == layout::CONFIG
            && let Ok(text) = decoded(&blob, path)
        {
            self.config = blob.derive(|| Config::parse(&text))?;
        }
        if let Some(spare) = layout::spare(path) {
            self.files.put(&spare, blob.clone())?;
        }
        self.note_origin(path, moved_from);
        self.files.put(path, blob)
    }

    fn note_origin(&mut self, path: &str, moved_from: Option<String>) {
        let (who, via) = (self.author, self.via.clone());
        self.origins.insert(
            path.to_owned(),
            Origin {
                who,
                moved_from,
                via,
            },
        );
    }

    pub fn make_dir(&mut self, path: &str) -> Result<()> {
        self.files.make_dir(path)
    }

    /// Removes a file or a folder, if it is there. A folder goes with its last file.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        self.move_all(&[(path.to_owned(), None)])
    }

    /// Moves files and folders all at once, so that two can change places. One with no
    /// destination is removed, and one that is not there is passed over.
    pub fn move_all(&mut self, moves: &[(String, Option<String>)]) -> Result<()> {
        let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
        for (from, to) in moves {
            for (path, kind) in self.files.walk(from)? {
                if let Some(to) = to {
                    let blob = match kind {
                        EntryKind::Dir => None,
                        _ => self.files.file(&path)?,
                    };
                    arriving.push((path.replacen(from, to, 1), blob, path.clone()));
                }
                if let Some(spare) = layout::spare(&path) {
                    leaving.extend(self.files.walk(&spare)?);
                }
                self.note_origin(&path, None);
                leaving.push((path, kind));
            }
        }
        self.files.remove(&leaving)?;
        arriving
            .into_iter()
            .try_for_each(|(path, blob, from)| match blob {
                Some(blob) => self.put(&path, blob, Some(from)),
                None => self.make_dir(&path),
            })
    }

    /// Adds a receipt to `log.md`.
    pub fn log(&mut self, line: impl AsRef<str>) {
        self.receipts.push(text::one_line(line.as_ref()));
    }

    pub(super) fn has_changes(&self) -> bool {
        self.state_has_changed() || !self.files.changes().is_empty()
    }

    /// Everything to commit: the staged files, the state, their history and a receipt.
    pub(super) fn into_commit(mut self) -> Result<Snapshot> {
        if self.state_has_changed() {
            put_state(&mut self.files, self.stored.updated(&self.state)?)?;
        }
        let changes = self.files.changes();
        if self.receipts.is_empty() {
            let paths = changes.iter().map(|change| change.path.as_str());
            let paths: Vec<&str> = paths.filter(|path| !layout::is_machinery(path)).collect();
            if !paths.is_empty() {
                self.receipts.push(format!("Changed {}.", paths.join(", ")));
            }
        }
        for receipt in &self.receipts {
            self.files.append(
                layout::LOG,
                format!("\n{} — {receipt}\n", self.now).as_bytes(),
            )?;
        }
        history::record(&mut self.files, &changes, &self.origins, self.now)?;
        if !changes.is_empty() || self.files.has_appends() {
            for (path, rules) in GIT_FILES {
                if self.files.kind(path)?.is_none() {
                    self.files.put(path, Blob::new(rules.as_bytes()))?;
                }
            }
        }
        Ok(self.files)
    }
}

/// Stages the state with its parsed form attached, so that the next snapshot need not parse it.
pub(super) fn put_state(files: &mut Snapshot, state: StateFile) -> Result<()> {
    let blob = Blob::new(state.text().as_bytes());
    blob.derive(|| Ok(state))?;
    files.put(layout::STATE, blob)
}

fn parsed<T: Any + Send + Sync>(
    files: &Snapshot,
    path: &str,
    parse: impl FnOnce(&Arc<str>) -> Result<T>,
) -> Result<Option<Arc<T>>> {
    files
        .file(path)?
        .map(|blob| blob.derive(|| parse(&decoded(&blob, path)?)))
        .transpose()
}

fn decoded(blob: &Blob, path: &str) -> Result<Arc<str>> {
    let decoded = blob.derive(|| {
        let text = text::decode(blob.bytes()).map_err(|cause| cause.in_book(shown(path)))?;
        Ok(Decoded(text.into()))
    })?;
    Ok(decoded.0.clone())
}
