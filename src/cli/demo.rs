//! `novel demo`

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::console::Console;
use super::outcome::Outcome;
use super::page::{Tone, mark};
use super::session::Session;
use super::{export, report};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::plan::{BookOptions, Job};
use crate::progress::done::{done, excuses};
use crate::project::{Book, NewBook, Project, layout};
use crate::provider::{Catalogue, Environment, Spec};
use crate::references;
use crate::run::{Caps, Choices, Run, Staff, Stop};
use crate::text::grouped;

const NOTICE: &str = "This is a replay of a model-written book. No model was called: its recorded replies \
                      and decisions went through the real engine, and every check was made again.";
const START: &str = "novel run --premise \"…\" --provider anthropic:MODEL";

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the book
    #[arg(default_value = "novel-demo")]
    dir: PathBuf,
}

/// How the recorded book was started.
#[derive(Deserialize)]
struct Start {
    title: String,
    author: String,
    target_word_count: usize,
    premise: String,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let root = session.root.join(&args.dir);
    let project = Project::open(&root);
    begin(&project, &root, &args.dir)?;
    session.progress(NOTICE);
    let tasks = replay(&project)?;

    let (title, words, chapters, waivers) = project.read(|book| {
        if let Some((clause, unmet)) = done(book, true)?.unmet().next() {
            return Err(Error::bug(format!(
                "the demo does not meet {clause}: {}",
                unmet.reason
            )));
        }
        Ok((
            book.state().novel.title.clone(),
            book.words()?,
            book.state().chapters.len(),
            excuses(book)?,
        ))
    })?;
    let (epub, page) = (args.dir.join("book.epub"), args.dir.join("report.html"));
    export::epub(&project, &epub)?;
    report::write(&project, &session.root, &page)?;

    let [dir, epub, page] = [&args.dir, &epub, &page].map(|path| path.display().to_string());
    let summary = format!(
        "{title}: {} words in {chapters} chapters, from {tasks} replies.",
        grouped(words as u64)
    );
    let result = json!({
        "replay": true, "dir": dir, "title": title, "words": words, "chapters": chapters,
        "tasks_run": tasks, "waivers": waivers, "epub": epub, "report": page,
    });
    let messages = [
        NOTICE.to_owned(),
        summary.clone(),
        format!("To start your own, in an empty folder: {START}"),
    ];
    Ok(Outcome::success(result)
        .messages(messages)
        .view(move |view| {
            view.heading(summary);
            view.paragraph(0, Tone::Faint.on(NOTICE));
            view.gap();
            view.spans([mark(true), " `novel done --strict` holds.".into()]);
            for waiver in waivers {
                view.paragraph(
                    2,
                    Tone::Warn.on(format!(
                        "Waived, {} {}: {}",
                        waiver.kind, waiver.id, waiver.why
                    )),
                );
            }
            view.gap();
            let files = [
                ("The book", epub),
                ("The report", page),
                ("Every plan and critique", format!("{dir}/working")),
            ];
            view.table(
                &["", ""],
                files.map(|(what, path)| vec![what.into(), Tone::Accent.on(path)]),
            );
            view.heading("To start your own, in an empty folder");
            view.command(START);
            view.command("novel import my-draft.docx");
        }))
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
        let hint = "Name a new folder, as in `novel demo another-folder`.";
        return Err(
            Error::refused("this folder is not empty", hint).at(shown.display().to_string())
        );
    }
    fs_err::create_dir_all(root).map_err(|cause| Error::io(shown, &cause))?;
    let new = NewBook {
        premise: Some(start.premise),
        author: Some(start.author),
        title: start.title,
        target_word_count: start.target_word_count,
        ..NewBook::default()
    };
    project.create(new, |_| Ok(()))
}

/// Returns the number of replies that were replayed.
fn replay(project: &Project) -> Result<usize> {
    let recording = tempfile::tempdir().map_err(|cause| Error::io(std::env::temp_dir(), &cause))?;
    for (name, reply) in references::folder("demo/replies") {
        let path = recording.path().join(name);
        fs_err::write(&path, reply).map_err(|cause| Error::io(path, &cause))?;
    }
    let choices = Choices {
        provider: Some(Spec::Replay(recording.path().to_owned())),
        ..Choices::default()
    };
    let staff = Staff::hire(
        &Catalogue::load(Environment::default())?,
        &choices,
        &Config::default(),
    )?;
    let report = Console::watch(|console| {
        let run = Run {
            project,
            staff: &staff,
            caps: Caps::default(),
            max_tasks: None,
            jobs: 1,
            observer: console,
        };
        run.drive(Job::Book(BookOptions::default()))
    })?;
    match report.stop {
        Stop::Finished => Ok(report.tasks_run),
        _ => Err(Error::refused(
            "the replay stopped before the end",
            "Repeat the command to go on. If the book has been edited, name a new folder.",
        )),
    }
}
