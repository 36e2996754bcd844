//! The calls that one model needs for one task: the first, then continuations and larger caps.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use super::caller::TaskCaller;
use super::output_cap::OutputCap;
use super::{Fetcher, NoAnswer, request};
use crate::error::Result;
use crate::provider::{Ending, Failure, Fallback, FallbackKind, Fault, Model, Request, Usage};
use crate::run::calls::{self, Answer, Call, Calls, Need};
use crate::run::spend::Tally;
use crate::run::token_counts::{self, TokenCounts};
use crate::run::{Event, RunStatus};
use crate::storage::locked;
use crate::task::Task;

const MOST_BROKEN_STREAMS: u32 = 3;

pub struct TaskFetch<'a> {
    fetcher: &'a Fetcher<'a>,
    task: &'a Task,
    model: &'a Model,
    /// The largest output cap that the server may take for this task.
    output_limit: u64,
    /// To be recorded with the next call.
    lowered_cap: Option<Fallback>,
}

impl<'a> TaskFetch<'a> {
    pub fn new(fetcher: &'a Fetcher<'a>, task: &'a Task, model: &'a Model) -> Self {
        let known_limit = locked(&fetcher.output_limits).get(&model.identity).copied();
        Self {
            fetcher,
            task,
            model,
            output_limit: known_limit.unwrap_or(u64::MAX),
            lowered_cap: None,
        }
    }

    pub fn replay(&self) -> Result<Answer, NoAnswer> {
        let caller = TaskCaller {
            task: self.task,
            observer: self.fetcher.run.observer,
            on_charge: &|_| true,
        };
        match caller.send(self.model, &request::first(self.task)) {
            Ok(reply) => Ok(Answer::Whole(reply.text)),
            Err(failure) => Err(self.failed(failure)),
        }
    }

    pub fn until_answered(mut self) -> Result<Answer, NoAnswer> {
        let (fetcher, task, model) = (self.fetcher, self.task, self.model);
        let mut broken_streams = 0;
        loop {
            let (calls, earlier, counts) = fetcher.read(|book| {
                let earlier = calls::load_previous_attempt(book, task)?;
                Ok((
                    calls::load(book, task)?,
                    earlier,
                    TokenCounts::of(book, model),
                ))
            })?;
            let request = match calls.need(task) {
                Need::Nothing(answer) => return Ok(answer),
                Need::FirstCall => request::first(task),
                Need::Continuation(text) => {
                    fetcher.run.observer.notice(Event::Continuing(task));
                    fetcher.read(|book| request::continuing(book, task, model, &text))?
                }
            };
            let cap = self.output_cap(&request, counts, &calls, &earlier);
            let Some(caps) = cap.range() else {
                return (calls.to_shorten(&earlier, task, model))
                    .ok_or_else(|| self.out_of_room(cap.too_small));
            };
            match self.call(request, caps, counts)? {
                Ok(call) => match call.failure(task) {
                    Some(_)
                        if call.ending == Ending::Broken
                            && broken_streams + 1 < MOST_BROKEN_STREAMS =>
                    {
                        broken_streams += 1;
                    }
                    Some(failure) => return Err(self.failed(failure)),
                    None if call.needs_more_room(task) => {
                        fetcher.run.observer.notice(Event::OutOfRoom(task));
                    }
                    None => {}
                },
                Err(failure) => self.lower_cap(failure)?,
            }
        }
    }

    fn output_cap(
        &self,
        request: &Request,
        counts: TokenCounts,
        calls: &Calls,
        earlier: &Calls,
    ) -> OutputCap {
        let (task, model) = (self.task, self.model);
        let room = request::room_for_reply(task, model, counts, &request.prompt());
        let reached = [calls, earlier].map(|calls| calls.highest_cap_reached(task, model));
        OutputCap {
            expected: task.reply_tokens as u64,
            configured: model.max_output_tokens,
            limit: room.min(self.output_limit),
            longest: reached.into_iter().fold(counts.longest_output, u64::max),
            too_small: calls.cap_too_small(task, model),
        }
    }

    /// Pays for one reply, and for each attempt at it that failed, and stores them all. The inner
    /// error is the provider's.
    fn call(
        &mut self,
        mut request: Request,
        caps: RangeInclusive<u64>,
        counts: TokenCounts,
    ) -> Result<Result<Call, Failure>, NoAnswer> {
        let (budget, model) = (&self.fetcher.budget, self.model);
        let input = counts.at_most(&request);
        let (cap, reservation) = (budget
            .reserve_largest(caps, |cap| worst_case(model, input, cap)))
        .map_err(NoAnswer::OverCap)?;
        request.max_output_tokens = cap;

        let stopped = Mutex::new(None);
        let on_charge = |failed| {
            let mut call = Call::new(model, &request, counts, failed);
            // With its text it would be taken for the start of the answer.
            call.text.clear();
            reservation.pay(call.tally());
            // Stored before the wait for a retry, so that a kill meanwhile cannot hide its cost.
            let stored = self.store(&request, &call).map_err(NoAnswer::Error);
            let renewed = stored.and_then(|()| reservation.renew().map_err(NoAnswer::OverCap));
            renewed.map_err(|why| *locked(&stopped) = Some(why)).is_ok()
        };
        let caller = TaskCaller {
            task: self.task,
            observer: self.fetcher.run.observer,
            on_charge: &on_charge,
        };
        let outcome = caller.send(model, &request);
        match (outcome, locked(&stopped).take()) {
            (Ok(reply), _) => {
                let mut call = Call::new(model, &request, counts, reply);
                call.fallbacks.extend(self.lowered_cap.take());
                reservation.pay(call.tally());
                self.store(&request, &call)?;
                call.fallbacks.iter().for_each(|each| self.report(each));
                Ok(Ok(call))
            }
            // A higher cap would not mend these.
            (Err(failure), Some(NoAnswer::Pause(_) | NoAnswer::OverCap(_)))
                if failure.fault.is_final() =>
            {
                Ok(Err(failure))
            }
            (Err(_), Some(why)) => Err(why),
            (Err(failure), None) => Ok(Err(failure)),
        }
    }

    fn store(&self, request: &Request, call: &Call) -> Result<()> {
        self.fetcher.change_patiently(|book| {
            if matches!(call.ending, Ending::Complete | Ending::Truncated) {
                let is_finished = call.ending == Ending::Complete;
                token_counts::add(book, self.model, request, call.usage, is_finished)?;
            }
            calls::store(book, self.task, call)
        })
    }

    /// Takes the smaller cap that a failure asks for. Any other failure ends the fetch.
    fn lower_cap(&mut self, failure: Failure) -> Result<(), NoAnswer> {
        let Some(cap) = failure.smaller_cap else {
            return Err(self.failed(failure));
        };
        self.output_limit = cap;
        // Only what is true of the model, and not of this prompt, holds for other tasks.
        if failure.fault == Fault::Rejected {
            locked(&self.fetcher.output_limits).insert(self.model.identity.clone(), cap);
        }
        self.lowered_cap = Some(FallbackKind::SmallerCap.because(failure.message));
        Ok(())
    }

    /// Every fallback gets a line of progress, and the first of each kind a message too.
    fn report(&self, fallback: &Fallback) {
        let (run, label) = (self.fetcher.run, &self.model.label);
        run.observer.notice(Event::FellBack(self.task, fallback));
        if locked(&self.fetcher.reported).insert((label.clone(), fallback.kind)) {
            let id = &self.task.id;
            run.project
                .add_notice(format!("On {id}, {label} was {fallback}."));
        }
    }

    fn out_of_room(&self, cap: u64) -> NoAnswer {
        self.failed(Fault::Truncated.because(format!(
            "the output cap of {cap} tokens was reached before the answer was given, and no \
             larger cap is allowed"
        )))
    }

    fn failed(&self, failure: Failure) -> NoAnswer {
        let Task { id, role, .. } = self.task;
        match failure.fault {
            Fault::Interrupted => NoAnswer::Pause(RunStatus::Interrupted),
            Fault::NotRecorded => NoAnswer::Pause(RunStatus::HandedOff),
            _ => {
                let role = role.map_or(String::new(), |role| format!(" as the {role}"));
                let context = format!("{}{role}, on {id}", self.model.label);
                NoAnswer::Error(failure.into_error(&context).with("task_id", id))
            }
        }
    }
}

/// A reply that fills its cap, with the whole prompt charged as a write to the cache.
fn worst_case(model: &Model, input: u64, cap: u64) -> Tally {
    let usage = Usage {
        cache_write_tokens: input,
        ..Usage::uncached(input, cap)
    };
    Tally {
        usage,
        cost: model.price.map(|price| price.of(usage)).unwrap_or_default(),
        ..Tally::default()
    }
}
