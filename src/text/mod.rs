//! The one reader of prose: decoding, private notes, structure, counting, hashing and quoting.
//!
//! Drafts are fiction, not technical Markdown. No stray mark swallows the text after it, every
//! span is a byte range of the text that was passed in, and every function takes linear time.

mod blocks;
mod conflict_copies;
mod decode;
mod fingerprint;
mod front_matter;
mod headings;
mod links;
mod markup;
pub mod names;
mod notes;
mod quotes;
mod sentences;
mod slug;
#[cfg(test)]
mod tests;
mod wording;
mod words;

pub use blocks::{Block, BlockKind, blocks, is_dingbat};
pub use conflict_copies::conflict_copy;
pub use decode::{DecodeError, Encoding, decode, is_utf8, without_controls};
pub use fingerprint::Fingerprint;
pub use front_matter::front_matter;
pub use headings::{heading, loose_heading, underline_level};
pub use links::Link;
pub use markup::markup_spans;
pub use notes::{locked_spans, note_spans, with_notes_blanked, without_notes};
pub use quotes::Quotes;
pub use sentences::{is_abbreviation, sentences};
pub use slug::slug;
pub use wording::{
    capitalised, counted, grouped, line_at, listed, shortened, shortened_at_word, times,
};
pub use words::{count_words, has_words, is_han_or_kana, is_southeast_asian, one_line};
