//! Reads from a server's error which part of the request it would not take.

use super::error::HttpError;
use crate::provider::Fault;

/// A server that rejects a cap this small is rejecting something else.
const SMALLEST_CAP: u64 = 1_024;

const CAP_PHRASES: &[&str] = &[
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "maxoutputtokens",
    "output tokens",
    "completion tokens",
    "in the completion",
    "in the output",
];
const CACHE_PHRASES: &[&str] = &["prompt_cache", "cache_control"];
const SCHEMA_PHRASES: &[&str] = &[
    "schema",
    "response_format",
    "output_config",
    "structured output",
    "grammar",
    "requested parameters",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejected {
    CapName,
    CacheMarks,
    Schema,
    /// The request is invalid, and the server does not name a part that can be left out.
    Unnamed,
}

impl Rejected {
    pub fn part(error: &HttpError) -> Option<Self> {
        let invalid = error.fault == Fault::Rejected;
        // For a schema, Ollama answers 500, and OpenRouter 404 if no endpoint takes one.
        let may_be_schema =
            invalid || matches!(error.fault, Fault::Unavailable | Fault::UnknownModel);
        if !error.from_server {
            None
        } else if invalid && mentions(error, &["max_completion_tokens"]) {
            Some(Self::CapName)
        } else if invalid && mentions(error, CACHE_PHRASES) {
            Some(Self::CacheMarks)
        } else if may_be_schema && mentions(error, SCHEMA_PHRASES) {
            Some(Self::Schema)
        } else {
            invalid.then_some(Self::Unnamed)
        }
    }
}

/// The output cap to try instead of `cap`, if the server found that too large.
pub fn smaller_cap(error: &HttpError, cap: u64) -> Option<u64> {
    let smaller = match error.fault {
        // Some vendors count the whole cap against an allowance of tokens a minute.
        Fault::RateLimited if mentions(error, &["request too large"]) => cap / 2,
        _ if !mentions(error, CAP_PHRASES) => return None,
        // These figures are the window's and the prompt's, and none is a limit on the reply.
        Fault::ContextOverflow => cap / 2,
        Fault::Rejected => stated_limit(&error.message, cap)?,
        _ => return None,
    };
    (smaller >= SMALLEST_CAP).then_some(smaller)
}

/// The largest number below `cap` in a message. Digits within a name or a date are no number.
fn stated_limit(message: &str, cap: u64) -> Option<u64> {
    let words = message.split(|c: char| c.is_whitespace() || "()[]=<>:;'\"`".contains(c));
    let numbers = words.filter_map(|word| word.trim_end_matches('.').replace(',', "").parse().ok());
    let limit: u64 = numbers.filter(|number| *number < cap).max()?;
    // Gemini states the first value that is too large.
    Some(limit.saturating_sub(message.contains("(exclusive)").into()))
}

fn mentions(error: &HttpError, phrases: &[&str]) -> bool {
    let message = error.message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_falls_to_the_stated_limit_or_by_half_and_only_when_it_is_blamed() {
        use Fault::{ContextOverflow, RateLimited, Rejected};
        for (fault, message, smaller) in [
            (
                Rejected,
                "max_tokens: 30000 > 8192 for m-2026-01",
                Some(8_192),
            ),
            (
                Rejected,
                "30000 given; at most 16,384 completion tokens.",
                Some(16_384),
            ),
            (
                Rejected,
                "the range of max_tokens is [1, 8192]",
                Some(8_192),
            ),
            (
                Rejected,
                "maxOutputTokens: 1 to 8193 (exclusive)",
                Some(8_192),
            ),
            (
                ContextOverflow,
                "32768 at most; 4000, and 30000 in the completion",
                Some(15_000),
            ),
            (RateLimited, "Request too large: limit 30000", Some(15_000)),
            (RateLimited, "over 8000 output tokens a minute", None),
            (ContextOverflow, "prompt is too long: 9000 > 8000", None),
            (
                Rejected,
                "HTTP 400: for max_tokens use max_completion_tokens",
                None,
            ),
        ] {
            let error = fault.because(message).into();
            assert_eq!(smaller_cap(&error, 30_000), smaller, "{message}");
        }
    }
}
