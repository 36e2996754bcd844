//! Ollama's native chat API, the only route on which its silent cutting of prompts can be stopped.

use serde_json::{Value, json};

use super::endpoint::Endpoint;
use super::partial::{PartialReply, count, text_of};
use crate::provider::{Ending, Request, Usage};

pub fn body(endpoint: &Endpoint, request: &Request, schema: Option<&Value>) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "stream": true,
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": endpoint.window, "num_predict": request.max_output_tokens },
        "messages": [{ "role": "user", "content": request.prompt() }],
    });
    if let Some(schema) = schema {
        body["format"] = schema.clone();
    }
    body
}

pub fn read_event(reply: &mut PartialReply, event: &Value) {
    reply.text += &text_of(&event["message"]["content"]);
    reply.add_reasoning(&event["message"]["thinking"]);
    if event["done"] == true {
        reply.closed = true;
        reply.ending = Some(match event["done_reason"].as_str() {
            Some("stop") => Ending::Complete,
            Some("length") => Ending::Truncated,
            _ => Ending::Broken,
        });
        let (input, output) = (
            count(&event["prompt_eval_count"]),
            count(&event["eval_count"]),
        );
        reply.usage = Some(Usage::uncached(input, output));
    }
}
