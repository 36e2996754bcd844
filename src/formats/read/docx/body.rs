//! The text of one part of a Word document, with every tracked change accepted.

use std::collections::HashMap;

use super::numbering::Numbering;
use super::styles::{Format, Styles};
use crate::error::Result;
use crate::formats::document::{Block, Conversion, Conversions, Kind};
use crate::formats::heading::Heading;
use crate::formats::inline::{self, Inline, Style};
use crate::formats::read::flow::Flow;
use crate::formats::xml::{self, Event, Syntax, Tag};

pub struct Body {
    pub blocks: Vec<Block>,
    /// The footnotes, endnotes and comments that are defined so far and not yet cited.
    pub asides: Asides,
    pub conversions: Conversions,
}

/// The name of the element that defines an aside, and its id.
type AsideKey = (String, String);
pub type Asides = HashMap<AsideKey, Aside>;

pub struct Aside {
    author: Option<String>,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Paragraph {
    style: Format,
    direct: Format,
    inlines: Vec<Inline>,
    hidden: String,
    /// Each with its label if it is a footnote.
    cited: Vec<(AsideKey, Option<String>)>,
    /// Text boxes anchored here, which are read after it.
    boxed: Vec<Block>,
    /// Its paragraph mark was deleted, so it runs into the next.
    runs_on: bool,
    ends_page: bool,
}

#[derive(Default)]
struct Reader {
    flow: Flow,
    /// More than one while inside a text box.
    paragraphs: Vec<Paragraph>,
    carried: Option<Paragraph>,
    run: Format,
    run_style: Format,
    depth: usize,
    /// The depth of the element whose content is being passed over.
    skipping: Option<usize>,
    contents_control: Option<usize>,
    in_paragraph_properties: bool,
    in_run_properties: bool,
    in_text: bool,
    footnotes: usize,
    numbering: Numbering,
    aside: Option<(AsideKey, Option<String>)>,
    asides: Asides,
    conversions: Conversions,
}

impl Body {
    pub fn read(
        part: &str,
        xml: &str,
        styles: &Styles,
        numbering: Numbering,
        asides: Asides,
    ) -> Result<Self> {
        let mut reader = Reader {
            numbering,
            asides,
            ..Reader::default()
        };
        xml::walk(part, xml, Syntax::Strict, |event| match event {
            Event::Open(tag) => {
                reader.depth += 1;
                if reader.skipping.is_none() {
                    reader.open(tag, styles);
                }
            }
            Event::Close(name) => {
                match reader.skipping {
                    None => reader.close(name),
                    Some(depth) if depth == reader.depth => reader.skipping = None,
                    Some(_) => {}
                }
                reader.depth = reader.depth.saturating_sub(1);
            }
            Event::Text(text) if reader.in_text && reader.skipping.is_none() => reader.text(text),
            Event::Text(_) => {}
        })?;
        if let Some(last) = reader.carried.take() {
            reader.emit(last);
        }
        Ok(Self {
            blocks: reader.flow.finish(),
            asides: reader.asides,
            conversions: reader.conversions,
        })
    }
}

impl Reader {
    fn open(&mut self, tag: &Tag, styles: &Styles) {
        let style = || styles.resolve(&tag.get("val").unwrap_or_default());
        let key = |name: &str| {
            (
                name.to_owned(),
                tag.get("id").unwrap_or_default().into_owned(),
            )
        };
        match (tag.name(), self.paragraphs.last_mut()) {
            ("del" | "moveFrom", paragraph) => {
                self.conversions.count(Conversion::TrackedChanges);
                self.skipping = Some(self.depth);
                if let Some(paragraph) = paragraph.filter(|_| self.in_paragraph_properties) {
                    paragraph.runs_on = true;
                }
            }
            ("ins" | "moveTo", _) => self.conversions.count(Conversion::TrackedChanges),
            // Former formatting, a second rendering of a shape, and pronunciation guides.
            ("pPrChange" | "rPrChange" | "Fallback" | "rt", _) => self.skipping = Some(self.depth),
            ("p", outer) => {
                let carried = self.carried.take_if(|_| outer.is_none());
                self.paragraphs.push(carried.unwrap_or_default());
            }
            ("pPr", _) => self.in_paragraph_properties = true,
            ("pStyle", Some(paragraph)) => paragraph.style = style(),
            ("sectPr", Some(paragraph)) => {
                paragraph.ends_page = true;
                self.skipping = Some(self.depth);
            }
            (name, Some(paragraph)) if self.in_paragraph_properties => match name {
                // Word turns a typed row of asterisks into a border.
                "bottom" if !tag.has("val", "nil") && !tag.has("val", "none") => {
                    paragraph.boxed.push(Block::scene_break());
                }
                // These describe the paragraph mark alone.
                "i" | "u" | "b" | "vanish" => {}
                _ => paragraph.direct.set(tag),
            },
            ("r", _) => (self.run, self.run_style) = Default::default(),
            ("rPr", _) => self.in_run_properties = true,
            ("rStyle", _) => self.run_style = style(),
            _ if self.in_run_properties => self.run.set(tag),
            ("t", _) => self.in_text = true,
            ("tab" | "ptab", _) => self.text(" "),
            ("noBreakHyphen", _) => self.text("-"),
            ("br", Some(_)) if tag.has("type", "page") => self.page_break(),
            ("br" | "cr", Some(paragraph)) => paragraph.inlines.push(Inline::LineBreak),
            ("footnoteReference" | "endnoteReference", Some(paragraph)) => {
                self.footnotes += 1;
                let label = self.footnotes.to_string();
                paragraph.inlines.push(Inline::Footnote(label.clone()));
                let defined_by = tag.name().trim_end_matches("Reference");
                paragraph.cited.push((key(defined_by), Some(label)));
            }
            ("commentReference", Some(paragraph)) => paragraph.cited.push((key("comment"), None)),
            (name @ ("footnote" | "endnote" | "comment"), None) => {
                self.aside = Some((key(name), tag.get("author").map(String::from)));
            }
            ("rect", Some(paragraph)) if tag.get("hr").is_some() => {
                paragraph.boxed.push(Block::scene_break());
            }
            ("docPartGallery", _) if tag.has("val", "Contents") => {
                // The gallery is named three levels inside its control.
                self.contents_control = Some(self.depth.saturating_sub(3));
            }
            ("tbl", _) => self.conversions.count(Conversion::Tables),
            ("txbxContent", _) => self.conversions.count(Conversion::TextBoxes),
            ("blip" | "imagedata", _) => self.conversions.count(Conversion::Pictures),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        self.contents_control.take_if(|depth| *depth == self.depth);
        match name {
            "t" => self.in_text = false,
            "pPr" => self.in_paragraph_properties = false,
            "rPr" => self.in_run_properties = false,
            "p" => match self.paragraphs.pop() {
                Some(paragraph) if paragraph.runs_on && self.paragraphs.is_empty() => {
                    self.carried = Some(Paragraph {
                        style: Format::default(),
                        direct: Format::default(),
                        runs_on: false,
                        ..paragraph
                    });
                }
                Some(paragraph) => self.emit(paragraph),
                None => {}
            },
            "footnote" | "endnote" | "comment" => {
                if let Some((key, author)) = self.aside.take() {
                    let blocks = std::mem::take(&mut self.flow).finish();
                    self.asides.insert(key, Aside { author, blocks });
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        let Some(paragraph) = self.paragraphs.last_mut() else {
            return;
        };
        let format = self.run.over(self.run_style).over(paragraph.style);
        if format.hidden == Some(true) {
            return paragraph.hidden.push_str(text);
        }
        // Italics in a character style cancel those of the paragraph's style.
        let styled =
            self.run_style.italic.unwrap_or(false) != paragraph.style.italic.unwrap_or(false);
        let style = Style {
            // A typescript underlines what a printer sets in italics.
            italic: self.run.italic.unwrap_or(styled) || format.underline == Some(true),
            bold: format.bold == Some(true),
        };
        inline::push_text(&mut paragraph.inlines, &text.replace('\u{AD}', ""), style);
    }

    /// Ends the paragraph's text so far, since a heading often follows in the same paragraph.
    fn page_break(&mut self) {
        if let [paragraph] = self.paragraphs.as_mut_slice() {
            let before = Paragraph {
                style: paragraph.style,
                direct: Format {
                    list: Some(0),
                    ..paragraph.direct
                },
                inlines: std::mem::take(&mut paragraph.inlines),
                ends_page: true,
                ..Paragraph::default()
            };
            self.emit(before);
        } else {
            self.text(" ");
        }
    }

    fn emit(&mut self, mut paragraph: Paragraph) {
        let format = paragraph.direct.over(paragraph.style);
        let kind = match format.kind {
            _ if self.contents_control.is_some() => Kind::Contents,
            _ if self.aside.is_some() => Kind::Paragraph,
            Some(Kind::SceneBreak) | None => Kind::Paragraph,
            Some(kind) => kind,
        };
        self.number(&mut paragraph.inlines, format);
        let ruled = (format.kind == Some(Kind::SceneBreak)).then(Block::scene_break);
        let block = Block::of(kind, &paragraph.inlines).or(ruled);
        if block.as_ref().is_some_and(|block| !block.is_prose()) {
            paragraph
                .boxed
                .retain(|block| block.kind != Kind::SceneBreak);
        }
        let block = block.map(|block| Block {
            stands_out: block.stands_out || format.centred == Some(true),
            ..block
        });
        let hidden = Some(paragraph.hidden.trim()).filter(|text| !text.is_empty());
        let hidden = hidden.map(|text| Block::note(&format!("Hidden text: {text}")));
        let blocks: Vec<Block> = block
            .into_iter()
            .chain(hidden)
            .chain(paragraph.boxed)
            .collect();

        if let Some(anchor) = self.paragraphs.first_mut().filter(|_| !paragraph.ends_page) {
            anchor.boxed.extend(blocks);
            return anchor.cited.extend(paragraph.cited);
        }
        if format.new_page == Some(true) {
            self.flow.page_break();
        }
        if blocks.is_empty() {
            self.flow.blank_line();
        }
        blocks.into_iter().for_each(|block| self.flow.push(block));
        for (key, label) in paragraph.cited {
            self.cite(&key, label);
        }
        if paragraph.ends_page {
            self.flow.page_break();
        }
    }

    /// Writes in the number that Word shows before a paragraph, unless a heading repeats it.
    fn number(&mut self, inlines: &mut Vec<Inline>, format: Format) {
        let level = format.list_level.unwrap_or(0);
        let Some(label) = format
            .list
            .and_then(|list| self.numbering.next(list, level))
        else {
            return;
        };
        let gap = match format.kind {
            Some(Kind::Heading(_))
                if !Heading::parse(&inline::plain(inlines))
                    .designation
                    .is_empty() =>
            {
                return;
            }
            Some(Kind::Heading(_)) => Inline::LineBreak,
            _ => Inline::Text(" ".to_owned(), Style::default()),
        };
        inlines.splice(..0, [Inline::Text(label, Style::default()), gap]);
    }

    fn cite(&mut self, key: &AsideKey, label: Option<String>) {
        let Some(Aside { author, blocks }) = self.asides.remove(key) else {
            return;
        };
        if let Some(label) = label {
            self.conversions.count(Conversion::Footnotes);
            return self.flow.push(Block::footnote(&label, &blocks));
        }
        let text: Vec<&str> = blocks.iter().map(|block| block.plain.as_str()).collect();
        let by = author.map(|name| format!(" by {name}")).unwrap_or_default();
        self.conversions.count(Conversion::Comments);
        self.flow
            .push(Block::note(&format!("Comment{by}: {}", text.join(" "))));
    }
}
