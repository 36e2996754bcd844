//! The three HTTP wire formats behind one call: send, stream, classify, retry.

mod address;
mod anthropic;
mod events;
mod ollama;
mod openai;
mod retry;
mod transport;
mod trouble;

#[cfg(test)]
pub mod stub;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Map, Value, json};

pub(super) use self::address::Address;
use self::events::Events;
use self::transport::Transport;
use self::trouble::Trouble;
use super::environment::Redactor;
use super::schema::{self, Bounds};
use super::spec::Vendor;
use super::{
    Caller, Ending, Environment, Failure, Fault, MAX_REPLY_BYTES, Money, Provider, Reply, Request,
    Usage,
};

/// Has no `Debug`, since it holds a key.
pub(super) struct Endpoint {
    pub vendor: Vendor,
    pub address: Address,
    pub model: String,
    pub key: Option<String>,
    pub window: u64,
    /// How long the server may send nothing.
    pub silence: Duration,
    pub extra: Map<String, Value>,
}

pub(super) struct Api {
    endpoint: Endpoint,
    transport: Transport,
    redactor: Redactor,
    /// Learned from a rejection: the server wants the other name for the output cap.
    renames_cap: AtomicBool,
}

/// A reply as far as it has arrived.
#[derive(Default)]
struct Arriving {
    text: String,
    ending: Option<Ending>,
    usage: Option<Usage>,
    cost: Option<Money>,
    reasoning_bytes: u64,
    /// The format's closing event has come.
    closed: bool,
}

impl Arriving {
    fn note_reasoning(&mut self, piece: &Value) {
        self.reasoning_bytes += piece.as_str().map_or(0, str::len) as u64;
    }

    fn may_be_billed(&self) -> bool {
        self.usage.is_some() || self.reasoning_bytes > 0 || !self.text.is_empty()
    }
}

impl Api {
    pub fn new(
        endpoint: Endpoint,
        environment: &Environment,
        redactor: Redactor,
    ) -> crate::error::Result<Self> {
        Ok(Self {
            transport: Transport::new(&endpoint, environment)?,
            endpoint,
            redactor,
            renames_cap: AtomicBool::new(false),
        })
    }

    fn schema(&self, request: &Request) -> Option<Value> {
        let bounds = match self.endpoint.vendor {
            Vendor::Anthropic | Vendor::OpenRouter | Vendor::Gemini => Bounds::Described,
            Vendor::OpenAi if !self.endpoint.address.loopback => Bounds::Kept,
            Vendor::OpenAi | Vendor::Ollama => Bounds::Imposed,
        };
        schema::portable(request.schema.as_ref()?, bounds)
    }

    fn body(&self, request: &Request, schema: Option<&Value>, rename_cap: bool) -> Value {
        let mut body = match self.endpoint.vendor {
            Vendor::Anthropic => anthropic::body(&self.endpoint, request, schema),
            Vendor::Ollama => ollama::body(&self.endpoint, request, schema),
            _ => openai::body(&self.endpoint, request, schema, rename_cap),
        };
        add_missing(&mut body, &self.endpoint.extra);
        body
    }

    /// One request. Whatever arrives is left in `reply`, even when it comes to nothing.
    fn attempt(
        &self,
        body: &Value,
        reply: &mut Arriving,
        caller: &dyn Caller,
    ) -> Result<Ending, Trouble> {
        let mut events = Events::new(self.transport.post(body));
        let cut_short = self.read(&mut events, reply, caller).err();
        let begun = !reply.text.trim().is_empty();
        match (reply.ending, cut_short) {
            (_, Some(trouble)) if trouble.fault == Fault::TooLarge => Err(trouble),
            (Some(ending), None) => Ok(ending),
            // Once the stop reason has come, a lost connection loses only the token count.
            (Some(ending), Some(trouble)) if !trouble.from_server => Ok(ending),
            (_, Some(trouble)) => match trouble.fault {
                Fault::Interrupted if reply.may_be_billed() => Ok(Ending::Interrupted),
                Fault::Filtered if begun => Ok(Ending::Filtered),
                Fault::Refused if begun => Ok(Ending::Refused),
                _ if begun && retry::may_pass(&trouble) => Ok(Ending::Broken),
                _ => Err(trouble),
            },
            (None, None) if begun => Ok(Ending::Broken),
            (None, None) => Err(events.why_no_reply()),
        }
    }

    fn read(
        &self,
        events: &mut Events,
        reply: &mut Arriving,
        caller: &dyn Caller,
    ) -> Result<(), Trouble> {
        while let Some(event) = events.next(caller)? {
            if let Some(trouble) = Trouble::in_event(&event) {
                // OpenRouter sends its counts with the last event, which may be this one.
                openai::tally(reply, &event["usage"]);
                return Err(trouble);
            }
            match self.endpoint.vendor {
                Vendor::Anthropic => anthropic::absorb(reply, &event),
                Vendor::Ollama => ollama::absorb(reply, &event),
                _ => openai::absorb(reply, &event),
            }
            if reply.text.len() > MAX_REPLY_BYTES {
                return Err(Failure::too_large().into());
            }
            caller.receiving(reply.text.len());
            if reply.closed {
                break;
            }
        }
        Ok(())
    }

    /// A compatible server may cut a prompt to its context, or half of it, and say nothing. The
    /// sign is a count that sits on such a size and is far too low for the text: no tokeniser
    /// averages six bytes a token.
    fn has_cut(&self, request: &Request, reply: &Arriving) -> bool {
        let may_cut = !self.endpoint.address.official && self.endpoint.vendor != Vendor::Ollama;
        let counted = reply.usage.map_or(0, |usage| usage.input_tokens);
        let is_round = counted > 256 && counted.saturating_add(8) % 512 <= 16;
        may_cut && is_round && request.prompt().len() as u64 / 6 > counted
    }

    fn reply(&self, arrived: Arriving, ending: Ending) -> Reply {
        Reply {
            text: self.redactor.hide(&arrived.text),
            ending,
            usage: arrived.usage,
            cost: arrived.cost,
            reasoning_bytes: arrived.reasoning_bytes,
        }
    }

    fn failure(&self, trouble: &Trouble) -> Failure {
        trouble.fault.because(self.redactor.quote(&trouble.message))
    }
}

impl Provider for Api {
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure> {
        let mut schema = self.schema(request);
        let mut rename_cap = self.renames_cap.load(Relaxed);
        let mut retries = 0;
        while !caller.wants_to_stop() {
            let body = self.body(request, schema.as_ref(), rename_cap);
            let mut arrived = Arriving::default();
            let trouble = match self.attempt(&body, &mut arrived, caller) {
                Ok(_) if self.has_cut(request, &arrived) => {
                    return Ok(self.reply(arrived, Ending::PromptCut));
                }
                Ok(ending) => return Ok(self.reply(arrived, ending)),
                Err(trouble) => trouble,
            };
            if arrived.may_be_billed() && !caller.charge(self.reply(arrived, Ending::Broken)) {
                return Err(self.failure(&trouble));
            }
            if !rename_cap && trouble.wants_other_cap_name() {
                rename_cap = true;
                self.renames_cap.store(true, Relaxed);
            } else if schema.is_some() && trouble.blames_schema() {
                // The prompt describes the reply too, and every reply is checked here anyway.
                schema = None;
            } else if let Some(wait) = retry::wait(&trouble, retries, &request.name) {
                caller.back_off(&self.failure(&trouble), wait);
                retries += 1;
            } else {
                return Err(self.failure(&trouble));
            }
        }
        Err(Failure::interrupted())
    }
}

/// The user's extra fields never replace ours, on which the caps and the parsing rely.
fn add_missing(body: &mut Value, extra: &Map<String, Value>) {
    let Some(body) = body.as_object_mut() else {
        return;
    };
    for (key, value) in extra {
        match (body.get_mut(key), value) {
            (Some(ours), Value::Object(theirs)) => add_missing(ours, theirs),
            (Some(_), _) => {}
            (None, _) => drop(body.insert(key.clone(), value.clone())),
        }
    }
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// Text blocks in which what other requests repeat is marked for caching.
fn cached_blocks(request: &Request) -> Value {
    let shared = [&request.prefix, &request.context]
        .into_iter()
        .filter(|text| !text.trim().is_empty());
    let mut blocks: Vec<Value> = shared
        .map(|text| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }))
        .collect();
    if blocks.is_empty() {
        return request.prompt().into();
    }
    blocks.push(json!({ "type": "text", "text": request.rest }));
    blocks.into()
}

/// The answer in a content field: a string, or blocks of which only some are text.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(text_of).collect(),
        Value::Object(_) if content["type"] == "text" => text_of(&content["text"]),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
