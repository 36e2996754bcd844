//! Sharing the chapters of a book among the cores.

use std::{panic, thread};

use crate::error::Result;

/// Fewer items than this are not worth a thread.
const SMALLEST_SHARE: usize = 4;

/// `items`, mapped in order. Each thread stops at its first error.
pub fn map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let run = |share: &'a [T]| share.iter().map(&work).collect::<Result<Vec<U>>>();
    if items.len() <= SMALLEST_SHARE {
        return run(items);
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let size = items.len().div_ceil(cores).max(SMALLEST_SHARE);
    let (own, others) = items.split_at(size);
    thread::scope(|scope| {
        let spawn = |share| {
            (
                share,
                thread::Builder::new().spawn_scoped(scope, move || run(share)),
            )
        };
        let helpers: Vec<_> = others.chunks(size).map(spawn).collect();
        let mut results = run(own)?;
        for (share, helper) in helpers {
            results.extend(match helper {
                Ok(helper) => helper
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(_) => run(share),
            }?);
        }
        Ok(results)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_their_order() {
        for length in 0..20 {
            let items: Vec<usize> = (0..length).collect();
            assert_eq!(super::map(&items, |item| Ok(*item)).unwrap(), items);
        }
    }
}
