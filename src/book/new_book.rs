//! What a book starts with.

use jiff::Timestamp;

use super::snapshot::put_state;
use super::state::{Phase, StateFile};
use super::{Author, Book, Effort, layout};
use crate::error::{Error, Result};
use crate::storage::Snapshot;

pub const DEFAULT_TARGET: usize = 80_000;
/// Kept beside the accepted replies, so that a replay takes the same steps.
pub const RECORDED_EFFORT: &str = "effort.json";
const PLACEHOLDER: &str = ".novel/stand-in";
const STRICT_CONTINUITY: &str = ".novel/strict-continuity";

/// Whether the book was begun under the rule that no known contradiction may stand unwaived.
pub fn has_strict_continuity(book: &Book) -> bool {
    book.exists(STRICT_CONTINUITY)
}

/// Marks a book that was made only to hold the judgments of a loose file.
pub fn mark_placeholder(book: &mut Book) -> Result<()> {
    book.write(PLACEHOLDER, "")
}

/// A placeholder may be replaced by a real book, until someone begins work in it.
pub fn is_placeholder(book: &Book) -> bool {
    book.exists(PLACEHOLDER)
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
    /// How much work it is given.
    pub effort: Effort,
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
            effort: Effort::Classic,
        }
    }
}

impl NewBook {
    /// Stages the state, the folders and the settings.
    pub(super) fn start(self, mut files: Snapshot, now: Timestamp) -> Result<Book> {
        let title = self.title.trim();
        if title.is_empty() {
            return Err(Error::refused(
                "the title is empty",
                "Give a working title with --title.",
            ));
        }
        let slug = self.slug.unwrap_or_else(|| crate::text::slug(title));
        let state = StateFile::new(title, &slug, self.target_word_count, &now.to_string())?;
        put_state(&mut files, state)?;
        let mut book = Book::load(files, now)?;
        layout::FOLDERS
            .into_iter()
            .try_for_each(|folder| book.make_dir(folder))?;
        book.remove(PLACEHOLDER)?;
        let rule = "A known contradiction keeps this book from being strictly done.\n";
        book.write(STRICT_CONTINUITY, rule)?;
        book.set_author(Author::Person);
        for (key, value) in [
            ("author", self.author),
            ("language", self.language),
            ("genre", self.genre),
            (
                "effort",
                (self.effort != Effort::default()).then(|| self.effort.to_string()),
            ),
        ] {
            value.map_or(Ok(()), |value| book.set_config(key, &value))?;
        }
        if self.effort != Effort::default() {
            book.write_record(&format!(".novel/replies/{RECORDED_EFFORT}"), &self.effort)?;
        }
        if let Some(premise) = self.premise {
            book.write(layout::SEED, format!("{}\n", premise.trim()))?;
        }
        book.set_author(Author::Tool);
        book.log(format!(
            "Started \"{title}\", aiming at {} words.",
            self.target_word_count
        ));
        Ok(book)
    }

    /// A book with only its title and its length.
    pub fn new(title: impl Into<String>, target_word_count: usize) -> Self {
        Self {
            title: title.into(),
            target_word_count,
            ..Self::default()
        }
    }
}
