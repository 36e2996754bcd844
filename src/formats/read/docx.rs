//! Word documents: the package, and the parts that the body refers to.

mod body;
mod numbering;
mod styles;

use self::body::{Asides, Body};
use self::numbering::Numbering;
use self::styles::Styles;
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::document::{Document, Kind};
use crate::formats::xml::{self, Event, Syntax};

const USUAL_BODY: &str = "word/document.xml";

/// The name of the part that holds the text, if this archive is a Word document.
pub fn body_part(archive: &mut Archive) -> Result<Option<String>> {
    let mut part = USUAL_BODY.to_owned();
    if let Some(relations) = archive.text("_rels/.rels")? {
        xml::walk("_rels/.rels", &relations, Syntax::Strict, |event| {
            if let Event::Open(tag) = event
                && tag
                    .get("Type")
                    .is_some_and(|t| t.ends_with("/officeDocument"))
                && let Some(target) = tag.get("Target")
            {
                part = target.trim_start_matches('/').to_owned();
            }
        })?;
    }
    Ok((part.starts_with("word/") && archive.contains(&part)).then_some(part))
}

pub fn read(archive: &mut Archive, part: &str) -> Result<Document> {
    let styles = Styles::read(&archive.text("word/styles.xml")?.unwrap_or_default())?;
    let mut asides = Asides::new();
    for name in ["footnotes", "endnotes", "comments"] {
        let part = format!("word/{name}.xml");
        if let Some(xml) = archive.text(&part)? {
            asides = Body::read(&part, &xml, &styles, Numbering::default(), asides)?.asides;
        }
    }
    let numbering = Numbering::read(&archive.text("word/numbering.xml")?.unwrap_or_default())?;
    let body = Body::read(part, &archive.required(part)?, &styles, numbering, asides)?;
    let mut document = Document {
        language: styles.language.clone(),
        blocks: body.blocks,
        conversions: body.conversions,
        ..Document::default()
    };
    if let Some(properties) = archive.text("docProps/core.xml")? {
        super::dublin_core("docProps/core.xml", &properties, &mut document)?;
    }
    // The title that a reader sees is fresher than the one in the file's properties.
    if let Some(title) = document.blocks.iter().find(|b| b.kind == Kind::Title) {
        document.title = Some(title.plain.clone());
    }
    Ok(document)
}
