//! Whole books, written in memory by the scripted model.

mod any_replies;
mod long_books;
mod replies;
mod steering;
mod stops;
mod the_author;

use crate::book::{Author, Project};
use crate::planner;
use crate::progress::done::done;
use crate::task::{self, BookOptions, Job, Task, Windows, receipts};
use crate::testing::{Script, new_book};

fn short_story() -> (Script, Project) {
    (Script::in_chapters(3), new_book(2_400))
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
    project.must_read(planner::next).tasks.remove(0)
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
    let windows = Windows::of(window);
    project.must_change(|book| task::open(book, Job::Book(options), Some(windows)));
}

pub fn text(project: &Project, path: &str) -> String {
    project
        .must_read(|book| book.text(path))
        .unwrap_or_default()
        .to_string()
}

fn write_by_hand(project: &Project, path: &str, text: &str) {
    let write = |book: &mut crate::book::Book| {
        book.set_author(Author::Person);
        book.write(path, text)
    };
    project.must_change(write);
}

/// The reasons why the book is not done.
fn unmet(project: &Project, strict: bool) -> Vec<String> {
    let done = project.must_read(|book| done(book, strict));
    done.unmet()
        .map(|(clause, unmet)| format!("{clause}: {}", unmet.reason))
        .collect()
}

#[track_caller]
fn assert_done(project: &Project) {
    assert_eq!(project.must_read(planner::next).decisions, []);
    assert_eq!(unmet(project, true), [""; 0]);
}
