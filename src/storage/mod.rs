//! The bytes under `working/`: locked, read as snapshots, and changed only by whole commits.
//!
//! Every write to a book comes through here, and none of it depends on what the bytes mean.

mod blocked;
mod clock;
mod disk;
mod journal;
#[cfg(test)]
mod memory;
mod mutex;
pub mod path;
mod real;
mod snapshot;
mod workspace;

pub use self::clock::{Clock, SystemClock};
pub use self::disk::{Bytes, Disk, EntryKind, Guard};
pub use self::journal::Skipped;
pub use self::mutex::locked;
pub use self::real::RealDisk;
pub use self::snapshot::{Blob, Change, Snapshot};
pub use self::workspace::{Limit, Workspace};
#[cfg(test)]
pub use self::{clock::FixedClock, memory::MemDisk};
