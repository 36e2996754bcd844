//! The body of a request, and what changes in it when a server rejects a part.

use serde_json::{Map, Value};

use super::cache::CacheMarks;
use super::endpoint::{Dialect, Endpoint};
use super::rejection::Rejected;
use super::{anthropic, ollama, openai};
use crate::provider::schema::{self, Bounds};
use crate::provider::spec::Vendor;
use crate::provider::{Fallback, FallbackKind, Request};

/// How a request is next to be sent.
pub struct Attempt<'a> {
    endpoint: &'a Endpoint,
    schema: Option<Value>,
    pub dialect: Dialect,
    pub fallbacks: Vec<Fallback>,
}

impl<'a> Attempt<'a> {
    pub fn first(endpoint: &'a Endpoint, request: &Request, dialect: Dialect) -> Self {
        let bounds = match endpoint.vendor {
            Vendor::Anthropic | Vendor::OpenRouter | Vendor::Gemini => Bounds::Described,
            Vendor::OpenAi if !endpoint.address.loopback => Bounds::Kept,
            Vendor::OpenAi | Vendor::Ollama => Bounds::Imposed,
        };
        let schema = (request.schema.as_ref()).and_then(|schema| schema::portable(schema, bounds));
        let mut fallbacks = Vec::new();
        if request.schema.is_some() && schema.is_none() {
            fallbacks.push(FallbackKind::NoSchema.because("it is outside the vendor's subset"));
        }
        Self {
            endpoint,
            schema,
            dialect,
            fallbacks,
        }
    }

    pub fn body(&self, request: &Request) -> Value {
        let (endpoint, schema) = (self.endpoint, self.schema.as_ref());
        let mut body = match endpoint.vendor {
            Vendor::Anthropic => anthropic::body(endpoint, request, schema, self.dialect),
            Vendor::Ollama => ollama::body(endpoint, request, schema),
            _ => openai::body(endpoint, request, schema, self.dialect),
        };
        add_missing(&mut body, &endpoint.extra);
        body
    }

    /// Renames or leaves out the part that was rejected. Says whether anything changed.
    pub fn adapt(&mut self, part: Option<Rejected>, cause: &str) -> bool {
        let marks = self.dialect.cache_marks;
        // A gateway may be older than the model behind it, and not name the field that it rejects.
        let doubtful_marks = marks == CacheMarks::OpenAi && !self.endpoint.address.official;
        match part {
            Some(Rejected::CapName) if !self.dialect.new_cap_name => {
                self.dialect.new_cap_name = true;
            }
            // The prompt describes the reply too, and every reply is checked here anyway.
            Some(Rejected::Schema) if self.schema.is_some() => {
                self.schema = None;
                self.fallbacks.push(FallbackKind::NoSchema.because(cause));
            }
            Some(Rejected::CacheMarks) if marks != CacheMarks::None => self.drop_marks(cause),
            Some(Rejected::Unnamed) if doubtful_marks => self.drop_marks(cause),
            _ => return false,
        }
        true
    }

    fn drop_marks(&mut self, cause: &str) {
        self.dialect.cache_marks = CacheMarks::None;
        self.fallbacks
            .push(FallbackKind::NoCacheMarks.because(cause));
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
