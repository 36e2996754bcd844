//! Classifies an error by its body first and its status second, since one status covers both
//! what passes with time and what never will.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::provider::{Failure, Fault};

/// A failed attempt, before its message is cleared of keys.
#[derive(Debug)]
pub struct Trouble {
    pub fault: Fault,
    pub message: String,
    /// The server said so, as opposed to the connection failing.
    pub from_server: bool,
    pub retry_after: Option<Duration>,
    /// The server's own word on whether to try again.
    pub should_retry: Option<bool>,
}

/// Phrases in an error's codes or message, in order of precedence.
const SIGNS: &[(Fault, &[&str])] = &[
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
            "perday",
            "daily quota",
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

impl From<Failure> for Trouble {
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

impl Trouble {
    pub fn in_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_else(|_| body.into());
        let mut trouble = Self::classify(Some(status), error_within(&json).unwrap_or(&json));
        trouble.message = match status {
            300..400 => format!("HTTP {status}: redirects are not followed; correct the base URL"),
            _ => format!("HTTP {status}: {}", trouble.message),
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
        trouble.retry_after = seconds.map(duration).or(trouble.retry_after);
        let advice = header("x-should-retry").and_then(|word| word.parse().ok());
        trouble.should_retry = advice.or(trouble.should_retry);
        trouble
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
        let message = (error.as_str().or(error["message"].as_str()))
            .map_or_else(|| error.to_string(), str::to_owned);
        let everything = error.to_string().to_lowercase();
        let by_body = (SIGNS.iter())
            .find(|(_, signs)| signs.iter().any(|sign| everything.contains(sign)))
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
            message,
            from_server: true,
            retry_after: error["availability"]["retry_after"].as_f64().map(duration),
            should_retry: error["availability"]["retryable"].as_bool(),
        }
    }

    pub fn wants_other_cap_name(&self) -> bool {
        self.fault == Fault::Rejected && self.message.contains("max_completion_tokens")
    }

    pub fn blames_schema(&self) -> bool {
        let message = self.message.to_lowercase();
        let signs = [
            "schema",
            "response_format",
            "output_config",
            "structured output",
            "grammar",
            "requested parameters",
        ];
        matches!(
            self.fault,
            Fault::Rejected | Fault::Unavailable | Fault::UnknownModel
        ) && self.from_server
            && signs.iter().any(|sign| message.contains(sign))
    }
}

/// Gemini wraps its error in an array.
fn error_within(json: &Value) -> Option<&Value> {
    let error = json.get(0).unwrap_or(json).get("error")?;
    (!error.is_null()).then_some(error)
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}
