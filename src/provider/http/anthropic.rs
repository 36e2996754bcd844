//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::endpoint::{Dialect, Endpoint};
use super::partial::{PartialReply, count, text_of};
use crate::provider::{Ending, Request};

pub fn body(
    endpoint: &Endpoint,
    request: &Request,
    schema: Option<&Value>,
    dialect: Dialect,
) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "max_tokens": request.max_output_tokens,
        "stream": true,
        "messages": [{ "role": "user", "content": dialect.cache_marks.content(request) }],
    });
    if let Some(schema) = schema {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
    }
    body
}

pub fn read_event(reply: &mut PartialReply, event: &Value) {
    match event["type"].as_str().unwrap_or_default() {
        "message_start" => read_usage(reply, &event["message"]["usage"]),
        "content_block_start" => reply.text += &text_of(&event["content_block"]),
        "content_block_delta" if event["delta"]["type"] == "text_delta" => {
            reply.text += &text_of(&event["delta"]["text"]);
        }
        "content_block_delta" => reply.add_reasoning(&event["delta"]["thinking"]),
        "message_delta" => {
            read_stop(reply, &event["delta"]);
            read_usage(reply, &event["usage"]);
        }
        "message_stop" => reply.closed = true,
        "message" => {
            reply.text += &text_of(&event["content"]);
            read_stop(reply, event);
            read_usage(reply, &event["usage"]);
        }
        _ => {}
    }
}

fn read_stop(reply: &mut PartialReply, holder: &Value) {
    let ending = holder["stop_reason"].as_str().map(|reason| match reason {
        "end_turn" | "stop_sequence" => Ending::Complete,
        "max_tokens" => Ending::Truncated,
        "model_context_window_exceeded" => Ending::WindowFull,
        "refusal" => Ending::Refused,
        _ => Ending::Broken,
    });
    reply.ending = ending.or(reply.ending);
    let details = &holder["stop_details"];
    let stated = ["category", "explanation"].map(|key| details[key].as_str());
    reply.reason += &Vec::from_iter(stated.into_iter().flatten()).join(": ");
}

/// The counts are running totals, any may be absent, and `input_tokens` leaves out the cache.
fn read_usage(reply: &mut PartialReply, counts: &Value) {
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
