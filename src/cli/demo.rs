//! `novel demo`

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::console::Console;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use super::{export, report};
use crate::book::waivers::ListedWaiver;
use crate::book::{Book, Config, NewBook, Project, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::progress::done::{done, listed_waivers};
use crate::provider::{Catalogue, Environment, Spec};
use crate::references;
use crate::run::{Caps, Choices, Models, Run, Stop};
use crate::task::{BookOptions, Job};
use crate::text::grouped;

const NOTICE: &str = "This is a replay of a model-written book. No model was called: its recorded replies \
                      and decisions went through the real engine, and every check was made again.";
const START: Command = Command::RunWithBoth;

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

#[derive(Serialize)]
struct Demo {
    replay: bool,
    dir: String,
    title: String,
    words: usize,
    chapters: usize,
    tasks_run: usize,
    waivers: Vec<ListedWaiver>,
    epub: String,
    report: String,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let root = session.root.join(&args.dir);
    let project = Project::open(&root);
    begin(&project, &root, &args.dir)?;
    session.progress(NOTICE);
    let tasks_run = replay(&project)?;

    let (epub, report) = (args.dir.join("book.epub"), args.dir.join("report.html"));
    let demo = project.read(|book| {
        if let Some((clause, unmet)) = done(book, true)?.unmet().next() {
            let message = format!("the demo does not meet {clause}: {}", unmet.reason);
            return Err(Error::bug(message));
        }
        Ok(Demo {
            replay: true,
            dir: args.dir.display().to_string(),
            title: book.state().novel.title.clone(),
            words: book.words()?,
            chapters: book.state().chapters.len(),
            tasks_run,
            waivers: listed_waivers(book)?,
            epub: epub.display().to_string(),
            report: report.display().to_string(),
        })
    })?;
    export::epub(&project, &session.root.join(epub))?;
    report::write(&project, &session.root, &report)?;

    Ok(Outcome::success(&demo)
        .message(NOTICE)
        .message(demo.summary())
        .message(format!("To start your own, in an empty folder: {START}"))
        .view(move |page| demo.show(page)))
}

impl Demo {
    fn summary(&self) -> String {
        format!(
            "{}: {} words in {} chapters, from {} replies.",
            self.title,
            grouped(self.words as u64),
            self.chapters,
            self.tasks_run
        )
    }

    fn show(self, page: &mut Page) {
        page.heading(self.summary());
        page.paragraph(0, Tone::Faint.on(NOTICE));
        page.gap();
        page.spans([
            mark(true),
            format!(" `{}` holds.", Command::DoneStrict).into(),
        ]);
        for ListedWaiver { kind, id, why } in self.waivers {
            page.paragraph(2, Tone::Warn.on(format!("Waived, {kind} {id}: {why}")));
        }
        page.gap();
        let files = [
            ("The book", self.epub),
            ("The report", self.report),
            ("Every plan and critique", format!("{}/working", self.dir)),
        ];
        page.table(
            &["", ""],
            files.map(|(what, path)| vec![what.into(), Tone::Accent.on(path)]),
        );
        page.heading("To start your own, in an empty folder");
        page.command(&START);
        page.command(&Command::Import);
    }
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
    let models = Models::choose(
        &Catalogue::load(Environment::default())?,
        &choices,
        &Config::default(),
    )?;
    let report = Console::watch(|console| {
        let run = Run {
            project,
            models: &models,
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
