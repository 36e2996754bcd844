//! The text of an e-book's XHTML pages.

use std::collections::HashMap;

use super::css::{Classes, Look};
use super::paths::{Address, PathId, Paths};
use super::{Entries, Item};
use crate::error::Result;
use crate::formats::archive::{self, Archive};
use crate::formats::document::{self, Block, Conversion, Conversions, Kind};
use crate::formats::heading::{Form, Heading};
use crate::formats::inline::{self, Inline, Style};
use crate::formats::read::flow::Flow;
use crate::formats::xml::{self, Event, Syntax, Tag};

/// How far a closing tag looks for its element. The bound keeps reading linear.
const UNCLOSED_TAGS_SEARCHED: usize = 16;

/// What holds inside an element.
#[derive(Clone)]
struct Scope {
    name: String,
    kind: Kind,
    look: Look,
    silent: bool,
    /// The label of the footnote that this element defines.
    defines: Option<String>,
    /// The number of its next item, if it is a numbered list.
    next_item: Option<u32>,
}

pub struct Pages {
    classes: Classes,
    entries: Entries,
    paths: Paths,
    flow: Flow,
    scopes: Vec<Scope>,
    inlines: Vec<Inline>,
    /// The entry of the contents that points at the next block.
    entry: Option<String>,
    /// The number that the next words follow, at the start of a list's item.
    item: Option<u32>,
    /// Each entry's label, with the index in the flow of the block that it points at.
    listed: Vec<(usize, String)>,
    /// The label given to each footnote that has been cited, by its address.
    footnotes: HashMap<Address, String>,
    footnote: Option<Vec<Block>>,
    conversions: Conversions,
}

impl Pages {
    pub fn new(classes: Classes, entries: Entries, paths: Paths) -> Self {
        Self {
            classes,
            entries,
            paths,
            flow: Flow::default(),
            scopes: Vec::new(),
            inlines: Vec::new(),
            entry: None,
            item: None,
            listed: Vec::new(),
            footnotes: HashMap::new(),
            footnote: None,
            conversions: Conversions::default(),
        }
    }

    pub fn read(&mut self, archive: &mut Archive, item: &Item) -> Result<()> {
        let name = self.paths.stored(item.path).map(String::from);
        let name = name.ok_or_else(|| archive::missing(&item.href))?;
        let xhtml = archive.required(&name)?;
        self.flow.page_break();
        self.entry = self.entries.remove(&(item.path, String::new()));
        self.scopes = vec![Scope {
            name: String::new(),
            kind: if item.is_contents {
                Kind::Contents
            } else {
                Kind::Paragraph
            },
            look: Look::default(),
            silent: false,
            defines: None,
            next_item: None,
        }];
        xml::walk(&name, &xhtml, Syntax::Html, |event| match event {
            Event::Open(tag) => self.open(item.path, tag),
            Event::Close(name) => {
                let open = self
                    .scopes
                    .iter()
                    .skip(1)
                    .rev()
                    .take(UNCLOSED_TAGS_SEARCHED);
                let inner = open.into_iter().position(|scope| scope.name == name);
                (0..inner.map_or(0, |inner| inner + 1)).for_each(|_| self.close());
            }
            Event::Text(text) => self.text(text),
        })?;
        while !self.scopes.is_empty() {
            self.close();
        }
        Ok(())
    }

    pub fn finish(mut self) -> (Vec<Block>, Conversions) {
        self.headings_from_contents();
        (
            document::place_footnotes(self.flow.finish()),
            self.conversions,
        )
    }

    /// Some programs write every heading as a plain paragraph. The contents still point at them.
    fn headings_from_contents(&mut self) {
        let is_heading = |block: &Block| matches!(block.kind, Kind::Heading(_));
        let blocks = self.flow.blocks_mut().collect::<Vec<_>>();
        if self.listed.len() < 2
            || blocks.iter().filter(|b| is_heading(b)).count() * 2 > self.listed.len()
        {
            return;
        }
        let labels: HashMap<usize, String> = self.listed.drain(..).collect();
        let mut missing = Vec::new();
        for (index, block) in blocks.into_iter().enumerate() {
            let Some(label) = labels.get(&index).filter(|_| block.is_prose()) else {
                continue;
            };
            let numbered = Heading::parse(&block.plain).form != Form::Title;
            let printed = label.to_lowercase().contains(&block.plain.to_lowercase());
            if printed || (block.plain.len() < 100 && (numbered || block.stands_out)) {
                let opens = std::mem::take(&mut block.opens);
                *block = Block {
                    opens,
                    ..Block::heading(1, &block.plain)
                };
            } else if !label.starts_with("Section ") {
                missing.push((index, Block::heading(1, label)));
            }
        }
        self.flow.insert(missing);
    }

    fn open(&mut self, page: PathId, tag: &Tag) {
        let name = tag.name();
        if is_block(name) {
            self.end_paragraph();
        }
        let Some(outer) = self.scopes.last() else {
            return;
        };
        let mut scope = Scope {
            name: name.to_owned(),
            defines: None,
            next_item: None,
            ..*outer
        };
        self.apply_element(tag, &mut scope);
        let semantics = [tag.get("type"), tag.get("role")].map(Option::unwrap_or_default);
        let means = |word: &str| {
            let mut words = semantics.iter().flat_map(|list| list.split_whitespace());
            words.any(|item| item.trim_start_matches("doc-") == word)
        };
        if name == "nav" || means("toc") {
            scope.kind = Kind::Contents;
        } else if means("titlepage") || means("halftitlepage") || means("cover") {
            scope.kind = Kind::TitlePage;
        } else if means("footnotes") || means("endnotes") {
            scope.kind = Kind::Footnote;
        }
        scope.silent |=
            means("pagebreak") || means("backlink") || means("landmarks") || means("page-list");
        let class = self.classes.look(&tag.get("class").unwrap_or_default());
        scope.look = Look::parse(&tag.get("style").unwrap_or_default())
            .over(class)
            .over(scope.look);

        if let Some(target) = tag.get("href").filter(|_| means("noteref")) {
            let next = (self.footnotes.len() + 1).to_string();
            let address = self.paths.address(page, &target);
            let label = self.footnotes.entry(address).or_insert(next);
            self.inlines.push(Inline::Footnote(label.clone()));
            scope.silent = true;
        }
        if let Some(id) = tag.get("id") {
            let address = (page, id.into_owned());
            self.entry = self.entries.remove(&address).or(self.entry.take());
            if self.footnote.is_none() && is_block(name) {
                scope.defines = self.footnotes.get(&address).cloned();
                self.footnote = scope.defines.as_ref().map(|_| Vec::new());
            }
        }
        if !matches!(name, "br" | "hr" | "img" | "meta" | "link") {
            self.scopes.push(scope);
        }
    }

    /// What an element does by its name alone.
    fn apply_element(&mut self, tag: &Tag, scope: &mut Scope) {
        let in_text =
            matches!(scope.kind, Kind::Paragraph | Kind::Quote) && self.footnote.is_none();
        match tag.name().as_bytes() {
            b"head" | b"script" | b"style" | b"svg" | b"rt" | b"rp" => scope.silent = true,
            b"i" | b"em" | b"cite" => scope.look.italic = Some(scope.look.italic != Some(true)),
            b"b" | b"strong" => scope.look.bold = Some(true),
            b"center" => scope.look.centred = Some(true),
            [b'h', level @ b'1'..=b'6'] if in_text => scope.kind = Kind::Heading(level - b'0'),
            b"blockquote" if in_text => scope.kind = Kind::Quote,
            b"br" => self.inlines.push(Inline::LineBreak),
            b"hr" if in_text => self.push(Block::scene_break()),
            b"ol" if in_text => {
                scope.next_item = Some(tag.get("start").and_then(|n| n.parse().ok()).unwrap_or(1))
            }
            b"li" => {
                let counter = self
                    .scopes
                    .last_mut()
                    .and_then(|list| list.next_item.as_mut());
                self.item = counter.map(|next| std::mem::replace(next, next.saturating_add(1)));
            }
            b"img" => self.conversions.count(Conversion::Pictures),
            b"table" => self.conversions.count(Conversion::Tables),
            _ => {}
        }
    }

    fn close(&mut self) {
        let name = self.scopes.last().map_or("", |scope| &scope.name);
        if name == "p" && inline::plain(&self.inlines).is_empty() {
            self.flow.blank_line();
        }
        if is_block(name) {
            self.end_paragraph();
        }
        if let Some(label) = self.scopes.pop().and_then(|scope| scope.defines) {
            let paragraphs = self.footnote.take().unwrap_or_default();
            self.conversions.count(Conversion::Footnotes);
            self.flow.push(Block::footnote(&label, &paragraphs));
        }
    }

    fn text(&mut self, text: &str) {
        let Some(scope) = self.scopes.last().filter(|scope| !scope.silent) else {
            return;
        };
        let style = Style {
            italic: scope.look.italic == Some(true),
            bold: scope.look.bold == Some(true),
        };
        let text = text.replace(['\u{AD}', '\u{2060}', '\u{FEFF}'], "");
        if let Some(number) = self.item.take_if(|_| !text.trim().is_empty()) {
            inline::push_text(&mut self.inlines, &format!("{number}. "), Style::default());
        }
        inline::push_text(&mut self.inlines, &text, style);
    }

    fn end_paragraph(&mut self) {
        let inlines = std::mem::take(&mut self.inlines);
        let Some(scope) = self.scopes.last() else {
            return;
        };
        let kind = match scope.kind {
            Kind::Footnote => Kind::Paragraph,
            kind => kind,
        };
        if let Some(mut block) = Block::of(kind, &inlines) {
            block.stands_out |= scope.look.centred == Some(true);
            self.push(block);
        }
    }

    fn push(&mut self, block: Block) {
        match &mut self.footnote {
            Some(paragraphs) => paragraphs.push(block),
            None => {
                self.listed
                    .extend(self.entry.take().map(|label| (self.flow.len(), label)));
                self.flow.push(block);
            }
        }
    }
}

fn is_block(name: &str) -> bool {
    matches!(
        name,
        "" | "address"
            | "article"
            | "aside"
            | "blockquote"
            | "body"
            | "caption"
            | "center"
            | "dd"
            | "div"
            | "dl"
            | "dt"
            | "figcaption"
            | "figure"
            | "footer"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "header"
            | "hgroup"
            | "hr"
            | "li"
            | "main"
            | "nav"
            | "ol"
            | "p"
            | "pre"
            | "section"
            | "table"
            | "td"
            | "th"
            | "tr"
            | "ul"
    )
}
