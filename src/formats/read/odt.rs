//! OpenDocument text, as LibreOffice writes it.

mod body;
mod styles;
#[cfg(test)]
mod tests;

use self::styles::Styles;
use crate::error::Result;
use crate::formats::archive::{self, Archive};
use crate::formats::document::Document;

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
    let styles = Styles::read([("styles.xml", &shared), (CONTENT, &content)])?;
    let mut document = Document {
        language: styles.language.clone(),
        ..Document::default()
    };
    (document.blocks, document.conversions) = body::read(&content, styles, archive)?;
    if let Some(properties) = archive.text("meta.xml")? {
        super::metadata::dublin_core("meta.xml", &properties, &mut document)?;
    }
    Ok(super::metadata::with_printed_title(document))
}
