//! The loop that drives a job: plan, call, store, submit.
//!
//! Replies are always submitted one at a time, to the first task of a fresh plan. Parallel calls
//! only fetch replies early, so neither `--jobs` nor the order in which calls return can change
//! the book.

mod budget;
mod calls;
mod continuation;
pub mod estimate;
mod fetch;
mod models;
mod resolutions;
pub mod spend;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use self::budget::{Caps, Shortfall};
use self::calls::Answer;
use self::fetch::{Fetcher, Halt};
pub use self::models::{Choices, Models};
use self::spend::Tally;
use crate::book::{Book, Project};
use crate::error::{Error, Result};
use crate::planner::{self, ReplyStatus};
use crate::provider::Failure;
use crate::task::{self, Decision, Job, Task};

/// How often one task may go stale in a row before the planner is taken to be at fault.
const MOST_REPEATS: usize = 3;

pub struct Run<'a> {
    pub project: &'a Project,
    pub models: &'a Models,
    pub caps: Caps,
    pub max_tasks: Option<usize>,
    /// The most calls to have out at once.
    pub jobs: usize,
    pub observer: &'a dyn Observer,
}

/// Whoever watches a run, keeps its time and may stop it.
pub trait Observer: Sync {
    fn notice(&self, event: Event);
    fn wants_to_stop(&self) -> bool;
    fn sleep(&self, wait: Duration);
}

pub enum Event<'a> {
    Calling(&'a Task),
    Receiving(&'a Task, usize),
    Waiting(&'a Task, &'a Failure, Duration),
    /// A call is over, whatever came of it.
    Returned(&'a Task),
    Continuing(&'a Task),
    /// The engine has judged a reply; the tally is the whole book's.
    Submitted(&'a Task, &'a ReplyStatus, Tally),
    Did(&'a str),
}

#[derive(Debug)]
pub struct Report {
    pub stop: Stop,
    /// Replies submitted by this run, accepted or not.
    pub tasks_run: usize,
}

#[derive(Debug)]
pub enum Stop {
    /// A job other than the book's own ends so even when it leaves decisions.
    Finished,
    Decisions(Vec<Decision>),
    /// The task is the one that comes next.
    Paused(Pause, Box<Task>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pause {
    HandOff,
    MaxTasks,
    Cap(Shortfall),
    Interrupted,
}

/// What one run remembers between its turns.
#[derive(Default)]
struct Memory {
    tasks_run: usize,
    /// Calls made early that failed. Each is heard of when its task's turn comes.
    halts: BTreeMap<String, Halt>,
    /// Recorded replies that were sent back, and would be again.
    spoiled: BTreeSet<String>,
    /// The latest attempt at a task, and how often it has come straight round again.
    attempt: String,
    repeats: usize,
}

impl Run<'_> {
    /// Opens `job` and works until it ends or must stop.
    pub fn drive(&self, job: Job) -> Result<Report> {
        let _claim = self.project.claim_run()?;
        let windows = self.models.windows();
        let mut ended = self.settle(|book| task::open(book, job.clone(), windows))?;
        let fetcher = Fetcher::new(self)?;
        let mut memory = Memory::default();
        let stop = loop {
            let ahead = self.project.read(|book| match ended {
                true => Ok(Some((Vec::new(), planner::decisions_of(book, &job)?))),
                false => planner::next(book).map(|standing| {
                    (standing.job == job).then_some((standing.tasks, standing.decisions))
                }),
            })?;
            // Another command has finished or closed this job. The book's own is not ours to do.
            let Some((tasks, decisions)) = ahead else {
                ended = self.settle(|book| task::require_open(book, &job))?;
                continue;
            };
            let Some(task) = tasks.first() else {
                match self.replay_resolution(&job, &decisions)? {
                    Some(now_ended) => ended = now_ended,
                    None if ended || decisions.is_empty() => break Stop::Finished,
                    None => break Stop::Decisions(decisions),
                }
                continue;
            };
            memory.check_progress(task)?;
            if task.role.is_none() {
                ended = self.settle(|_| Ok(()))?;
                continue;
            }
            match self.answer(task, &tasks, &fetcher, &mut memory) {
                Ok(answer) => ended = self.submit(task, &answer, &fetcher, &mut memory)?,
                Err(Halt::Pause(pause)) => break Stop::Paused(pause, Box::new(task.clone())),
                Err(Halt::Error(error)) => return Err(error),
            }
        };
        Ok(Report {
            stop,
            tasks_run: memory.tasks_run,
        })
    }

    /// Makes a change, does the mechanical steps that follow, and says whether the job ended.
    fn settle(&self, change: impl FnOnce(&mut Book) -> Result<()>) -> Result<bool> {
        let (steps_done, ended) = self.project.change(|book| {
            change(book)?;
            planner::settle(book)
        })?;
        self.announce(&steps_done);
        Ok(ended.is_some())
    }

    fn announce(&self, steps_done: &[String]) {
        steps_done
            .iter()
            .for_each(|step| self.observer.notice(Event::Did(step)));
    }

    /// `None` when the recording has no answer to any of these decisions.
    fn replay_resolution(&self, job: &Job, decisions: &[Decision]) -> Result<Option<bool>> {
        let Some(recording) = self.models.recording() else {
            return Ok(None);
        };
        let Some(resolution) = self
            .project
            .read(|book| resolutions::next(recording, book, decisions))?
        else {
            return Ok(None);
        };
        self.observer.notice(Event::Did(&format!(
            "Repeat a recorded decision: {}",
            resolution.why
        )));
        let ended = self.settle(|book| {
            planner::decisions::resolve(book, &resolution)?;
            task::open(book, job.clone(), None)
        })?;
        Ok(Some(ended))
    }

    /// The reply to `task`, fetched if need be together with those to the tasks behind it.
    fn answer(
        &self,
        task: &Task,
        tasks: &[Task],
        fetcher: &Fetcher,
        memory: &mut Memory,
    ) -> Result<Answer, Halt> {
        let room = self
            .max_tasks
            .map_or(usize::MAX, |most| most.saturating_sub(memory.tasks_run));
        if self.observer.wants_to_stop() {
            return Err(Halt::Pause(Pause::Interrupted));
        } else if room == 0 {
            return Err(Halt::Pause(Pause::MaxTasks));
        } else if memory.spoiled.contains(&task.id) {
            return Err(Halt::Pause(Pause::HandOff));
        } else if let Some(halt) = memory.halts.remove(&task.id) {
            return Err(halt);
        }
        let may_go_early =
            |other: &&Task| self.pays_for(other) && !memory.halts.contains_key(&other.id);
        let behind = tasks.iter().take(room.min(self.jobs)).skip(1);
        let early: Vec<&Task> = behind.filter(may_go_early).collect();
        if early.is_empty() || !self.pays_for(task) || fetcher.has_answer(task)? {
            return fetcher.answer(task);
        }
        std::thread::scope(|scope| {
            let calls: Vec<_> = (early.iter())
                .map(|&other| (other, scope.spawn(move || fetcher.answer(other))))
                .collect();
            let answer = fetcher.answer(task);
            for (other, call) in calls {
                let outcome = call
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                memory
                    .halts
                    .extend(outcome.err().map(|halt| (other.id.clone(), halt)));
            }
            answer
        })
    }

    fn pays_for(&self, task: &Task) -> bool {
        self.models
            .model_for(task)
            .is_some_and(|model| model.recording.is_none())
    }

    /// Says whether the reply ended the job.
    fn submit(
        &self,
        task: &Task,
        answer: &Answer,
        fetcher: &Fetcher,
        memory: &mut Memory,
    ) -> Result<bool> {
        let submitted = self.project.change(|book| match answer {
            Answer::Whole(reply) => planner::submit(book, &task.id, reply),
            Answer::Unfinished { text, problem } => {
                planner::send_back(book, &task.id, text, problem)
            }
        })?;
        memory.tasks_run += 1;
        if matches!(submitted.status, ReplyStatus::Rejected { .. }) && !self.pays_for(task) {
            memory.spoiled.insert(task.id.clone());
        }
        self.observer
            .notice(Event::Submitted(task, &submitted.status, fetcher.spent()));
        self.announce(&submitted.steps_done);
        Ok(submitted.ended.is_some())
    }
}

impl Memory {
    /// A stored reply costs nothing to submit again, so no budget would end such a loop.
    fn check_progress(&mut self, task: &Task) -> Result<()> {
        let attempt = calls::path(task);
        self.repeats = if self.attempt == attempt {
            self.repeats + 1
        } else {
            0
        };
        self.attempt = attempt;
        match self.repeats > MOST_REPEATS {
            true => Err(Error::bug(format!(
                "the task {} is planned but cannot be submitted",
                task.id
            ))),
            false => Ok(()),
        }
    }
}
