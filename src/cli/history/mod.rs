//! `novel history`: every version of every file, who wrote it, and the way back to it.

mod diff;

use clap::Subcommand;
use serde::Serialize;
use serde_json::json;

use super::outcome::Outcome;
use super::page::{Span, Tone};
use super::session::Session;
use crate::book::history::{self, Version};
use crate::book::{Author, Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, grouped};

#[derive(clap::Args)]
pub struct Args {
    /// List the versions of this file under working/, or of the draft of this chapter number
    file: Option<String>,

    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List the files that have a history, or the versions of one (the default)
    List {
        /// A file under working/, or a chapter's number for its draft
        file: Option<String>,
    },
    /// Print one version of a file
    Show(Choice),
    /// Compare two versions of a file
    Diff {
        /// A file under working/, or a chapter's number for its draft
        file: String,
        /// The older version [default: the one before the newer]
        from: Option<usize>,
        /// The newer version [default: the present one]
        to: Option<usize>,
    },
    /// Bring a version back; the present one stays in the history
    Restore(Choice),
}

#[derive(clap::Args)]
struct Choice {
    /// A file under working/, or a chapter's number for its draft
    file: String,
    /// The version's number, as `novel history FILE` lists it
    version: usize,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let project = session.project();
    let open = |book: &Book, file: &str| File::open(book, &path_of(file, session));
    match (&args.verb, &args.file) {
        (Some(_), Some(_)) => Err(Error::usage(
            "the file belongs after the verb",
            format!("See `{}`.", Command::HistoryHelp),
        )),
        (None, file) | (Some(Verb::List { file }), _) => project.read(|book| match file {
            Some(file) => list_versions(book, open(book, file)?),
            None => list_files(book),
        }),
        (Some(Verb::Show(choice)), _) => {
            project.read(|book| show(book, &open(book, &choice.file)?, choice.version))
        }
        (Some(Verb::Diff { file, from, to }), _) => {
            project.read(|book| diff::run(book, &open(book, file)?, *from, *to))
        }
        (Some(Verb::Restore(choice)), _) => {
            project.change(|book| restore(book, &open(book, &choice.file)?, choice.version))
        }
    }
}

/// Takes a path as a shell completes it, as messages show it, or as a chapter's number.
fn path_of(file: &str, session: &Session) -> String {
    if let Ok(number) = file.parse() {
        return layout::draft(number);
    }
    let relative = std::path::Path::new(file).strip_prefix(&session.root).ok();
    let file = relative
        .and_then(|path| path.to_str())
        .unwrap_or(file)
        .replace(std::path::MAIN_SEPARATOR, "/");
    let file = file.trim_start_matches("./");
    file.strip_prefix("working/").unwrap_or(file).to_owned()
}

struct File {
    path: String,
    /// Never empty.
    versions: Vec<Version>,
}

impl File {
    fn open(book: &Book, path: &str) -> Result<Self> {
        let has_history = history::is_versioned(path) && !book.is_dir(path);
        let versions = if has_history {
            history::versions(book, path)?
        } else {
            Vec::new()
        };
        if versions.is_empty() {
            let message = format!("{} has no history", layout::shown(path));
            return Err(Error::input(
                message,
                format!("`{}` lists the files that have one.", Command::History),
            ));
        }
        Ok(Self {
            path: path.to_owned(),
            versions,
        })
    }

    fn version(&self, number: usize) -> Result<&Version> {
        self.versions
            .iter()
            .find(|version| version.version == number)
            .ok_or_else(|| {
                let message = format!("{} has no version {number}", layout::shown(&self.path));
                Error::input(
                    message,
                    format!("Give a number from 1 to {}.", self.versions.len()),
                )
            })
    }

    /// The text of a version; empty where the file was removed.
    fn text(&self, book: &Book, version: &Version) -> Result<String> {
        let bytes = history::content(book, &self.path, version)?.unwrap_or_default();
        text::decode(&bytes).map_err(|cause| {
            let message = format!("version {} is not text: {cause}", version.version);
            Error::input(
                message,
                "It can still be brought back with `novel history restore`.",
            )
            .at(layout::shown(&self.path))
        })
    }
}

fn list_files(book: &Book) -> Result<Outcome> {
    let files = history::all_versions(book)?;
    let latest = files
        .into_iter()
        .filter_map(|(path, mut versions)| Some((layout::shown(&path), versions.pop()?)));
    let latest: Vec<(String, Version)> = latest.collect();
    let entries = latest.iter().map(|(path, last)| {
        json!({"path": path, "versions": last.version, "who": last.who, "at": last.at, "removed": last.hash.is_none()})
    });
    let outcome = Outcome::success(json!({"files": entries.collect::<Vec<_>>()}));
    if latest.is_empty() {
        return Ok(outcome.message("novel has not written or replaced any text here yet."));
    }
    Ok(outcome.view(|page| {
        let rows = latest.into_iter().map(|(path, last)| {
            vec![
                path.into(),
                last.version.to_string().into(),
                who(&last),
                when(&last),
                remark(&last),
            ]
        });
        page.table(&["file", ">versions", "last by", "when (UTC)", ""], rows);
        page.gap();
        page.line("For the versions of one file, or of a chapter's draft by its number:");
        page.command(&Command::HistoryOf("FILE".into()));
    }))
}

fn list_versions(book: &Book, file: File) -> Result<Outcome> {
    #[derive(Serialize)]
    struct Listed {
        #[serde(flatten)]
        version: Version,
        /// `None` for a version that is not text, or not there.
        words: Option<usize>,
    }
    let listed = file.versions.iter().map(|version| Listed {
        words: version
            .hash
            .and(file.text(book, version).ok())
            .map(|text| text::count_words(&text)),
        version: version.clone(),
    });
    let listed: Vec<Listed> = listed.collect();
    let path = layout::shown(&file.path);
    Ok(
        Outcome::success(json!({"path": path, "versions": listed})).view(move |page| {
            page.heading(&path);
            let rows = listed.iter().map(|Listed { version, words }| {
                let words = words.map(|words| grouped(words as u64)).unwrap_or_default();
                vec![
                    version.version.to_string().into(),
                    who(version),
                    when(version),
                    words.into(),
                    remark(version),
                ]
            });
            page.table(&[">version", "by", "when (UTC)", ">words", ""], rows);
            if listed.len() > 1 {
                page.gap();
                page.line("To see what has changed since a version, or to bring it back:");
                page.command(&Command::HistoryDiff((&path).into(), listed.len() - 1));
                page.command(&Command::HistoryRestore((&path).into(), listed.len() - 1));
            }
        }),
    )
}

fn show(book: &Book, file: &File, number: usize) -> Result<Outcome> {
    let version = file.version(number)?;
    let text = file.text(book, version)?;
    let mut result = json!(version);
    (result["path"], result["text"]) = (layout::shown(&file.path).into(), text.as_str().into());
    Ok(Outcome::success(result).view(move |page| text.lines().for_each(|line| page.line(line))))
}

fn restore(book: &mut Book, file: &File, number: usize) -> Result<Outcome> {
    let path = layout::shown(&file.path);
    let changed = history::restore(book, &file.path, file.version(number)?)?;
    let undo = changed.then(|| Command::HistoryRestore((&path).into(), file.versions.len()));
    let outcome = Outcome::success(
        json!({"path": path, "restored": number, "changed": changed, "undo": undo}),
    );
    let strays = crate::book::manifest::unlisted_folders(book)?;
    let stray = (strays.iter()).find(|(_, folder)| file.path.starts_with(&format!("{folder}/")));
    let stray = stray.map(|(number, _)| {
        format!(
            "The book has no chapter {number} now; `{}` lists one more.",
            Command::ChapterAdd
        )
    });
    Ok(match undo {
        Some(undo) => outcome
            .message(format!("Restored version {number} of {path}."))
            .messages(stray)
            .message(format!("To undo: {undo}")),
        None => outcome.message(format!("{path} already matches version {number}.")),
    })
}

fn author_name(author: Author) -> String {
    match author {
        Author::Person => "a person".to_owned(),
        Author::Tool => "novel".to_owned(),
        Author::Model(role) => format!("the {role}"),
    }
}

fn who(version: &Version) -> Span {
    let tone = if version.who == Author::Person {
        Tone::Accent
    } else {
        Tone::Plain
    };
    tone.on(author_name(version.who))
}

fn when(version: &Version) -> Span {
    Tone::Faint.on(version.at.map_or("not yet recorded".to_owned(), |at| {
        at.strftime("%Y-%m-%d %H:%M").to_string()
    }))
}

fn remark(version: &Version) -> Span {
    match (&version.hash, &version.moved_from) {
        (None, _) => Tone::Warn.on("removed"),
        (_, Some(from)) => Tone::Faint.on(format!("moved from {from}")),
        _ => "".into(),
    }
}
