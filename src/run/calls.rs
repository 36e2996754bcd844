//! The stored calls of one attempt at a task, and what they leave to be done.

use serde::{Deserialize, Serialize};

use super::continuation;
use super::spend::{self, Tally};
use super::token_counts::TokenCounts;
use crate::book::Book;
use crate::error::Result;
use crate::prompt::reply::{after_reasoning, repeats_itself};
use crate::prompt::tokens;
use crate::provider::{
    Ending, Failure, Fallback, Fault, MAX_REPLY_BYTES, Model, Money, Reply, Request, Usage,
};
use crate::task::Task;
use crate::text::Fingerprint;

const MOST_CONTINUATIONS: usize = 3;
/// An answer this many times its expected size would not be mended by more room.
const RUNAWAY_FACTOR: usize = 8;
const REASONING_BYTES_A_TOKEN: u64 = 4;

const CUT_OFF: &str = "The reply was cut off before its end. Give a shorter one that finishes.";
const LOOPED: &str =
    "The reply repeated itself until it was cut off. Say each thing once, and stop.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub provider: String,
    pub ending: Ending,
    pub usage: Usage,
    /// The provider gave no count.
    #[serde(default)]
    pub estimated: bool,
    pub cost: Option<Money>,
    /// The output cap. Calls stored by earlier releases have neither this nor `settings`.
    #[serde(default)]
    max_output_tokens: u64,
    /// Stands for the model and its window, since a cap that was too small may suit another.
    #[serde(default)]
    settings: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<Fallback>,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {
    task: String,
    calls: Vec<Call>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Whole(String),
    /// It will be sent back, and never saved as the book's text.
    Unfinished {
        text: String,
        problem: &'static str,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Need {
    FirstCall,
    /// The text so far.
    Continuation(String),
    Nothing(Answer),
}

impl Call {
    /// Prices a reply, and estimates whatever its provider did not count.
    pub fn new(model: &Model, request: &Request, counts: TokenCounts, reply: Reply) -> Self {
        let counted = reply.usage.filter(|usage| usage.input_tokens > 0);
        let mut usage =
            counted.unwrap_or_else(|| Usage::uncached(counts.uncounted(&request.prompt()), 0));
        // A stream that was cut short never gave its last count.
        let estimated =
            counted.is_none() || matches!(reply.ending, Ending::Broken | Ending::Interrupted);
        if estimated {
            let seen =
                counts.uncounted(&reply.text) + reply.reasoning_bytes / REASONING_BYTES_A_TOKEN;
            usage.output_tokens = usage.output_tokens.max(seen);
        }
        Self {
            provider: model.label.clone(),
            ending: reply.ending,
            usage,
            estimated,
            cost: reply.cost.or(model.price.map(|price| price.of(usage))),
            max_output_tokens: request.max_output_tokens,
            settings: settings(model),
            reason: reply.reason,
            fallbacks: reply.fallbacks,
            text: reply.text,
        }
    }

    pub fn tally(&self) -> Tally {
        Tally {
            calls: 1,
            usage: self.usage,
            cost: self.cost.unwrap_or_default(),
            unpriced_calls: self.cost.is_none().into(),
            estimated_calls: self.estimated.into(),
        }
    }

    /// Why the call failed. It stays in the record, since it was paid for.
    pub fn failure(&self, task: &Task) -> Option<Failure> {
        let with_reason = |what: &str| match &self.reason {
            Some(reason) => format!("{what}: {reason}"),
            None => what.to_owned(),
        };
        Some(match self.ending {
            Ending::Interrupted => Failure::interrupted(),
            Ending::Refused => Fault::Refused.because(with_reason("the model refused")),
            Ending::Filtered => {
                Fault::Filtered.because(with_reason("a content filter stopped the reply"))
            }
            Ending::WindowFull => {
                Fault::ContextOverflow.because("the reply filled the model's window")
            }
            Ending::PromptCut => Fault::ContextOverflow.because(format!(
                "the server cut the prompt to {} tokens",
                self.usage.input_tokens
            )),
            Ending::Broken if self.answer().is_empty() || task.schema.is_some() => {
                Fault::Unavailable.because(with_reason("the stream ended before the reply did"))
            }
            Ending::Complete | Ending::Truncated | Ending::Broken => return None,
        })
    }

    /// It reached its cap with nothing that can be continued: only reasoning, or part of some JSON.
    pub fn needs_more_room(&self, task: &Task) -> bool {
        self.reached_cap(task) && (self.answer().is_empty() || task.schema.is_some())
    }

    /// A reply that ran away does not count, since it would fill any cap.
    fn reached_cap(&self, task: &Task) -> bool {
        let answer = self.answer();
        self.ending == Ending::Truncated
            && tokens(answer) <= RUNAWAY_FACTOR * task.reply_tokens
            && !repeats_itself(answer)
    }

    fn is_part_of_answer(&self, task: &Task) -> bool {
        self.failure(task).is_none() && !self.needs_more_room(task)
    }

    fn answer(&self) -> &str {
        after_reasoning(&self.text).unwrap_or_default().trim()
    }
}

impl Calls {
    pub fn tally(&self) -> Tally {
        (self.calls.iter().map(Call::tally)).fold(Tally::default(), Tally::plus)
    }

    /// The highest cap that `model` has used up.
    pub fn highest_cap_reached(&self, task: &Task, model: &Model) -> u64 {
        highest_cap(
            self.calls.iter().filter(|call| call.reached_cap(task)),
            model,
        )
    }

    /// The highest cap under which `model` got nowhere with the request that is now due.
    pub fn cap_too_small(&self, task: &Task, model: &Model) -> u64 {
        let latest = (self.calls.iter().rev()).take_while(|call| !call.is_part_of_answer(task));
        highest_cap(latest.filter(|call| call.needs_more_room(task)), model)
    }

    /// JSON that cannot be given more room is sent back to be made shorter, but not twice running,
    /// since that would be the same request again.
    pub fn to_shorten(&self, earlier: &Self, task: &Task, model: &Model) -> Option<Answer> {
        let was_sent_back = earlier.cap_too_small(task, model) > 0;
        let cut = self.calls.iter().rfind(|call| call.needs_more_room(task))?;
        (!was_sent_back && !cut.answer().is_empty()).then(|| Answer::Unfinished {
            text: cut.text.clone(),
            problem: CUT_OFF,
        })
    }

    pub fn need(&self, task: &Task) -> Need {
        let parts = Vec::from_iter(
            self.calls
                .iter()
                .filter(|call| call.is_part_of_answer(task)),
        );
        let Some(last) = parts.last() else {
            return Need::FirstCall;
        };
        let texts = parts.iter().map(|call| call.text.clone());
        let text = texts
            .reduce(|text, more| continuation::join(&text, &more))
            .unwrap_or_default();
        let added_nothing = parts.len() > 1 && last.text.trim().is_empty();
        let problem = if last.ending == Ending::Complete && !added_nothing {
            return Need::Nothing(Answer::Whole(text));
        } else if task.schema.is_some() || added_nothing || text.len() > MAX_REPLY_BYTES {
            CUT_OFF
        } else if repeats_itself(&text) {
            LOOPED
        } else if parts.len() > MOST_CONTINUATIONS {
            CUT_OFF
        } else {
            return Need::Continuation(text);
        };
        Need::Nothing(Answer::Unfinished { text, problem })
    }
}

fn highest_cap<'a>(calls: impl Iterator<Item = &'a Call>, model: &Model) -> u64 {
    let settings = settings(model);
    let caps = calls
        .filter(|call| call.settings == settings)
        .map(|call| call.max_output_tokens);
    caps.max().unwrap_or(0)
}

fn settings(model: &Model) -> String {
    Fingerprint::of(&format!("{} {}", model.identity, model.window)).short()
}

/// The recording's name is in the path because the same id can recur after a budget is reset.
pub fn path(task: &Task, attempt: u32) -> String {
    let hash = task.id.rsplit('@').next().unwrap_or_default();
    format!(
        ".novel/calls/{}@{hash}.{}.json",
        task.recording,
        attempt + 1
    )
}

pub fn load(book: &Book, task: &Task) -> Result<Calls> {
    Ok(Calls::clone(&*book.record(&path(task, task.attempt))?))
}

pub fn load_previous_attempt(book: &Book, task: &Task) -> Result<Calls> {
    match task.attempt.checked_sub(1) {
        Some(attempt) => Ok(Calls::clone(&*book.record(&path(task, attempt))?)),
        None => Ok(Calls::default()),
    }
}

/// Stages a call together with its cost, so that the ledger and the record cannot disagree.
pub fn store(book: &mut Book, task: &Task, call: &Call) -> Result<()> {
    spend::add(book, task, call.tally())?;
    book.amend_record(&path(task, task.attempt), |calls: &mut Calls| {
        calls.task = task.id.clone();
        calls.calls.push(call.clone());
    })
}
