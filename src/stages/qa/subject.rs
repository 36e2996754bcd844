//! What QA is asked to judge, and its text as the judges read it.

use super::measure::is_placeholder;
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::task::Subject;
use crate::text::{self, Fingerprint};

#[derive(Clone, Debug, Default)]
pub struct SubjectText {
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

    /// One piece of a collection, as `songs.md#2`.
    pub fn piece(collection: &str, id: &str) -> Self {
        Self::File(format!("{collection}#{id}"))
    }

    /// The collection's name and the piece's id, if it is named as a piece is.
    pub fn as_piece(&self) -> Option<(&str, &str)> {
        let is_id = |id: &str| id.split('.').all(|number| number.parse::<u32>().is_ok());
        self.file()?.rsplit_once('#').filter(|(_, id)| is_id(id))
    }

    pub(super) fn record_path(&self) -> String {
        match self {
            Self::Book => ".novel/qa/book.json".to_owned(),
            Self::Chapter(number) => layout::chapter_record(*number, "qa.json"),
            Self::File(name) => {
                format!(".novel/qa/files/{:016x}.json", Fingerprint::of(name).seed())
            }
        }
    }

    /// The name by which decisions and resolutions know it.
    pub fn decision_name(&self) -> String {
        match self {
            Self::Book => String::new(),
            Self::Chapter(number) => number.to_string(),
            Self::File(name) => format!("file:{name}"),
        }
    }

    pub fn from_decision_name(name: &str) -> Self {
        match name.strip_prefix("file:") {
            Some(file) => Self::File(file.to_owned()),
            None => name.parse().map_or(Self::Book, Self::Chapter),
        }
    }

    pub fn command(&self) -> Command {
        match self {
            Self::Book => Command::Qa,
            Self::Chapter(number) => Command::QaChapter(*number),
            Self::File(name) => {
                Command::QaFile(self.as_piece().map_or(&**name, |(whole, _)| whole).into())
            }
        }
    }

    pub fn override_command(&self) -> Command {
        match self {
            Self::Book => Command::QaOverride,
            Self::Chapter(number) => Command::QaOverrideChapter(*number),
            Self::File(name) => Command::QaOverrideFile(name.into()),
        }
    }
}

/// The hash of these chapters' prose.
pub fn fingerprint(book: &Book, chapters: &[u32]) -> Result<Fingerprint> {
    let hash = |number: &u32| Ok(book.draft(*number)?.fingerprint().to_string());
    let hashes: Result<String> = chapters.iter().map(hash).collect();
    Ok(Fingerprint::of(&hashes?))
}

impl SubjectText {
    pub fn of_chapters(book: &Book, chapters: &[u32]) -> Result<Self> {
        let mut work = Self {
            fingerprint: fingerprint(book, chapters)?,
            ..Self::default()
        };
        for &number in chapters {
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
