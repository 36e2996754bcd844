//! What each vendor rejects, written from its documentation and apart from the code under test.

use serde_json::{Value, json};

use super::{Response, Wire, schemas};

/// A model whose name ends in this has the small limit on its output.
const SMALL: &str = "-8k";
const SMALL_LIMIT: u64 = 8_192;
const USUAL_LIMIT: u64 = 128_000;

const MESSAGES_FIELDS: &str = "model max_tokens messages stream system output_config thinking";
const CHAT_FIELDS: &str = "model messages stream stream_options max_tokens max_completion_tokens \
    response_format temperature reasoning_effort";

type Check = Result<(), String>;

/// The error that the vendor would answer with. The route and the model's name say which it is.
pub fn rejection(head: &str, body: &Value) -> Option<Response> {
    let model = body["model"].as_str().unwrap_or_default();
    let invalid = |wire: Wire, message: &str| wire.error("invalid_request_error", message);
    let error = if head.contains("/v1/messages ") {
        invalid(Wire::Anthropic, &anthropic(head, body).err()?)
    } else if head.contains("/api/chat ") {
        invalid(Wire::Ollama, &ollama(body).err()?)
    } else if model.contains('/') {
        let raw = invalid(Wire::Anthropic, &openrouter(model, body).err()?).to_string();
        json!({ "error": { "code": 400, "message": "Provider returned error", "metadata": { "raw": raw } } })
    } else if model.starts_with("gemini") {
        let message = gemini(body).err()?;
        json!([{ "error": { "code": 400, "message": message, "status": "INVALID_ARGUMENT" } }])
    } else {
        invalid(Wire::OpenAi, &openai(model, body).err()?)
    };
    Some(Response::new(400, error))
}

fn anthropic(head: &str, body: &Value) -> Check {
    require(head.contains("anthropic-version:"), "no anthropic-version")?;
    require(body["max_tokens"].is_u64(), "max_tokens is required")?;
    only_fields(body, MESSAGES_FIELDS)?;
    blocks(body, "cache_control")?;
    output_limit(body)?;
    (body.pointer("/output_config/format/schema")).map_or(Ok(()), schemas::anthropic)
}

fn openai(model: &str, body: &Value) -> Check {
    let has_breakpoints = model.starts_with("gpt-5.6") || model.starts_with("gpt-6");
    let (options, mark) = match has_breakpoints {
        true => ("prompt_cache_options", "prompt_cache_breakpoint"),
        false => ("", ""),
    };
    only_fields(body, &format!("{CHAT_FIELDS} prompt_cache_key {options}"))?;
    let reasons = has_breakpoints || model.starts_with("gpt-5");
    require(
        !reasons || body.get("max_tokens").is_none(),
        "This model takes max_completion_tokens, and not max_tokens.",
    )?;
    blocks(body, mark)?;
    output_limit(body)?;
    chat_schema(body).map_or(Ok(()), schemas::openai)
}

fn openrouter(model: &str, body: &Value) -> Check {
    let own = "plugins provider prompt_cache_key prompt_cache_options";
    only_fields(body, &format!("{CHAT_FIELDS} {own}"))?;
    blocks(body, "cache_control prompt_cache_breakpoint")?;
    output_limit(body)?;
    chat_schema(body).map_or(Ok(()), |schema| match model.split('/').next() {
        Some("anthropic") => schemas::anthropic(schema),
        Some("google") => schemas::gemini(schema),
        _ => schemas::openai(schema),
    })
}

fn gemini(body: &Value) -> Check {
    only_fields(body, CHAT_FIELDS)?;
    blocks(body, "")?;
    output_limit(body)?;
    chat_schema(body).map_or(Ok(()), schemas::gemini)
}

fn ollama(body: &Value) -> Check {
    let content = &body["messages"][0]["content"];
    require(content.is_string(), "content must be a string")
}

fn chat_schema(body: &Value) -> Option<&Value> {
    body.pointer("/response_format/json_schema/schema")
}

/// The blocks of the message hold text, and at most four of them one of the `marks`.
fn blocks(body: &Value, marks: &str) -> Check {
    let blocks = body["messages"][0]["content"].as_array();
    let mut marked = 0;
    for block in blocks.into_iter().flatten() {
        only_fields(block, &format!("type text {marks}"))?;
        let text = block["text"].as_str().unwrap_or_default();
        require(!text.trim().is_empty(), "a text block is empty")?;
        marked += usize::from(marks.split(' ').any(|mark| block.get(mark).is_some()));
    }
    require(marked <= 4, "over four blocks are marked for the cache")
}

fn output_limit(body: &Value) -> Check {
    let limit = match body["model"].as_str() {
        Some(model) if model.ends_with(SMALL) => SMALL_LIMIT,
        _ => USUAL_LIMIT,
    };
    let cap = body.get("max_tokens").or(body.get("max_completion_tokens"));
    let cap = cap.and_then(Value::as_u64).unwrap_or(1);
    let message = format!("max_tokens: {cap} > {limit}, the most that this model may write");
    require((1..=limit).contains(&cap), &message)
}

pub fn only_fields(object: &Value, known: &str) -> Check {
    let mut keys = object.as_object().into_iter().flat_map(|map| map.keys());
    match keys.find(|key| !known.split_whitespace().any(|name| name == *key)) {
        Some(key) => Err(format!("the field {key} is not permitted")),
        None => Ok(()),
    }
}

pub fn require(holds: bool, message: &str) -> Check {
    holds.then_some(()).ok_or_else(|| message.to_owned())
}
