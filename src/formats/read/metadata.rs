//! The title, author and language that a file states of itself.

use crate::error::Result;
use crate::formats::document::{BlockStyle, Document};
use crate::formats::xml::{self, Event, Syntax};
use crate::text::one_line;

/// What programs write when the author has not filled the field in.
const PLACEHOLDERS: [&str; 7] = [
    "untitled",
    "unknown",
    "unknown title",
    "unknown author",
    "microsoft office user",
    "user",
    "und",
];

/// Takes the title, author and language from the metadata that DOCX, ODT and EPUB share.
pub fn dublin_core(part: &str, xml: &str, document: &mut Document) -> Result<()> {
    let mut value = String::new();
    let (mut language, mut first_author) = (None, None);
    xml::walk(part, xml, Syntax::Strict, |event| match event {
        Event::Open(_) => value.clear(),
        Event::Text(text) => value.push_str(text),
        Event::Close(name) => {
            let field = match name {
                "title" => &mut document.title,
                "creator" => &mut document.author,
                // In an ODT the "creator" is whoever saved it last.
                "initial-creator" => &mut first_author,
                "language" => &mut language,
                _ => return,
            };
            *field = field.take().or(stated(&std::mem::take(&mut value)));
        }
    })?;
    document.author = first_author.or(document.author.take());
    document.language = language.or(document.language.take());
    Ok(())
}

/// A field of a file's properties, unless it was never filled in.
pub fn stated(value: &str) -> Option<String> {
    let is_placeholder = |value: &str| PLACEHOLDERS.contains(&value.to_lowercase().as_str());
    Some(one_line(value)).filter(|value| !value.is_empty() && !is_placeholder(value))
}

/// The title that a reader sees is more likely to be current than the one in a file's properties.
pub fn with_printed_title(mut document: Document) -> Document {
    let printed = document
        .blocks
        .iter()
        .find(|block| block.kind == BlockStyle::Title);
    document.title = printed.map(|block| block.plain.clone()).or(document.title);
    document
}
