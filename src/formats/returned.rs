//! What tells novel's own marks from the author's, in a file that has been out and comes back.

use super::document::{self, Block, Conversions, Document};
use crate::error::Result;
use crate::text::one_line;

/// Follows a role's name, since a person may be called "Editor" too.
const SIGNATURE: &str = " (novel)";
/// It is printed, because every program keeps text and few keep a file's properties.
const COPY_LINE: [&str; 2] = [
    "Copy with notes ",
    ". Keep this line: novel reads it when the file comes back.",
];
const TITLE_PAGE_BLOCKS: usize = 40;
/// How much is kept of the words that a comment is on, in characters.
pub const LONGEST_QUOTE: usize = 300;

/// A person's comment in the margin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub text: String,
    /// Empty if it is on a heading.
    pub quote: String,
}

/// What a reader does with the tracked changes that novel made and nobody has decided.
#[derive(Default)]
pub struct Undecided {
    are_made: bool,
    were_found: bool,
}

impl Undecided {
    /// Whether the words of such an insertion, or deletion, stay out of the text.
    pub fn leaves_out(&mut self, is_insertion: bool) -> bool {
        self.were_found = true;
        is_insertion != self.are_made
    }
}

/// Reads a text without novel's undecided changes and, if it has any, again with them.
pub fn read(
    mut text: impl FnMut(&mut Undecided) -> Result<(Vec<Block>, Conversions)>,
) -> Result<Document> {
    let (mut document, mut undecided) = (Document::default(), Undecided::default());
    (document.blocks, document.conversions) = text(&mut undecided)?;
    if undecided.were_found {
        undecided.are_made = true;
        document.as_suggested = Some(document::joined(&text(&mut undecided)?.0));
    }
    Ok(document)
}

/// The name under which a role comments and makes changes.
pub fn signed(role: &str) -> String {
    format!("{role}{SIGNATURE}")
}

pub fn is_ours(author: &str) -> bool {
    author.trim_end().ends_with(SIGNATURE)
}

pub fn copy_line(id: &str) -> String {
    COPY_LINE.join(id)
}

/// Takes the line that names a copy off the title page.
pub fn take_copy_line(document: &mut Document) {
    let id = |(at, block): (usize, &Block)| {
        let id = block
            .plain
            .strip_prefix(COPY_LINE[0])?
            .strip_suffix(COPY_LINE[1])?;
        (id.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| (at, id.to_owned()))
    };
    let mut top = document.blocks.iter().take(TITLE_PAGE_BLOCKS).enumerate();
    if let Some((at, id)) = top.find_map(id) {
        document.blocks.remove(at);
        document.copy = Some(id);
    }
}

pub fn quote(words: &str) -> String {
    one_line(&String::from_iter(words.chars().take(LONGEST_QUOTE)))
}

impl Document {
    pub fn markdown(&self) -> String {
        document::joined(&self.blocks)
    }
}
