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
use crate::plan::{self, Standing, Task, Verdict};
use crate::project::{NewBook, Project};
use crate::text;

impl Script {
    pub fn reply(&self, task: &Task) -> String {
        match task.role {
            None => String::new(),
            Some(_) => self.answer(&Asked::of(task)),
        }
    }

    /// Answers tasks until none is left. Every reply must be accepted.
    pub fn finish(&self, project: &Project) -> Standing {
        self.until(project, |_| false)
    }

    /// Answers tasks until `stop` likes the next one, or none is left.
    pub fn until(&self, project: &Project, mut stop: impl FnMut(&Task) -> bool) -> Standing {
        loop {
            let standing = project.read(plan::next).unwrap();
            match standing.tasks.first() {
                Some(task) if !stop(task) => {
                    let verdict = submit(project, task, &self.reply(task));
                    assert!(
                        matches!(verdict, Verdict::Accepted),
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

pub fn submit(project: &Project, task: &Task, reply: &str) -> Verdict {
    project
        .change(|book| plan::submit(book, &task.id, reply))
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
