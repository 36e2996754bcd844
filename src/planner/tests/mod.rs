//! Whole books, written in memory by the scripted model.

mod any_replies;
mod long_books;
mod replies;
mod stops;
mod the_author;

use crate::book::{Author, Project};
use crate::planner;
use crate::progress::done::done;
use crate::task::{self, BookOptions, Job, Task, Windows, receipts};
use crate::testing::{Script, new_book};

fn short_story() -> (Script, Project) {
    (
        Script {
            chapters: Some(3),
            ..Script::default()
        },
        new_book(2_400),
    )
}

/// The first open task of this name, once the script has answered those before it.
#[track_caller]
fn reach(script: &Script, project: &Project, name: &str) -> Task {
    let standing = script.until(project, |task| task.id.starts_with(name));
    standing
        .tasks
        .into_iter()
        .next()
        .unwrap_or_else(|| panic!("{name} never came"))
}

fn next_task(project: &Project) -> Task {
    project.read(planner::next).unwrap().tasks.remove(0)
}

/// Finishes the book, and returns the names of the tasks that took a model.
fn calls(script: &Script, project: &Project) -> Vec<String> {
    let mut names = Vec::new();
    script.until(project, |task| {
        names.extend(task.role.map(|_| receipts::name_of(&task.id).to_owned()));
        false
    });
    names
}

pub fn open(project: &Project, options: BookOptions, window: usize) {
    let windows = Windows {
        default: window,
        ..Windows::default()
    };
    project
        .change(|book| task::open(book, Job::Book(options), Some(windows)))
        .unwrap();
}

pub fn text(project: &Project, path: &str) -> String {
    project
        .read(|book| book.text(path))
        .unwrap()
        .unwrap_or_default()
        .to_string()
}

fn write_by_hand(project: &Project, path: &str, text: &str) {
    let write = |book: &mut crate::book::Book| {
        book.set_author(Author::Person);
        book.write(path, text)
    };
    project.change(write).unwrap();
}

/// The reasons why the book is not done.
fn unmet(project: &Project, strict: bool) -> Vec<String> {
    let done = project.read(|book| done(book, strict)).unwrap();
    done.unmet()
        .map(|(clause, unmet)| format!("{clause}: {}", unmet.reason))
        .collect()
}

#[track_caller]
fn assert_done(project: &Project) {
    assert_eq!(project.read(planner::next).unwrap().decisions, []);
    assert_eq!(unmet(project, true), [""; 0]);
}
