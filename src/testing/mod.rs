//! A scripted stand-in for a model, which answers every task from its prompt alone.

mod drafting;
pub mod gate;
mod planning;
pub mod prose;
pub mod qa;

use serde_json::Value;

pub use self::prose::{Dice, passage};
use crate::plan::{self, Standing, Task, Verdict};
use crate::project::{NewBook, Project};
use crate::text;

/// The habits of the scripted model. By default it does just as it is asked, and likes what it reads.
#[derive(Clone, Debug)]
pub struct Script {
    /// The words written for each word asked for.
    pub length: f64,
    /// How many chapters the book is planned in, where the prompt leaves the choice.
    pub chapters: Option<usize>,
    /// Every reader finds a serious fault, every time.
    pub never_satisfied: bool,
}

impl Default for Script {
    fn default() -> Self {
        Self {
            length: 1.0,
            chapters: None,
            never_satisfied: false,
        }
    }
}

/// A task as a provider sees it.
pub struct Asked<'a> {
    pub id: &'a str,
    pub kind: &'a str,
    pub chapter: Option<u32>,
    pub target_words: Option<usize>,
    pub prompt: &'a str,
}

impl Script {
    /// The same task always gets the same reply.
    pub fn answer(&self, asked: &Asked) -> String {
        let answerers = [drafting::answer, gate::answer, qa::answer, planning::answer];
        match answerers.iter().find_map(|answer| answer(self, asked)) {
            Some(Value::String(prose)) => prose,
            Some(reply) => reply.to_string(),
            None => panic!("the script has no reply for {}", asked.id),
        }
    }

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

    pub fn dice(&self) -> Dice {
        Dice::from(self.id)
    }

    /// The first section of the prompt whose title starts with `title`.
    pub fn material(&self, title: &str) -> Option<&'a str> {
        let (_, rest) = self
            .prompt
            .split_once(&format!("<material name=\"{title}"))?;
        Some(rest.split_once(">\n")?.1.split_once("\n</material>")?.0)
    }

    /// Whole sentences of that section which occur in it once, to quote or to edit.
    pub fn sentences(&self, title: &str) -> Vec<&'a str> {
        let material = self
            .material(title)
            .unwrap_or_else(|| panic!("{}: no {title}", self.id));
        let lines = material.lines().filter(|line| !line.starts_with('#'));
        let sentences =
            lines.flat_map(|line| text::sentences(line).into_iter().map(|s| line[s].trim()));
        sentences
            .filter(|s| s.len() > 24 && material.find(s) == material.rfind(s))
            .collect()
    }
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
