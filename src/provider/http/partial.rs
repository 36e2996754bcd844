//! A reply while it arrives, and the fields that every wire format reads alike.

use serde_json::Value;

use crate::provider::{Ending, Money, Usage};

/// A reply as far as it has arrived.
#[derive(Default)]
pub struct PartialReply {
    pub text: String,
    pub ending: Option<Ending>,
    /// What the server said of a refusal or a filter.
    pub reason: String,
    pub usage: Option<Usage>,
    pub cost: Option<Money>,
    pub reasoning_bytes: u64,
    /// The format's closing event has come.
    pub closed: bool,
}

impl PartialReply {
    pub fn add_reasoning(&mut self, piece: &Value) {
        self.reasoning_bytes += piece.as_str().map_or(0, str::len) as u64;
    }

    pub fn may_be_billed(&self) -> bool {
        self.usage.is_some() || self.reasoning_bytes > 0 || !self.text.is_empty()
    }

    pub fn has_text(&self) -> bool {
        !self.text.trim().is_empty()
    }
}

/// A token count; zero where the server gave none.
pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The answer in a content field: a string, or blocks of which only some are text.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(text_of).collect(),
        Value::Object(_) if content["type"] == "text" => text_of(&content["text"]),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
