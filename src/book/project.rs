//! The folder that holds a book, and the reads and commits made on it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use super::{Book, NewBook, convert, history, is_placeholder, layout, records};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Files;
use crate::storage::{
    self, Clock, Disk, Guard, RealDisk, Skipped, Snapshot, SystemClock, Workspace,
};
use crate::text::Encoding;

/// A handle on the folder whose `working/` holds one book. Clones share it.
///
/// A relative path given to any method starts at that folder.
#[derive(Clone)]
pub struct Project {
    workspace: Arc<Workspace>,
    clock: Arc<dyn Clock>,
    root: Option<PathBuf>,
    is_lenient: bool,
    notices: Arc<Mutex<Vec<String>>>,
    /// The second in which a commit last looked for edits made by hand.
    last_looked: Arc<Mutex<Option<Timestamp>>>,
}

impl Project {
    /// The book in `root/working`. Nothing is read yet.
    pub fn open(root: impl AsRef<Path>) -> Self {
        let root = std::path::absolute(&root).unwrap_or_else(|_| root.as_ref().to_owned());
        Self {
            root: Some(root.clone()),
            ..Self::with(RealDisk::new(root.join("working")), SystemClock)
        }
    }

    pub(crate) fn with(disk: impl Disk + 'static, clock: impl Clock + 'static) -> Self {
        Self {
            workspace: Workspace::new(disk, layout::limit_of),
            clock: Arc::new(clock),
            root: None,
            is_lenient: false,
            notices: Arc::default(),
            last_looked: Arc::default(),
        }
    }

    /// The same project, whose book opens in spite of an oversized file or a broken
    /// `config.toml`, so that the history can mend them.
    pub(super) fn lenient(&self) -> Self {
        Self {
            is_lenient: true,
            ..self.clone()
        }
    }

    /// The files outside the book, whose relative paths start at the project's folder.
    pub(crate) fn files(&self) -> Files {
        Files {
            root: self.root.clone().unwrap_or_default(),
            ..Files::default()
        }
    }

    /// An empty disk, with no book on it yet.
    #[cfg(test)]
    pub(crate) fn in_memory() -> Self {
        Self::with(storage::MemDisk::new(), storage::FixedClock)
    }

    /// Whether there is a book here. One that cannot be read counts, so that its error is reported.
    pub fn exists(&self) -> bool {
        let state = self
            .workspace
            .read()
            .and_then(|(files, _lock)| files.kind(layout::STATE));
        !matches!(state, Ok(None))
    }

    /// Whether someone has begun a book here, so that no other can be started.
    pub(crate) fn is_taken(&self) -> bool {
        self.exists() && !self.read(|book| Ok(is_placeholder(book))).unwrap_or(false)
    }

    /// The closure runs under the lock, as it does in `change`, so it must not call a model or
    /// use the project again.
    pub(crate) fn read<T>(&self, look: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let (files, _lock) = self.workspace.read()?;
        let book = self.load(files)?;
        let outcome = look(&book);
        book.check_lookups()?;
        outcome
    }

    /// Commits all that `edit` stages, or nothing if it fails. If that is anything, the history
    /// also gains whatever a person has changed by hand since the last commit.
    pub(crate) fn change<T>(&self, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
        self.transact(|files| self.load(files), edit)
    }

    /// Like [`Self::change`], but first converts to UTF-8 each text file that is in `encoding`.
    /// `edit` is given their paths.
    pub(crate) fn convert<T>(
        &self,
        encoding: Encoding,
        edit: impl FnOnce(&mut Book, Vec<String>) -> Result<T>,
    ) -> Result<T> {
        let converted = std::cell::Cell::new(Vec::new());
        let open = |mut files: Snapshot| {
            converted.set(convert::to_utf8(&mut files, encoding)?);
            self.load(files)
        };
        self.transact(open, |book| edit(book, converted.take()))
    }

    /// Starts a book, and commits it together with whatever `edit` adds.
    pub(crate) fn create<T>(
        &self,
        new: NewBook,
        edit: impl FnOnce(&mut Book) -> Result<T>,
    ) -> Result<T> {
        self.workspace
            .creating(|| self.transact(|files| self.start_book(files, new), edit))
    }

    /// What [`Self::create`] would return, with nothing written.
    pub(crate) fn preview<T>(
        &self,
        new: NewBook,
        edit: impl FnOnce(&mut Book) -> Result<T>,
    ) -> Result<T> {
        let (files, _lock) = self.workspace.read()?;
        edit(&mut self.start_book(files, new)?)
    }

    /// Marks the book as being run until the guard drops or the process dies.
    pub(crate) fn claim_run(&self) -> Result<Guard> {
        if !self.exists() {
            self.check_not_inside_a_book()?;
        }
        let holder = format!("process {}, since {}", std::process::id(), self.clock.now());
        self.workspace.claim_run(&holder)
    }

    pub(crate) fn add_notice(&self, notice: String) {
        storage::locked(&self.notices).push(notice);
    }

    /// Warnings from the commits and runs made since the last call.
    pub(crate) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut storage::locked(&self.notices))
    }

    fn transact<T>(
        &self,
        open: impl FnOnce(Snapshot) -> Result<Book>,
        edit: impl FnOnce(&mut Book) -> Result<T>,
    ) -> Result<T> {
        let (transaction, skipped) = self.workspace.begin()?;
        let notices = self.report(skipped);
        let mut book = open(transaction.snapshot())?;
        notices.into_iter().for_each(|notice| book.log(notice));
        let outcome = edit(&mut book);
        book.check_lookups()?;
        let outcome = outcome?;
        let replaced = super::replaced::notices(&book)?;
        replaced.iter().for_each(|notice| book.log(notice));
        let mut looked = *storage::locked(&self.last_looked);
        if book.has_changes() {
            records::make_first_spares(&mut book)?;
            // Looking reads every text in the book, so a burst of commits does it once a second.
            if looked != Some(book.now()) {
                looked = Some(book.now());
                history::record_hand_edits(&mut book)?;
            }
        }
        book.check_lookups()?;
        self.report(transaction.commit(&book.into_commit()?)?);
        *storage::locked(&self.last_looked) = looked;
        storage::locked(&self.notices).extend(replaced);
        Ok(outcome)
    }

    fn report(&self, skipped: Skipped) -> Vec<String> {
        let notice = |path: &String| {
            let way_back = match history::is_versioned(path) {
                true => format!(
                    "`{}` shows what novel meant to do",
                    Command::HistoryOf(path.into())
                ),
                false => format!("run `{}`", Command::StateReconcile),
            };
            let path = layout::shown(path);
            format!("Kept {path}, which was edited during an unfinished change; {way_back}.")
        };
        let notices: Vec<String> = skipped.iter().map(notice).collect();
        storage::locked(&self.notices).extend(notices.clone());
        notices
    }

    fn load(&self, mut files: Snapshot) -> Result<Book> {
        if files.file(layout::STATE)?.is_none() {
            self.check_not_inside_a_book()?;
            return Err(Error::new(
                ErrorKind::NoBook,
                "there is no book here: working/state.toml is missing",
                format!(
                    "Bring in your draft with `{}`, start a book with `{}` or `{}`, or name a book's folder with `-C DIR`.",
                    Command::Import,
                    Command::RunWithPremise,
                    Command::StateInit
                ),
            ));
        }
        if self.is_lenient {
            files.limit_of = |_| layout::HISTORY_LIMIT;
            return Book::load_state(files, self.clock.now());
        }
        Book::load(files, self.clock.now())
    }

    fn start_book(&self, files: Snapshot, new: NewBook) -> Result<Book> {
        let is_replaceable = |book: Book| is_placeholder(&book);
        if files.kind(layout::STATE)?.is_some()
            && !Book::load(files.clone(), self.clock.now()).is_ok_and(is_replaceable)
        {
            let hint = format!(
                "See where it stands with `{}`, or start the new book in another folder.",
                Command::Status
            );
            return Err(Error::refused("there is already a book here", hint)
                .at(layout::shown(layout::STATE)));
        }
        self.check_not_inside_a_book()?;
        new.start(files, self.clock.now())
    }

    fn check_not_inside_a_book(&self) -> Result<()> {
        let mut above = self.root.iter().flat_map(|root| root.ancestors().skip(1));
        let Some(root) = above.find(|dir| dir.join("working").join(layout::STATE).is_file()) else {
            return Ok(());
        };
        let root = root.display().to_string();
        let quoted = shlex::try_quote(&root).unwrap_or_default();
        let message = format!("this folder is inside the book at {root}");
        let hint = format!(
            "Run novel from there, or add `-C {quoted}`. A new book needs a folder outside it."
        );
        Err(Error::new(ErrorKind::NoBook, message, hint).with("root", &root))
    }
}
