//! Turns the planner's steps into tasks that anyone can answer.

use super::jobs;
use crate::book::{Book, Role};
use crate::command::Command;
use crate::error::Result;
use crate::prompt::{Packed, Prompt};
use crate::stages::context::{author, given_notes};
use crate::task::{Decision, DecisionKind, Header, Job, Progress, Step, Task, job, receipts};
use crate::text::Fingerprint;

/// After this many rejected replies a task waits for a person.
pub const MOST_TRIES: u32 = 3;

/// What there is to do. With no tasks and no decisions, the work is finished.
#[derive(Debug)]
pub struct Next {
    pub(crate) job: Job,
    /// Tasks that can be answered now, in any order.
    pub tasks: Vec<Task>,
    /// What waits for a person.
    pub decisions: Vec<Decision>,
}

pub fn next(book: &Book) -> Result<Next> {
    let (job, progress) = jobs::current(book)?;
    first_tasks(book, job, progress, usize::MAX)
}

/// No more than `most` tasks, so that no prompt is built long before it is needed.
pub(super) fn first_tasks(book: &Book, job: Job, progress: Progress, most: usize) -> Result<Next> {
    let (mut tasks, mut decisions) = (Vec::new(), Vec::new());
    match progress {
        Progress::Settled => {}
        Progress::Waiting(waiting) => decisions = waiting,
        Progress::Work(steps) => {
            for step in steps {
                if tasks.len() == most {
                    break;
                }
                let open = Open::new(book, step)?;
                match open.stuck(book)? {
                    Some(decision) => decisions.push(decision),
                    None => tasks.push(open.task(book)?),
                }
            }
        }
    }
    Ok(Next {
        job,
        tasks,
        decisions,
    })
}

/// A step with the id that its present inputs give it.
pub(super) struct Open {
    pub step: Box<dyn Step>,
    pub header: Header,
    pub id: String,
    prompt: Option<(Role, Prompt)>,
}

impl Open {
    pub fn new(book: &Book, step: Box<dyn Step>) -> Result<Self> {
        let header = step.header();
        let prompt = header
            .role
            .map(|role| {
                let prompt = given_notes::bind(book, &header, step.prompt(book)?)?;
                author::bind(book, role, prompt).map(|prompt| (role, prompt))
            })
            .transpose()?;
        let inputs = match &prompt {
            Some((_, prompt)) => prompt.fingerprint(book)?,
            None => Fingerprint::of(&header.inputs()),
        };
        let id = format!("{}@{}", header.name, inputs.short());
        Ok(Self {
            step,
            header,
            id,
            prompt,
        })
    }

    /// The decision that this task waits for, once its tries are spent.
    pub fn stuck(&self, book: &Book) -> Result<Option<Decision>> {
        let rejected = receipts::rejected(book, &self.id)?;
        Ok((rejected.tries >= MOST_TRIES).then(|| {
            let reason = format!(
                "{}: {MOST_TRIES} replies were sent back. The last: {}",
                self.header.summary,
                rejected.problems.join(" ")
            );
            let commands = [Command::Retry(self.id.clone())];
            let decision = Decision::new(DecisionKind::Retry, &self.id, reason, commands);
            Decision {
                chapter: self.header.chapter,
                ..decision
            }
        }))
    }

    /// `None` for a mechanical step.
    pub fn packed(&self, book: &Book) -> Result<Option<Packed>> {
        let Some((role, prompt)) = &self.prompt else {
            return Ok(None);
        };
        let problems = receipts::rejected(book, &self.id)?.problems;
        prompt
            .pack(book, job::window(book, *role)?, &problems)
            .map(Some)
    }

    pub fn task(self, book: &Book) -> Result<Task> {
        let packed = self.packed(book)?;
        let Self { header, id, .. } = self;
        let mut task = Task {
            command: Command::Submit(id.clone()),
            recording: receipts::next_recording(book, &header.name)?,
            attempt: receipts::rejected(book, &id)?.ever,
            id,
            kind: header.kind,
            role: header.role,
            prompt: Some(format!(
                "{}. This step needs no reply: run its command.",
                header.summary
            )),
            summary: header.summary,
            chapter: header.chapter,
            target_words: header.target_words,
            clean_context: header.clean_context,
            schema: None,
            cacheable: [0; 2],
            reply_tokens: 0,
        };
        if let Some(packed) = packed {
            task.command = Command::SubmitFile(task.id.clone());
            task.prompt = Some(packed.text);
            task.schema = packed.schema;
            task.cacheable = packed.cacheable;
            task.reply_tokens = packed.reply_tokens;
        }
        Ok(task)
    }
}
