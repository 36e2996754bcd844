//! One text of a Scrivener project: RTF, with Scrivener's own marks written into it as words.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::error::Result;
use crate::formats::document::{Block, BlockStyle, Conversions};
use crate::formats::read::format::kind_by_name;
use crate::formats::read::paragraph::Aside;
use crate::formats::read::rtf::{self, Inset};
use crate::formats::xml::{self, Event, Syntax};
use crate::text::Encoding;

/// The marks as the RTF holds them, with their braces and backslashes escaped.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
          (?<footnote> \\\{ \\\\Scrv_fn= )
        | (?<annotation> \\\{ \\\\Scrv_annot \s* (?: \\\\color= \\\{ [^}]{0,200} \} \s* )? \\\\text= )
        | (?<end> \\\\end_Scrv_(?:fn|annot) \\\} )
        | \\\{ \\\\Scrv_ps= | \\\\end_Scrv_ps \\\}
        | (?<picture> \\\{ \$SCRImageLink [^}]{0,2000} \} )
        | scrivcmt:// (?<link> [\w-]+ )
        | < (?<closes> !? ) \$Scr (?: _ (?<style> H | Ps ) :: (?<number> \d+ ) | [\w:]* ) >";
    Regex::new(pattern).expect("a valid pattern")
});

/// What a text's marks refer to, which is kept in files beside it.
#[derive(Default)]
pub struct Linked {
    /// The inspector's comments and footnotes, by id.
    pub asides: HashMap<String, Aside>,
    /// The kind of paragraph that each of the text's styles makes, in the order that marks count them.
    pub styles: Vec<Option<BlockStyle>>,
}

pub fn read(rtf: &[u8], mut linked: Linked, conversions: &mut Conversions) -> Result<Vec<Block>> {
    let mut reader = rtf::Reader::new(rtf, Encoding::default(), std::mem::take(conversions));
    let mut at = 0;
    for mark in MARK.captures_iter(rtf) {
        let span = mark.get_match().range();
        reader.feed(&rtf[at..span.start])?;
        at = span.end;
        apply(&mark, &mut reader, &mut linked);
    }
    reader.feed(&rtf[at..])?;
    let document = reader.finish()?;
    *conversions = document.conversions;
    Ok(document.blocks)
}

fn apply(mark: &Captures, reader: &mut rtf::Reader, linked: &mut Linked) {
    let part = |name| {
        mark.name(name)
            .and_then(|part| str::from_utf8(part.as_bytes()).ok())
    };
    let story = &mut reader.story;
    if part("footnote").is_some() {
        story.open_inset(Inset::Footnote);
    } else if part("annotation").is_some() {
        story.open_inset(Inset::Comment);
    } else if part("end").is_some() {
        story.close_inset();
    } else if mark.name("picture").is_some() {
        // It names a file anywhere on the author's disk, which an import never reads.
        story.picture(None, "");
    } else if let Some(id) = part("link") {
        story.after_field = linked.asides.remove(id);
    } else if let Some(number) = part("number").and_then(|n| n.parse::<u8>().ok()) {
        let kind = match part("style") {
            Some("H") => Some(BlockStyle::Heading(number.max(1))),
            _ => linked.styles.get(usize::from(number)).copied().flatten(),
        };
        if kind.is_some() {
            story.kind = kind.filter(|_| part("closes") != Some("!"));
        }
    }
}

/// Reads the file of a text's comments and footnotes, each of which is RTF.
pub fn asides(name: &str, xml: &str) -> Result<HashMap<String, Aside>> {
    let mut found: Vec<(String, bool, String)> = Vec::new();
    xml::walk(name, xml, Syntax::Strict, |event| {
        match (event, found.last_mut()) {
            (Event::Open(tag), _) if tag.name() == "Comment" => {
                let id = tag.get("ID").unwrap_or_default().into_owned();
                found.push((id, tag.has("Footnote", "Yes"), String::new()));
            }
            (Event::Text(text), Some((.., rtf))) => rtf.push_str(text),
            _ => {}
        }
    })?;
    let aside = |(id, is_footnote, rtf): (String, bool, String)| {
        let blocks = read(
            rtf.as_bytes(),
            Linked::default(),
            &mut Conversions::default(),
        )?;
        Ok(match is_footnote {
            true => (id, Aside::Footnote(blocks)),
            false => (
                id,
                Aside::Comment {
                    author: None,
                    quote: String::new(),
                    blocks,
                },
            ),
        })
    };
    found.into_iter().map(aside).collect()
}

/// The kind of paragraph that each of a project's styles makes, by id.
pub fn styles(name: &str, xml: &str) -> Result<HashMap<String, BlockStyle>> {
    let mut kinds = HashMap::new();
    xml::walk(name, xml, Syntax::Strict, |event| {
        if let Event::Open(tag) = event
            && let Some((id, name)) = tag.get("ID").zip(tag.get("Name"))
            && let Some(kind) = kind_by_name(&name)
        {
            // Inside the draft, a title is a chapter's.
            let kind = if kind == BlockStyle::Title {
                BlockStyle::Heading(1)
            } else {
                kind
            };
            kinds.insert(id.into_owned(), kind);
        }
    })?;
    Ok(kinds)
}
