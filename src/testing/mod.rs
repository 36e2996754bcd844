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
use crate::book::Effort;
use crate::book::state::{Chapter, Phase};
use crate::book::{Book, NewBook, Project};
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
            let next = project.read(planner::next).unwrap();
            match next.tasks.first() {
                Some(task) if !stop(task) => {
                    let verdict = submit(project, task, &self.reply(task));
                    assert!(
                        matches!(verdict, ReplyStatus::Accepted),
                        "{}: {verdict:?}",
                        task.id
                    );
                }
                _ => return next,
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
            schema: task.schema.as_ref(),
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
        .status
}

/// A book in memory that has only its premise.
pub fn new_book(target_words: usize) -> Project {
    new_book_at(Effort::Classic, target_words)
}

pub fn new_book_at(effort: Effort, target_words: usize) -> Project {
    let project = Project::in_memory();
    let premise = Some("A ferry pilot hides a debt from her crew.".to_owned());
    let new = NewBook {
        premise,
        effort,
        ..NewBook::new("Slack Water", target_words)
    };
    project.create(new, |_| Ok(())).unwrap();
    project
}

/// Reads a manuscript as `import` would with no `--encoding`.
pub fn read_file(bytes: &[u8], extension: &str) -> crate::error::Result<crate::formats::Document> {
    crate::formats::read::file(bytes, extension, text::Encoding::default())
}

/// A book in drafting that has these drafts and no plans. Chapter N is called "Crossing N".
pub fn book_of(drafts: &[&str]) -> Book {
    let mut book = new_book(2_000).read(|book| Ok(book.clone())).unwrap();
    for (number, draft) in (1..).zip(drafts) {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut().chapters.push(Chapter {
            number,
            slug: format!("crossing-{number}"),
            title: format!("Crossing {number}"),
            target_words: 500,
            ..Chapter::default()
        });
        book.write_draft(number, draft).unwrap();
    }
    book
}
