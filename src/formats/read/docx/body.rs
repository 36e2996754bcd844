//! The text of a Word document's parts, with every tracked change accepted but novel's own.

use std::collections::HashMap;
use std::mem::take;

use super::styles::{self, Styles};
use crate::error::Result;
use crate::formats::document::{Block, BlockStyle, Conversion, Conversions};
use crate::formats::picture::Picture;
use crate::formats::read::flow::Flow;
use crate::formats::read::format::Format;
use crate::formats::read::numbering::Numbering;
use crate::formats::read::paragraph::{Aside, Paragraph};
use crate::formats::returned::{self, Undecided};
use crate::formats::xml::{self, Event, Syntax, Tag};

/// A comment that starts inside more than this many others is taken to be on its paragraph.
const MOST_OPEN_COMMENTS: usize = 16;

/// The name of the element that defines a footnote, endnote or comment, and its id.
type AsideKey = (String, String);

/// A paragraph that has been opened and not yet closed.
#[derive(Default)]
struct Open {
    text: Paragraph,
    style: Format,
    direct: Format,
    /// Its paragraph mark was deleted, so it runs into the next.
    runs_on: bool,
}

pub struct Reader<'a> {
    styles: &'a Styles,
    numbering: Numbering,
    /// Those that are defined so far and not yet cited.
    asides: HashMap<AsideKey, Aside>,
    pub conversions: Conversions,
    undecided: &'a mut Undecided,
    part: Part,
}

/// Where the reader is in one part.
#[derive(Default)]
struct Part {
    pictures: HashMap<String, Picture>,
    flow: Flow,
    /// More than one while inside a text box.
    paragraphs: Vec<Open>,
    /// Text that the next paragraph starts with.
    carried: Option<Paragraph>,
    run: Format,
    run_style: Format,
    depth: usize,
    /// The depth of the element whose content is being passed over.
    skipping: Option<usize>,
    /// The depth of novel's own change whose words are being left out. Comments in it are read.
    leaving_out: Option<usize>,
    /// The comments whose words are being read, with those words so far.
    commented: Vec<(AsideKey, String)>,
    /// The depth of the control that holds a table of contents.
    contents: Option<usize>,
    in_paragraph_properties: bool,
    in_run_properties: bool,
    in_text: bool,
    /// Of the drawing that is being read.
    description: String,
    /// The aside that is being defined, and its author.
    aside: Option<(AsideKey, Option<String>)>,
}

impl<'a> Reader<'a> {
    pub fn new(styles: &'a Styles, numbering: Numbering, undecided: &'a mut Undecided) -> Self {
        Self {
            styles,
            numbering,
            asides: HashMap::new(),
            conversions: Conversions::default(),
            undecided,
            part: Part::default(),
        }
    }

    /// The blocks of one part. The parts that define asides must be read before the body.
    pub fn read(
        &mut self,
        name: &str,
        xml: &str,
        pictures: HashMap<String, Picture>,
    ) -> Result<Vec<Block>> {
        self.part.pictures = pictures;
        xml::walk(name, xml, Syntax::Strict, |event| match event {
            Event::Open(tag) => {
                self.part.depth += 1;
                if self.part.skipping.is_none() {
                    self.open(tag);
                }
            }
            Event::Close(name) => {
                match self.part.skipping {
                    None => self.close(name),
                    Some(depth) if depth == self.part.depth => self.part.skipping = None,
                    Some(_) => {}
                }
                self.part.depth = self.part.depth.saturating_sub(1);
            }
            Event::Text(text) if self.part.in_text && self.part.skipping.is_none() => {
                self.text(text)
            }
            Event::Text(_) => {}
        })?;
        let blocks = self.part.take_blocks();
        self.part = Part::default();
        Ok(blocks)
    }

    fn open(&mut self, tag: &Tag) {
        let style = || self.styles.resolve(&tag.get("val").unwrap_or_default());
        let part = &mut self.part;
        match (tag.name(), part.paragraphs.last_mut()) {
            // LibreOffice saves as a move the same words deleted and inserted.
            (name @ ("ins" | "del" | "moveTo" | "moveFrom"), paragraph)
                if tag.get("author").is_some_and(|by| returned::is_ours(&by)) =>
            {
                if self.undecided.leaves_out(matches!(name, "ins" | "moveTo")) {
                    part.leaving_out.get_or_insert(part.depth);
                    if let Some(paragraph) = paragraph.filter(|_| part.in_paragraph_properties) {
                        paragraph.runs_on = true;
                    }
                }
            }
            ("commentRangeStart", _) if part.commented.len() < MOST_OPEN_COMMENTS => {
                part.commented
                    .push((aside_key("comment", tag), String::new()));
            }
            ("commentRangeEnd", _) => {
                let key = aside_key("comment", tag);
                for (_, words) in part.commented.extract_if(.., |(open, _)| *open == key) {
                    if let Some(Aside::Comment { quote, .. }) = self.asides.get_mut(&key) {
                        *quote = returned::quote(&words);
                    }
                }
            }
            ("del" | "moveFrom", paragraph) => {
                self.conversions.count(Conversion::TrackedChanges);
                part.skipping = Some(part.depth);
                if let Some(paragraph) = paragraph.filter(|_| part.in_paragraph_properties) {
                    paragraph.runs_on = true;
                }
            }
            ("ins" | "moveTo", _) => self.conversions.count(Conversion::TrackedChanges),
            // Former formatting, a second rendering of a shape, and pronunciation guides.
            ("pPrChange" | "rPrChange" | "Fallback" | "rt", _) => part.skipping = Some(part.depth),
            ("p", outer) => {
                let text = part
                    .carried
                    .take_if(|_| outer.is_none())
                    .unwrap_or_default();
                part.paragraphs.push(Open {
                    text,
                    ..Open::default()
                });
            }
            ("pPr", _) => part.in_paragraph_properties = true,
            ("pStyle", Some(paragraph)) => paragraph.style = style(),
            ("sectPr", Some(paragraph)) => {
                paragraph.direct.ends_page = Some(true);
                part.skipping = Some(part.depth);
            }
            (name, Some(paragraph)) if part.in_paragraph_properties => match name {
                // Word turns a typed row of asterisks into a border.
                "bottom" if !tag.has("val", "nil") && !tag.has("val", "none") => {
                    paragraph.text.anchored.push(Block::scene_break());
                }
                _ => styles::set(&mut paragraph.direct, tag),
            },
            ("r", _) => (part.run, part.run_style) = Default::default(),
            ("rPr", _) => part.in_run_properties = true,
            ("rStyle", _) => part.run_style = style(),
            _ if part.in_run_properties => styles::set(&mut part.run, tag),
            (name @ ("footnote" | "endnote" | "comment"), None) => {
                part.aside = Some((aside_key(name, tag), tag.get("author").map(String::from)));
            }
            // The gallery is named three levels inside its control.
            ("docPartGallery", _) if tag.has("val", "Contents") => {
                part.contents = Some(part.depth.saturating_sub(3));
            }
            ("tbl", _) => self.conversions.count(Conversion::Tables),
            ("txbxContent", _) => self.conversions.count(Conversion::TextBoxes),
            _ => self.open_in_run(tag),
        }
    }

    fn open_in_run(&mut self, tag: &Tag) {
        let part = &mut self.part;
        let Some(Open {
            text: paragraph, ..
        }) = part.paragraphs.last_mut()
        else {
            return;
        };
        match tag.name() {
            name if part.leaving_out.is_some() && name != "commentReference" => {}
            "t" | "delText" => part.in_text = true,
            "tab" | "ptab" => self.text(" "),
            "noBreakHyphen" => self.text("-"),
            "sym" => {
                let code = u32::from_str_radix(&tag.get("char").unwrap_or_default(), 16);
                let symbol = String::from_iter(code.ok().and_then(char::from_u32));
                let outer = part.run.symbols.replace(true);
                self.text(&symbol);
                self.part.run.symbols = outer;
            }
            "br" if tag.has("type", "page") => self.page_break(),
            "br" | "cr" => paragraph.line_break(),
            name @ ("footnoteReference" | "endnoteReference" | "commentReference") => {
                let key = aside_key(name.trim_end_matches("Reference"), tag);
                if let Some(aside) = self.asides.remove(&key) {
                    paragraph.cite(aside, &mut self.conversions);
                }
            }
            "rect" if tag.get("hr").is_some() => paragraph.anchored.push(Block::scene_break()),
            "docPr" => part.description = tag.get("descr").unwrap_or_default().into_owned(),
            "blip" | "imagedata" => {
                let id = tag.get("embed").or_else(|| tag.get("id"));
                let picture = id.and_then(|id| part.pictures.get(&*id).cloned());
                let description = take(&mut part.description);
                paragraph.picture(Block::picture(picture, &description, &mut self.conversions));
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        let part = &mut self.part;
        part.contents.take_if(|depth| *depth == part.depth);
        part.leaving_out.take_if(|depth| *depth == part.depth);
        match name {
            "t" | "delText" => part.in_text = false,
            "pPr" => part.in_paragraph_properties = false,
            "rPr" => part.in_run_properties = false,
            "p" => self.close_paragraph(),
            "tc" => part.flow.end_cell(),
            "footnote" | "endnote" | "comment" => {
                if let Some((key, author)) = part.aside.take() {
                    let blocks = part.take_blocks();
                    let aside = match name {
                        "comment" => Aside::Comment {
                            author,
                            quote: String::new(),
                            blocks,
                        },
                        _ => Aside::Footnote(blocks),
                    };
                    self.asides.insert(key, aside);
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        let part = &mut self.part;
        let Some(paragraph) = part.paragraphs.last_mut() else {
            return;
        };
        for (_, words) in &mut part.commented {
            let room = returned::LONGEST_QUOTE.saturating_sub(words.chars().count());
            words.extend(text.chars().take(room));
        }
        let mut format = part.run.over(part.run_style).over(paragraph.style);
        // Italics in a character style cancel those of the paragraph's style.
        let styled =
            (part.run_style.italic == Some(true)) != (paragraph.style.italic == Some(true));
        format.italic = part.run.italic.or(Some(styled));
        paragraph.text.text(text, format, &mut self.conversions);
    }

    /// Ends the paragraph's text so far, since a heading often follows in the same paragraph.
    fn page_break(&mut self) {
        let [paragraph] = self.part.paragraphs.as_mut_slice() else {
            return self.text(" ");
        };
        let (text, format) = (
            take(&mut paragraph.text),
            paragraph.direct.over(paragraph.style),
        );
        let format = self.part.in_context(format);
        self.part.flow.paragraph(text, format);
        self.part.flow.page_break();
    }

    fn close_paragraph(&mut self) {
        let part = &mut self.part;
        let Some(mut open) = part.paragraphs.pop() else {
            return;
        };
        part.commented
            .iter_mut()
            .for_each(|(_, words)| words.push(' '));
        let format = part.in_context(open.direct.over(open.style));
        let is_drop_cap = format.drop_cap == Some(true);
        if part.paragraphs.is_empty() && (open.runs_on || is_drop_cap) {
            if is_drop_cap && format.new_page == Some(true) {
                part.flow.page_break();
            }
            part.carried = Some(open.text);
            return;
        }
        let level = format.list_level.unwrap_or(0);
        open.text.label = format
            .list
            .and_then(|list| self.numbering.next(list, level));
        match part.paragraphs.first_mut() {
            Some(anchor) => anchor.text.anchored.extend(open.text.into_blocks(format)),
            None => part.flow.paragraph(open.text, format),
        }
    }
}

impl Part {
    /// A paragraph in the contents or in an aside is no heading, whatever its style.
    fn in_context(&self, format: Format) -> Format {
        let contents = self.contents.map(|_| BlockStyle::Contents);
        let aside = self.aside.as_ref().map(|_| BlockStyle::Paragraph);
        Format {
            kind: contents.or(aside).or(format.kind),
            ..format
        }
    }

    fn take_blocks(&mut self) -> Vec<Block> {
        if let Some(last) = self.carried.take() {
            self.flow.paragraph(last, Format::default());
        }
        take(&mut self.flow).finish()
    }
}

fn aside_key(name: &str, tag: &Tag) -> AsideKey {
    (
        name.to_owned(),
        tag.get("id").unwrap_or_default().into_owned(),
    )
}
