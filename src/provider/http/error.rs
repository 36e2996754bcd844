//! Classifies a server's error by its body first and its status second: a 429, for one, may be a
//! rate limit or an empty account.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::provider::{Failure, Fault};

/// A failed attempt, before its message is cleared of keys.
#[derive(Debug)]
pub struct HttpError {
    pub fault: Fault,
    pub message: String,
    /// The server reported it; otherwise the connection failed.
    pub from_server: bool,
    pub retry_after: Option<Duration>,
    /// Whether the server advised trying again.
    pub should_retry: Option<bool>,
}

/// Phrases in an error's codes or message, in order of precedence.
const PHRASES: &[(Fault, &[&str])] = &[
    (Fault::RateLimited, &["in_flight_budget"]),
    (
        Fault::NoCredit,
        &[
            "insufficient_quota",
            "billing_error",
            "payment_required",
            "credit balance",
            "credit_balance",
            "spend_limit",
            "spend limit",
            "usage_limit",
            "usage limits",
            "spending cap",
            "spending limit",
            "hard_limit",
            "billing_not_active",
            "exceeded_current_quota",
            "token_limit_exceeded",
            "insufficient balance",
            "insufficient_balance",
            "insufficient credit",
            "insufficient funds",
            "credits are depleted",
            "out of credit",
            "no credits",
            "perday",
            "daily quota",
            "limit: 0,",
        ],
    ),
    (
        Fault::ContextOverflow,
        &[
            "context_length",
            "context length",
            "context size",
            "context_size",
            "context window",
            "context limit",
            "prompt is too long",
            "request_too_large",
            "input token count",
        ],
    ),
    (
        Fault::Filtered,
        &[
            "content_filter",
            "content filter",
            "content_policy",
            "moderation",
        ],
    ),
    (Fault::Truncated, &["max_tokens_exceeded"]),
    (Fault::Refused, &["\"refusal\""]),
    (
        Fault::Auth,
        &[
            "authentication_error",
            "permission_error",
            "invalid_api_key",
            "api key not valid",
            "valid api key",
        ],
    ),
    (
        Fault::RateLimited,
        &["rate_limit", "slow_down", "resource_exhausted"],
    ),
    (
        Fault::UnknownModel,
        &["model_not_found", "not_found_error", "not a valid model"],
    ),
    (Fault::Unavailable, &["overloaded", "provider_unavailable"]),
    (Fault::Rejected, &["invalid_request_error"]),
];

impl From<Failure> for HttpError {
    fn from(failure: Failure) -> Self {
        Self {
            fault: failure.fault,
            message: failure.message,
            from_server: false,
            retry_after: None,
            should_retry: None,
        }
    }
}

impl HttpError {
    pub fn in_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_else(|_| body.into());
        let mut error = Self::classify(Some(status), error_within(&json).unwrap_or(&json));
        error.message = match status {
            300..400 => format!("HTTP {status}: redirects are not followed; correct the base URL"),
            _ => format!("HTTP {status}: {}", error.message),
        };
        let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
        let date = |name| DateTimeParser::new().parse_timestamp(header(name)?).ok();
        let number = |name| header(name)?.parse::<f64>().ok();
        let until_date = || {
            let now = date("date").unwrap_or_else(Timestamp::now);
            Some((date("retry-after")?.as_second() - now.as_second()) as f64)
        };
        let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0))
            .or_else(|| number("retry-after"))
            .or_else(until_date);
        error.retry_after = seconds.map(duration).or(error.retry_after);
        let advice = header("x-should-retry").and_then(|word| word.parse().ok());
        error.should_retry = advice.or(error.should_retry);
        error
    }

    /// An error that arrives after a status of 200.
    pub fn in_event(event: &Value) -> Option<Self> {
        let choice = &event["choices"][0];
        let unexplained = Value::from("the model failed while it was answering");
        let error = (error_within(event).or_else(|| error_within(choice)))
            .or((choice["finish_reason"] == "error").then_some(&unexplained))?;
        let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
        Some(Self::classify(status, error))
    }

    fn classify(status: Option<u16>, error: &Value) -> Self {
        let upstream = upstream_error(error);
        let everything = format!("{} {upstream}", without_asides(error)).to_lowercase();
        let by_body = (PHRASES.iter())
            .find(|(_, phrases)| phrases.iter().any(|phrase| everything.contains(phrase)))
            .map(|(fault, _)| *fault);
        let by_status = match status {
            Some(401 | 403) => Fault::Auth,
            Some(402) => Fault::NoCredit,
            Some(404) => Fault::UnknownModel,
            Some(413) => Fault::ContextOverflow,
            Some(429) => Fault::RateLimited,
            Some(408 | 409 | 500..) | None => Fault::Unavailable,
            Some(_) => Fault::Rejected,
        };
        Self {
            fault: match by_body {
                // Some vendors give this type to nearly every error.
                Some(Fault::Rejected) if status.is_some() => by_status,
                by_body => by_body.unwrap_or(by_status),
            },
            message: describe(error, &upstream),
            from_server: true,
            retry_after: stated_wait(error).or_else(|| stated_wait(&upstream)),
            should_retry: error["availability"]["retryable"].as_bool(),
        }
    }
}

/// Gemini wraps its error in an array.
fn error_within(json: &Value) -> Option<&Value> {
    let error = json.get(0).unwrap_or(json).get("error")?;
    (!error.is_null()).then_some(error)
}

/// The error of the vendor behind OpenRouter, which passes it on as text; otherwise null.
fn upstream_error(error: &Value) -> Value {
    let raw = &error["metadata"]["raw"];
    let parsed = raw
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok());
    let json = parsed.as_ref().unwrap_or(raw);
    error_within(json).unwrap_or(json).clone()
}

/// OpenRouter also quotes the prompt and its earlier tries, which say nothing of this error's kind.
fn without_asides(error: &Value) -> Value {
    let mut error = error.clone();
    if let Some(metadata) = error.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !matches!(key.as_str(), "flagged_input" | "previous_errors"));
    }
    error
}

fn describe(error: &Value, upstream: &Value) -> String {
    let message = |error: &Value| {
        (error.as_str().or(error["message"].as_str())).map_or(error.to_string(), str::to_owned)
    };
    let reasons = error["metadata"]["reasons"]
        .as_array()
        .into_iter()
        .flatten();
    let causes = [error, upstream].into_iter().chain(reasons);
    Vec::from_iter(causes.filter(|cause| !cause.is_null()).map(message)).join(": ")
}

/// OpenRouter gives seconds as a number, and Gemini as text such as `38s`.
fn stated_wait(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array().into_iter().flatten();
    let delay = |detail: &Value| {
        detail["retryDelay"]
            .as_str()?
            .strip_suffix('s')?
            .parse()
            .ok()
    };
    let seconds = error["availability"]["retry_after"].as_f64();
    seconds.or_else(|| details.find_map(delay)).map(duration)
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}
