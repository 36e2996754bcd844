//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Arriving, Endpoint, cached_blocks, count, text_of};
use crate::provider::{Ending, Request};

pub fn body(endpoint: &Endpoint, request: &Request, schema: Option<&Value>) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "max_tokens": request.max_output_tokens,
        "stream": true,
        "messages": [{ "role": "user", "content": cached_blocks(request) }],
    });
    if let Some(schema) = schema {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
    }
    body
}

pub fn absorb(reply: &mut Arriving, event: &Value) {
    match event["type"].as_str().unwrap_or_default() {
        "message_start" => tally(reply, &event["message"]["usage"]),
        "content_block_start" => reply.text += &text_of(&event["content_block"]),
        "content_block_delta" if event["delta"]["type"] == "text_delta" => {
            reply.text += &text_of(&event["delta"]["text"]);
        }
        "content_block_delta" => reply.note_reasoning(&event["delta"]["thinking"]),
        "message_delta" => {
            stop(reply, &event["delta"]);
            tally(reply, &event["usage"]);
        }
        "message_stop" => reply.closed = true,
        "message" => {
            reply.text += &text_of(&event["content"]);
            stop(reply, event);
            tally(reply, &event["usage"]);
        }
        _ => {}
    }
}

fn stop(reply: &mut Arriving, holder: &Value) {
    let ending = holder["stop_reason"].as_str().map(|reason| match reason {
        "end_turn" | "stop_sequence" => Ending::Complete,
        "max_tokens" => Ending::Truncated,
        "model_context_window_exceeded" => Ending::WindowFull,
        "refusal" => Ending::Refused,
        _ => Ending::Broken,
    });
    reply.ending = ending.or(reply.ending);
}

/// The counts are running totals, any may be absent, and `input_tokens` leaves out the cache.
fn tally(reply: &mut Arriving, counts: &Value) {
    if !counts.is_object() {
        return;
    }
    let usage = reply.usage.get_or_insert_default();
    let cache = usage.cached_tokens.saturating_add(usage.cache_write_tokens);
    let fresh = count(&counts["input_tokens"]).max(usage.input_tokens.saturating_sub(cache));
    usage.cached_tokens = count(&counts["cache_read_input_tokens"]).max(usage.cached_tokens);
    usage.cache_write_tokens =
        count(&counts["cache_creation_input_tokens"]).max(usage.cache_write_tokens);
    usage.input_tokens = fresh
        .saturating_add(usage.cached_tokens)
        .saturating_add(usage.cache_write_tokens);
    usage.output_tokens = count(&counts["output_tokens"]).max(usage.output_tokens);
}
