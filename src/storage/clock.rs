//! The time of day, as a seam for tests.

use jiff::Timestamp;

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
}

/// The real time, to the second.
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
    }
}

/// Always the first second of 2030.
#[cfg(test)]
#[derive(Clone, Copy, Default)]
pub struct FixedClock;

#[cfg(test)]
impl Clock for FixedClock {
    fn now(&self) -> Timestamp {
        Timestamp::constant(1_893_456_000, 0)
    }
}
