//! Readers: bytes in, a [`Document`] out. A format is known by its content, whatever its name says.

mod confined;
mod docx;
mod epub;
mod flow;
pub mod folder;
mod format;
mod longform;
mod manuskript;
mod markdown;
mod numbering;
mod odt;
mod order;
mod paragraph;
mod pictures;
mod rtf;
mod scrivener;
pub mod source;

use self::markdown::Dialect;
use super::archive::{self, Archive};
use super::document::{BlockStyle, Document};
use super::xml::{self, Event, Syntax};
use crate::error::{Error, Result};
use crate::text::{Encoding, one_line};

/// The extensions of the files that are read from a folder.
pub const EXTENSIONS: [&str; 8] = [
    "md", "markdown", "txt", "text", "docx", "odt", "rtf", "epub",
];
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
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

/// Reads one file. `extension` is in lower case.
pub fn file(bytes: &[u8], extension: &str, encoding: Encoding) -> Result<Document> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") {
        let mut archive = Archive::open(bytes)?;
        if archive.contains(epub::CONTAINER) {
            return epub::read(&mut archive);
        }
        if odt::is_text_document(&mut archive)? {
            return odt::read(&mut archive);
        }
        if let Some(binder) = scrivener::binder_in(&archive) {
            return scrivener::read_backup(&mut archive, &binder);
        }
        return match docx::body_part(&mut archive)? {
            Some(part) => docx::read(&mut archive, &part),
            None => Err(unsupported(
                "an archive that is neither DOCX, ODT, EPUB nor a Scrivener backup",
            )),
        };
    }
    if rtf::is_rtf(bytes) {
        return rtf::read(bytes, encoding);
    }
    // Word wraps a document that has a password in its older container.
    if bytes.starts_with(COMPOUND_FILE) && extension == "docx" {
        return Err(archive::encrypted());
    }
    let others = [
        (COMPOUND_FILE, "a Word 97 file"),
        (b"%PDF-".as_slice(), "a PDF"),
    ];
    if let Some((_, name)) = others.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(unsupported(name));
    }
    let dialect = match extension {
        "docx" | "odt" | "epub" => return Err(archive::damaged("it is not a zip archive")),
        "html" | "htm" | "xhtml" | "xml" | "fodt" | "scrivx" => {
            return Err(unsupported("HTML or XML"));
        }
        "txt" | "text" => Dialect::Plain,
        _ => Dialect::Markdown,
    };
    let source = encoding.unless_utf8(bytes).decode(bytes)?;
    Ok(markdown::read(&source, dialect))
}

fn unsupported(what: &str) -> Error {
    Error::input(
        format!("cannot import {what}"),
        "Save or compile it as DOCX, ODT, RTF, EPUB, Markdown or plain text, and import that.",
    )
}

/// Takes the title, author and language from the metadata that DOCX, ODT and EPUB share.
fn dublin_core(part: &str, xml: &str, document: &mut Document) -> Result<()> {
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
fn stated(value: &str) -> Option<String> {
    let is_placeholder = |value: &str| PLACEHOLDERS.contains(&value.to_lowercase().as_str());
    Some(one_line(value)).filter(|value| !value.is_empty() && !is_placeholder(value))
}

/// The title that a reader sees is more likely to be current than the one in a file's properties.
fn with_printed_title(mut document: Document) -> Document {
    let printed = document
        .blocks
        .iter()
        .find(|block| block.kind == BlockStyle::Title);
    document.title = printed.map(|block| block.plain.clone()).or(document.title);
    document
}
