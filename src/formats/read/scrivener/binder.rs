//! A Scrivener project's binder: the tree of its folders and texts.

use crate::error::Result;
use crate::formats::archive::damaged;
use crate::formats::read::metadata::stated;
use crate::formats::xml::{self, Event, Syntax, Tag};
use crate::text::one_line;

const DEEPEST_FOLDER: usize = 64;

#[derive(Default)]
pub struct Item {
    /// What its files are named by in Scrivener 3, and before that. A project may state both.
    pub uuid: Option<String>,
    pub number: Option<String>,
    pub title: String,
    pub is_draft: bool,
    pub is_folder: bool,
    /// Whether it says that it is included in compile, or says that it is not.
    pub included: Option<bool>,
    pub children: Vec<Item>,
}

impl Item {
    fn new(tag: &Tag) -> Self {
        let kind = tag.get("Type").unwrap_or_default();
        Self {
            uuid: tag.get("UUID").map(String::from),
            number: tag.get("ID").map(String::from),
            is_draft: kind == "DraftFolder",
            is_folder: kind.ends_with("Folder"),
            ..Self::default()
        }
    }

    /// It and everything in it, in the binder's order.
    pub fn with_descendants(&self) -> Vec<&Self> {
        let descendants = self.children.iter().flat_map(Self::with_descendants);
        [self].into_iter().chain(descendants).collect()
    }
}

/// The items at the top of the binder.
pub fn read(name: &str, xml: &str) -> Result<Vec<Item>> {
    let mut open = vec![Item::default()];
    let (mut path, mut text, mut too_deep) = (Vec::<String>::new(), String::new(), false);
    xml::walk(name, xml, Syntax::Strict, |event| match event {
        _ if too_deep => {}
        Event::Open(tag) => {
            if tag.name() == "BinderItem" {
                open.push(Item::new(tag));
                too_deep = open.len() > DEEPEST_FOLDER;
            }
            path.push(tag.name().to_owned());
            text.clear();
        }
        Event::Text(more) => text.push_str(more),
        Event::Close(name) => {
            path.pop();
            let closed = open.pop_if(|_| name == "BinderItem");
            let Some(item) = open.last_mut() else { return };
            item.children.extend(closed);
            match (name, path.last().map(String::as_str)) {
                ("Title", Some("BinderItem")) => item.title = one_line(&text),
                ("IncludeInCompile", _) => item.included = Some(text.trim() == "Yes"),
                _ => {}
            }
        }
    })?;
    match too_deep {
        true => Err(damaged(format!(
            "{name}: its folders are nested too deeply"
        ))),
        false => Ok(open.pop().unwrap_or_default().children),
    }
}

/// The text of the first of the elements `names` that has any.
pub fn property(xml: &str, names: &[&str]) -> Option<String> {
    let (mut found, mut text) = (None, String::new());
    let walked = xml::walk("", xml, Syntax::Strict, |event| match event {
        Event::Open(_) => text.clear(),
        Event::Text(more) => text.push_str(more),
        Event::Close(name) if names.contains(&name) && found.is_none() => found = stated(&text),
        Event::Close(_) => {}
    });
    walked.ok().and(found)
}
