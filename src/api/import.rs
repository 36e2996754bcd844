//! Importing an author's manuscript.

use std::path::Path;

use regex::Regex;
use serde::Serialize;

use crate::book::{Book, NewBook, Project, chapter_list};
use crate::chapters::import::{self, ImportOverrides, Imported};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::formats::read::source::{self, ImportSource};
use crate::formats::{self, Conversion, Conversions, Manuscript, Picture, SplitMethod};
use crate::text::{Encoding, counted, grouped};

/// The result lists every piece of text that is not a chapter, and the notes name this many.
const MOST_KEPT_NAMED: usize = 20;

/// How to import. Whatever is `None` is taken from the manuscript.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Report what would be imported, and write nothing.
    pub dry_run: bool,
    /// The book's title.
    pub title: Option<String>,
    /// The name on the title page.
    pub author: Option<String>,
    /// The encoding of any text file that is not UTF-8.
    pub encoding: Encoding,
    pub(crate) language: Option<String>,
    pub(crate) genre: Option<String>,
    pub(crate) target: Option<usize>,
    pub(crate) split: Option<Regex>,
}

/// What an import found. It serialises as the result of `novel import`.
#[derive(Debug, Serialize)]
pub struct ImportReport {
    pub(crate) dry_run: bool,
    split_by: SplitMethod,
    #[serde(flatten)]
    pub(crate) imported: Imported,
    converted: Conversions,
    skipped: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(skip)]
    numbering_gaps: Vec<(u32, u32)>,
}

impl Project {
    /// Adds the chapters of a file or a folder to the book, and starts one if there is none. No
    /// model changes them unless their author allows it.
    pub fn import(&self, path: impl AsRef<Path>, options: &ImportOptions) -> Result<ImportReport> {
        let path = path.as_ref();
        let files = Files {
            encoding: options.encoding,
            ..self.files()
        };
        let ImportSource {
            mut document,
            skipped,
            warnings,
        } = source::read(&files, path)?;
        let left_out = std::mem::take(&mut document.left_out);
        let manuscript = formats::split(document, options.split.as_ref());
        check_split(&manuscript, options, path)?;

        let overrides = ImportOverrides {
            title: options.title.clone(),
            target: options.target,
            author: options.author.clone(),
            language: options.language.clone(),
            genre: options.genre.clone(),
        };
        let bring_in = |book: &mut Book| import::import(book, &manuscript, &overrides);
        let title = options.title.clone().or(manuscript.title.clone());
        let mut new = NewBook::default();
        new.title = (title.or_else(|| title_from(&files.locate(path)))).unwrap_or(new.title);
        let mut imported = match (self.is_taken(), options.dry_run) {
            (true, false) => self.change(bring_in),
            (true, true) => self.read(|book| bring_in(&mut book.clone())),
            (false, false) => self.create(new, bring_in),
            (false, true) => self.preview(new, bring_in),
        }?;
        imported.warnings.extend(warnings);
        Ok(ImportReport {
            dry_run: options.dry_run,
            split_by: manuscript.method,
            imported,
            converted: manuscript.conversions.clone(),
            skipped,
            left_out,
            numbering_gaps: manuscript.numbering_gaps(),
        })
    }
}

pub(super) fn check_split(
    manuscript: &Manuscript,
    options: &ImportOptions,
    path: &Path,
) -> Result<()> {
    let refuse = |message, hint| Err(Error::input(message, hint).at(path.display().to_string()));
    if manuscript.method == SplitMethod::Nothing && options.split.is_some() {
        return refuse(
            "--split matches no paragraph",
            "Try another pattern with --dry-run, or leave --split out.",
        );
    }
    if !manuscript.has_prose() {
        return refuse(
            "there is no chapter with prose in it",
            "Check that this is the manuscript, or say where its chapters start with --split REGEX.",
        );
    }
    Ok(())
}

/// A working title from the name of the file or folder.
fn title_from(path: &Path) -> Option<String> {
    let name = path.file_stem()?.to_string_lossy().replace(['_', '-'], " ");
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

impl ImportReport {
    /// How many chapters there were.
    pub fn chapters(&self) -> usize {
        self.imported.chapters.len()
    }

    /// The words in those chapters.
    pub fn words(&self) -> usize {
        self.imported.words
    }

    /// What the author should check, such as text that was not taken for a chapter.
    pub fn notes(&self) -> Vec<String> {
        [self.details(), self.imported.warnings.clone()].concat()
    }

    /// The notes that are not warnings.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut notes = vec![self.imported.word_counts.summary()];
        if self.split_by == SplitMethod::Nothing {
            notes.push(format!(
                "No chapter headings were found. To cut it, use --split REGEX or `{}`.",
                Command::ChapterSplitAny
            ));
        }
        notes.extend(self.numbering_gaps.iter().take(5).map(|(from, to)| {
            format!("The headings go from {from} to {to}; check that no chapter was missed.")
        }));
        let kept = &self.imported.kept;
        notes.extend(kept.iter().take(MOST_KEPT_NAMED).map(|kept| {
            format!(
                "Not a chapter, and kept in {}: {} ({}).",
                kept.path,
                kept.name,
                counted(kept.words as u64, "word")
            )
        }));
        if kept.len() > MOST_KEPT_NAMED {
            let more = counted((kept.len() - MOST_KEPT_NAMED) as u64, "more piece");
            notes.push(format!("Also kept in those files: {more}."));
        }
        let converted = self.converted.0.iter();
        notes.extend(converted.map(|(kind, count)| conversion_note(*kind, *count as u64)));
        if !self.skipped.is_empty() {
            let names = self.skipped[..self.skipped.len().min(5)].join(", ");
            notes.push(format!(
                "Skipped {} of other kinds: {names}.",
                counted(self.skipped.len() as u64, "file")
            ));
        }
        if !self.left_out.is_empty() {
            notes.push(format!("Not imported: {}.", self.left_out.join("; ")));
        }
        if !self.imported.to_draft.is_empty() {
            let target = grouped(self.imported.target_word_count as u64);
            notes.push(format!(
                "Still to draft, for a book of {target} words: {}.",
                chapter_list(&self.imported.to_draft)
            ));
        }
        notes
    }
}

fn conversion_note(conversion: Conversion, count: u64) -> String {
    match conversion {
        Conversion::TrackedChanges => format!("Accepted {}.", counted(count, "tracked change")),
        Conversion::Comments => format!("Kept {} as private notes.", counted(count, "comment")),
        Conversion::Footnotes => format!("Kept {}.", counted(count, "footnote")),
        Conversion::Tables => format!("Read {} cell by cell.", counted(count, "table")),
        Conversion::TextBoxes => "Moved the words of text boxes into the text.".to_owned(),
        Conversion::StruckOut => format!(
            "Kept {} as private notes.",
            counted(count, "struck-out passage")
        ),
        Conversion::Pictures => format!("Kept {}.", counted(count, "picture")),
        Conversion::PicturesLeftOut => format!(
            "Left out {}. To be kept, one must be a JPEG, PNG or GIF of at most {} MiB, in the manuscript or its folder.",
            counted(count, "picture"),
            Picture::MEBIBYTES
        ),
    }
}
