//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our mutexes guard caches and lists, which a panic elsewhere leaves whole.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
