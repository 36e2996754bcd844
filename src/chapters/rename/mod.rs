//! Gives a character or a place another name, in prose, plans and records, with no model.
//!
//! The story that was judged is the same, so every verdict is carried over to the new text.

mod names;
mod records;
mod renamer;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::Serialize;

pub use self::renamer::{Chosen, Doubtful, Passage};
use self::renamer::{Place, Renamer};
use super::refresh::{Changed, refresh};
use crate::book::renames::{self, Rename};
use crate::book::{Author, Book, Project, conflicts, history, layout, saved};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::files::ends_in;
use crate::progress::done::done;
use crate::{planner, stages};

/// What is kept as it was written, or is about other texts than this book.
const UNTOUCHED: [&str; 12] = [
    layout::LOG,
    layout::COMPILED,
    renames::RECORD,
    "prompts/",
    "qa/controls/",
    ".novel/calls/",
    ".novel/comparisons/",
    ".novel/history/",
    ".novel/qa/files/",
    ".novel/replies/",
    ".novel/tasks/",
    ".novel/unused/",
];
const PLANS: [&str; 8] = [
    layout::SEED,
    layout::PREMISE,
    layout::TREATMENT,
    "characters/",
    "world/",
    "plan/",
    "reader/",
    "voice-bank/",
];
/// A name in a dedication or a source may be a real person's.
const OUTSIDE_THE_STORY: [&str; 4] = [
    layout::FRONT_MATTER,
    layout::BACK_MATTER,
    layout::SET_ASIDE,
    "research/",
];

#[derive(Default)]
pub struct Request {
    pub old: String,
    pub new: String,
    pub dry_run: bool,
    /// The doubtful uses to change as well.
    pub chosen: Chosen,
    /// Go on although the new name is in use.
    pub force: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Renamed {
    pub old: String,
    pub new: String,
    pub dry_run: bool,
    /// The uses changed in the chapters, and in everything else.
    pub in_chapters: usize,
    pub elsewhere: usize,
    pub files: Vec<ChangedFile>,
    pub moved: Vec<MovedFile>,
    /// The first few changes to the chapters.
    pub examples: Vec<Passage>,
    /// What is left alone, numbered for the next `--also`.
    pub doubtful: Vec<Doubtful>,
    /// How often the chapters have the name as an ordinary word in lower case.
    pub ordinary_words: usize,
    pub warnings: Vec<String>,
    pub undo: Option<Command>,
}

#[derive(Debug, Serialize)]
pub struct ChangedFile {
    pub path: String,
    pub uses: usize,
}

#[derive(Debug, Serialize)]
pub struct MovedFile {
    pub from: String,
    pub to: String,
}

pub fn rename(project: &Project, request: &Request) -> Result<Renamed> {
    if request.dry_run {
        return project.read(|book| carry_out(&mut book.clone(), request));
    }
    project.change(|book| {
        let mut trial = book.clone();
        let purpose = format!("before {}", request.new);
        let undo = saved::before_change(&mut trial, &purpose)?;
        let mut renamed = carry_out(&mut trial, request)?;
        if renamed.in_chapters + renamed.elsewhere + renamed.moved.len() > 0 {
            // The numbers that are shown must be those that the next command will count.
            let rest = Renamer::new(names::changes(&trial, &renamed.old, &renamed.new)?);
            renamed.doubtful = rewrite(&mut trial.clone(), rest)?.doubtful;
            renamed.undo = Some(undo);
            *book = trial;
        }
        Ok(renamed)
    })
}

fn carry_out(book: &mut Book, request: &Request) -> Result<Renamed> {
    conflicts::refuse_markers(book)?;
    let [old, new] = names::checked(&request.old, &request.new)?;
    let changes = names::changes(book, &old, &new)?;
    let clash = names::clash(book, &old, &new)?;
    let is_idle = |book: &Book| planner::next(book).is_ok_and(|next| next.tasks.is_empty());
    let (was_idle, was_done) = (is_idle(book), done(book, true)?.holds());

    let pairs = Vec::from_iter(
        changes
            .iter()
            .filter(|it| it.doubt.is_none())
            .map(|it| Rename {
                old: it.old.clone(),
                new: it.new.clone(),
            }),
    );
    let mut renamer = Renamer::new(changes);
    renamer.chosen = request.chosen.clone();
    renamer.moves = names::moves(book, &pairs)?;
    let mut renamed = stages::qa::tasks::keeping_readings(book, |book| rewrite(book, renamer))?;
    if renamed.in_chapters + renamed.elsewhere + renamed.moved.len() + renamed.doubtful.len() == 0 {
        let hint = "Check the spelling. Give a name of several words in quote marks.";
        return Err(Error::refused(format!("the book has no \"{old}\""), hint));
    }
    match clash {
        Some(clash) if !request.force && !request.dry_run => {
            let hint = "Choose another name, or add --force if the two are meant to share it.";
            return Err(Error::refused(clash, hint));
        }
        Some(clash) if !request.force => {
            let warning = format!("The rename needs --force, because {clash}.");
            renamed.warnings.push(warning);
        }
        _ => {}
    }
    pairs
        .into_iter()
        .try_for_each(|pair| renames::add(book, pair))?;
    book.log(format!("Renamed \"{old}\" to \"{new}\"."));
    if !book.state().chapters.is_empty() {
        refresh(book, Changed::Names)?;
    }
    if was_idle {
        planner::settle(book)?;
    }
    // A longer name can take a book out of its length, and the linter knows some names.
    let lost = if was_done {
        done(book, true)?.reasons()
    } else {
        Vec::new()
    };
    let warning = |reason: &String| format!("With this name the book is not finished: {reason}");
    renamed.warnings.extend(lost.iter().map(warning));
    if was_idle && lost.is_empty() && !is_idle(book) {
        let next = Command::Next;
        (renamed.warnings).push(format!(
            "With this name there is work again; `{next}` shows it."
        ));
    }
    Ok(Renamed {
        old,
        new,
        dry_run: request.dry_run,
        ..renamed
    })
}

/// The files to go through: the chapters first, so that whatever quotes them can follow.
fn files(book: &Book) -> Result<Vec<(String, Place)>> {
    let drafts = Vec::from_iter(book.state().numbers().map(layout::draft));
    let mut files = Vec::from_iter(drafts.iter().map(|path| (path.clone(), Place::Chapter)));
    let is_in = |list: &[&str], path: &str| list.iter().any(|start| path.starts_with(start));
    let records = book
        .list(".novel")?
        .into_iter()
        .map(|name| format!(".novel/{name}"));
    for top in book
        .list("")?
        .into_iter()
        .filter(|name| !name.starts_with('.'))
        .chain(records)
    {
        if is_in(&UNTOUCHED, &format!("{top}/")) || top.contains("/.") {
            continue;
        }
        for path in book.files_under(&top, "")? {
            let is_text = ends_in(Path::new(&path), &["md", "markdown", "txt", "json", "yaml"]);
            if !is_text || is_in(&UNTOUCHED, &path) || drafts.contains(&path) {
                continue;
            }
            let plans_a_chapter = [layout::SCENES, layout::BEATS]
                .iter()
                .any(|n| path.ends_with(n));
            let place = match () {
                () if is_in(&OUTSIDE_THE_STORY, &path) => Place::Outside,
                () if is_in(&PLANS, &path) || plans_a_chapter => Place::Plan,
                () => Place::Record,
            };
            files.push((path, place));
        }
    }
    Ok(files)
}

fn rewrite(book: &mut Book, mut renamer: Renamer) -> Result<Renamed> {
    let mut renamed = Renamed::default();
    let derived_before = records::derived_hashes(book)?;
    // A file stays its last author's, so that a task that later replaces a person's text says so.
    let versions = history::all_versions(book)?;
    let author_of = |path: &str| match versions.get(path).and_then(|all| all.last()) {
        Some(last) if last.who != Author::Person => Author::Tool,
        _ => Author::Person,
    };
    let files = files(book)?;
    book.set_via(history::Via::Rename);
    for (path, place) in &files {
        let old = match book.text(path) {
            Err(error) if !layout::is_machinery(path) && *place != Place::Chapter => {
                (renamed.warnings).push(format!("Left alone: {}.", error.located()));
                continue;
            }
            read => read?.unwrap_or_default(),
        };
        let earlier = renamer.changed;
        let new = match path.ends_with(".json") {
            true => records::renamed(&old, &mut renamer, path, *place),
            false => renamer.rename(&old, path, *place),
        };
        let uses = renamer.changed - earlier;
        if *new != *old {
            book.credited_to(author_of(path), |book| book.write(path, new))?;
            let path = layout::shown(path);
            renamed.files.push(ChangedFile { path, uses });
        }
        if *place == Place::Chapter {
            renamed.in_chapters += uses;
            renamed.ordinary_words += renamer.ordinary_words(&old);
        }
    }
    rename_titles_and_settings(book, &mut renamer)?;
    renamer.check_chosen()?;
    let paths = files.iter().map(|(path, _)| path.as_str());
    records::carry_hashes(book, paths, derived_before, &renamer.hashes)?;
    for (from, to) in &renamer.moves {
        book.credited_to(author_of(from), |book| {
            book.move_all(&[(from.clone(), Some(to.clone()))])
        })?;
        let [from, to] = [from, to].map(|path| layout::shown(path));
        renamed.moved.push(MovedFile { from, to });
    }
    Ok(Renamed {
        elsewhere: renamer.changed - renamed.in_chapters,
        examples: renamer.examples,
        doubtful: renamer.doubtful,
        ..renamed
    })
}

/// Slugs stay, since chapters' ids are made from them.
fn rename_titles_and_settings(book: &mut Book, renamer: &mut Renamer) -> Result<()> {
    let state = book.state_mut();
    state.novel.title = renamer.rename(&state.novel.title, layout::STATE, Place::Plan);
    for chapter in &mut state.chapters {
        chapter.title = renamer.rename(&chapter.title, layout::STATE, Place::Plan);
    }
    let mut rename = |text: &String| renamer.rename(text, layout::CONFIG, Place::Plan);
    let config = book.config().clone();
    let viewpoint = config.viewpoint.as_ref().map(&mut rename);
    let limits = Vec::from_iter(config.limits.iter().map(&mut rename));
    book.credited_to(Author::Person, |book| {
        if let Some(viewpoint) = viewpoint.filter(|new| Some(new) != config.viewpoint.as_ref()) {
            book.set_config("viewpoint", &viewpoint)?;
        }
        match limits == config.limits {
            true => Ok(()),
            false => book.set_config_list("limits", &limits),
        }
    })
}
