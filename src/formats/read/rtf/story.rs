//! The paragraphs of an RTF file, which may be broken into by footnotes, comments and text boxes.

use std::mem::{replace, take};

use super::group::Inset;
use crate::formats::document::{Block, BlockStyle, Conversion, Conversions};
use crate::formats::picture::Picture;
use crate::formats::read::flow::Flow;
use crate::formats::read::format::Format;
use crate::formats::read::paragraph::{Aside, Paragraph};

/// The main text, or that of one inset.
#[derive(Default)]
struct Text {
    flow: Flow,
    paragraph: Paragraph,
    /// The paragraph's format at its latest words, for when no `\par` ends it.
    format: Format,
    /// What [`Story::kind`] was at the paragraph's first word.
    kind: Option<BlockStyle>,
}

#[derive(Default)]
pub struct Story {
    text: Text,
    /// Each open inset, with the text that it broke into.
    outer: Vec<(Inset, Text)>,
    in_table: bool,
    /// The author of the next comment.
    pub(super) commenter: Option<String>,
    /// The kind of the paragraphs that start from here on, whatever their style.
    pub kind: Option<BlockStyle>,
    /// To be cited where the field that is being read ends.
    pub after_field: Option<Aside>,
    pub conversions: Conversions,
}

impl Story {
    pub(super) fn text(&mut self, words: &str, run: Format, format: Format) {
        let text = &mut self.text;
        if text.paragraph.is_blank() {
            text.kind = self.kind;
        }
        text.format = format;
        // Apple's programs write a line break as Unicode's line separator.
        for (index, line) in words.split('\u{2028}').enumerate() {
            if index > 0 {
                text.paragraph.line_break();
            }
            text.paragraph.text(line, run, &mut self.conversions);
        }
    }

    pub(super) fn line_break(&mut self) {
        self.text.paragraph.line_break();
    }

    pub(super) fn label(&mut self, label: String) {
        self.text.paragraph.label = Some(label).filter(|l| l.contains(char::is_alphanumeric));
    }

    pub fn picture(&mut self, picture: Option<Picture>, description: &str) {
        let block = Block::picture(picture, description, &mut self.conversions);
        self.text.paragraph.picture(block);
    }

    pub(super) fn end_paragraph(&mut self, format: Format, in_table: bool) {
        if self.outer.is_empty() && !replace(&mut self.in_table, in_table) && in_table {
            self.conversions.count(Conversion::Tables);
        }
        if format.drop_cap != Some(true) {
            self.text.format = format;
            self.push_paragraph();
        }
        if in_table {
            self.text.flow.end_cell();
        }
    }

    pub(super) fn page_break(&mut self) {
        if !self.text.paragraph.is_blank() {
            self.push_paragraph();
        }
        self.text.flow.page_break();
    }

    fn push_paragraph(&mut self) {
        let mut format = take(&mut self.text.format);
        format.kind = match self.outer.last() {
            Some((Inset::Footnote | Inset::Comment, _)) => None,
            _ => self.text.kind.take().or(format.kind),
        };
        self.text
            .flow
            .paragraph(take(&mut self.text.paragraph), format);
    }

    pub fn open_inset(&mut self, inset: Inset) {
        self.outer.push((inset, take(&mut self.text)));
    }

    pub fn close_inset(&mut self) {
        if self.outer.is_empty() {
            return;
        }
        self.push_paragraph();
        let Some((inset, outer)) = self.outer.pop() else {
            return;
        };
        let blocks = replace(&mut self.text, outer).flow.finish();
        let paragraph = &mut self.text.paragraph;
        match inset {
            Inset::Footnote => paragraph.cite(Aside::Footnote(blocks), &mut self.conversions),
            Inset::Comment => {
                let author = self.commenter.take();
                let quote = String::new();
                let comment = Aside::Comment {
                    author,
                    quote,
                    blocks,
                };
                paragraph.cite(comment, &mut self.conversions);
            }
            Inset::TextBox => {
                self.conversions.count(Conversion::TextBoxes);
                paragraph.anchored.extend(blocks);
            }
        }
    }

    pub(super) fn close_field(&mut self) {
        if let Some(aside) = self.after_field.take() {
            self.text.paragraph.cite(aside, &mut self.conversions);
        }
    }

    pub(super) fn finish(mut self) -> (Vec<Block>, Conversions) {
        while !self.outer.is_empty() {
            self.close_inset();
        }
        self.push_paragraph();
        (self.text.flow.finish(), self.conversions)
    }
}
