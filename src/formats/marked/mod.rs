//! A chapter in its author's own punctuation, with comments on its words and tracked changes in them.
//!
//! A change is found by comparing what a reader sees with it and without it. Refusing every change
//! therefore leaves the draft's own text, whatever Markdown the change cuts across.

mod glyphs;
mod hunks;

use std::ops::Range;

pub use self::glyphs::Shape;
use self::glyphs::{Glyph, Glyphs};
use self::hunks::Hunk;
use super::inline::Style;
use super::picture::PictureLink;

/// A comment in the margin.
#[derive(Clone, Debug)]
pub struct Remark {
    /// A role's name.
    pub by: String,
    pub paragraphs: Vec<String>,
}

/// A paragraph's content. Each number is an index into the chapter's remarks.
#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(String, Style, Option<Change>),
    LineBreak(Option<Change>),
    Citation,
    Picture(PictureLink),
    RemarkStart(usize),
    RemarkEnd(usize),
}

/// Each has the index of the remark that gives its reason and its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Inserted(usize),
    Deleted(usize),
}

pub struct MarkedParagraph {
    pub shape: Shape,
    pub pieces: Vec<Piece>,
    /// What becomes of its paragraph mark.
    pub change: Option<Change>,
}

pub struct Marked {
    pub paragraphs: Vec<MarkedParagraph>,
    /// In the order cited.
    pub footnotes: Vec<MarkedParagraph>,
    pub remarks: Vec<Remark>,
}

/// A chapter that is being marked.
pub struct Marker<'a> {
    source: &'a str,
    name: &'a str,
    glyphs: Glyphs,
    remarks: Vec<(Remark, Range<usize>)>,
    /// Each with its remark. None touches another's.
    hunks: Vec<(Hunk, usize)>,
    /// The source and the glyphs that each tracked change spans.
    taken: Vec<[Range<usize>; 2]>,
}

impl<'a> Marker<'a> {
    /// `name` heads a draft that has no heading.
    pub fn new(source: &'a str, name: &'a str) -> Self {
        Self {
            source,
            name,
            glyphs: Glyphs::of(source, name),
            remarks: Vec::new(),
            hunks: Vec::new(),
            taken: Vec::new(),
        }
    }

    /// Whether a comment on this span can lie on its very words.
    pub fn shows(&self, span: &Range<usize>) -> bool {
        self.glyphs.covered(span).is_some()
    }

    /// A comment on a footnote goes on its citation, where every program shows it. One with no
    /// place goes on the heading.
    pub fn comment(&mut self, span: Option<&Range<usize>>, remark: Remark) {
        let glyphs = &self.glyphs;
        let place = span.and_then(|span| glyphs.covered(span).or_else(|| glyphs.citation(span)));
        self.remarks.push((remark, place.unwrap_or(glyphs.title())));
    }

    /// Tracks the change of `span` to `after`, and says whether it could. It cannot if it meets an
    /// earlier change, adds or removes a footnote or a picture, joins a quotation to a paragraph, or
    /// changes nothing that is shown.
    pub fn change(&mut self, span: &Range<usize>, after: &str, reason: &Remark) -> bool {
        let changed = [&self.source[..span.start], after, &self.source[span.end..]].concat();
        let changed = Glyphs::of(&changed, self.name);
        let hunks = hunks::between(&self.glyphs.all, &changed.all).unwrap_or_default();
        let (Some(first), Some(last)) = (hunks.first(), hunks.last()) else {
            return false;
        };
        let range = first.old.start..last.old.end;
        let meets = |[source, glyphs]: &[Range<usize>; 2]| {
            (source.start < span.end && span.start < source.end)
                || (glyphs.start <= range.end && range.start <= glyphs.end)
        };
        if self.taken.iter().any(meets) {
            return false;
        }
        let index = self.remarks.len();
        match range.end <= self.glyphs.story() {
            true => self.remarks.push((reason.clone(), range.clone())),
            false => self.comment(Some(span), reason.clone()),
        }
        self.hunks
            .extend(hunks.into_iter().map(|hunk| (hunk, index)));
        self.taken.push([span.clone(), range]);
        true
    }

    pub fn finish(mut self) -> Marked {
        self.hunks.sort_by_key(|(hunk, _)| hunk.old.start);
        let row = self.row();
        let mut edges = self.edges(&row).into_iter().peekable();
        let mut pictures = self.glyphs.pictures.into_iter();
        let (mut paragraphs, mut pieces) = (Vec::new(), Vec::new());
        for (at, (glyph, change)) in row.into_iter().enumerate() {
            while let Some((_, edge)) = edges.next_if(|(before, _)| *before <= at) {
                pieces.push(edge);
            }
            match (glyph, pieces.last_mut()) {
                (Glyph::Char(c, style), Some(Piece::Text(text, own, made)))
                    if (*own, *made) == (style, change) =>
                {
                    text.push(c)
                }
                (Glyph::Char(c, style), _) => pieces.push(Piece::Text(c.into(), style, change)),
                (Glyph::LineBreak, _) => pieces.push(Piece::LineBreak(change)),
                (Glyph::Citation, _) => pieces.push(Piece::Citation),
                (Glyph::Picture, _) => pieces.extend(pictures.next().map(Piece::Picture)),
                (Glyph::Footnotes, _) => {}
                (Glyph::End(shape), _) => paragraphs.push(MarkedParagraph {
                    shape,
                    pieces: std::mem::take(&mut pieces),
                    change,
                }),
            }
        }
        let (footnotes, paragraphs) =
            (paragraphs.into_iter()).partition(|it| it.shape == Shape::Footnote);
        Marked {
            paragraphs,
            footnotes,
            remarks: self.remarks.into_iter().map(|(remark, _)| remark).collect(),
        }
    }

    /// The draft's glyphs, with what is inserted after what it replaces.
    fn row(&self) -> Vec<(Glyph, Option<Change>)> {
        let (all, mut row, mut at) = (&self.glyphs.all, Vec::new(), 0);
        let mut push = |glyphs: &[Glyph], change| row.extend(glyphs.iter().map(|g| (*g, change)));
        for (hunk, remark) in &self.hunks {
            push(&all[at..hunk.old.start], None);
            push(&all[hunk.old.clone()], Some(Change::Deleted(*remark)));
            push(&hunk.new, Some(Change::Inserted(*remark)));
            at = hunk.old.end;
        }
        push(&all[at..], None);
        row
    }

    /// Each remark's start and end, with the index in `row` of the glyph that it comes before.
    fn edges(&self, row: &[(Glyph, Option<Change>)]) -> Vec<(usize, Piece)> {
        let inserted_before = |at: usize| -> usize {
            let earlier = self.hunks.iter().take_while(|(hunk, _)| hunk.old.end < at);
            earlier.map(|(hunk, _)| hunk.new.len()).sum()
        };
        let mut edges = Vec::new();
        for (index, (_, range)) in self.remarks.iter().enumerate() {
            let mut start = range.start + inserted_before(range.start);
            let mut end = range.end + inserted_before(range.end + 1);
            // Both ends must lie in paragraphs that it is on.
            while start < end && row[end - 1].0.is_end() {
                end -= 1;
            }
            while start < end && row[start].0.is_end() {
                start += 1;
            }
            edges.extend([
                (start, Piece::RemarkStart(index)),
                (end, Piece::RemarkEnd(index)),
            ]);
        }
        edges.sort_by_key(|(at, _)| *at);
        edges
    }
}
