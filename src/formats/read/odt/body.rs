//! The text of an OpenDocument, with every tracked change accepted but novel's own.

use std::collections::HashMap;
use std::mem::take;

use super::CONTENT;
use super::changes::{self, OurChange};
use super::styles::{OUTLINE, Styles};
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::document::{Block, BlockStyle, Conversion, Conversions};
use crate::formats::picture::{Picture, percent_decoded};
use crate::formats::read::flow::Flow;
use crate::formats::read::format::{self, Format};
use crate::formats::read::paragraph::{Aside, Paragraph};
use crate::formats::returned::Undecided;
use crate::formats::xml::{self, Event, Syntax, Tag};

/// What becomes of the characters directly inside an element.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Characters {
    #[default]
    Ignored,
    Prose,
    Author,
    Description,
}

/// What holds inside an element.
#[derive(Clone, Copy, Default)]
struct Scope {
    characters: Characters,
    /// Nothing inside it is read.
    skipped: bool,
    format: Format,
    /// The kind that every paragraph inside it has.
    kind: Option<BlockStyle>,
    /// The innermost list's style, if it names one, and how many lists are around that list.
    list: Option<(Option<u32>, usize)>,
}

/// A footnote or a comment that is being read.
struct OpenAside {
    author: String,
    blocks: Vec<Block>,
    /// How many paragraphs were open where it began.
    depth: usize,
}

/// A frame may hold one picture in several forms.
#[derive(Default)]
struct Frame {
    has_image: bool,
    picture: Option<Picture>,
    description: String,
}

/// A list's item whose first paragraph is still to come.
struct Item {
    /// Whether the count starts again here, and from which number if not the usual one.
    restart: Option<Option<u32>>,
}

struct Reader<'a, 'zip> {
    archive: &'a mut Archive<'zip>,
    styles: Styles,
    scopes: Vec<Scope>,
    flow: Flow,
    /// More than one while inside an aside or a text box.
    paragraphs: Vec<(Paragraph, Format)>,
    asides: Vec<OpenAside>,
    frames: Vec<Frame>,
    item: Option<Item>,
    list_restarts: bool,
    conversions: Conversions,
    /// Novel's own changes, by their ids.
    ours: HashMap<String, OurChange>,
    undecided: &'a mut Undecided,
    /// The change whose words are being left out, and how many asides were open where it began.
    leaving_out: Option<(String, usize)>,
    /// Text whose paragraph mark was left out, so that it runs into the next paragraph.
    carried: Option<Paragraph>,
}

pub fn read(
    xml: &str,
    styles: Styles,
    archive: &mut Archive,
    undecided: &mut Undecided,
) -> Result<(Vec<Block>, Conversions)> {
    let mut reader = Reader {
        archive,
        ours: changes::ours(xml, &styles)?,
        undecided,
        leaving_out: None,
        carried: None,
        styles,
        scopes: Vec::new(),
        flow: Flow::default(),
        paragraphs: Vec::new(),
        asides: Vec::new(),
        frames: Vec::new(),
        item: None,
        list_restarts: false,
        conversions: Conversions::default(),
    };
    xml::walk(CONTENT, xml, Syntax::Strict, |event| match event {
        Event::Open(tag) => {
            let mut scope = reader.scope();
            if !scope.skipped {
                reader.open(tag, &mut scope);
            }
            reader.scopes.push(scope);
        }
        Event::Close(name) => {
            if reader.scopes.pop().is_some_and(|scope| !scope.skipped) {
                reader.close(name);
            }
        }
        Event::Text(text) => reader.text(text),
    })?;
    Ok((reader.flow.finish(), reader.conversions))
}

impl Reader<'_, '_> {
    fn scope(&self) -> Scope {
        self.scopes.last().copied().unwrap_or_default()
    }

    fn open(&mut self, tag: &Tag, scope: &mut Scope) {
        let in_prose = scope.characters == Characters::Prose;
        match tag.name() {
            "p" | "h" => self.open_paragraph(tag, scope),
            "span" => scope.format = self.styles.of("text", tag).over(scope.format),
            "s" | "tab" => self.text(" "),
            "change" | "change-start" | "change-end" => self.change(tag),
            "line-break" if self.is_left_out() => {}
            "line-break" => self
                .paragraphs
                .last_mut()
                .into_iter()
                .for_each(|p| p.0.line_break()),
            // Deleted text is kept in the record of its change, and nowhere else.
            "changed-region" => {
                if !tag.get("id").is_some_and(|id| self.ours.contains_key(&*id)) {
                    self.conversions.count(Conversion::TrackedChanges);
                }
                scope.skipped = true;
            }
            // Copies of automatic numbers, pronunciation guides, and a contents' own settings.
            "note-citation" | "number" | "ruby-text" | "table-of-content-source" => {
                scope.skipped = true
            }
            "section" if tag.has("display", "none") => scope.format.hidden = Some(true),
            "table-of-content" => scope.kind = Some(BlockStyle::Contents),
            "table" => self.conversions.count(Conversion::Tables),
            "list" | "list-item" => self.open_list(tag, scope),
            "note" | "annotation" => {
                *scope = Scope {
                    kind: Some(BlockStyle::Paragraph),
                    ..Scope::default()
                };
                self.asides.push(OpenAside {
                    author: String::new(),
                    blocks: Vec::new(),
                    depth: self.paragraphs.len(),
                });
            }
            "creator" if !in_prose => scope.characters = Characters::Author,
            "desc" => scope.characters = Characters::Description,
            _ if tag.prefix() == "draw" => self.open_drawing(tag, scope),
            _ => {}
        }
    }

    fn is_left_out(&self) -> bool {
        (self.leaving_out.as_ref()).is_some_and(|(_, asides)| *asides == self.asides.len())
    }

    /// A change's start or end, or the place of deleted words.
    fn change(&mut self, tag: &Tag) {
        let id = tag.get("change-id").unwrap_or_default().into_owned();
        if tag.name() == "change-end" {
            self.leaving_out.take_if(|(open, _)| *open == id);
            return;
        }
        let Some(change) = self.ours.remove(&id) else {
            return;
        };
        let leaves_out = self.undecided.leaves_out(change.is_insertion);
        if tag.name() == "change-start" {
            self.leaving_out = leaves_out.then_some((id, self.asides.len()));
        } else if !leaves_out {
            for (index, runs) in change.deleted.into_iter().enumerate() {
                let Some(&(_, format)) = self.paragraphs.last() else {
                    return;
                };
                if index > 0 {
                    self.close("p");
                    self.paragraphs.push((Paragraph::default(), format));
                }
                for (text, own) in runs {
                    match self.paragraphs.last_mut() {
                        Some((paragraph, _)) if text == "\n" => paragraph.line_break(),
                        Some((paragraph, _)) => {
                            paragraph.text(&text, own.over(format), &mut self.conversions)
                        }
                        None => {}
                    }
                }
            }
        }
    }

    fn open_paragraph(&mut self, tag: &Tag, scope: &mut Scope) {
        let mut format = self.styles.of("paragraph", tag);
        let mut paragraph = self.carried.take().unwrap_or_default();
        let mut numbered = None;
        if tag.name() == "h" {
            let level = tag.get("outline-level").and_then(|n| n.parse::<u8>().ok());
            let level = level.unwrap_or(1).saturating_sub(1);
            if !matches!(format.kind, Some(BlockStyle::Title | BlockStyle::Contents)) {
                format.kind = Some(format::kind_by_outline_level(Some(level)));
            }
            let in_outline = format.list.is_none_or(|list| list == OUTLINE);
            numbered = (in_outline && !tag.has("is-list-header", "true"))
                .then_some((OUTLINE, level.into()));
        }
        if let Some((item, (list, level))) = self.item.take().zip(scope.list) {
            numbered = list.or(format.list).map(|list| (list, level));
            if let Some(((list, level), start)) = numbered.zip(item.restart) {
                self.styles.numbering.restart(list, level, start);
            }
        }
        paragraph.label =
            numbered.and_then(|(list, level)| self.styles.numbering.next(list, level));
        format.kind = scope.kind.or(format.kind);
        format.hidden = format.hidden.or(scope.format.hidden);
        (scope.characters, scope.format) = (Characters::Prose, format);
        self.paragraphs.push((paragraph, format));
    }

    fn open_list(&mut self, tag: &Tag, scope: &mut Scope) {
        if tag.name() == "list-item" {
            let start = tag.get("start-value").and_then(|n| n.parse().ok());
            let restarts = take(&mut self.list_restarts) || start.is_some();
            self.item = Some(Item {
                restart: restarts.then_some(start),
            });
            return;
        }
        let own = tag.get("style-name").map(|name| self.styles.list(&name));
        let continues = tag.has("continue-numbering", "true") || tag.get("continue-list").is_some();
        self.list_restarts = scope.list.is_none() && !continues;
        scope.list = Some(match scope.list {
            Some((outer, level)) => (own.or(outer), level + 1),
            None => (own, 0),
        });
    }

    fn open_drawing(&mut self, tag: &Tag, scope: &mut Scope) {
        *scope = Scope::default();
        match (tag.name(), self.frames.last_mut()) {
            ("frame", _) => self.frames.push(Frame::default()),
            ("image", Some(frame)) if frame.picture.is_none() => {
                let name = percent_decoded(&tag.get("href").unwrap_or_default());
                frame.has_image = true;
                frame.picture = self.archive.picture(name.trim_start_matches("./"));
            }
            ("text-box", _) => self.conversions.count(Conversion::TextBoxes),
            // A rule across the page.
            ("rect", _) if tag.has("rel-width", "100%") => self.place(vec![Block::scene_break()]),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "p" | "h" => match self.paragraphs.pop() {
                Some((text, _)) if self.is_left_out() => self.carried = Some(text),
                Some((text, format)) if self.paragraphs.is_empty() && self.asides.is_empty() => {
                    self.flow.paragraph(text, format);
                }
                Some((text, format)) => self.place(text.into_blocks(format)),
                None => {}
            },
            "table-cell" => self.flow.end_cell(),
            "note" | "annotation" => self.close_aside(name),
            "frame" => {
                let Some(frame) = self.frames.pop().filter(|frame| frame.has_image) else {
                    return;
                };
                let block =
                    Block::picture(frame.picture, &frame.description, &mut self.conversions);
                match self.paragraphs.last_mut() {
                    Some((paragraph, _)) => paragraph.picture(block),
                    None => self.flow.push(block),
                }
            }
            _ => {}
        }
    }

    fn close_aside(&mut self, name: &str) {
        let Some(OpenAside { author, blocks, .. }) = self.asides.pop() else {
            return;
        };
        let aside = match name {
            "note" => Aside::Footnote(blocks),
            _ => Aside::Comment {
                author: Some(author).filter(|a| !a.is_empty()),
                quote: String::new(),
                blocks,
            },
        };
        match self.paragraphs.last_mut() {
            Some((paragraph, _)) => paragraph.cite(aside, &mut self.conversions),
            None => {
                let mut alone = Paragraph::default();
                alone.cite(aside, &mut self.conversions);
                self.flow.paragraph(alone, Format::default());
            }
        }
    }

    /// Adds blocks to the aside or the paragraph that they are inside, or else to the story.
    fn place(&mut self, blocks: Vec<Block>) {
        let depth = self.paragraphs.len();
        let aside = self.asides.last_mut().filter(|aside| aside.depth == depth);
        match (aside, self.paragraphs.last_mut()) {
            (Some(aside), _) => aside.blocks.extend(blocks),
            (None, Some((paragraph, _))) => paragraph.anchored.extend(blocks),
            (None, None) => blocks.into_iter().for_each(|block| self.flow.push(block)),
        }
    }

    fn text(&mut self, text: &str) {
        let scope = self.scope();
        match scope.characters {
            _ if scope.skipped => {}
            Characters::Ignored => {}
            Characters::Prose if self.is_left_out() => {}
            Characters::Prose => {
                if let Some((paragraph, _)) = self.paragraphs.last_mut() {
                    paragraph.text(text, scope.format, &mut self.conversions);
                }
            }
            Characters::Author => self
                .asides
                .last_mut()
                .into_iter()
                .for_each(|a| a.author += text),
            Characters::Description => {
                self.frames
                    .last_mut()
                    .into_iter()
                    .for_each(|f| f.description += text);
            }
        }
    }
}
