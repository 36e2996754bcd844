//! Word documents: the package, and the parts that the body refers to.

mod body;
mod numbering;
mod styles;

use std::collections::HashMap;

use self::body::Reader;
use self::styles::Styles;
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::document::Document;
use crate::formats::picture::Picture;
use crate::formats::returned;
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
    let mut document = returned::read(|undecided| {
        let numbering = numbering::read(&archive.text("word/numbering.xml")?.unwrap_or_default())?;
        let mut reader = Reader::new(&styles, numbering, undecided);
        for name in ["comments", "footnotes", "endnotes"] {
            let part = format!("word/{name}.xml");
            if let Some(xml) = archive.text(&part)? {
                reader.read(&part, &xml, pictures(archive, &part)?)?;
            }
        }
        let blocks = reader.read(part, &archive.required(part)?, pictures(archive, part)?)?;
        Ok((blocks, reader.conversions))
    })?;
    document.language = styles.language.clone();
    if let Some(properties) = archive.text("docProps/core.xml")? {
        super::metadata::dublin_core("docProps/core.xml", &properties, &mut document)?;
    }
    Ok(super::metadata::with_printed_title(document))
}

/// The pictures in the archive that a part refers to, by their relationships' ids.
fn pictures(archive: &mut Archive, part: &str) -> Result<HashMap<String, Picture>> {
    let (folder, name) = part.rsplit_once('/').unwrap_or_default();
    let relations = format!("{folder}/_rels/{name}.rels");
    let xml = archive.text(&relations)?.unwrap_or_default();
    let mut pictures = HashMap::new();
    xml::walk(&relations, &xml, Syntax::Strict, |event| {
        if let Event::Open(tag) = event
            && tag.get("Type").is_some_and(|kind| kind.ends_with("/image"))
            && let Some((id, target)) = tag.get("Id").zip(tag.get("Target"))
            && let Some(picture) = match target.strip_prefix('/').or(target.strip_prefix("../")) {
                Some(from_top) => archive.picture(from_top),
                None => archive.picture(&format!("{folder}/{target}")),
            }
        {
            pictures.insert(id.into_owned(), picture);
        }
    })?;
    Ok(pictures)
}
