//! `novel history`: every version of every file, who wrote it, and the way back to it.

pub(super) mod diff;

use clap::Subcommand;
use jiff::Timestamp;

use super::input::EncodingArg;
use super::outcome::Outcome;
use super::page::{Span, Tone};
use super::session::Session;
use crate::book::Author;
use crate::book::history::{Version, Via};
use crate::book::versions::{self, FileList, ListedFile, ListedVersion, Restored, VersionList};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{grouped, shortened};

/// What is left of 80 columns beside the widest role and a date.
const NAME_COLUMNS: usize = 32;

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
    Show {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        input: EncodingArg,
    },
    /// Compare two versions of a file
    Diff {
        /// A file under working/, or a chapter's number for its draft
        file: String,
        /// The older version [default: the one before the newer]
        from: Option<usize>,
        /// The newer version [default: the present one]
        to: Option<usize>,
        #[command(flatten)]
        input: EncodingArg,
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
    Ok(match (&args.verb, &args.file) {
        (Some(_), Some(_)) => {
            let hint = format!("See `{}`.", Command::HistoryHelp);
            return Err(Error::usage("the file belongs after the verb", hint));
        }
        (None, file) | (Some(Verb::List { file }), _) => match file {
            Some(file) => list_versions(versions::list(project, file)?),
            None => list_files(versions::files(project)?),
        },
        (Some(Verb::Show { choice, input }), _) => {
            let encoding = input.encoding.unwrap_or_default();
            let shown = versions::show(project, &choice.file, choice.version, encoding)?;
            Outcome::success(&shown)
                .view(move |page| shown.text.lines().for_each(|line| page.line(line)))
        }
        (
            Some(Verb::Diff {
                file,
                from,
                to,
                input,
            }),
            _,
        ) => {
            let encoding = input.encoding.unwrap_or_default();
            diff::outcome(versions::compare(project, file, [*from, *to], encoding)?)
        }
        (Some(Verb::Restore(choice)), _) => {
            restored(versions::restore(project, &choice.file, choice.version)?)
        }
    })
}

fn list_files(list: FileList) -> Outcome {
    let outcome = Outcome::success(&list);
    if list.files.is_empty() {
        return outcome.message("novel has not written or replaced any text here yet.");
    }
    outcome.view(move |page| {
        let mut files = Vec::from_iter(
            list.files
                .iter()
                .map(|file| (file.path.rsplit_once('/').unwrap_or_default(), file)),
        );
        files.sort_by_key(|(path, _)| *path);
        let mut rows = Vec::new();
        for folder in files.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let ((name, _), _) = folder[0];
            rows.push(vec![
                Tone::Strong.on(shortened(&format!("{name}/"), NAME_COLUMNS)),
            ]);
            rows.extend(folder.iter().map(|((_, name), file)| file_row(name, file)));
        }
        page.table(&["file", ">versions", "last by", "on (UTC)"], rows);
        page.gap();
        page.line("For the versions of one file, or of a chapter's draft by its number:");
        page.command(&Command::HistoryOf("FILE".into()));
    })
}

fn file_row(name: &str, file: &ListedFile) -> Vec<Span> {
    let day = match file.at {
        _ if file.removed => Tone::Warn.on("removed"),
        Some(at) => Tone::Faint.on(at.strftime("%Y-%m-%d").to_string()),
        None => Tone::Faint.on("unknown"),
    };
    let name = format!("  {}", shortened(name, NAME_COLUMNS));
    vec![
        name.into(),
        file.versions.to_string().into(),
        who(file.who),
        day,
    ]
}

fn list_versions(list: VersionList) -> Outcome {
    Outcome::success(&list).view(move |page| {
        let VersionList { path, versions } = list;
        page.heading(&path);
        let rows = versions.iter().map(|ListedVersion { version, words }| {
            let words = words.map(|words| grouped(words as u64)).unwrap_or_default();
            vec![
                version.version.to_string().into(),
                who(version.who),
                when(version.at),
                words.into(),
                remark(version),
            ]
        });
        page.table(&[">version", "by", "when (UTC)", ">words", ""], rows);
        if versions.iter().any(|it| it.version.who == Author::Tool) {
            page.gap();
            page.line("“novel itself” marks a change that needed no model, such as a rename.");
        }
        if versions
            .last()
            .is_some_and(|last| last.version.at.is_none())
        {
            page.gap();
            page.line(
                "Your last edit is not yet recorded, and would be lost if you typed over it. The \
                 next command that changes the book records it. To keep it now:",
            );
            page.command(&Command::Snapshot);
        }
        if versions.len() > 1 {
            page.gap();
            page.line("To see what has changed since a version, or to bring it back:");
            page.command(&Command::HistoryDiff((&path).into(), versions.len() - 1));
            page.command(&Command::HistoryRestore((&path).into(), versions.len() - 1));
        }
    })
}

fn restored(done: Restored) -> Outcome {
    let (outcome, path, number) = (Outcome::success(&done), done.path, done.restored);
    let Some(undo) = done.undo else {
        return outcome.message(format!("{path} already matches version {number}."));
    };
    let add = Command::ChapterAdd;
    let unlisted =
        |number| format!("The book has no chapter {number} now; `{add}` lists one more.");
    outcome
        .message(format!("Restored version {number} of {path}."))
        .messages(done.unlisted.map(unlisted))
        .message(format!("To undo: {undo}"))
}

fn author_name(author: Author) -> String {
    match author {
        Author::Person => "a person".to_owned(),
        Author::Tool => "novel itself".to_owned(),
        Author::Model(role) => format!("the {role}"),
    }
}

fn who(author: Author) -> Span {
    match author {
        Author::Person => Tone::Accent.on(author_name(author)),
        _ => author_name(author).into(),
    }
}

fn when(at: Option<Timestamp>) -> Span {
    let time = at.map(|at| at.strftime("%Y-%m-%d %H:%M").to_string());
    Tone::Faint.on(time.as_deref().unwrap_or("not yet recorded"))
}

fn remark(version: &Version) -> Span {
    match (&version.hash, &version.moved_from) {
        (None, _) => Tone::Warn.on("removed"),
        (_, Some(from)) => {
            let folder = from.split('/').find(|name| name.starts_with("chapter-"));
            Tone::Faint.on(folder.map_or("moved".to_owned(), |name| format!("from {name}")))
        }
        _ => match &version.via {
            Some(Via::Rename) => Tone::Faint.on("a rename"),
            Some(Via::Snapshot(name)) => {
                Tone::Faint.on(format!("restored from “{}”", shortened(name, 16)))
            }
            None => "".into(),
        },
    }
}
