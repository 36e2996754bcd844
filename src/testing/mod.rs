//! A scripted stand-in for a model, which answers every task from its prompt alone.

mod drafting;
mod fuzz;
pub mod gate;
mod planning;
pub mod prose;
pub mod qa;
mod script;

use proptest::test_runner::{Config, RngSeed};

pub use self::prose::{Dice, passage};
pub use self::script::{Asked, Script};
use crate::book::Effort;
use crate::book::state::{Chapter, Phase};
use crate::book::{Book, ChapterMeta, NewBook, Project};
use crate::error::Result;
use crate::planner::{self, Next, ReplyStatus};
use crate::task::Task;
use crate::text;

impl Script {
    pub fn never_satisfied() -> Self {
        Self::default().spiteful()
    }

    /// The same habits, but never satisfied.
    pub fn spiteful(&self) -> Self {
        Self {
            never_satisfied: true,
            ..*self
        }
    }

    pub fn in_chapters(chapters: usize) -> Self {
        Self {
            chapters: Some(chapters),
            ..Self::default()
        }
    }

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

    /// Answers tasks up to the first of this kind.
    pub fn reach(&self, project: &Project, kind: &str) -> Task {
        let mut next = self.until(project, |task| task.kind == kind);
        next.tasks.remove(0)
    }

    /// Answers tasks until `stop` likes the next one, or none is left.
    pub fn until(&self, project: &Project, mut stop: impl FnMut(&Task) -> bool) -> Next {
        loop {
            let next = project.must_read(planner::next);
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

impl Project {
    #[track_caller]
    pub(crate) fn must_read<T>(&self, look: impl FnOnce(&Book) -> Result<T>) -> T {
        self.read(look).unwrap()
    }

    #[track_caller]
    pub(crate) fn must_change<T>(&self, edit: impl FnOnce(&mut Book) -> Result<T>) -> T {
        self.change(edit).unwrap()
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
        .must_change(|book| planner::submit(book, &task.id, reply))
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
pub fn read_file(bytes: &[u8], extension: &str) -> Result<crate::formats::Document> {
    crate::formats::read::file(bytes, extension, text::Encoding::default())
}

/// A book in drafting that has these drafts and no plans. Chapter N is called "Crossing N".
pub fn book_of(drafts: &[&str]) -> Book {
    let mut book = new_book(2_000).read(|book| Ok(book.clone())).unwrap();
    for (number, draft) in (1..).zip(drafts) {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut().chapters.push(Chapter::new(
            number,
            format!("crossing-{number}"),
            format!("Crossing {number}"),
            500,
        ));
        book.write_draft(number, draft).unwrap();
    }
    book
}

/// The same cases on every run, and no file of failures.
pub fn seeded(seed: u64) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn imported() -> ChapterMeta {
    ChapterMeta {
        imported: true,
        ..ChapterMeta::default()
    }
}

pub fn locked() -> ChapterMeta {
    ChapterMeta {
        locked: true,
        ..ChapterMeta::default()
    }
}
