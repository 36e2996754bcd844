//! XML as a flat stream of events, and text made safe to put into XML or HTML.
//!
//! Nothing here recurses or expands a declared entity, so no depth or DTD can exhaust memory.

use std::borrow::Cow;
use std::fmt;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event as Raw};

use crate::error::Result;

pub enum Event<'a> {
    Open(&'a Tag<'a>),
    /// The element's name. An empty element opens and closes.
    Close(&'a str),
    Text(&'a str),
}

/// An opening tag. Names are given without their namespace prefix.
pub struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    pub fn name(&self) -> &str {
        local(self.0.name().0)
    }

    /// The namespace prefix, as it is written.
    pub fn prefix(&self) -> &str {
        self.0
            .name()
            .0
            .split_once(':')
            .map_or("", |(prefix, _)| prefix)
    }

    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.0.html_attributes();
        attributes.with_checks(false);
        let found = (attributes.map_while(Result::ok)).find(|a| local(a.key.0) == name)?;
        match found.value.contains('&') {
            true => Some(match quick_xml::escape::unescape(&found.value) {
                Ok(value) => Cow::Owned(value.into_owned()),
                Err(_) => found.value.clone(),
            }),
            false => Some(found.value),
        }
    }

    /// Whether the attribute, a list of words, holds `word`.
    pub fn has(&self, name: &str, word: &str) -> bool {
        (self.get(name)).is_some_and(|list| list.split_whitespace().any(|item| item == word))
    }
}

fn local(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

/// How closely a part of an archive must follow XML's rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// An unbalanced tag means damage, and so perhaps lost words.
    Strict,
    /// Hand-made e-books leave tags open.
    Html,
}

/// Calls `visit` for each event of the archive's part `part`.
pub fn walk(part: &str, xml: &str, syntax: Syntax, mut visit: impl FnMut(Event)) -> Result<()> {
    let damaged = |cause: &dyn fmt::Display| super::archive::damaged(format!("{part}: {cause}"));
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.check_end_names = syntax == Syntax::Strict;
    config.allow_unmatched_ends = syntax == Syntax::Html;
    let mut depth = 0_i64;
    loop {
        match reader.read_event().map_err(|cause| damaged(&cause))? {
            Raw::Start(tag) => {
                depth += 1;
                visit(Event::Open(&Tag(tag)));
            }
            Raw::Empty(tag) => {
                let tag = Tag(tag);
                visit(Event::Open(&tag));
                visit(Event::Close(tag.name()));
            }
            Raw::End(tag) => {
                depth -= 1;
                visit(Event::Close(local(&tag)));
            }
            Raw::Text(text) => visit(Event::Text(&text)),
            Raw::CData(text) => visit(Event::Text(&text)),
            Raw::GeneralRef(name) => visit(Event::Text(&entity(&name))),
            Raw::Eof if depth > 0 && syntax == Syntax::Strict => {
                return Err(damaged(&"it ends early"));
            }
            Raw::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// What `&name;` stands for. Older e-books use all of HTML's names, which the Markdown parser knows.
fn entity(name: &str) -> Cow<'static, str> {
    if let Some(text) = quick_xml::escape::resolve_xml_entity(name) {
        return text.into();
    }
    let written = format!("&{name};");
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#') {
        return written.into();
    }
    let texts = pulldown_cmark::Parser::new(&written).filter_map(|event| match event {
        pulldown_cmark::Event::Text(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect::<String>().into()
}

/// Displays text so that it stays text, in an element or a quoted attribute. Characters that XML
/// forbids are left out.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = 0;
        for (at, c) in self.0.char_indices() {
            let replacement = match c {
                '&' => "&amp;",
                '<' => "&lt;",
                '>' => "&gt;",
                '"' => "&quot;",
                '\t' | '\n' => " ",
                '\u{FFFE}' | '\u{FFFF}' => "",
                _ if c.is_control() => "",
                _ => continue,
            };
            out.write_str(&self.0[written..at])?;
            out.write_str(replacement)?;
            written = at + c.len_utf8();
        }
        out.write_str(&self.0[written..])
    }
}
