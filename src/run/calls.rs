//! The stored calls of one attempt at a task, and what they leave to be done.

use serde::{Deserialize, Serialize};

use super::continuation;
use super::spend::{self, Tally};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::reply::{after_reasoning, repeats_itself};
use crate::prompt::tokens;
use crate::provider::{
    Ending, Failure, Fault, MAX_REPLY_BYTES, Model, Money, Reply, Request, Usage,
};
use crate::task::Task;

const MOST_CONTINUATIONS: usize = 3;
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
    pub fn new(model: &Model, request: &Request, reply: Reply) -> Self {
        let counted = reply.usage.filter(|usage| usage.input_tokens > 0);
        let mut usage =
            counted.unwrap_or_else(|| Usage::uncached(tokens(&request.prompt()) as u64, 0));
        // A stream that was cut short never gave its last count.
        let estimated =
            counted.is_none() || matches!(reply.ending, Ending::Broken | Ending::Interrupted);
        if estimated {
            let seen = tokens(&reply.text) as u64 + reply.reasoning_bytes / REASONING_BYTES_A_TOKEN;
            usage.output_tokens = usage.output_tokens.max(seen);
        }
        Self {
            provider: model.label.clone(),
            ending: reply.ending,
            usage,
            estimated,
            cost: reply.cost.or(model.price.map(|price| price.of(usage))),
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

    /// Why this call is no part of any answer. It stays in the record, since it was paid for.
    pub fn failure(&self, task: &Task) -> Option<Failure> {
        let unanswered = after_reasoning(&self.text).is_none_or(|text| text.trim().is_empty());
        Some(match self.ending {
            Ending::Interrupted => Failure::interrupted(),
            Ending::Refused => Fault::Refused.because("the model refused"),
            Ending::Filtered => Fault::Filtered.because("a content filter stopped the reply"),
            Ending::WindowFull => {
                Fault::ContextOverflow.because("the reply filled the model's window")
            }
            Ending::PromptCut => Fault::ContextOverflow.because(format!(
                "the server cut the prompt to {} tokens",
                self.usage.input_tokens
            )),
            Ending::Truncated if unanswered => {
                Fault::Truncated.because("the output cap was reached before any answer began")
            }
            Ending::Broken if unanswered || task.schema.is_some() => {
                Fault::Unavailable.because("the stream ended before the reply did")
            }
            Ending::Complete | Ending::Truncated | Ending::Broken => return None,
        })
    }
}

impl Calls {
    pub fn need(&self, task: &Task) -> Need {
        let parts: Vec<&Call> = self
            .calls
            .iter()
            .filter(|call| call.failure(task).is_none())
            .collect();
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

/// The recording's name is in it because an id comes round again when a person resets a budget.
pub fn path(task: &Task) -> String {
    let hash = task.id.rsplit('@').next().unwrap_or_default();
    format!(
        ".novel/calls/{}@{hash}.{}.json",
        task.recording,
        task.attempt + 1
    )
}

pub fn load(book: &Book, task: &Task) -> Result<Calls> {
    Ok(Calls::clone(&*book.record(&path(task))?))
}

/// Stages a call together with its cost, so that the ledger and the record cannot disagree.
pub fn store(book: &mut Book, task: &Task, call: &Call) -> Result<Calls> {
    let mut calls = Calls {
        task: task.id.clone(),
        ..load(book, task)?
    };
    calls.calls.push(call.clone());
    book.write_record(&path(task), &calls)?;
    spend::add(book, task, call.tally())?;
    Ok(calls)
}
