//! Exporting a book as one file.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::book::{Book, Project, chapter_list, chapters_where, compiled, conflicts, layout};
use crate::chapters::margin::{self, Margin};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Cap, Files, Output, ends_in};
use crate::formats::write::Format;
use crate::formats::{Division, Edition, Picture, Stored};
use crate::text;

/// A folder of its own, so that an export never lands on the file that was imported.
const FOLDER: &str = "exports";

const PICTURE_ENDINGS: [&str; 4] = ["jpg", "jpeg", "png", "gif"];

const COVER: Cap = Cap {
    mebibytes: 64,
    of: "a cover",
};

/// What an export wrote. It serialises as the result of `novel compile --format`.
#[derive(Debug, Serialize)]
pub struct Exported {
    /// The file, from the project's folder.
    #[serde(rename = "compiled")]
    pub path: PathBuf,
    pub(crate) chapters: usize,
    pub(crate) bytes: usize,
    pub(crate) format: Format,
    /// The words of its chapters.
    pub words: usize,
    pub(crate) missing: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) missing_pictures: Vec<String>,
    /// What a copy with notes holds.
    #[serde(flatten)]
    pub(crate) margin: Option<Margin>,
    /// What the author should know, such as the chapters that have no prose yet.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Project {
    /// Writes the book to `path`, which may be a folder. A file of another kind is not replaced.
    pub fn export(&self, format: Format, path: impl AsRef<Path>) -> Result<Exported> {
        self.export_with(format, Some(path.as_ref()), None)
    }

    /// `image` takes the place of the book's own cover.
    pub(crate) fn export_with(
        &self,
        format: Format,
        path: Option<&Path>,
        image: Option<&Path>,
    ) -> Result<Exported> {
        let files = self.files();
        let export = self.read(|book| {
            let mut export = Export::of(book, Punctuation::Typeset)?;
            if format.has_cover() {
                export.edition.cover = cover(book, &files, image)?;
            }
            Ok(export)
        })?;
        export.write(&files, format, path)
    }

    /// A Word file with every note as a comment and every suggestion as a tracked change. The book
    /// records what went out, so that it can read the answers when the file comes back.
    pub(crate) fn export_with_notes(&self, path: Option<&Path>) -> Result<Exported> {
        self.change(|book| {
            let mut export = Export::of(book, Punctuation::AsTyped)?;
            export.margin = Some(margin::mark(book, &mut export.edition)?);
            export.stem.push_str("-notes");
            export.write(&self.files(), Format::Docx, path)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Punctuation {
    Typeset,
    AsTyped,
}

/// A book that is ready to be written out.
pub(super) struct Export {
    pub edition: Edition,
    /// The file's name, without its ending.
    stem: String,
    missing: Vec<u32>,
    missing_pictures: Vec<String>,
    margin: Option<Margin>,
}

impl Export {
    pub fn of(book: &Book, punctuation: Punctuation) -> Result<Self> {
        let mut edition = edition(book, punctuation)?;
        Ok(Self {
            missing_pictures: edition
                .load_pictures(|chapter, target| picture(book, chapter, target))?,
            edition,
            stem: text::slug(&book.state().novel.slug),
            missing: chapters_where(book, |number| Ok(!book.draft(number)?.has_prose()))?,
            margin: None,
        })
    }

    fn write(self, files: &Files, format: Format, path: Option<&Path>) -> Result<Exported> {
        let Self {
            edition,
            stem,
            missing,
            missing_pictures,
            margin,
        } = self;
        let (bytes, name) = (format.write(&edition)?, format!("{stem}.{format}"));
        let path = match path {
            Some(path) => files.file_or_inside(path, &name),
            None => Path::new(FOLDER).join(name),
        };
        let output = Output {
            name: "an export",
            may_lie_in_book: true,
            may_replace: &|path| Format::of(path) == Some(format),
            refusal: ErrorKind::Refused,
            hint: &format!("Give --output a name that ends in .{format}."),
        };
        output.write(&files.root, &path, &bytes)?;

        let mut notes = margin.as_ref().map(Margin::sentences).unwrap_or_default();
        if !missing.is_empty() {
            notes.push(format!(
                "Left out {}: no prose yet.",
                chapter_list(&missing)
            ));
        }
        notes.extend(missing_pictures_note(&missing_pictures));
        if edition.author.is_none() {
            notes.push("No author is named; set `author` in working/config.toml.".to_owned());
        }
        let sections = edition.sections.iter();
        Ok(Exported {
            // JSON cannot hold a name that is not Unicode.
            path: path.display().to_string().into(),
            chapters: sections.filter(|s| s.division == Division::Chapter).count(),
            bytes: bytes.len(),
            format,
            words: edition.words,
            missing,
            missing_pictures,
            margin,
            notes,
        })
    }
}

fn edition(book: &Book, punctuation: Punctuation) -> Result<Edition> {
    compiled::require_manifest(book)?;
    conflicts::refuse_markers(book)?;
    let (novel, config) = (&book.state().novel, book.config());
    let created = novel.created_at.parse().unwrap_or_default();
    let mut edition = Edition::new(
        &novel.title,
        config.author.as_deref(),
        config.language(),
        created,
    );
    if punctuation == Punctuation::AsTyped {
        edition.keep_punctuation();
    }
    let chapters = book.state().chapters.iter();
    let chapters =
        chapters.map(|entry| Ok((entry, book.draft(entry.number)?, book.meta(entry.number)?)));
    let chapters = chapters.collect::<Result<Vec<_>>>()?;
    let stored = chapters.iter().map(|(entry, draft, meta)| Stored {
        number: entry.number,
        draft: &draft.source,
        title: &entry.title,
        label: meta.label.as_deref(),
        part: meta.part.as_deref(),
        imported: meta.imported,
    });
    edition.add_matter(
        Division::Front,
        &book.text(layout::FRONT_MATTER)?.unwrap_or_default(),
    );
    edition.add_chapters(&stored.collect::<Vec<_>>());
    edition.add_matter(
        Division::Back,
        &book.text(layout::BACK_MATTER)?.unwrap_or_default(),
    );
    if edition.words == 0 {
        return Err(Error::refused(
            "no chapter has any prose yet",
            format!("Draft one with `{}`, then export.", Command::Next),
        ));
    }
    Ok(edition)
}

fn cover(book: &Book, files: &Files, given: Option<&Path>) -> Result<Option<Picture>> {
    let (bytes, path) = match (given, &book.config().cover) {
        (Some(path), _) => (files.bytes(path, COVER)?, path.display().to_string()),
        (None, Some(name)) => {
            let name = name.strip_prefix("working/").unwrap_or(name);
            let bytes = book.bytes(name)?.ok_or_else(|| {
                let hint = "Put the image there, or correct `cover` in working/config.toml.";
                Error::state("the cover is missing", hint).at(layout::shown(name))
            })?;
            (bytes.to_vec(), layout::shown(name))
        }
        (None, None) => return Ok(None),
    };
    let refusal = || {
        Error::input(
            "the cover is not a JPEG or PNG image",
            "Save it as JPEG or PNG.",
        )
    };
    let cover = Picture::new(&bytes).filter(|cover| cover.extension != "gif");
    cover.map(Some).ok_or_else(|| refusal().at(path))
}

/// The picture that a link names from its draft's folder, or else the one of that name in the book's
/// folder of pictures. Nothing outside `working/` is looked at.
fn picture(book: &Book, chapter: Option<u32>, target: &str) -> Result<Option<Picture>> {
    let folder = chapter.map_or(layout::MANUSCRIPT.to_owned(), layout::chapter_dir);
    let name = target.rsplit('/').next().unwrap_or(target);
    let places = followed(&folder, target)
        .into_iter()
        .chain([layout::picture(name)]);
    let may_be_file = |path: &String| {
        layout::is_inside(path)
            && !target.contains(':')
            && ends_in(Path::new(path), &PICTURE_ENDINGS)
    };
    for path in places.filter(may_be_file) {
        if let Some(bytes) = book.bytes(&path)? {
            return Ok(Picture::within_limit(&bytes));
        }
    }
    Ok(None)
}

/// The path that `link` leads to from `folder`, unless it climbs out of the book.
fn followed(folder: &str, link: &str) -> Option<String> {
    let mut steps = Vec::from_iter(folder.split('/'));
    for step in link.split('/') {
        match step {
            "." => {}
            ".." => steps.truncate(steps.len().checked_sub(1)?),
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

fn missing_pictures_note(targets: &[String]) -> Option<String> {
    let first = text::shortened(targets.first()?, 60);
    Some(format!(
        "Left out {}, starting with {first}. A picture must be a JPEG, PNG or GIF of at most {} MiB in {}.",
        text::counted(targets.len() as u64, "picture"),
        Picture::MEBIBYTES,
        layout::shown(layout::PICTURES),
    ))
}
