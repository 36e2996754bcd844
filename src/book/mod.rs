//! A book on disk: read as one snapshot, and changed by whole, validated commits.

pub mod annotation;
pub mod author_notes;
mod chapter;
pub mod compiled;
mod config;
pub mod conflicts;
mod convert;
mod effort;
pub mod genre;
pub mod history;
pub mod layout;
pub mod length;
pub mod lint;
pub mod manifest;
mod new_book;
mod pause;
mod project;
pub mod records;
pub mod renames;
pub mod replaced;
mod role;
pub mod saved;
mod snapshot;
pub mod state;
pub mod style;
#[cfg(test)]
mod tests;
mod unmet;
pub mod versions;
pub mod waivers;

pub use self::chapter::{ChapterMeta, Draft, no_chapter};
pub use self::compiled::Compiled;
pub use self::config::Config;
pub use self::effort::Effort;
pub use self::history::Author;
pub use self::length::Length;
pub use self::manifest::chapters_where;
pub use self::new_book::{
    DEFAULT_TARGET, NewBook, RECORDED_EFFORT, has_strict_continuity, is_placeholder,
    mark_placeholder,
};
pub use self::pause::Pause;
pub use self::project::Project;
pub use self::role::Role;
pub use self::snapshot::Book;
pub use self::unmet::{Unmet, chapter_list};
