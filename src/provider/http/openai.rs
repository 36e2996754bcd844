//! OpenAI's Chat Completions, as spoken also by OpenRouter, Gemini, llama.cpp and others.

use serde_json::{Value, json};

use super::{Arriving, Endpoint, cached_blocks, count, text_of};
use crate::provider::spec::Vendor;
use crate::provider::{Ending, Money, Request, Usage};
use crate::text::Fingerprint;

pub fn body(
    endpoint: &Endpoint,
    request: &Request,
    schema: Option<&Value>,
    rename_cap: bool,
) -> Value {
    let openai_itself = endpoint.vendor == Vendor::OpenAi && endpoint.address.official;
    let routed = endpoint.vendor == Vendor::OpenRouter;
    // Most models cache a repeated prefix unasked; Anthropic's need it marked.
    let content = match routed && endpoint.model.starts_with("anthropic/") {
        true => cached_blocks(request),
        false => request.prompt().into(),
    };
    let mut body = json!({
        "model": endpoint.model,
        "stream": true,
        "stream_options": { "include_usage": true },
        "messages": [{ "role": "user", "content": content }],
    });
    // OpenAI rejects the old name, while some compatible servers silently ignore the new one.
    let cap = if openai_itself || rename_cap {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    body[cap] = request.max_output_tokens.into();
    if let Some(schema) = schema {
        let format = json!({ "name": "reply", "strict": true, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    if openai_itself && !request.prefix.is_empty() {
        body["prompt_cache_key"] = json!(Fingerprint::of(&request.prefix));
    }
    if routed {
        // Otherwise the middle of a long prompt may be dropped without a word.
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
        if schema.is_some() {
            body["provider"] = json!({ "require_parameters": true });
        }
    }
    body
}

pub fn absorb(reply: &mut Arriving, event: &Value) {
    let choice = &event["choices"][0];
    let message = choice.get("delta").unwrap_or(&choice["message"]);
    reply.text += &text_of(&message["content"]);
    let reasoning = message.get("reasoning").filter(|piece| piece.is_string());
    reply.note_reasoning(reasoning.unwrap_or(&message["reasoning_content"]));
    if let Some(refusal) = message["refusal"].as_str().filter(|text| !text.is_empty()) {
        reply.text += refusal;
        reply.ending = Some(Ending::Refused);
    }
    if let Some(reason) = choice["finish_reason"]
        .as_str()
        .filter(|text| !text.is_empty())
    {
        reply
            .ending
            .get_or_insert(match reason.to_lowercase().as_str() {
                "stop" | "eos" | "eos_token" | "end_turn" => Ending::Complete,
                "length" | "max_tokens" => Ending::Truncated,
                reason if reason.starts_with("content_filter") => Ending::Filtered,
                _ => Ending::Broken,
            });
    }
    tally(reply, &event["usage"]);
}

pub fn tally(reply: &mut Arriving, counts: &Value) {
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
