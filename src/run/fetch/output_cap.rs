//! How many tokens a reply is allowed. Reasoning is paid for out of the same cap as the answer.

use std::ops::RangeInclusive;

/// As much as OpenAI advises for a first try.
const REASONING_ROOM: u64 = 25_000;
/// What is left for reasoning when the book's budget has no more to spare.
const LEAST_REASONING_ROOM: u64 = 8_192;
/// The highest limit among current hosted models.
const LARGEST_CAP: u64 = 128_000;

/// All that bears on the cap of one call.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputCap {
    /// The size that the answer alone should reach.
    pub expected: u64,
    /// The user's `max_output_tokens`.
    pub configured: Option<u64>,
    /// What the window and the server leave.
    pub limit: u64,
    /// The most that this model is known to have needed for a reply.
    pub longest: u64,
    /// The highest cap under which this very request was cut off with nothing usable.
    pub too_small: u64,
}

impl OutputCap {
    /// From the least that is worth paying for, up to the cap that is wanted. `None` if no cap
    /// would buy more than the reply that was already cut off.
    pub fn range(self) -> Option<RangeInclusive<u64>> {
        let ceiling = (self.configured.unwrap_or(LARGEST_CAP.max(self.expected))).min(self.limit);
        if ceiling <= self.too_small.saturating_add(self.too_small / 16) {
            return None;
        } else if self.configured.is_some() {
            return Some(ceiling..=ceiling);
        }
        let needed = self.longest.max(self.too_small).min(ceiling);
        let least = (2 * self.expected + LEAST_REASONING_ROOM).max(needed + needed / 4);
        let wanted = (2 * self.expected + REASONING_ROOM).max(2 * needed);
        // A last small step to the ceiling would cost a whole reply.
        let wanted = if wanted > ceiling / 4 * 3 {
            ceiling
        } else {
            wanted
        };
        Some(least.min(wanted)..=wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The caps of a request that is cut off every time.
    fn caps(configured: Option<u64>, limit: u64) -> Vec<u64> {
        let next = |too_small: &u64| {
            let cap = OutputCap {
                expected: 2_000,
                configured,
                limit,
                longest: 0,
                too_small: *too_small,
            };
            cap.range().map(|range| *range.end())
        };
        std::iter::successors(next(&0), next).collect()
    }

    #[test]
    fn the_cap_doubles_up_to_the_first_limit_and_then_gives_up() {
        assert_eq!(caps(None, 900_000), [29_000, 58_000, 128_000]);
        assert_eq!(caps(None, 64_000), [29_000, 64_000]);
        assert_eq!(caps(None, 5_000), [5_000]);
        assert_eq!(caps(Some(200_000), 900_000), [200_000]);
        assert_eq!(caps(Some(9_000), 5_000), [5_000]);
    }
}
