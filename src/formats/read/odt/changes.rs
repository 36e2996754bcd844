//! The tracked changes that novel made, from the list with which an OpenDocument's text begins.

use std::collections::HashMap;

use super::CONTENT;
use super::styles::Styles;
use crate::error::Result;
use crate::formats::read::format::Format;
use crate::formats::returned;
use crate::formats::xml::{self, Event, Syntax};

#[derive(Default)]
pub struct OurChange {
    pub is_insertion: bool,
    /// The runs of each deleted paragraph, which stand nowhere else. A line break is a run.
    pub deleted: Vec<Vec<(String, Format)>>,
}

/// What the characters directly inside an element are.
#[derive(Clone, Copy)]
enum Inside {
    Other,
    /// Who made the change, or a comment on it. No paragraph in there is deleted text.
    Remark,
    Author,
    Prose(Format),
}

#[derive(Default)]
struct Region {
    id: String,
    /// Of the latest change, where one lies over another.
    author: Option<String>,
    change: OurChange,
}

pub fn ours(content: &str, styles: &Styles) -> Result<HashMap<String, OurChange>> {
    let mut found = HashMap::new();
    if !content.contains("changed-region") {
        return Ok(found);
    }
    let (mut region, mut scopes) = (None::<Region>, Vec::new());
    xml::walk(CONTENT, content, Syntax::Strict, |event| {
        if let Event::Open(tag) = &event
            && tag.name() == "changed-region"
        {
            region = Some(Region {
                id: tag.get("id").unwrap_or_default().into_owned(),
                ..Region::default()
            });
        }
        let Some(Region { author, change, .. }) = &mut region else {
            return;
        };
        let outer = scopes.last().copied().unwrap_or(Inside::Other);
        let mut push = |text: &str| {
            if let (Inside::Prose(format), Some(runs)) = (outer, change.deleted.last_mut()) {
                runs.push((text.to_owned(), format));
            }
        };
        match event {
            Event::Open(tag) => scopes.push(match (tag.name(), outer) {
                ("insertion", _) => {
                    change.is_insertion = author.is_none();
                    outer
                }
                ("creator", _) if author.is_none() => {
                    *author = Some(String::new());
                    Inside::Author
                }
                ("change-info" | "annotation" | "note", _) | (_, Inside::Remark) => Inside::Remark,
                ("p" | "h", _) => {
                    change.deleted.push(Vec::new());
                    Inside::Prose(Format::default())
                }
                ("span", Inside::Prose(format)) => {
                    Inside::Prose(styles.of("text", tag).over(format))
                }
                (name @ ("s" | "tab" | "line-break"), _) => {
                    push(if name == "line-break" { "\n" } else { " " });
                    outer
                }
                _ => outer,
            }),
            Event::Text(text) if matches!(outer, Inside::Author) => {
                author.get_or_insert_default().push_str(text)
            }
            Event::Text(text) => push(&text.replace('\n', " ")),
            Event::Close(name) => {
                scopes.pop();
                let closed = region.take_if(|_| name == "changed-region");
                let is_ours = |it: &Region| it.author.as_deref().is_some_and(returned::is_ours);
                found.extend(closed.filter(is_ours).map(|it| (it.id, it.change)));
            }
        }
    })?;
    Ok(found)
}
