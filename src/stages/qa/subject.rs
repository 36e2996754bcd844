//! What QA is asked to judge, and its text as the judges read it.

use std::fmt;

use super::Case;
use super::measure::is_placeholder;
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::task::Subject;
use crate::text::{self, Fingerprint};

#[derive(Clone, Debug, Default)]
pub struct Work {
    /// Without private notes.
    pub text: String,
    pub fingerprint: Fingerprint,
    /// What is empty, or only a placeholder.
    pub unwritten: Vec<String>,
}

impl Subject {
    pub fn chapters(&self, book: &Book) -> Vec<u32> {
        match self {
            Self::Book => book.state().numbers().collect(),
            Self::Chapter(number) => vec![*number],
            Self::File(_) => Vec::new(),
        }
    }

    pub fn chapter(&self) -> Option<u32> {
        match self {
            Self::Chapter(number) => Some(*number),
            Self::Book | Self::File(_) => None,
        }
    }

    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(name) => Some(name),
            Self::Book | Self::Chapter(_) => None,
        }
    }

    pub(super) fn record(&self) -> String {
        match self {
            Self::Book => ".novel/qa/book.json".to_owned(),
            Self::Chapter(number) => layout::chapter_record(*number, "qa.json"),
            Self::File(name) => {
                format!(".novel/qa/files/{:016x}.json", Fingerprint::of(name).seed())
            }
        }
    }

    pub fn command(&self) -> Command {
        match self {
            Self::Book => Command::Qa,
            Self::Chapter(number) => Command::QaChapter(*number),
            Self::File(name) => Command::QaFile(name.into()),
        }
    }

    pub fn override_command(&self) -> Command {
        match self {
            Self::Book => Command::QaOverride,
            Self::Chapter(number) => Command::QaOverrideChapter(*number),
            Self::File(name) => Command::QaOverrideFile(name.into()),
        }
    }

    /// The hash of the present text.
    pub fn fingerprint(&self, book: &Book) -> Result<Fingerprint> {
        if let Self::File(_) = self {
            return Ok(Fingerprint::of_prose(&Case::of(book, self)?.setup.text));
        }
        let hashes = self
            .chapters(book)
            .into_iter()
            .map(|n| Ok(book.draft(n)?.fingerprint().to_string()));
        Ok(Fingerprint::of(&hashes.collect::<Result<String>>()?))
    }

    pub fn work(&self, book: &Book) -> Result<Work> {
        if let Self::File(name) = self {
            return Ok(Work::of_file(name, &Case::of(book, self)?.setup.text));
        }
        let mut work = Work {
            fingerprint: self.fingerprint(book)?,
            ..Work::default()
        };
        for number in self.chapters(book) {
            let draft = book.draft(number)?;
            let prose = text::without_notes(&draft.source);
            if is_placeholder(&prose, draft.words()) {
                work.unwritten.push(format!("chapter {number}"));
            }
            if !prose.trim_start().starts_with('#') {
                work.text += &format!("# Chapter {number}\n\n");
            }
            work.text += prose.trim();
            work.text += "\n\n";
        }
        if work.text.is_empty() {
            work.unwritten.push("the book has no chapters".to_owned());
        }
        Ok(work)
    }
}

impl Work {
    pub fn of_file(name: &str, source: &str) -> Self {
        let text = text::without_notes(source).into_owned();
        let empty = is_placeholder(&text, text::count_words(&text));
        Self {
            fingerprint: Fingerprint::of_prose(source),
            unwritten: Vec::from_iter(empty.then(|| name.to_owned())),
            text,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Book => f.write_str("the book"),
            Self::Chapter(number) => write!(f, "chapter {number}"),
            Self::File(name) => f.write_str(name),
        }
    }
}
