//! The loop that drives a job: plan, call, store, submit.
//!
//! Replies are always submitted one at a time, to the first task that is open. Parallel calls
//! only fetch replies early, so neither `--jobs` nor the order in which calls return can change
//! the book.

mod budget;
mod calls;
mod continuation;
pub mod estimate;
mod fetch;
mod models;
mod note_price;
mod report;
mod resolutions;
pub mod spend;
#[cfg(test)]
mod tests;
mod token_counts;
mod windows;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use self::budget::{Caps, Shortfall};
use self::calls::Answer;
use self::fetch::{Fetcher, NoAnswer};
pub use self::models::{Choices, Models};
pub use self::report::{RunReport, RunStatus};
use self::spend::Tally;
use crate::book::{Book, Project};
use crate::error::{Error, Result};
use crate::planner::{self, ReplyStatus};
use crate::provider::{Failure, Fallback, Model};
use crate::stages::gate::state_yaml::warn_of_unread_settings;
use crate::stages::steering::directions;
use crate::stages::steering::notes::Unread;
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
    /// A reply reached the output cap with nothing that can be used.
    OutOfRoom(&'a Task),
    FellBack(&'a Task, &'a Fallback),
    /// The engine has judged a reply; the tally is the whole book's.
    Submitted(&'a Task, &'a ReplyStatus, Tally),
    Did(&'a str),
}

/// What a job needs next.
struct Plan {
    tasks: Vec<Task>,
    decisions: Vec<Decision>,
    /// Each prompt fits its model's window, as that model counts tokens.
    fits: bool,
}

/// What one run remembers between its turns.
#[derive(Default)]
struct RunState {
    batch: planner::Batch,
    tasks_run: usize,
    /// Calls made ahead of their turn that failed. Each is reported when its turn comes.
    early_failures: BTreeMap<String, NoAnswer>,
    /// Recorded replies that were sent back, and would be again.
    rejected_replays: BTreeSet<String>,
    /// The latest attempt at a task, and how many times in a row it has been planned again.
    attempt: String,
    repeats: usize,
    /// The book holds smaller windows than the models', for the turn in hand.
    narrowed: bool,
}

impl Run<'_> {
    /// Opens `job` and works until it ends or must stop.
    pub fn drive(&self, job: Job) -> Result<RunReport> {
        let _claim = self.project.claim_run()?;
        let mut state = RunState::default();
        let report = self.work(&job, &mut state);
        // A decision names a task as it was planned, so its windows must stand.
        let restored = match &report {
            Ok(report) if report.status == RunStatus::Decisions => Ok(()),
            _ => self.end_turn(&mut state),
        };
        report.and_then(|report| restored.map(|()| report))
    }

    fn work(&self, job: &Job, state: &mut RunState) -> Result<RunReport> {
        let windows = self.models.windows(|model| model.window);
        let mut ended = self.settle(|book| task::open(book, job.clone(), windows))?;
        if matches!(job, Job::Book(_) | Job::Gate(_)) {
            warn_of_unread_settings(self.project);
        }
        let fetcher = Fetcher::new(self)?;
        let (mut pause, mut shortfall) = (None, None);
        let (status, task, mut decisions) = loop {
            if self.replay_direction(job)? {
                continue;
            }
            // Another command has finished or closed this job, and the book's own was not asked for.
            let Some(Plan {
                tasks,
                decisions,
                fits,
            }) = self.plan(job, ended, state)?
            else {
                ended = self.settle(|book| task::require_open(book, job))?;
                continue;
            };
            let Some(task) = tasks.first() else {
                match self.replay_resolution(job, &decisions)? {
                    Some(now_ended) => ended = now_ended,
                    // Any job but the book's own counts as finished even when it leaves decisions.
                    None if ended || decisions.is_empty() => {
                        break (RunStatus::Finished, None, Vec::new());
                    }
                    None => break (RunStatus::Decisions, None, decisions),
                }
                continue;
            };
            if let Some(pause) = pause {
                break (pause, Some(task.clone()), Vec::new());
            } else if !fits && !state.narrowed && self.narrow_windows()? {
                state.narrowed = true;
                continue;
            }
            state.check_progress(task)?;
            if task.role.is_none() {
                ended = self.settle(|_| Ok(()))?;
                continue;
            }
            match self.answer(task, &tasks, &fetcher, state) {
                Ok(answer) => {
                    ended = self.submit(task, &answer, &fetcher, state)?
                        || self.submit_ahead_of_notes(&tasks[1..], &fetcher, state)?;
                }
                // The task is planned again, so that it is the one that `next` would give.
                Err(NoAnswer::Pause(why)) => pause = Some(why),
                Err(NoAnswer::OverCap(by)) => (pause, shortfall) = (Some(by.status()), Some(by)),
                Err(NoAnswer::Error(error)) => return Err(error),
            }
            self.end_turn(state)?;
        };
        (self.project).read(|book| note_price::add(book, self.models, &mut decisions))?;
        Ok(RunReport {
            status,
            tasks_run: state.tasks_run,
            shortfall: shortfall.filter(|_| task.is_some()),
            task,
            decisions,
            spend: self.project.read(spend::of)?.total,
        })
    }

    /// `None` if the job is no longer the open one.
    fn plan(&self, job: &Job, ended: bool, state: &mut RunState) -> Result<Option<Plan>> {
        self.project.read(|book| {
            let (tasks, decisions) = match ended {
                true => (Vec::new(), planner::decisions_of(book, job)?),
                false => match state.batch.next(book, self.jobs)? {
                    next if next.job == *job => (next.tasks, next.decisions),
                    _ => return Ok(None),
                },
            };
            let fits = tasks.iter().all(|task| self.fits_window(book, task));
            Ok(Some(Plan {
                tasks,
                decisions,
                fits,
            }))
        })
    }

    fn end_turn(&self, state: &mut RunState) -> Result<()> {
        match std::mem::take(&mut state.narrowed) {
            true => self.restore_windows(),
            false => Ok(()),
        }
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

    /// Gives a note or an approval that the recording had at this point, and says if it had one.
    fn replay_direction(&self, job: &Job) -> Result<bool> {
        let (Job::Book(_), Some(recording)) = (job, self.models.recording()) else {
            return Ok(false);
        };
        let recorded = resolutions::directions(recording)?;
        if recorded.is_empty() {
            return Ok(false);
        }
        let Some(direction) = self.project.read(|book| directions::due(book, recorded))? else {
            return Ok(false);
        };
        (self.observer).notice(Event::Did("Repeat what the author said at this point"));
        self.settle(|book| directions::repeat(book, &direction))?;
        Ok(true)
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
        state: &mut RunState,
    ) -> Result<Answer, NoAnswer> {
        let room = self.room(state);
        if self.observer.wants_to_stop() {
            return Err(NoAnswer::Pause(RunStatus::Interrupted));
        } else if room == 0 {
            return Err(NoAnswer::Pause(RunStatus::MaxTasks));
        } else if state.rejected_replays.contains(&task.id) {
            return Err(NoAnswer::Pause(RunStatus::HandedOff));
        } else if let Some(why) = state.early_failures.remove(&task.id) {
            return Err(why);
        }
        let may_go_early =
            |other: &&Task| self.pays_for(other) && !state.early_failures.contains_key(&other.id);
        let behind = tasks.iter().take(room.min(self.jobs)).skip(1);
        let early: Vec<&Task> = behind.filter(may_go_early).collect();
        if early.is_empty() || !self.pays_for(task) || fetcher.stored_answer(task)?.is_some() {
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
                state
                    .early_failures
                    .extend(outcome.err().map(|why| (other.id.clone(), why)));
            }
            answer
        })
    }

    fn pays_for(&self, task: &Task) -> bool {
        self.paid_model(task).is_some()
    }

    /// The task's model, unless that is a recording.
    fn paid_model(&self, task: &Task) -> Option<&Model> {
        (self.models.model_for(task)).filter(|model| model.recording.is_none())
    }

    /// Reading a note may change every prompt, so the replies that were fetched early go first.
    fn submit_ahead_of_notes(
        &self,
        behind: &[Task],
        fetcher: &Fetcher,
        state: &mut RunState,
    ) -> Result<bool> {
        if behind.is_empty() || self.project.read(Unread::of)?.is_none() {
            return Ok(false);
        }
        for task in behind.iter().take(self.room(state)) {
            if let Some(answer) = fetcher.stored_answer(task)?
                && self.submit(task, &answer, fetcher, state)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many more tasks this run may do.
    fn room(&self, state: &RunState) -> usize {
        (self.max_tasks).map_or(usize::MAX, |most| most.saturating_sub(state.tasks_run))
    }

    /// Says whether the reply ended the job.
    fn submit(
        &self,
        task: &Task,
        answer: &Answer,
        fetcher: &Fetcher,
        state: &mut RunState,
    ) -> Result<bool> {
        let submitted = self.project.change(|book| match answer {
            Answer::Whole(reply) => state.batch.submit(book, &task.id, reply),
            Answer::Unfinished { text, problem } => {
                planner::send_back(book, &task.id, text, problem)
            }
        })?;
        state.tasks_run += 1;
        if matches!(submitted.status, ReplyStatus::Rejected { .. }) && !self.pays_for(task) {
            state.rejected_replays.insert(task.id.clone());
        }
        self.observer
            .notice(Event::Submitted(task, &submitted.status, fetcher.spent()));
        self.announce(&submitted.steps_done);
        Ok(submitted.ended.is_some())
    }
}

impl RunState {
    /// A stored reply costs nothing to submit again, so no budget would end such a loop.
    fn check_progress(&mut self, task: &Task) -> Result<()> {
        let attempt = calls::path(task, task.attempt);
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
