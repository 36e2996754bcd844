//! Manuscripts in other formats: reading them into chapters, and publishing a book.
//!
//! Everything here is a pure function of bytes or text.

mod archive;
mod document;
mod edition;
pub mod heading;
pub mod inline;
mod language;
mod lines;
pub mod marked;
mod matter_names;
mod numeral;
pub mod paragraphs;
mod picture;
pub mod prose;
pub mod read;
pub mod returned;
mod split;
#[cfg(test)]
pub mod tests;
pub mod typography;
pub mod write;
mod xml;

pub use archive::{UNPACKED_MEBIBYTES, too_large};
pub use document::{Conversion, Conversions, Document, SCENE_BREAK};
pub use edition::{Division, Edition, Stored};
pub use picture::Picture;
pub use split::{Chapter, Destination, Manuscript, Matter, SplitMethod, split};
