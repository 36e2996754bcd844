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
mod metadata;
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
use super::document::Document;
use super::returned;
use crate::error::{Error, Result};
use crate::text::Encoding;

/// The extensions of the files that are read from a folder.
pub const EXTENSIONS: [&str; 8] = [
    "md", "markdown", "txt", "text", "docx", "odt", "rtf", "epub",
];
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

/// Reads one file. `extension` is in lower case.
pub fn file(bytes: &[u8], extension: &str, encoding: Encoding) -> Result<Document> {
    let mut document = by_format(bytes, extension, encoding)?;
    returned::take_copy_line(&mut document);
    Ok(document)
}

fn by_format(bytes: &[u8], extension: &str, encoding: Encoding) -> Result<Document> {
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
        if rtf::has_our_changes(bytes) {
            return Err(Error::input(
                "this RTF file has suggestions from novel that are neither accepted nor refused",
                "Save it as DOCX or ODT, and import that. They will then go on waiting.",
            ));
        }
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
