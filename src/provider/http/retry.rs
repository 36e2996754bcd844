//! Whether to try a failed call again, and after how long.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::error::HttpError;
use crate::provider::Fault;

const FIRST_WAIT: Duration = Duration::from_secs(1);
/// Told to wait longer than this, a run stops and says so, since it can be resumed.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

fn retries_allowed(error: &HttpError) -> u32 {
    match (error.fault, error.should_retry) {
        (_, Some(false)) | (Fault::NoCredit, _) => 0,
        (Fault::RateLimited | Fault::Unavailable, _) => 5,
        (Fault::Unreachable, _) | (_, Some(true)) => 2,
        (Fault::Stalled, _) => 1,
        _ => 0,
    }
}

pub fn is_transient(error: &HttpError) -> bool {
    retries_allowed(error) > 0
}

/// The wait before the next try, given how many retries have been made. The jitter comes from the
/// request's name, so that calls which failed together do not retry together.
pub fn wait(error: &HttpError, retries: u32, name: &str) -> Option<Duration> {
    if retries >= retries_allowed(error) {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    (name, retries).hash(&mut hasher);
    let jitter = 1.0 - (hasher.finish() % 250) as f64 / 1000.0;
    let backoff = (FIRST_WAIT * 2u32.pow(retries)).mul_f64(jitter);
    Some(error.retry_after.unwrap_or(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
}
