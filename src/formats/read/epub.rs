//! EPUB 2 and 3: the package, its reading order and its table of contents.

mod css;
mod drop_cap;
mod navigation;
mod page;
mod paths;

use std::collections::{HashMap, HashSet};

use self::css::Classes;
use self::navigation::Navigation;
use self::page::Pages;
use self::paths::{PathId, Paths};
use crate::error::Result;
use crate::formats::archive::{self, Archive};
use crate::formats::document::Document;
use crate::formats::xml::{self, Event, Syntax};

pub const CONTAINER: &str = "META-INF/container.xml";
const ENCRYPTION: &str = "META-INF/encryption.xml";

/// The files that the package lists.
struct Manifest {
    items: Vec<Item>,
    /// The pages in reading order, each once, as indices of `items`.
    spine: Vec<usize>,
}

struct Item {
    href: String,
    path: PathId,
    media_type: String,
    is_contents: bool,
}

pub fn read(archive: &mut Archive) -> Result<Document> {
    let package = values(archive, CONTAINER, "full-path")?.into_iter().next();
    let package = package.ok_or_else(|| archive::damaged("it names no package"))?;
    let xml = archive.required(&package)?;
    let mut document = Document::default();
    super::metadata::dublin_core(&package, &xml, &mut document)?;
    let mut paths = Paths::new(archive.names());
    let manifest = Manifest::read(&package, &xml, &mut paths)?;

    // Fonts are often scrambled in a book that is free to read, so only the text matters.
    if archive.contains(ENCRYPTION) {
        let sealed = values(archive, ENCRYPTION, "URI")?;
        let sealed: HashSet<_> = sealed
            .iter()
            .map(|uri| paths.file(paths::ROOT, uri))
            .collect();
        if manifest.pages().any(|item| sealed.contains(&item.path)) {
            return Err(archive::encrypted());
        }
    }

    let mut classes = Classes::default();
    for name in manifest.sheets().filter_map(|item| paths.stored(item.path)) {
        classes.add_sheet(&archive.required(name)?);
    }
    let mut navigation = Navigation::default();
    navigation.read(&package, &xml, &mut paths)?;
    let contents = manifest.contents().and_then(|item| paths.stored(item.path));
    if let Some(part) = contents.map(String::from) {
        navigation.read(&part, &archive.required(&part)?, &mut paths)?;
    }
    let images = manifest
        .items
        .iter()
        .filter(|item| item.media_type.starts_with("image/"));
    let picture = |item: &Item| Some((item.path, archive.picture(paths.stored(item.path)?)?));
    let pictures = images.filter_map(picture).collect();
    let mut pages = Pages::new(classes, navigation, paths, pictures);
    for item in manifest.pages() {
        pages.read(archive, item)?;
    }
    (document.blocks, document.conversions) = pages.finish();
    Ok(document)
}

impl Manifest {
    fn read(package: &str, xml: &str, paths: &mut Paths) -> Result<Self> {
        let from = paths.named(package);
        let (mut items, mut ids, mut order) = (Vec::new(), HashMap::new(), Vec::new());
        xml::walk(package, xml, Syntax::Strict, |event| {
            let Event::Open(tag) = event else { return };
            let get = |name| tag.get(name).unwrap_or_default().into_owned();
            match tag.name() {
                "item" => {
                    ids.insert(get("id"), items.len());
                    let href = get("href");
                    items.push(Item {
                        path: paths.file(from, &href),
                        href,
                        media_type: get("media-type"),
                        is_contents: tag.has("properties", "nav"),
                    });
                }
                "itemref" => order.push(get("idref")),
                _ => {}
            }
        })?;
        let mut spine = Vec::from_iter(order.iter().filter_map(|id| ids.remove(id)));
        let mut seen = HashSet::new();
        spine.retain(|at| items[*at].media_type.contains("html") && seen.insert(items[*at].path));
        Ok(Self { items, spine })
    }

    fn pages(&self) -> impl Iterator<Item = &Item> {
        self.spine.iter().map(|at| &self.items[*at])
    }

    /// The style sheets, each once.
    fn sheets(&self) -> impl Iterator<Item = &Item> {
        let mut seen = HashSet::new();
        let items = self.items.iter();
        items.filter(move |item| item.media_type == "text/css" && seen.insert(item.path))
    }

    fn contents(&self) -> Option<&Item> {
        let ncx = || {
            self.items
                .iter()
                .find(|item| item.media_type.contains("dtbncx"))
        };
        self.items.iter().find(|item| item.is_contents).or_else(ncx)
    }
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
