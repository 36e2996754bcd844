//! A scripted stand-in for a model, which answers every task from its prompt alone.

mod drafting;
mod fuzz;
pub mod gate;
mod planning;
pub mod prose;
pub mod qa;
mod script;

pub use self::prose::{Dice, passage};
pub use self::script::{Asked, Script};
use crate::book::{NewBook, Project};
use crate::planner::{self, Next, ReplyStatus};
use crate::task::Task;
use crate::text;

impl Script {
    pub fn reply(&self, task: &Task) -> String {
        match task.role {
            None => String::new(),
            Some(_) => self.answer(&Asked::of(task)),
        }
    }

    /// Answers tasks until none is left. Every reply must be accepted.
    pub fn finish(&self, project: &Project) -> Next {
        self.until(project, |_| false)
    }

    /// Answers tasks until `stop` likes the next one, or none is left.
    pub fn until(&self, project: &Project, mut stop: impl FnMut(&Task) -> bool) -> Next {
        loop {
            let standing = project.read(planner::next).unwrap();
            match standing.tasks.first() {
                Some(task) if !stop(task) => {
                    let verdict = submit(project, task, &self.reply(task));
                    assert!(
                        matches!(verdict, ReplyStatus::Accepted),
                        "{}: {verdict:?}",
                        task.id
                    );
                }
                _ => return standing,
            }
        }
    }
}

impl<'a> Asked<'a> {
    pub fn of(task: &'a Task) -> Self {
        Self {
            id: &task.id,
            kind: task.kind,
            chapter: task.chapter,
            target_words: task.target_words,
            prompt: task.prompt.as_deref().unwrap_or_default(),
        }
    }
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    text::sentences(line).into_iter().map(|span| &line[span])
}

pub fn submit(project: &Project, task: &Task, reply: &str) -> ReplyStatus {
    project
        .change(|book| planner::submit(book, &task.id, reply))
        .unwrap()
        .verdict
}

/// A book in memory that has only its premise.
pub fn new_book(target_words: usize) -> Project {
    let project = Project::in_memory();
    let premise = Some("A ferry pilot hides a debt from her crew.".to_owned());
    let new = NewBook {
        premise,
        ..NewBook::new("Slack Water", target_words)
    };
    project.create(new, |_| Ok(())).unwrap();
    project
}

/// Reads a manuscript as `import` would with no `--encoding`.
pub fn read_file(bytes: &[u8], extension: &str) -> crate::error::Result<crate::formats::Document> {
    crate::formats::read::file(bytes, extension, text::Encoding::default())
}
