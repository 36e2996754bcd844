//! Starting a book, or going on with the one that the same request started earlier.

use super::voice::Style;
use crate::book::state::{Phase, checked_target};
use crate::book::{Author, Book, Effort, NewBook, Project, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::stages::gate;

/// What `novel run` was told of the book.
pub struct BookRequest {
    pub premise: Option<String>,
    pub title: Option<String>,
    pub target: Option<usize>,
    pub genre: Option<String>,
    pub effort: Option<Effort>,
    /// For a new book, if `effort` is not given.
    pub usual_effort: Effort,
    pub style: Style,
}

impl Project {
    /// Starts a book, and makes its folder if need be. It is refused if there is one already.
    pub fn start(&self, new: NewBook) -> Result<()> {
        self.start_with(new, |_| Ok(()))
    }

    fn start_with<T>(&self, new: NewBook, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
        checked_target(new.target_word_count)?;
        let root = self.files().root;
        fs_err::create_dir_all(&root).map_err(|cause| Error::io(root, &cause))?;
        self.create(new, edit)
    }

    /// Returns a note for each part of the request that the existing book overrules.
    pub(crate) fn start_or_resume(&self, request: BookRequest) -> Result<Vec<String>> {
        let mut notes = self.apply_request(request)?;
        notes.extend(self.genre_note()?);
        Ok(notes)
    }

    /// Says so if the book's genre is unknown, or does not set the gate's thresholds.
    pub(crate) fn genre_note(&self) -> Result<Option<String>> {
        self.read(gate::genre_note)
    }

    fn apply_request(&self, request: BookRequest) -> Result<Vec<String>> {
        if self.is_taken() {
            return self.change(|book| resume(book, request));
        }
        if request.premise.is_none() && request.title.is_none() {
            return self.read(|_| Ok(Vec::new())).map_err(suggest_a_premise);
        }
        let usual = NewBook::default();
        let new = NewBook {
            premise: request.premise,
            title: request.title.unwrap_or(usual.title),
            target_word_count: request.target.unwrap_or(usual.target_word_count),
            genre: request.genre,
            effort: request.effort.unwrap_or(request.usual_effort),
            ..usual
        };
        self.start_with(new, |book| request.style.apply(book))
    }
}

fn suggest_a_premise(error: Error) -> Error {
    // Inside another book's folder, the error already names the way out.
    if error.kind() != ErrorKind::NoBook || error.result().get("root").is_some() {
        return error;
    }
    let run = Command::RunWithPremise;
    error.with_hint(format!(
        "Start one with `{run}`, or name a book's folder with `-C DIR`."
    ))
}

fn resume(book: &mut Book, request: BookRequest) -> Result<Vec<String>> {
    book.set_author(Author::Person);
    let seed = book.text(layout::SEED)?.unwrap_or_default();
    if let Some(premise) = request.premise.filter(|premise| premise != seed.trim()) {
        if !seed.trim().is_empty() || book.state().phase.current != Phase::Premise {
            return Err(Error::refused(
                "there is already a book here, with another premise",
                "Leave the premise out to go on with it, or start the new book in another folder.",
            ));
        }
        book.write(layout::SEED, premise + "\n")?;
    }
    if let Some(genre) = request
        .genre
        .filter(|genre| book.config().genre.as_ref() != Some(genre))
    {
        book.set_config("genre", &genre)?;
    }
    if let Some(effort) = request
        .effort
        .filter(|effort| *effort != book.config().effort)
    {
        book.set_config("effort", &effort.to_string())?;
    }
    let mut notes = request.style.apply(book)?;
    let (title, target) = (&book.state().novel.title, book.state().target());
    if request.title.is_some_and(|asked| asked.trim() != title) {
        notes.push(format!("The book keeps its title, \"{title}\"."));
    }
    if let Some(asked) = request.target.filter(|asked| *asked != target) {
        let command = Command::StateSetTarget(asked);
        notes.push(format!(
            "The book keeps its target of {target} words; `{command}` changes it."
        ));
    }
    Ok(notes)
}
