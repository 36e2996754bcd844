//! The text of an e-book's XHTML pages.

use std::collections::HashMap;

use super::Item;
use super::css::{self, Classes, TextStyle};
use super::drop_cap::DropCap;
use super::navigation::{Navigation, Semantics};
use super::paths::{Address, PathId, Paths};
use crate::error::Result;
use crate::formats::archive::{self, Archive};
use crate::formats::document::{self, Block, BlockStyle, Conversion, Conversions, Declared};
use crate::formats::inline::{self, Inline, Style};
use crate::formats::picture::Picture;
use crate::formats::read::flow::Flow;
use crate::formats::xml::{self, Event, Syntax, Tag};
use crate::text::one_line;

/// How far a closing tag looks for its element. The bound keeps reading linear.
const UNCLOSED_TAGS_SEARCHED: usize = 16;
/// In characters. A longer paragraph in a symbol font is text, such as Greek.
const LONGEST_ORNAMENT: usize = 9;

/// What applies to the text inside an element.
#[derive(Clone)]
struct Scope {
    name: String,
    kind: BlockStyle,
    declared: Option<Declared>,
    look: TextStyle,
    silent: bool,
    /// The label of the footnote that this element defines.
    defines: Option<String>,
    /// The number of its next item, if it is a numbered list.
    next_item: Option<u32>,
}

pub struct Pages {
    classes: Classes,
    navigation: Navigation,
    paths: Paths,
    /// The pictures that the book lists.
    stored_pictures: HashMap<PathId, Picture>,
    flow: Flow,
    scopes: Vec<Scope>,
    inlines: Vec<Inline>,
    /// Whether any of the inlines is in a font that has letters.
    has_letters: bool,
    drop_cap: Option<DropCap>,
    struck_out: String,
    /// The pictures that the paragraph holds, which are put after it.
    pictures: Vec<Block>,
    /// The number that the next words follow, at the start of a list's item.
    item: Option<u32>,
    /// The label given to each footnote that has been cited, by its address.
    footnotes: HashMap<Address, String>,
    footnote: Option<Vec<Block>>,
    conversions: Conversions,
}

impl Pages {
    pub fn new(
        classes: Classes,
        navigation: Navigation,
        paths: Paths,
        stored_pictures: HashMap<PathId, Picture>,
    ) -> Self {
        Self {
            classes,
            navigation,
            paths,
            stored_pictures,
            flow: Flow::default(),
            scopes: Vec::new(),
            inlines: Vec::new(),
            has_letters: false,
            drop_cap: None,
            struck_out: String::new(),
            pictures: Vec::new(),
            item: None,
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
        self.navigation.turn_to(item.path);
        self.scopes = vec![Scope {
            name: String::new(),
            kind: if item.is_contents {
                BlockStyle::Contents
            } else {
                BlockStyle::Paragraph
            },
            declared: None,
            look: TextStyle::default(),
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
        if let Some(letter) = self.drop_cap.take().map(DropCap::into_letter) {
            self.push(Block::new(BlockStyle::Paragraph, &letter, &letter));
        }
        Ok(())
    }

    pub fn finish(mut self) -> (Vec<Block>, Conversions) {
        self.navigation.apply(&mut self.flow);
        (
            document::place_footnotes(self.flow.finish()),
            self.conversions,
        )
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
        let semantics = Semantics::of(tag);
        self.apply_element(page, tag, &mut scope);
        scope.apply_semantics(&semantics);
        scope.apply_style(tag, &self.classes);

        if let Some(target) = tag.get("href").filter(|_| semantics.has(&["noteref"])) {
            let next = (self.footnotes.len() + 1).to_string();
            let address = self.paths.address(page, &target);
            let label = self.footnotes.entry(address).or_insert(next);
            self.inlines.push(Inline::Footnote(label.clone()));
            scope.silent = true;
        }
        if let Some(id) = tag.get("id") {
            let address = (page, id.into_owned());
            self.navigation.pass(&address);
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
    fn apply_element(&mut self, page: PathId, tag: &Tag, scope: &mut Scope) {
        let in_text = matches!(scope.kind, BlockStyle::Paragraph | BlockStyle::Quote)
            && self.footnote.is_none();
        match tag.name().as_bytes() {
            b"head" | b"script" | b"style" | b"svg" | b"rt" | b"rp" => scope.silent = true,
            b"i" | b"em" | b"cite" => scope.look.italic = Some(scope.look.italic != Some(true)),
            b"b" | b"strong" => scope.look.bold = Some(true),
            b"s" | b"del" | b"strike" => scope.look.struck_out = Some(true),
            b"font" => {
                scope.look.symbol_font = tag.get("face").map(|face| css::is_symbol_font(&face))
            }
            // The paragraphs of a heading's group are its title.
            b"center" | b"hgroup" => scope.look.centred = Some(true),
            [b'h', level @ b'1'..=b'6'] if in_text => {
                scope.kind = BlockStyle::Heading(level - b'0')
            }
            b"blockquote" if in_text => scope.kind = BlockStyle::Quote,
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
            b"img" | b"image" => self.picture(page, tag, scope),
            b"table" => self.conversions.count(Conversion::Tables),
            _ => {}
        }
    }

    /// A picture may stand for a drop cap or a scene break, as its description then says.
    fn picture(&mut self, page: PathId, tag: &Tag, scope: &Scope) {
        let description = tag.get("alt").unwrap_or_default();
        if let Some(letter) = DropCap::new(&description, true).filter(|_| self.is_blank()) {
            self.drop_cap = Some(letter);
        } else if document::is_ornament(&description) {
            self.pictures.push(Block::scene_break());
        } else {
            let link = tag
                .get("src")
                .or_else(|| tag.get("href"))
                .unwrap_or_default();
            let picture = self.stored_pictures.get(&self.paths.file(page, &link));
            let mut block = Block::picture(picture.cloned(), &description, &mut self.conversions);
            if scope.kind == BlockStyle::TitlePage {
                block.kind = BlockStyle::TitlePage;
            }
            self.pictures.push(block);
        }
    }

    /// Whether the paragraph has no words yet.
    fn is_blank(&self) -> bool {
        !self.has_letters && self.drop_cap.is_none()
    }

    fn close(&mut self) {
        let name = self.scopes.last().map_or("", |scope| &scope.name);
        let is_empty =
            self.drop_cap.is_none() && self.struck_out.is_empty() && self.pictures.is_empty();
        if name == "p" && is_empty && inline::plain(&self.inlines).is_empty() {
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
        let Some(look) = self.scopes.last().filter(|s| !s.silent).map(|s| s.look) else {
            return;
        };
        let text = text.replace(['\u{AD}', '\u{2060}', '\u{FEFF}'], "");
        if look.struck_out == Some(true) {
            return self.struck_out.push_str(&text);
        }
        let Some(text) = self.with_drop_cap(text, look) else {
            return;
        };
        let has_words = !text.trim().is_empty();
        self.has_letters |= has_words && look.symbol_font != Some(true);
        if let Some(number) = self.item.take_if(|_| has_words) {
            inline::push_text(&mut self.inlines, &format!("{number}. "), Style::default());
        }
        let style = Style {
            italic: look.italic == Some(true),
            bold: look.bold == Some(true),
        };
        inline::push_text(&mut self.inlines, &text, style);
    }

    /// Holds a drop cap back until the rest of its word comes, and then returns both.
    fn with_drop_cap(&mut self, text: String, look: TextStyle) -> Option<String> {
        let may_drop = look.dropped == Some(true) && self.is_blank();
        self.drop_cap = match self.drop_cap.take() {
            Some(mut letter) if text.trim().is_empty() => {
                letter.skip(&text);
                Some(letter)
            }
            Some(letter) => return Some(letter.join(&text)),
            None if may_drop => DropCap::new(&text, false),
            None => None,
        };
        self.drop_cap.is_none().then_some(text)
    }

    fn end_paragraph(&mut self) {
        let inlines = std::mem::take(&mut self.inlines);
        let has_letters = std::mem::take(&mut self.has_letters);
        let Some(scope) = self.scopes.last() else {
            return;
        };
        let kind = match scope.kind {
            BlockStyle::Footnote => BlockStyle::Paragraph,
            kind => kind,
        };
        if let Some(mut block) = Block::of(kind, &inlines) {
            block.stands_out |= scope.look.centred == Some(true);
            let is_ornament =
                !has_letters && (1..=LONGEST_ORNAMENT).contains(&block.plain.chars().count());
            self.push(if is_ornament {
                Block::scene_break()
            } else {
                block
            });
        }
        let struck_out = one_line(&std::mem::take(&mut self.struck_out));
        if !struck_out.is_empty() {
            self.conversions.count(Conversion::StruckOut);
            self.push(Block::note(&format!("Struck out: {struck_out}")));
        }
        for picture in std::mem::take(&mut self.pictures) {
            self.push(picture);
        }
    }

    fn push(&mut self, mut block: Block) {
        block.declared = self.scopes.last().and_then(|scope| scope.declared);
        match &mut self.footnote {
            Some(paragraphs) if block.picture.is_none() => paragraphs.push(block),
            _ => {
                self.navigation.reach(self.flow.len(), &block);
                self.flow.push(block);
            }
        }
    }
}

impl Scope {
    fn apply_semantics(&mut self, semantics: &Semantics) {
        let nav = (self.name == "nav").then_some(BlockStyle::Contents);
        let notes = semantics
            .has(&["footnotes", "endnotes", "rearnotes"])
            .then_some(BlockStyle::Footnote);
        self.kind = nav
            .or(semantics.set_aside_as())
            .or(notes)
            .unwrap_or(self.kind);
        self.silent |= semantics.has(&[
            "pagebreak",
            "backlink",
            "se:referrer",
            "landmarks",
            "page-list",
        ]);
        if is_block(&self.name) {
            self.declared = semantics.declared(self.declared, self.name == "body");
        }
    }

    /// A few names of classes are so usual that they count even without a style sheet.
    fn apply_style(&mut self, tag: &Tag, classes: &Classes) {
        let class = tag.get("class").unwrap_or_default();
        let own = TextStyle::parse(&tag.get("style").unwrap_or_default());
        self.look = own.over(classes.look(&class)).over(self.look);
        let name = class.to_lowercase().replace(['-', '_'], "");
        if ["dropcap", "initial", "lettrine"]
            .iter()
            .any(|known| name.contains(known))
        {
            self.look.dropped = Some(true);
        }
        self.silent |= self.name == "span" && tag.has("class", "pagenum");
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
