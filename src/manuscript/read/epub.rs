//! EPUB 2 and 3: the package, its reading order and its table of contents.

mod css;
mod page;

use std::collections::HashMap;

use self::css::Classes;
use self::page::Pages;
use crate::error::Result;
use crate::manuscript::archive::{self, Archive};
use crate::manuscript::document::{Document, Kind};
use crate::manuscript::xml::{self, Event, Syntax};

pub const CONTAINER: &str = "META-INF/container.xml";
const ENCRYPTION: &str = "META-INF/encryption.xml";

struct Item {
    path: String,
    media_type: String,
    is_contents: bool,
}

/// Where an entry of the table of contents points, as `path` or `path#id`, and its label.
type Entries = HashMap<String, String>;

pub fn read(archive: &mut Archive) -> Result<Document> {
    let package = values(archive, CONTAINER, "full-path")?.into_iter().next();
    let package = package.ok_or_else(|| archive::damaged("it names no package"))?;
    let xml = archive.required(&package)?;
    let mut document = Document::default();
    super::dublin_core(&package, &xml, &mut document)?;

    let (mut items, mut ids, mut spine) = (Vec::new(), HashMap::new(), Vec::new());
    xml::walk(&package, &xml, Syntax::Strict, |event| {
        let Event::Open(tag) = event else { return };
        let get = |name| tag.get(name).unwrap_or_default().into_owned();
        match tag.name() {
            "item" => {
                ids.insert(get("id"), items.len());
                items.push(Item {
                    path: resolve(&package, &get("href")),
                    media_type: get("media-type"),
                    is_contents: tag.has("properties", "nav"),
                });
            }
            "itemref" => spine.push(get("idref")),
            _ => {}
        }
    })?;
    let spine = spine.iter().filter_map(|id| items.get(ids.remove(id)?));
    let spine: Vec<&Item> = spine
        .filter(|item| item.media_type.contains("html"))
        .collect();

    // Fonts are often scrambled in a book that is free to read, so only the text matters.
    if archive.contains(ENCRYPTION) {
        let sealed = values(archive, ENCRYPTION, "URI")?;
        let sealed: std::collections::HashSet<_> = sealed.iter().map(|u| resolve("", u)).collect();
        if spine.iter().any(|item| sealed.contains(&item.path)) {
            return Err(archive::encrypted());
        }
    }

    let mut classes = Classes::default();
    for item in items.iter().filter(|item| item.media_type == "text/css") {
        classes.add_sheet(&archive.text(&item.path)?.unwrap_or_default());
    }
    let contents = items.iter().find(|item| item.is_contents);
    let contents = contents.or(items.iter().find(|item| item.media_type.contains("dtbncx")));
    let entries = match contents {
        Some(item) => entries(archive, &item.path)?,
        None => Entries::new(),
    };
    let mut pages = Pages::new(classes, entries);
    for item in spine {
        let kind = if item.is_contents {
            Kind::Contents
        } else {
            Kind::Paragraph
        };
        pages.read(&item.path, &archive.required(&item.path)?, kind)?;
    }
    (document.blocks, document.conversions) = pages.finish();
    Ok(document)
}

/// Every value of one attribute in a part.
fn values(archive: &mut Archive, part: &str, attribute: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    xml::walk(part, &archive.required(part)?, Syntax::Strict, |event| {
        if let Event::Open(tag) = event {
            values.extend(tag.get(attribute).map(String::from));
        }
    })?;
    Ok(values)
}

/// Reads an EPUB 3 navigation document or an EPUB 2 NCX.
fn entries(archive: &mut Archive, part: &str) -> Result<Entries> {
    let mut entries = Entries::new();
    let (mut label, mut target, mut in_contents) = (String::new(), None, false);
    let xml = archive.text(part)?.unwrap_or_default();
    xml::walk(part, &xml, Syntax::Html, |event| {
        let finished = match event {
            Event::Open(tag) => {
                match tag.name() {
                    "nav" => in_contents = tag.has("type", "toc"),
                    "navMap" => in_contents = true,
                    "navLabel" => label.clear(),
                    "a" => (label, target) = (String::new(), tag.get("href").map(String::from)),
                    "content" => target = tag.get("src").map(String::from),
                    _ => {}
                }
                None
            }
            Event::Text(text) => {
                label.push_str(text);
                None
            }
            Event::Close("a" | "content") => target.take().filter(|_| in_contents),
            Event::Close(name) => {
                in_contents &= !matches!(name, "nav" | "navMap");
                None
            }
        };
        if let Some(target) = finished {
            let words: Vec<&str> = label.split_whitespace().collect();
            entries.insert(resolve(part, &target), words.join(" "));
            label.clear();
        }
    })?;
    Ok(entries)
}

/// The name in the archive that `link` means when the part `from` uses it.
fn resolve(from: &str, link: &str) -> String {
    if link.starts_with('#') {
        return format!("{from}{link}");
    }
    let link = percent_decoded(link);
    let mut path: Vec<&str> = from.split('/').collect();
    path.pop();
    for step in link.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/")
}

fn percent_decoded(link: &str) -> String {
    let mut pieces = link.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
