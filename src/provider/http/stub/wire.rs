//! The events and errors of each wire format.

use serde_json::{Value, json};

use super::Response;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Anthropic,
    OpenAi,
    Ollama,
}

#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Normal,
    AtCap,
    /// The stream just ends.
    Never,
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Ollama];

    /// A spec, and the variable that points it at a stub.
    pub fn spec_and_variable(self) -> (&'static str, &'static str) {
        match self {
            Self::Anthropic => ("anthropic:stub", "ANTHROPIC_BASE_URL"),
            Self::OpenAi => ("openai:stub", "OPENAI_BASE_URL"),
            Self::Ollama => ("ollama:stub", "OLLAMA_HOST"),
        }
    }

    pub fn frame(self, event: &Value) -> String {
        match self {
            Self::Anthropic => format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap()
            ),
            Self::OpenAi => format!(": keep-alive\r\n\r\ndata: {event}\r\n\r\n"),
            Self::Ollama => format!("{event}\n"),
        }
    }

    /// Streams some reasoning, then `text` in five pieces. Counts 700 tokens in and 30 out.
    pub fn says(self, text: &str, stop: Stop) -> Response {
        let mut events = match self {
            Self::Anthropic => vec![
                json!({ "type": "message_start", "message": { "usage": {
                    "input_tokens": 300, "cache_read_input_tokens": 400, "output_tokens": 1 } } }),
                json!({ "type": "ping" }),
                json!({ "type": "content_block_delta", "delta": { "type": "thinking_delta", "thinking": "Hmm." } }),
            ],
            Self::OpenAi => vec![
                json!({ "choices": [{ "delta": { "content": null, "reasoning_content": "Hmm." } }] }),
            ],
            Self::Ollama => {
                vec![json!({ "message": { "content": "", "thinking": "Hmm." }, "done": false })]
            }
        };
        let characters: Vec<char> = text.chars().collect();
        for piece in characters
            .chunks(characters.len() / 5 + 1)
            .map(String::from_iter)
        {
            events.push(match self {
                Self::Anthropic => json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": piece } }),
                Self::OpenAi => json!({ "choices": [{ "delta": { "content": piece }, "finish_reason": null }] }),
                Self::Ollama => json!({ "message": { "content": piece }, "done": false }),
            });
        }
        let reason = match (stop, self) {
            (Stop::Never, _) => None,
            (Stop::Normal, Self::Anthropic) => Some("end_turn"),
            (Stop::Normal, _) => Some("stop"),
            (Stop::AtCap, Self::Anthropic) => Some("max_tokens"),
            (Stop::AtCap, _) => Some("length"),
        };
        events.extend(reason.map_or(Vec::new(), |reason| self.ending(reason)));
        Response::new(
            200,
            events
                .iter()
                .map(|event| self.frame(event))
                .collect::<String>(),
        )
    }

    pub fn ending(self, reason: &str) -> Vec<Value> {
        match self {
            Self::Anthropic => vec![
                json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 30 } }),
                json!({ "type": "message_stop" }),
            ],
            Self::OpenAi => vec![
                json!({ "choices": [{ "finish_reason": reason }] }),
                json!({ "choices": [], "usage": { "prompt_tokens": 700, "completion_tokens": 30,
                    "prompt_tokens_details": { "cached_tokens": 400 } } }),
            ],
            Self::Ollama => vec![
                json!({ "done": true, "done_reason": reason, "prompt_eval_count": 700, "eval_count": 30 }),
            ],
        }
    }

    pub fn error(self, code: &str, message: &str) -> Value {
        match self {
            Self::Anthropic => {
                json!({ "type": "error", "error": { "type": code, "message": message } })
            }
            Self::OpenAi => json!({ "error": { "code": code, "message": message, "param": null } }),
            Self::Ollama => json!({ "error": message }),
        }
    }
}
