//! The demo: a recorded book, replayed through the real engine.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Config, Effort, NewBook, Project, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::formats::write::Format;
use crate::provider::{Environment, ProviderConfig, Spec};
use crate::references;
use crate::run::{Caps, Choices, Models, Observer, Run, RunStatus};
use crate::stages::revision::edit_log::{EditCounts, EditLog};
use crate::task::{BookOptions, Job};

/// How the recorded book was started.
#[derive(Deserialize)]
struct Start {
    title: String,
    author: String,
    genre: String,
    effort: Effort,
    target_word_count: usize,
    premise: String,
}

#[derive(Serialize)]
pub struct Demo {
    pub replay: bool,
    pub dir: String,
    pub title: String,
    pub words: usize,
    pub chapters: usize,
    pub tasks_run: usize,
    /// What became of the edits that its readers asked for.
    pub edits: EditCounts,
    pub waivers: Vec<ListedWaiver>,
    pub epub: String,
    pub report: String,
}

/// Makes the book in `dir`, with its EPUB and its report. `begun` is told once the folder is ours.
pub fn run(
    files: &Files,
    dir: &Path,
    observer: &dyn Observer,
    begun: impl FnOnce(),
) -> Result<Demo> {
    let root = files.locate(dir);
    let project = Project::open(&root);
    begin(&project, &root, dir)?;
    begun();
    let tasks_run = replay(&project, observer)?;
    let done = project.done(true)?;
    if let Some(reason) = done.reasons().first() {
        return Err(Error::bug(format!("the demo does not meet {reason}")));
    }
    let epub = project.export(Format::Epub, "book.epub")?;
    let report = project.write_report(None)?.report;
    Ok(Demo {
        replay: true,
        dir: dir.display().to_string(),
        title: done.title,
        words: epub.words,
        chapters: epub.chapters,
        tasks_run,
        edits: project.read(edits)?,
        waivers: done.waivers,
        epub: dir.join(epub.path).display().to_string(),
        report: dir.join(report).display().to_string(),
    })
}

fn edits(book: &Book) -> Result<EditCounts> {
    let logs = book
        .state()
        .numbers()
        .map(|number| EditLog::of(book, number));
    let logs = logs.collect::<Result<Vec<_>>>()?;
    Ok(EditCounts::of(logs.iter().flat_map(|log| &log.revisions)))
}

/// Starts the book, unless an earlier demo did. Any other use of the folder is left alone.
fn begin(project: &Project, root: &Path, shown: &Path) -> Result<()> {
    let start =
        references::text("demo/start.toml").and_then(|text| toml::from_str::<Start>(text).ok());
    let start = start.ok_or_else(|| Error::bug("the demo has no start"))?;
    let is_demo = |book: &Book| {
        Ok(book
            .text(layout::SEED)?
            .is_some_and(|seed| seed.trim() == start.premise.trim()))
    };
    if project.exists() && project.read(is_demo)? {
        return Ok(());
    }
    if fs_err::read_dir(root).is_ok_and(|mut entries| entries.next().is_some()) {
        let hint = format!("Name a new folder, as in `{}`.", Command::DemoElsewhere);
        return Err(
            Error::refused("this folder is not empty", hint).at(shown.display().to_string())
        );
    }
    let new = NewBook {
        premise: Some(start.premise),
        author: Some(start.author),
        title: start.title,
        genre: Some(start.genre),
        effort: start.effort,
        target_word_count: start.target_word_count,
        ..NewBook::default()
    };
    project.start(new)
}

/// Returns the number of replies that were replayed.
fn replay(project: &Project, observer: &dyn Observer) -> Result<usize> {
    let recording = tempfile::tempdir().map_err(|cause| Error::io(std::env::temp_dir(), &cause))?;
    for (name, reply) in references::folder("demo/replies") {
        let path = recording.path().join(name);
        fs_err::write(&path, reply).map_err(|cause| Error::io(path, &cause))?;
    }
    let choices = Choices {
        provider: Some(Spec::Replay(recording.path().to_owned())),
        ..Choices::default()
    };
    let models = Models::choose(
        &ProviderConfig::load(Environment::default())?,
        &choices,
        &Config::default(),
    )?;

    let run = Run {
        project,
        models: &models,
        caps: Caps::default(),
        max_tasks: None,
        jobs: 1,
        observer,
    };
    let report = run.drive(Job::Book(BookOptions::default()))?;
    match report.status {
        RunStatus::Finished => Ok(report.tasks_run),
        _ => Err(Error::refused(
            "the replay stopped before the end",
            "Repeat the command to go on. If the book has been edited, name a new folder.",
        )),
    }
}
