//! A model on a server, and how that server is spoken to.

use std::time::Duration;

use serde_json::{Map, Value};
use ureq::http::HeaderMap;

use super::address::Address;
use super::cache::CacheMarks;
use crate::provider::spec::Vendor;
use crate::provider::{Request, Usage};

/// Has no `Debug`, since it holds a key.
pub struct Endpoint {
    pub vendor: Vendor,
    pub address: Address,
    pub model: String,
    pub key: Option<String>,
    /// The user's own, which replace any of ours that have the same names.
    pub headers: HeaderMap,
    pub window: u64,
    /// How long the server may send nothing.
    pub timeout: Duration,
    /// The user's own fields for every request body.
    pub extra: Map<String, Value>,
}

impl Endpoint {
    pub fn is_openai_itself(&self) -> bool {
        self.vendor == Vendor::OpenAi && self.address.official
    }

    /// A compatible server may cut a prompt to its context, or to half of it, and say nothing. The
    /// sign is a count that is near a multiple of 512 and far too low for the text: no tokeniser
    /// averages six bytes a token.
    pub fn has_cut_prompt(&self, request: &Request, usage: Option<Usage>) -> bool {
        let may_cut = !self.address.official && self.vendor != Vendor::Ollama;
        let counted = usage.map_or(0, |usage| usage.input_tokens);
        let is_round = counted > 256 && counted.saturating_add(8) % 512 <= 16;
        may_cut && is_round && request.prompt().len() as u64 / 6 > counted
    }
}

/// The parts of a request on which servers of one wire format disagree.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The output cap is called `max_completion_tokens`, and not `max_tokens`.
    pub new_cap_name: bool,
    pub cache_marks: CacheMarks,
}

impl Dialect {
    pub fn usual(endpoint: &Endpoint) -> Self {
        Self {
            // OpenAI rejects the old name, while some compatible servers ignore the new one.
            new_cap_name: endpoint.is_openai_itself(),
            cache_marks: CacheMarks::for_model(endpoint.vendor, &endpoint.model),
        }
    }
}
