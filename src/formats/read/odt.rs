//! OpenDocument text, as LibreOffice writes it.

mod body;
mod changes;
mod styles;
#[cfg(test)]
mod tests;

use self::styles::Styles;
use crate::error::Result;
use crate::formats::archive::{self, Archive};
use crate::formats::document::Document;
use crate::formats::returned;

const CONTENT: &str = "content.xml";

pub fn is_text_document(archive: &mut Archive) -> Result<bool> {
    Ok(match archive.text("mimetype")? {
        Some(kind) => kind.starts_with("application/vnd.oasis.opendocument.text"),
        None => (archive.text(CONTENT)?).is_some_and(|xml| xml.contains("<office:text")),
    })
}

pub fn read(archive: &mut Archive) -> Result<Document> {
    let manifest = archive.text("META-INF/manifest.xml")?;
    if manifest.is_some_and(|xml| xml.contains(":encryption-data")) {
        return Err(archive::encrypted());
    }
    let content = archive.required(CONTENT)?;
    let shared = archive.text("styles.xml")?.unwrap_or_default();
    let mut language = None;
    let mut document = returned::read(|undecided| {
        let styles = Styles::read([("styles.xml", &shared), (CONTENT, &content)])?;
        language = styles.language.clone();
        body::read(&content, styles, archive, undecided)
    })?;
    document.language = language;
    if let Some(properties) = archive.text("meta.xml")? {
        super::metadata::dublin_core("meta.xml", &properties, &mut document)?;
    }
    Ok(super::metadata::with_printed_title(document))
}
