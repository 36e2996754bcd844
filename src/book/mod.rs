//! A book on disk: read as one snapshot, and changed by whole, validated commits.

pub mod annotation;
mod chapter;
pub mod compiled;
mod config;
pub mod history;
pub mod layout;
pub mod length;
pub mod lint;
pub mod manifest;
mod role;
mod snapshot;
pub mod state;
#[cfg(test)]
mod tests;
mod unmet;
pub mod waivers;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use self::chapter::{ChapterMeta, no_chapter};
pub use self::compiled::Compiled;
pub use self::config::Config;
pub use self::history::Author;
pub use self::length::Length;
pub use self::manifest::{chapter_list, chapters_where};
pub use self::role::Role;
pub use self::snapshot::Book;
use self::state::{Phase, StateFile};
pub use self::unmet::Unmet;
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Files;
use crate::storage::{self, Clock, Disk, Guard, Kept, RealDisk, Snapshot, SystemClock, Workspace};

pub const DEFAULT_TARGET: usize = 80_000;
const STAND_IN: &str = ".novel/stand-in";

/// Marks a book that was made only to hold the judgments of a loose file.
pub fn mark_stand_in(book: &mut Book) -> Result<()> {
    book.write(STAND_IN, "")
}

/// Such a book gives way to a real one, unless someone has since begun work in it.
pub fn is_stand_in(book: &Book) -> bool {
    book.exists(STAND_IN)
        && book.state().phase.current == Phase::Premise
        && book.state().chapters.is_empty()
        && !book.exists(layout::SEED)
        && !book.exists(layout::PREMISE)
}

/// What is known of a book before any work on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewBook {
    /// A working title will do.
    pub title: String,
    /// Made from the title if absent.
    pub slug: Option<String>,
    /// The length to aim at.
    pub target_word_count: usize,
    /// What the book is about. Without one, the first task invents it.
    pub premise: Option<String>,
    /// The name for the title page.
    pub author: Option<String>,
    /// A language tag, such as `en-GB`.
    pub language: Option<String>,
    /// The shelf that the book belongs on, such as `thriller`.
    pub genre: Option<String>,
}

impl Default for NewBook {
    fn default() -> Self {
        Self {
            title: "Untitled".to_owned(),
            slug: None,
            target_word_count: DEFAULT_TARGET,
            premise: None,
            author: None,
            language: None,
            genre: None,
        }
    }
}

impl NewBook {
    /// A book with only its title and its length.
    pub fn new(title: impl Into<String>, target_word_count: usize) -> Self {
        Self {
            title: title.into(),
            target_word_count,
            ..Self::default()
        }
    }
}

/// A handle on the folder whose `working/` holds one book. Clones share it.
///
/// A relative path given to any method starts at that folder.
#[derive(Clone)]
pub struct Project {
    workspace: Arc<Workspace>,
    clock: Arc<dyn Clock>,
    root: Option<PathBuf>,
    notices: Arc<Mutex<Vec<String>>>,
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
            notices: Arc::default(),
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

    /// Whether there is a book here. One that cannot be read counts, so that its error is heard.
    pub fn exists(&self) -> bool {
        let state = self
            .workspace
            .read()
            .and_then(|(files, _lock)| files.kind(layout::STATE));
        !matches!(state, Ok(None))
    }

    /// Whether someone has begun a book here, so that no other can be started.
    pub(crate) fn is_taken(&self) -> bool {
        self.exists() && !self.read(|book| Ok(is_stand_in(book))).unwrap_or(false)
    }

    /// The closure runs under the lock, as it does in `change`, so it must not call a model or
    /// use the project again.
    pub(crate) fn read<T>(&self, look: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let (files, _lock) = self.workspace.read()?;
        let book = self.load(files)?;
        let outcome = look(&book);
        book.was_read_in_full()?;
        outcome
    }

    /// Commits all that `edit` stages, or nothing if it fails.
    pub(crate) fn change<T>(&self, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
        self.transact(|files| self.load(files), edit)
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

    /// What the user should hear about commits since the last call.
    pub(crate) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut storage::locked(&self.notices))
    }

    fn transact<T>(
        &self,
        open: impl FnOnce(Snapshot) -> Result<Book>,
        edit: impl FnOnce(&mut Book) -> Result<T>,
    ) -> Result<T> {
        let (transaction, kept) = self.workspace.begin()?;
        let notices = self.report(kept);
        let mut book = open(transaction.snapshot())?;
        notices.into_iter().for_each(|notice| book.log(notice));
        let outcome = edit(&mut book);
        book.was_read_in_full()?;
        let outcome = outcome?;
        self.report(transaction.commit(&book.seal()?)?);
        Ok(outcome)
    }

    fn report(&self, kept: Kept) -> Vec<String> {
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
        let notices: Vec<String> = kept.iter().map(notice).collect();
        storage::locked(&self.notices).extend(notices.clone());
        notices
    }

    fn load(&self, files: Snapshot) -> Result<Book> {
        if files.file(layout::STATE)?.is_none() {
            self.check_not_inside_a_book()?;
            return Err(Error::new(
                ErrorKind::NoBook,
                "there is no book here: working/state.toml is missing",
                format!(
                    "Start one with `{}`, or name its folder with `-C DIR`.",
                    Command::StateInit
                ),
            ));
        }
        Book::load(files, self.clock.now())
    }

    fn start_book(&self, mut files: Snapshot, new: NewBook) -> Result<Book> {
        let gives_way = |book: Book| is_stand_in(&book);
        if files.kind(layout::STATE)?.is_some()
            && !Book::load(files.clone(), self.clock.now()).is_ok_and(gives_way)
        {
            let hint = format!(
                "See where it stands with `{}`, or start the new book in another folder.",
                Command::Status
            );
            return Err(Error::refused("there is already a book here", hint)
                .at(layout::shown(layout::STATE)));
        }
        self.check_not_inside_a_book()?;
        let title = new.title.trim();
        if title.is_empty() {
            return Err(Error::refused(
                "the title is empty",
                "Give a working title with --title.",
            ));
        }
        let slug = new.slug.unwrap_or_else(|| crate::text::slug(title));
        let now = self.clock.now();
        let state = StateFile::new(title, &slug, new.target_word_count, &now.to_string())?;
        snapshot::put_state(&mut files, state)?;
        let mut book = Book::load(files, now)?;
        layout::FOLDERS
            .into_iter()
            .try_for_each(|folder| book.make_dir(folder))?;
        book.remove(STAND_IN)?;
        book.set_author(Author::Person);
        for (key, value) in [
            ("author", new.author),
            ("language", new.language),
            ("genre", new.genre),
        ] {
            value.map_or(Ok(()), |value| book.set_config(key, &value))?;
        }
        if let Some(premise) = new.premise {
            book.write(layout::SEED, format!("{}\n", premise.trim()))?;
        }
        book.set_author(Author::Tool);
        book.log(format!(
            "Started \"{title}\", aiming at {} words.",
            new.target_word_count
        ));
        Ok(book)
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
