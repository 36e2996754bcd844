//! Gets the answer to one task: from the record if it is there, else by calls that are each
//! checked against the caps and stored before anything is done with them.

use std::sync::Mutex;
use std::time::Duration;

use super::budget::Budget;
use super::calls::{self, Answer, Call, Calls, Need};
use super::spend::{self, Tally};
use super::{Event, Observer, Pause, Run, continuation};
use crate::book::Book;
use crate::error::{Error, ErrorKind, Result};
use crate::prompt::{Keep, Prompt, tokens};
use crate::provider::{Caller, Ending, Failure, Fault, Model, Reply, Request, Usage};
use crate::storage::locked;
use crate::task::Task;

/// Reasoning is paid for out of the same cap as the reply.
const REASONING_ROOM: u64 = 8_192;
/// The most that every current hosted model accepts as a cap.
const USUAL_OUTPUT_LIMIT: u64 = 16_384;
const MOST_BROKEN_STREAMS: u32 = 3;
const TRIES_TO_STORE: u32 = 6;

pub enum Halt {
    Pause(Pause),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub struct Fetcher<'a> {
    run: &'a Run<'a>,
    budget: Budget,
    /// Parallel calls queue here, and not on the book's lock, which gives up after a few seconds.
    turn: Mutex<()>,
}

impl<'a> Fetcher<'a> {
    pub fn new(run: &'a Run<'a>) -> Result<Self> {
        let spent = run.project.read(spend::of)?.total;
        Ok(Self {
            run,
            budget: Budget::new(run.caps, spent),
            turn: Mutex::new(()),
        })
    }

    pub fn spent(&self) -> Tally {
        self.budget.spent()
    }

    pub fn has_answer(&self, task: &Task) -> Result<bool> {
        Ok(matches!(
            self.read(|book| calls::load(book, task))?.need(task),
            Need::Nothing(_)
        ))
    }

    pub fn answer(&self, task: &Task) -> Result<Answer, Halt> {
        let mut calls = self.read(|book| calls::load(book, task))?;
        let mut broken_streams = 0;
        loop {
            let so_far = match calls.need(task) {
                Need::Nothing(answer) => return Ok(answer),
                Need::Continuation(text) => Some(text),
                Need::FirstCall => None,
            };
            let model = self
                .run
                .models
                .model_for(task)
                .ok_or(Halt::Pause(Pause::HandOff))?;
            if model.recording.is_some() {
                let request = self.request(task, model, None)?;
                let reply = self.send(task, model, &request, &|_| true)?;
                return Ok(Answer::Whole(reply.text));
            }
            let request = self.request(task, model, so_far.as_deref())?;
            let call = self.call(task, model, &request)?;
            calls = self.store(task, &call)?;
            match call.failure(task) {
                None => {}
                Some(_)
                    if call.ending == Ending::Broken
                        && broken_streams + 1 < MOST_BROKEN_STREAMS =>
                {
                    broken_streams += 1;
                }
                Some(failure) => return Err(halt(failure, task, model)),
            }
        }
    }

    fn request(&self, task: &Task, model: &Model, so_far: Option<&str>) -> Result<Request> {
        let mut prompt = task.prompt.clone().unwrap_or_default();
        let room = |prompt: &str| model.window.saturating_sub(tokens(prompt) as u64);
        if let Some(text) = so_far {
            self.run.observer.notice(Event::Continuing(task));
            let addition = Prompt::new("continue")
                .optional("Your reply so far", text, Keep::End)
                .var("last_words", continuation::last_words(text));
            let packed = self.read(|book| addition.pack(book, room(&prompt) as usize, &[]))?;
            prompt = format!("{prompt}\n{}", packed.text);
        }
        let expected = task.reply_tokens as u64;
        let usual = (2 * expected + REASONING_ROOM).min(USUAL_OUTPUT_LIMIT.max(expected));
        let max_output_tokens = model
            .max_output_tokens
            .unwrap_or(usual)
            .min(room(&prompt))
            .max(1);
        let described = serde_json::json!(Task {
            prompt: Some(prompt.clone()),
            ..task.clone()
        });
        let rest = prompt.split_off(prompt.floor_char_boundary(task.cacheable[1]));
        let context = prompt.split_off(prompt.floor_char_boundary(task.cacheable[0]));
        Ok(Request {
            name: task.recording.clone(),
            prefix: prompt,
            context,
            rest,
            schema: task.schema.clone(),
            max_output_tokens,
            task: described,
        })
    }

    /// Pays for one reply, and for each attempt at it that failed. The failures are stored here.
    fn call(&self, task: &Task, model: &Model, request: &Request) -> Result<Call, Halt> {
        let hold = (self.budget.hold(worst_case(model, request)))
            .map_err(|shortfall| Halt::Pause(Pause::Cap(shortfall)))?;
        let pay = |reply| {
            let call = Call::new(model, request, reply);
            hold.pay(call.tally());
            call
        };
        let unstored = Mutex::new(None);
        let reply = self.send(task, model, request, &|failed| {
            // With its text it would be taken for the start of the answer.
            let text = String::new();
            let call = Call {
                text,
                ..pay(failed)
            };
            // Stored before the wait for a retry, so that a kill meanwhile cannot hide its cost.
            match self.store(task, &call) {
                Ok(_) => hold.still_fits(),
                Err(error) => {
                    *locked(&unstored) = Some(error);
                    false
                }
            }
        });
        if let Some(error) = locked(&unstored).take() {
            return Err(error.into());
        }
        reply.map(pay)
    }

    fn send(
        &self,
        task: &Task,
        model: &Model,
        request: &Request,
        charge: &Charge,
    ) -> Result<Reply, Halt> {
        let observer = self.run.observer;
        if observer.wants_to_stop() {
            return Err(Halt::Pause(Pause::Interrupted));
        }
        observer.notice(Event::Calling(task));
        let reply = model.provider.complete(
            request,
            &Watch {
                task,
                observer,
                charge,
            },
        );
        observer.notice(Event::Returned(task));
        reply.map_err(|failure| halt(failure, task, model))
    }

    /// A reply that has been paid for is worth a longer wait for the lock than anything else.
    fn store(&self, task: &Task, call: &Call) -> Result<Calls> {
        let _turn = locked(&self.turn);
        let attempt = || {
            self.run
                .project
                .change(|book| calls::store(book, task, call))
        };
        let busy = |outcome: &Result<Calls>| {
            outcome
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Busy)
        };
        (1..TRIES_TO_STORE)
            .map(|_| attempt())
            .find(|outcome| !busy(outcome))
            .unwrap_or_else(attempt)
    }

    fn read<T>(&self, look: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let _turn = locked(&self.turn);
        self.run.project.read(look)
    }
}

/// A reply that fills its cap, with all that can be cached charged as a write.
fn worst_case(model: &Model, request: &Request) -> Tally {
    let usage = Usage {
        cache_write_tokens: (tokens(&request.prefix) + tokens(&request.context)) as u64,
        ..Usage::uncached(tokens(&request.prompt()) as u64, request.max_output_tokens)
    };
    Tally {
        usage,
        cost: model.price.map(|price| price.of(usage)).unwrap_or_default(),
        ..Tally::default()
    }
}

fn halt(failure: Failure, task: &Task, model: &Model) -> Halt {
    match failure.fault {
        Fault::Interrupted => Halt::Pause(Pause::Interrupted),
        Fault::NotRecorded => Halt::Pause(Pause::HandOff),
        _ => {
            let role = task
                .role
                .map(|role| format!(" as the {role}"))
                .unwrap_or_default();
            let context = format!("{}{role}, on {}", model.label, task.id);
            Halt::Error(failure.into_error(&context).with("task_id", &task.id))
        }
    }
}

/// Does the work of [`Caller::charge`].
type Charge<'a> = dyn Fn(Reply) -> bool + Sync + 'a;

struct Watch<'a> {
    task: &'a Task,
    observer: &'a dyn Observer,
    charge: &'a Charge<'a>,
}

impl Caller for Watch<'_> {
    fn wants_to_stop(&self) -> bool {
        self.observer.wants_to_stop()
    }

    fn back_off(&self, cause: &Failure, wait: Duration) {
        self.observer.notice(Event::Waiting(self.task, cause, wait));
        self.observer.sleep(wait);
    }

    fn receiving(&self, bytes: usize) {
        self.observer.notice(Event::Receiving(self.task, bytes));
    }

    fn charge(&self, failed: Reply) -> bool {
        (self.charge)(failed)
    }
}
