//! Whether to try a failed call again, and after how long.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::trouble::Trouble;
use crate::provider::Fault;

const FIRST_WAIT: Duration = Duration::from_secs(1);
/// Told to wait longer than this, a run stops and says so, since it can be resumed.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

fn retries_allowed(trouble: &Trouble) -> u32 {
    match (trouble.fault, trouble.should_retry) {
        (_, Some(false)) | (Fault::NoCredit, _) => 0,
        (Fault::RateLimited | Fault::Unavailable, _) => 5,
        (Fault::Unreachable, _) | (_, Some(true)) => 2,
        (Fault::Stalled, _) => 1,
        _ => 0,
    }
}

pub fn may_pass(trouble: &Trouble) -> bool {
    retries_allowed(trouble) > 0
}

/// The wait before the next try, given how many retries have been made. Calls that failed together
/// are spread apart by their names.
pub fn wait(trouble: &Trouble, retries: u32, name: &str) -> Option<Duration> {
    if retries >= retries_allowed(trouble) {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    (name, retries).hash(&mut hasher);
    let jitter = 1.0 - (hasher.finish() % 250) as f64 / 1000.0;
    let backoff = (FIRST_WAIT * 2u32.pow(retries)).mul_f64(jitter);
    Some(trouble.retry_after.unwrap_or(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
}
