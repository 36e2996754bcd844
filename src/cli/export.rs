//! `novel compile --format`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use crate::book::{self, Book, Project, compiled, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Cap, Files, Output};
use crate::formats::{Cover, Division, Edition, Stored, write};
use crate::text::{self, grouped};

/// A folder of its own, so that an export never lands on the file that was imported.
const FOLDER: &str = "exports";
const COVER: Cap = Cap {
    mebibytes: 64,
    of: "a cover",
};

#[derive(clap::Args)]
#[group(id = "export")]
pub struct Args {
    /// Export the book instead of writing compiled.md
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Where to write the export [default: exports/SLUG.FORMAT]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// A JPEG or PNG cover for EPUB and HTML [default: `cover` in config.toml]
    #[arg(long, value_name = "PATH")]
    cover: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// An EPUB 3 e-book
    Epub,
    /// Standard manuscript format, for an agent or an editor
    Docx,
    /// One web page that prints as a book
    Html,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Epub => "epub",
            Self::Docx => "docx",
            Self::Html => "html",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }
}

impl Args {
    /// The format that is asked for, by name or by the output's extension.
    pub fn format(&self) -> Result<Option<Format>> {
        let format = self.format.or(self.output.as_deref().and_then(Format::of));
        if format.is_none() && (self.output.is_some() || self.cover.is_some()) {
            return Err(Error::usage(
                "an export needs a format",
                "Add --format epub, docx or html.",
            ));
        }
        Ok(format)
    }
}

pub fn run(args: &Args, format: Format, session: &Session) -> Result<Outcome> {
    let (edition, slug, missing) = session.project().read(|book| {
        let mut edition = edition(book)?;
        if format != Format::Docx {
            edition.cover = cover(book, &session.project().files(), args.cover.as_deref())?;
        }
        let missing = book::chapters_where(book, |number| Ok(!book.draft(number)?.has_prose()))?;
        Ok((edition, text::slug(&book.state().novel.slug), missing))
    })?;
    let bytes = match format {
        Format::Epub => write::epub::write(&edition)?,
        Format::Docx => write::docx::write(&edition)?,
        Format::Html => write::html::write(&edition),
    };
    let name = format!("{slug}.{}", format.extension());
    let path = match &args.output {
        Some(path) => session.project().files().file_or_inside(path, &name),
        None => Path::new(FOLDER).join(name),
    };
    save(&session.root, &path, &bytes, format)?;

    let path = path.display().to_string();
    let chapters = edition
        .sections
        .iter()
        .filter(|s| s.division == Division::Chapter)
        .count();
    let notes = [
        (!missing.is_empty())
            .then(|| format!("Left out {}: no prose yet.", book::chapter_list(&missing))),
        edition
            .author
            .is_none()
            .then(|| "No author is named; set `author` in working/config.toml.".to_owned()),
    ];
    let result = json!({
        "compiled": path, "chapters": chapters, "bytes": bytes.len(),
        "format": format, "words": edition.words, "missing": missing,
    });
    Ok(Outcome::success(result)
        .message(format!(
            "Exported {} words to {path}.",
            grouped(edition.words as u64)
        ))
        .messages(notes.into_iter().flatten()))
}

/// Writes the book as an EPUB with no cover.
pub fn epub(project: &Project, path: &Path) -> Result<()> {
    project
        .files()
        .write(path, write::epub::write(&project.read(edition)?)?)
}

fn edition(book: &Book) -> Result<Edition> {
    compiled::require_manifest(book)?;
    let (novel, config) = (&book.state().novel, book.config());
    let created = novel.created_at.parse().unwrap_or_default();
    let mut edition = Edition::new(
        &novel.title,
        config.author.as_deref(),
        config.language(),
        created,
    );
    let chapters = book.state().chapters.iter();
    let chapters =
        chapters.map(|entry| Ok((entry, book.draft(entry.number)?, book.meta(entry.number)?)));
    let chapters = chapters.collect::<Result<Vec<_>>>()?;
    let stored = chapters.iter().map(|(entry, draft, meta)| Stored {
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

fn cover(book: &Book, files: &Files, given: Option<&Path>) -> Result<Option<Cover>> {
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
    Cover::new(bytes).map(Some).map_err(|error| error.at(path))
}

fn save(root: &Path, path: &Path, bytes: &[u8], format: Format) -> Result<()> {
    let export = Output {
        name: "an export",
        may_lie_in_book: true,
        may_replace: &|path| Format::of(path) == Some(format),
        refusal: ErrorKind::Refused,
        hint: &format!("Give --output a name that ends in .{}.", format.extension()),
    };
    export.write(root, path, bytes)
}
