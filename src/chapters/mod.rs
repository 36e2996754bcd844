//! A person's changes to the list of chapters. Each leaves the manifest, the folders, the records
//! and the outline in step, and whatever it replaces stays in the history.

pub mod copy;
mod cut;
mod edit;
mod footnotes;
mod headings;
pub mod import;
mod list;
pub mod margin;
mod outline;
mod parts;
mod refresh;
mod remarks;
pub mod rename;
mod renumbering;
mod repeats;
mod report;
#[cfg(test)]
mod tests;
pub mod update;

pub use self::cut::{merge, split};
pub use self::edit::{NewChapter, add, relocate, remove, retitle, rewrite, set_locked};
pub use self::refresh::reopen;
pub use self::report::{ChapterChange, change, impact};
