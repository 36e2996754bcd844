//! A draft as a word processor holds it: one row of characters and paragraph marks.

use std::ops::Range;

use crate::formats::inline::{Inline, Style};
use crate::formats::picture::PictureLink;
use crate::formats::prose::{self, Passage, Written};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Glyph {
    Char(char, Style),
    LineBreak,
    /// Footnotes and pictures are taken in their order.
    Citation,
    Picture,
    /// A paragraph's mark, which follows its words.
    End(Shape),
    /// The chapter ends, and its footnotes follow.
    Footnotes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The chapter's own heading.
    Title,
    Heading,
    Paragraph,
    Quote,
    SceneBreak,
    Picture,
    Footnote,
}

impl Glyph {
    /// Whether no tracked change may add or remove it.
    pub fn is_fixed(self) -> bool {
        use Shape::{Footnote, Picture, Title};
        matches!(
            self,
            Self::Citation
                | Self::Picture
                | Self::Footnotes
                | Self::End(Title | Picture | Footnote)
        )
    }

    pub fn is_end(self) -> bool {
        matches!(self, Self::End(_))
    }
}

#[derive(Default)]
pub struct Glyphs {
    pub all: Vec<Glyph>,
    pub pictures: Vec<PictureLink>,
    /// Where each glyph before the footnotes stands in the source. It never decreases.
    offsets: Vec<usize>,
    /// The source of each footnote, and the glyph that cites it.
    citations: Vec<(Range<usize>, usize)>,
}

impl Glyphs {
    /// `name` heads a draft that has no heading.
    pub fn of(source: &str, name: &str) -> Self {
        let (visible, written) = (text::with_notes_blanked(source), prose::as_written(source));
        let mut glyphs = Self::default();
        if !matches!(
            written.first().map(|w| &w.passage),
            Some(Passage::Heading(..))
        ) {
            let name = name.chars().map(|c| Glyph::Char(c, Style::default()));
            name.chain([Glyph::End(Shape::Title)])
                .for_each(|glyph| glyphs.push(glyph, 0));
        }
        written.iter().for_each(|w| glyphs.passage(w, &visible));
        glyphs.all.push(Glyph::Footnotes);
        for (inlines, _) in written.iter().flat_map(|w| &w.footnotes) {
            glyphs.all.extend(inlines.iter().flat_map(of_inline));
            glyphs.all.push(Glyph::End(Shape::Footnote));
        }
        glyphs
    }

    fn push(&mut self, glyph: Glyph, at: usize) {
        self.all.push(glyph);
        let last = self.offsets.last().copied();
        self.offsets.push(at.max(last.unwrap_or(0)));
    }

    fn passage(&mut self, written: &Written, visible: &str) {
        let (mut at, end) = (written.span.start, written.span.end);
        let (shape, inlines) = match &written.passage {
            Passage::Heading(_, inlines) if self.all.is_empty() => (Shape::Title, &inlines[..]),
            Passage::Heading(_, inlines) => (Shape::Heading, &inlines[..]),
            Passage::Paragraph(inlines) => (Shape::Paragraph, &inlines[..]),
            Passage::Quote(inlines) => (Shape::Quote, &inlines[..]),
            Passage::SceneBreak => {
                self.push(Glyph::Char('#', Style::default()), at);
                (Shape::SceneBreak, &[][..])
            }
            Passage::Picture(link) => {
                self.pictures.push(link.clone());
                self.push(Glyph::Picture, at);
                (Shape::Picture, &[][..])
            }
        };
        let mut footnotes = written.footnotes.iter();
        for inline in inlines {
            for glyph in of_inline(inline) {
                // What is shown is in the source in the same order, with marks between.
                let rest = visible.get(at..end).unwrap_or_default();
                let found = match (glyph, inline) {
                    (_, Inline::Footnote(label)) => {
                        let cited = footnotes.next().map(|(_, span)| span.clone());
                        self.citations.extend(cited.zip(Some(self.all.len())));
                        let mark = format!("[^{label}]");
                        rest.find(&mark).map(|start| (start, mark.len()))
                    }
                    (Glyph::Char(c, _), _) if c != ' ' => {
                        rest.find(c).map(|start| (start, c.len_utf8()))
                    }
                    _ => rest.find(char::is_whitespace).map(|start| (start, 0)),
                };
                let (start, length) = found.unwrap_or_default();
                self.push(glyph, at + start);
                at += start + length;
            }
        }
        self.push(Glyph::End(shape), at);
    }

    /// The glyphs that come from a span of the source, if any do.
    pub fn covered(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let index = |at: usize| self.offsets.partition_point(|offset| *offset < at);
        let range = index(span.start)..index(span.end);
        let shows = self.all.get(range.clone())?.iter().any(|g| !g.is_end());
        shows.then_some(range)
    }

    /// The glyph that cites the footnote in which a span starts.
    pub fn citation(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let mut citations = self.citations.iter();
        let (_, at) = citations.find(|(source, _)| source.contains(&span.start))?;
        Some(*at..at + 1)
    }

    /// How many glyphs come before the footnotes.
    pub fn story(&self) -> usize {
        self.offsets.len()
    }

    pub fn title(&self) -> Range<usize> {
        0..self.all.iter().position(|g| g.is_end()).unwrap_or(0)
    }
}

fn of_inline(inline: &Inline) -> impl Iterator<Item = Glyph> {
    let (text, style, other) = match inline {
        Inline::Text(text, style) => (text.as_str(), *style, None),
        Inline::LineBreak => ("", Style::default(), Some(Glyph::LineBreak)),
        Inline::Footnote(_) => ("", Style::default(), Some(Glyph::Citation)),
    };
    let chars = text.chars().map(move |c| Glyph::Char(c, style));
    chars.chain(other)
}
