//! Waits for another program to let go of a file. On Windows a virus scanner or an indexer opens
//! each new file for a moment, and until it closes it the file cannot be renamed or removed.

use std::io;
use std::time::Duration;

/// Windows' codes for access denied, a sharing violation and a lock violation.
const HELD_BY_ANOTHER: [i32; 3] = [5, 32, 33];
/// About two and a half seconds in all.
const WAITS_IN_MILLISECONDS: [u64; 8] = [10, 20, 40, 80, 160, 320, 640, 1_280];

/// Elsewhere an open file blocks nothing, and those codes have other meanings.
pub fn retry(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    match cfg!(windows) {
        true => retry_while_held(change, std::thread::sleep),
        false => change(),
    }
}

fn retry_while_held(
    mut change: impl FnMut() -> io::Result<()>,
    mut sleep: impl FnMut(Duration),
) -> io::Result<()> {
    let is_held = |error: &io::Error| HELD_BY_ANOTHER.map(Some).contains(&error.raw_os_error());
    for wait in WAITS_IN_MILLISECONDS {
        match change() {
            Err(error) if is_held(&error) => sleep(Duration::from_millis(wait)),
            outcome => return outcome,
        }
    }
    change()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error that is left, and the number of waits, when a change first fails with `codes`.
    fn after(codes: &[i32]) -> (Option<i32>, usize) {
        let mut errors = codes.iter().copied().map(io::Error::from_raw_os_error);
        let mut waits = 0;
        let outcome = retry_while_held(|| errors.next().map_or(Ok(()), Err), |_| waits += 1);
        (outcome.err().and_then(|error| error.raw_os_error()), waits)
    }

    #[test]
    fn only_a_held_file_is_waited_for_and_not_for_ever() {
        assert_eq!(after(&[]), (None, 0));
        assert_eq!(after(&[32, 5, 33]), (None, 3));
        assert_eq!(after(&[32, 2]), (Some(2), 1));
        assert_eq!(after(&[5; 100]), (Some(5), 8));
    }
}
