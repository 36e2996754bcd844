//! Marks the openings that prompts share, for the models that cache only what is marked.

use serde_json::{Value, json};

use crate::provider::Request;
use crate::provider::spec::Vendor;

/// From this version OpenAI matches a cache entry only at a breakpoint. Earlier models cache any
/// repeated prefix, and reject the marks.
const FIRST_GPT_WITH_BREAKPOINTS: (u32, u32) = (5, 6);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheMarks {
    None,
    Anthropic,
    OpenAi,
}

impl CacheMarks {
    pub fn for_model(vendor: Vendor, model: &str) -> Self {
        let has_breakpoints = gpt_version(model) >= Some(FIRST_GPT_WITH_BREAKPOINTS);
        match vendor {
            Vendor::Anthropic => Self::Anthropic,
            Vendor::OpenRouter if model.contains("anthropic/") => Self::Anthropic,
            Vendor::OpenAi | Vendor::OpenRouter if has_breakpoints => Self::OpenAi,
            _ => Self::None,
        }
    }

    /// The content of the user's message: one string, or blocks of which the shared are marked.
    pub fn content(self, request: &Request) -> Value {
        let (key, mark) = match self {
            Self::None => return request.prompt().into(),
            Self::Anthropic => ("cache_control", json!({ "type": "ephemeral" })),
            Self::OpenAi => ("prompt_cache_breakpoint", json!({ "mode": "explicit" })),
        };
        let mut blocks: Vec<Value> = [&request.prefix, &request.context]
            .into_iter()
            .filter(|text| !text.trim().is_empty())
            .map(|text| json!({ "type": "text", "text": text, key: mark }))
            .collect();
        if blocks.is_empty() {
            return request.prompt().into();
        }
        blocks.push(json!({ "type": "text", "text": request.rest }));
        blocks.into()
    }
}

/// `(5, 6)` for `gpt-5.6-sol`, also behind a router's `openai/`.
fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let name = model.rsplit('/').next()?.strip_prefix("gpt-")?;
    let version = name.split(['-', ':']).next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    // Azure writes 3.5 as `gpt-35-turbo`.
    let major = major.parse().ok().filter(|major| *major != 35)?;
    Some((major, minor.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_models_that_need_marks_get_them() {
        for (vendor, model, marks) in [
            (Vendor::OpenAi, "gpt-5.6-sol", CacheMarks::OpenAi),
            (Vendor::OpenAi, "gpt-5.10", CacheMarks::OpenAi),
            (Vendor::OpenAi, "gpt-6-luna", CacheMarks::OpenAi),
            (Vendor::OpenRouter, "openai/gpt-6:nitro", CacheMarks::OpenAi),
            (Vendor::OpenRouter, "anthropic/any", CacheMarks::Anthropic),
            (Vendor::OpenAi, "gpt-5.5", CacheMarks::None),
            (Vendor::OpenAi, "gpt-5-2025-08-07", CacheMarks::None),
            (Vendor::OpenAi, "gpt-4o", CacheMarks::None),
            (Vendor::OpenAi, "gpt-35-turbo", CacheMarks::None),
            (Vendor::OpenAi, "gpt-oss-120b", CacheMarks::None),
            (Vendor::Ollama, "gpt-6", CacheMarks::None),
        ] {
            assert_eq!(CacheMarks::for_model(vendor, model), marks, "{model}");
        }
    }
}
