//! A draft as its reader sees it, with each note's words marked and the note set beside them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::margin::{Highlight, MarginNote};
use crate::formats::inline::{self, Inline, Style};
use crate::formats::prose::{Passage, Prose};
use crate::formats::typography::QuoteMarks;
use crate::text::{self, BlockKind, Quotes};

/// No markup that the reader does not see is longer than this.
const LONGEST_UNSEEN: usize = 700;

#[derive(Debug, Serialize)]
pub struct MarkedText {
    paragraphs: Vec<Paragraph>,
    /// Notes on the chapter as a whole, or on words that it no longer has.
    unplaced: Vec<MarginNote>,
    findings: usize,
    tells: usize,
    #[serde(skip)]
    places: Vec<(Highlight, usize)>,
}

#[derive(Debug, Serialize)]
struct Paragraph {
    shape: Shape,
    runs: Vec<Run>,
    notes: Vec<MarginNote>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Heading,
    Plain,
    Quote,
    Break,
}

#[derive(Debug, Serialize)]
struct Run {
    text: String,
    italic: bool,
    bold: bool,
    mark: Option<Highlight>,
    /// The notes whose words end here.
    cites: Vec<(Highlight, usize)>,
}

/// One character as it is shown.
struct Glyph {
    shown: char,
    style: Style,
    paragraph: usize,
    /// Where it stands in the source. This never decreases along a chapter.
    at: usize,
    mark: Option<Highlight>,
}

/// A chapter laid out, before any note is placed in it.
pub struct Layout {
    /// Still empty.
    paragraphs: Vec<Paragraph>,
    glyphs: Vec<Glyph>,
}

impl MarkedText {
    pub fn of(layout: Layout, text: &Quotes, notes: Vec<MarginNote>) -> Self {
        let count = |kinds: &[Highlight]| notes.iter().filter(|n| kinds.contains(&n.kind)).count();
        let (findings, tells) = (
            count(&[Highlight::Serious, Highlight::Lesser]),
            count(&[Highlight::Tell]),
        );

        let (mut placed, mut unplaced) = (Vec::new(), Vec::new());
        for note in notes {
            let spans = note.annotation.spans(text);
            let ranges = spans.iter().map(|span| layout.covered(span));
            let ranges = Vec::from_iter(ranges.filter(|range| !range.is_empty()));
            match ranges.iter().map(|range| (range.end, range.start)).min() {
                Some((end, start)) => placed.push((end, start, ranges, note)),
                None => unplaced.push(note),
            }
        }
        placed.sort_by_key(|(end, ..)| *end);

        let Layout {
            mut paragraphs,
            mut glyphs,
        } = layout;
        let mut cites: BTreeMap<usize, Vec<(Highlight, usize)>> = BTreeMap::new();
        let mut places = Vec::new();
        for (number, (_, start, ranges, note)) in (1..).zip(placed) {
            for range in ranges {
                places.push((note.kind, 100 * range.start / glyphs.len()));
                cites
                    .entry(range.end - 1)
                    .or_default()
                    .push((note.kind, number));
                for glyph in &mut glyphs[range] {
                    glyph.mark = Some(glyph.mark.map_or(note.kind, |mark| mark.min(note.kind)));
                }
            }
            paragraphs[glyphs[start].paragraph]
                .notes
                .push(MarginNote { number, ..note });
        }
        for (index, glyph) in glyphs.iter().enumerate() {
            paragraphs[glyph.paragraph].push(glyph, cites.remove(&index).unwrap_or_default());
        }
        Self {
            paragraphs,
            unplaced,
            findings,
            tells,
            places,
        }
    }

    /// Every mark, with how many hundredths of the chapter come before it.
    pub fn places(&self) -> impl Iterator<Item = (Highlight, usize)> {
        self.places.iter().copied()
    }
}

impl Paragraph {
    fn push(&mut self, glyph: &Glyph, cites: Vec<(Highlight, usize)>) {
        let (Style { italic, bold }, mark) = (glyph.style, glyph.mark);
        match self.runs.last_mut() {
            Some(run)
                if (run.italic, run.bold, run.mark) == (italic, bold, mark)
                    && run.cites.is_empty() =>
            {
                run.text.push(glyph.shown);
                run.cites = cites;
            }
            _ => self.runs.push(Run {
                text: glyph.shown.into(),
                italic,
                bold,
                mark,
                cites,
            }),
        }
    }
}

impl Layout {
    /// The chapter's own heading is left out.
    pub fn of(source: &str, quotes: QuoteMarks) -> Self {
        let bare = text::without_notes(source);
        let (mut paragraphs, mut glyphs) = (Vec::new(), Vec::new());
        for (index, block) in text::blocks(&bare).into_iter().enumerate() {
            if index == 0 && block.kind == BlockKind::Heading(1) {
                continue;
            }
            let mut unread = block.span.clone();
            let (written, follows) = (&bare[block.span.clone()], &bare[block.span.end..]);
            for passage in Prose::parse_excerpt(written, follows, quotes).passages {
                let (shape, inlines) = match passage {
                    Passage::Heading(_, inlines) => (Shape::Heading, inlines),
                    Passage::Paragraph(inlines) => (Shape::Plain, inlines),
                    Passage::Quote(inlines) => (Shape::Quote, inlines),
                    Passage::SceneBreak => (Shape::Break, Vec::new()),
                    Passage::Picture(_) => continue,
                };
                for inline in &inlines {
                    let (words, style) = match inline {
                        Inline::Text(words, style) => (legible(words), *style),
                        Inline::LineBreak => ("\n".into(), Style::default()),
                        Inline::Footnote(_) => continue,
                    };
                    glyphs.extend(words.chars().map(|shown| Glyph {
                        shown,
                        style,
                        paragraph: paragraphs.len(),
                        at: trace(shown, &bare, &mut unread),
                        mark: None,
                    }));
                }
                paragraphs.push(Paragraph {
                    shape,
                    runs: Vec::new(),
                    notes: Vec::new(),
                });
            }
        }

        let (mut private, mut hidden) = (text::note_spans(source).into_iter().peekable(), 0);
        for glyph in &mut glyphs {
            while let Some(note) = private.next_if(|note| note.start <= glyph.at + hidden) {
                hidden += note.len();
            }
            glyph.at += hidden;
        }
        Self { paragraphs, glyphs }
    }

    /// What the reader sees of a span of the source, on one line. A span may hold half of a pair
    /// of marks, so it cannot be parsed alone.
    pub fn excerpt(&self, span: &Range<usize>) -> String {
        let glyphs = &self.glyphs[self.covered(span)];
        let paragraphs = glyphs.chunk_by(|a, b| a.paragraph == b.paragraph);
        let shown = paragraphs.flat_map(|glyphs| glyphs.iter().map(|g| g.shown).chain([' ']));
        text::one_line(&String::from_iter(shown))
    }

    /// The glyphs that come from a span of the source.
    fn covered(&self, span: &Range<usize>) -> Range<usize> {
        let index = |at: usize| self.glyphs.partition_point(|glyph| glyph.at < at);
        index(span.start)..index(span.end)
    }
}

/// Footnotes stay where the author wrote them, marked `[1]` for `[^1]`.
fn legible(words: &str) -> Cow<'_, str> {
    match inline::footnote_label(words) {
        Some(_) => words.replacen('^', "", 1).into(),
        None => words.into(),
    }
}

/// Finds the next character of `unread` that is shown as `shown`, and moves past it.
fn trace(shown: char, written: &str, unread: &mut Range<usize>) -> usize {
    let rest = &written[unread.clone()];
    // A space that typesetting added stands for nothing.
    if shown == '\u{A0}' && !rest.starts_with(char::is_whitespace) {
        return unread.start;
    }
    let stands_for = |typed: char| match typed {
        '"' | '\'' => shown == typed || "“”„«»‘’‚".contains(shown),
        '-' => matches!(shown, '-' | '—'),
        '.' => matches!(shown, '.' | '…'),
        _ => shown == typed || (shown.is_whitespace() && typed.is_whitespace()),
    };
    let mut ahead = rest.char_indices().take(LONGEST_UNSEEN);
    let Some((offset, typed)) = ahead.find(|(_, typed)| stands_for(*typed)) else {
        return unread.start;
    };
    let at = unread.start + offset;
    unread.start = at + typed.len_utf8();
    at
}
