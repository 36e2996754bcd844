//! Writes a book with a provider of its own, and exports it.
//!
//!     cargo run --example own_provider -- references/demo my-book
//!
//! This provider answers from a folder of files, so that the example needs no key. To use a
//! model, send `request.prompt()` to it in `complete`, and return what it says.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use novel::{
    Caller, Effort, Failure, Format, NewBook, Project, Provider, Reply, Request, RunOptions,
};

/// Finds each reply in a file that bears the request's name.
struct Folder(PathBuf);

impl Provider for Folder {
    fn complete(&self, request: &Request, _: &dyn Caller) -> Result<Reply, Failure> {
        let path = self.0.join(format!("{}.txt", request.name));
        match std::fs::read_to_string(&path) {
            Ok(text) => Ok(Reply::complete(text)),
            Err(cause) => Err(Failure::new(format!("{}: {cause}", path.display()))),
        }
    }
}

#[derive(serde::Deserialize)]
struct Start {
    title: String,
    premise: String,
    genre: Option<String>,
    #[serde(default)]
    effort: Effort,
    target_word_count: usize,
}

/// Goes on from wherever an earlier call stopped. Returns the number of words exported.
pub fn write_book(source: &Path, folder: &Path) -> anyhow::Result<usize> {
    let project = Project::open(folder);
    if !project.exists() {
        let start: Start = toml::from_str(&std::fs::read_to_string(source.join("start.toml"))?)?;
        let mut new = NewBook::new(start.title, start.target_word_count);
        new.premise = Some(start.premise);
        new.genre = start.genre;
        new.effort = start.effort;
        project.start(new)?;
    }

    let report = project.run(Folder(source.join("replies")), &RunOptions::default())?;
    for decision in &report.decisions {
        println!("{} Try: {:?}", decision.reason, decision.commands());
    }
    let done = project.done(true)?;
    if !done.holds() {
        bail!("the book is not finished: {}", done.reasons().join("; "));
    }
    Ok(project.export(Format::Epub, "book.epub")?.words)
}

fn main() -> anyhow::Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (source, folder) = (paths.next().zip(paths.next())).context("give SOURCE and FOLDER")?;
    let words = write_book(&source, &folder)?;
    println!(
        "Wrote {words} words to {}.",
        folder.join("book.epub").display()
    );
    Ok(())
}
