//! OpenAI's Chat Completions, as spoken also by OpenRouter, Gemini, llama.cpp and others.

use serde_json::{Value, json};

use super::cache::CacheMarks;
use super::endpoint::{Dialect, Endpoint};
use super::partial::{PartialReply, count, text_of};
use crate::provider::spec::Vendor;
use crate::provider::{Ending, Money, Request, Usage};
use crate::text::Fingerprint;

pub fn body(
    endpoint: &Endpoint,
    request: &Request,
    schema: Option<&Value>,
    dialect: Dialect,
) -> Value {
    let mut body = json!({
        "model": endpoint.model,
        "stream": true,
        "stream_options": { "include_usage": true },
        "messages": [{ "role": "user", "content": dialect.cache_marks.content(request) }],
    });
    let cap = match dialect.new_cap_name {
        true => "max_completion_tokens",
        false => "max_tokens",
    };
    body[cap] = request.max_output_tokens.into();
    if let Some(schema) = schema {
        let format = json!({ "name": "reply", "strict": true, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    let has_breakpoints = dialect.cache_marks == CacheMarks::OpenAi;
    if has_breakpoints {
        // Otherwise the whole prompt is written to the cache too, at a premium, and never read.
        body["prompt_cache_options"] = json!({ "mode": "explicit" });
    }
    if (has_breakpoints || endpoint.is_openai_itself()) && !request.prefix.is_empty() {
        body["prompt_cache_key"] = json!(Fingerprint::of(&request.prefix));
    }
    if endpoint.vendor == Vendor::OpenRouter {
        // Otherwise the middle of a long prompt may be dropped silently.
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
        if schema.is_some() {
            body["provider"] = json!({ "require_parameters": true });
        }
    }
    body
}

pub fn read_event(reply: &mut PartialReply, event: &Value) {
    let choice = &event["choices"][0];
    let message = choice.get("delta").unwrap_or(&choice["message"]);
    reply.text += &text_of(&message["content"]);
    let reasoning = message.get("reasoning").filter(|piece| piece.is_string());
    reply.add_reasoning(reasoning.unwrap_or(&message["reasoning_content"]));
    if let Some(refusal) = message["refusal"].as_str().filter(|text| !text.is_empty()) {
        reply.reason += refusal;
        reply.ending = Some(Ending::Refused);
    }
    if reply.ending.is_none() {
        read_stop(reply, choice);
    }
    read_usage(reply, &event["usage"]);
}

fn read_stop(reply: &mut PartialReply, choice: &Value) {
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    // OpenRouter adds the upstream vendor's own word, and Gemini a suffix.
    let detail = (choice["native_finish_reason"].as_str())
        .or(reason.split_once(':').map(|(_, suffix)| suffix.trim()));
    let ending = match reason.to_lowercase().as_str() {
        "" => return,
        _ if detail == Some("refusal") => Ending::Refused,
        "stop" | "eos" | "eos_token" | "end_turn" => Ending::Complete,
        "length" | "max_tokens" => Ending::Truncated,
        reason if reason.starts_with("content_filter") => Ending::Filtered,
        _ => Ending::Broken,
    };
    if ending == Ending::Filtered {
        reply.reason += detail.unwrap_or_default();
    }
    reply.ending = Some(ending);
}

pub fn read_usage(reply: &mut PartialReply, counts: &Value) {
    if counts.is_object() {
        let details = &counts["prompt_tokens_details"];
        let input_tokens = count(&counts["prompt_tokens"]);
        // Some servers count reasoning in the total alone.
        let beyond_prompt = count(&counts["total_tokens"]).saturating_sub(input_tokens);
        reply.usage = Some(Usage {
            input_tokens,
            cached_tokens: count(&details["cached_tokens"]),
            cache_write_tokens: count(&details["cache_write_tokens"]),
            output_tokens: count(&counts["completion_tokens"]).max(beyond_prompt),
        });
        reply.cost = counts["cost"].as_f64().map(Money::from);
    }
}
