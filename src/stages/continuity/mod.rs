//! What the book has established so far: summaries, facts and promises, each tied to a quote.
//!
//! Every chapter has its own record, which moves with it. Nothing is stored for the book as a
//! whole, so what is true as of a chapter is always worked out from the chapters before it.

pub mod archivist;
mod bible;
mod cast;
mod contradiction;
mod impact;
mod mentions;
mod narration;
mod pages;
mod record;
mod relevance;
mod revise;
mod summaries;

pub use bible::{Cited, Promise, StoryBible, promises, unpaid};
pub use cast::{characters, describe_cast};
pub use contradiction::{Claim, Contradiction, annotations, contradictions, facts_section, verify};
pub use impact::{Dependency, Impact, Reliance, impact};
pub use mentions::Mentions;
pub use pages::save;
pub use record::{Archive, Entry, Link, archive, bare_id, is_current};
pub use revise::{EntryKind, FreshIds, absorb};
pub use summaries::{gists, summaries};
