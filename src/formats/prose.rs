//! A draft as a reader will see it: no notes, no Markdown, and a printer's punctuation.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::inline::{self, Inline, Style};
use super::lines::{self, Wrapping};
use super::picture::{self, PictureLink};
use super::typography::{self, Next, QuoteMarks};
use crate::text::{self, BlockKind};

#[derive(Debug, PartialEq)]
pub enum Passage {
    Heading(u8, Vec<Inline>),
    Paragraph(Vec<Inline>),
    Quote(Vec<Inline>),
    SceneBreak,
    Picture(PictureLink),
}

/// For each label, the indices of the passages that define it.
type Definitions<'a> = HashMap<&'a str, VecDeque<usize>>;

#[derive(Debug, Default)]
pub struct Prose {
    pub passages: Vec<Passage>,
    /// In the order cited. Each [`Inline::Footnote`] in the passages has one, and no other does.
    pub footnotes: Vec<Vec<Inline>>,
}

/// A passage with its author's own punctuation, and its place in the source.
pub struct Written {
    pub passage: Passage,
    /// A picture inside a paragraph has the paragraph's.
    pub span: Range<usize>,
    /// Those that it cites, each with the place of its definition.
    pub footnotes: Vec<(Vec<Inline>, Range<usize>)>,
}

/// The passages of [`Prose::parse`], before they are typeset.
pub fn as_written(source: &str) -> Vec<Written> {
    let bare = text::without_notes(source);
    let (passages, spans, defined) = passages(&bare);
    let (prose, cited) = Prose::with_footnotes(passages, defined);

    // Where each note was taken from `bare`, and how much had been taken by then.
    let mut hidden = vec![(0, 0)];
    for note in text::note_spans(source) {
        let before = hidden[hidden.len() - 1].1;
        hidden.push((note.start - before, before + note.len()));
    }
    let in_source = |at: usize| at + hidden[hidden.partition_point(|(cut, _)| *cut <= at) - 1].1;
    let place = |index: usize| {
        let Range { start, end } = spans[index];
        in_source(start)..(in_source(end.saturating_sub(1)) + 1).max(in_source(start))
    };

    let mut footnotes = prose
        .footnotes
        .into_iter()
        .zip(cited.into_iter().map(place));
    let mut written = Vec::new();
    for (index, mut passage) in prose.passages.into_iter().enumerate() {
        let inlines = passage.inlines().map(|inlines| inlines.as_slice());
        if inlines.is_some_and(is_blank) {
            continue;
        }
        let is_citation = |inline: &&Inline| matches!(inline, Inline::Footnote(_));
        let cites = inlines
            .unwrap_or_default()
            .iter()
            .filter(is_citation)
            .count();
        written.push(Written {
            passage,
            span: place(index),
            footnotes: footnotes.by_ref().take(cites).collect(),
        });
    }
    written
}

fn is_blank(inlines: &[Inline]) -> bool {
    let cites = inlines.iter().any(|i| matches!(i, Inline::Footnote(_)));
    !cites && inline::plain(inlines).is_empty()
}

impl Prose {
    pub fn parse(source: &str, quotes: QuoteMarks) -> Self {
        Self::parse_excerpt(source, "", quotes)
    }

    /// The same, for part of a draft. What `follows` it tells whether its last speech goes on.
    pub fn parse_excerpt(source: &str, follows: &str, quotes: QuoteMarks) -> Self {
        let bare = text::without_notes(source);
        let (passages, _, defined) = passages(&bare);
        let (mut prose, _) = Self::with_footnotes(passages, defined);
        (prose.passages).retain_mut(|passage| passage.inlines().is_none_or(|i| !is_blank(i)));
        (prose.passages).dedup_by(|a, b| *a == Passage::SceneBreak && *b == Passage::SceneBreak);
        prose.typeset(quotes, Next::of(follows));
        prose
    }

    fn typeset(&mut self, quotes: QuoteMarks, mut next: Next) {
        for inlines in self.passages.iter_mut().rev().filter_map(Passage::inlines) {
            let own = match inlines.first() {
                Some(Inline::Text(text, _)) => Next::of(text),
                _ => Next::Other,
            };
            typography::set(inlines, quotes, std::mem::replace(&mut next, own));
        }
        for inlines in &mut self.footnotes {
            typography::set(inlines, quotes, Next::Other);
        }
    }

    /// Pairs references with definitions. Either one without the other stays as text. Also
    /// returns the index of the passage that defined each footnote.
    fn with_footnotes(mut passages: Vec<Passage>, mut defined: Definitions) -> (Self, Vec<usize>) {
        let mut is_definition = vec![false; passages.len()];
        defined
            .values()
            .flatten()
            .for_each(|index| is_definition[*index] = true);
        let mut cited = Vec::new();
        for (passage, is_definition) in passages.iter_mut().zip(is_definition) {
            let may_cite = !is_definition && !matches!(passage, Passage::Heading(..));
            for inline in passage.inlines().into_iter().flatten() {
                let Inline::Footnote(label) = inline else {
                    continue;
                };
                let waiting = defined.get_mut(label.as_str()).filter(|_| may_cite);
                match waiting.and_then(VecDeque::pop_front) {
                    Some(definition) => cited.push(definition),
                    None => *inline = Inline::Text(format!("[^{label}]"), Style::default()),
                }
            }
        }
        let text_of = |index: usize| {
            let inlines = passages[index]
                .inlines()
                .map(std::mem::take)
                .unwrap_or_default();
            let mut inlines: Vec<Inline> = inlines.into_iter().skip(1).collect();
            if let Some(Inline::Text(text, _)) = inlines.first_mut() {
                *text = text.trim_start_matches(':').trim_start().to_owned();
            }
            inlines
        };
        let footnotes = cited.iter().copied().map(text_of).collect();
        let prose = Self {
            passages,
            footnotes,
        };
        (prose, cited)
    }

    /// Removes the heading that the text opens with, and returns its words.
    pub fn take_heading(&mut self, wanted: impl Fn(u8, &str) -> bool) -> Option<String> {
        let Some(Passage::Heading(level, inlines)) = self.passages.first() else {
            return None;
        };
        let text = Some(inline::plain(inlines)).filter(|text| wanted(*level, text))?;
        self.passages.remove(0);
        Some(text)
    }
}

impl Passage {
    fn inlines(&mut self) -> Option<&mut Vec<Inline>> {
        match self {
            Self::Heading(_, inlines) | Self::Paragraph(inlines) | Self::Quote(inlines) => {
                Some(inlines)
            }
            Self::SceneBreak | Self::Picture(_) => None,
        }
    }
}

/// The passages of a text that has no notes, and their places. A picture inside a paragraph stands
/// before or after it.
fn passages(bare: &str) -> (Vec<Passage>, Vec<Range<usize>>, Definitions<'_>) {
    let (mut passages, mut spans, mut defined) = (Vec::new(), Vec::new(), Definitions::new());
    let wrapping = Wrapping::of(bare);
    let paragraph = |text: &str| inline::parse(&wrapping.undo(text));
    for block in text::blocks(bare) {
        let written = &bare[block.span];
        let pieces = match block.kind {
            BlockKind::Paragraph => lines::paragraphs(written),
            _ => vec![written],
        };
        for piece in pieces {
            let mut links = picture::links(piece).into_iter().peekable();
            let leading = links.next_if(|link| link.span.start == 0);
            passages.extend(leading.map(Passage::Picture));
            if let Some(label) = footnote(piece) {
                defined.entry(label).or_default().push_back(passages.len());
            }
            passages.push(match block.kind {
                BlockKind::Heading(level) => Passage::Heading(level, heading(piece)),
                BlockKind::SceneBreak => Passage::SceneBreak,
                BlockKind::Paragraph => Passage::Paragraph(trimmed(paragraph(piece))),
                BlockKind::Quote => {
                    let lines = piece.lines().map(|l| l.trim_start_matches(['>', ' ']));
                    Passage::Quote(paragraph(&Vec::from_iter(lines).join("\n")))
                }
            });
            passages.extend(links.map(Passage::Picture));
            let start = piece.as_ptr().addr() - bare.as_ptr().addr();
            spans.resize(passages.len(), start..start + piece.len());
        }
    }
    (passages, spans, defined)
}

/// Without the line break that a picture on the first line leaves behind.
fn trimmed(mut inlines: Vec<Inline>) -> Vec<Inline> {
    if inlines.first() == Some(&Inline::LineBreak) {
        inlines.remove(0);
    }
    inlines
}

/// The words of a heading block, without its `#` marks, underline or `{#anchor}`.
pub fn heading(written: &str) -> Vec<Inline> {
    let line = written.lines().next().unwrap_or_default();
    let line = crate::text::heading(line).map_or(line.trim(), |(_, title)| title);
    let anchored = line
        .rsplit_once(" {")
        .filter(|(_, rest)| rest.starts_with(['#', '.', '-']) && rest.ends_with('}'));
    inline::parse(anchored.map_or(line, |(words, _)| words).trim())
}

/// The label of the footnote that a paragraph defines.
pub fn footnote(paragraph: &str) -> Option<&str> {
    inline::footnote_label(paragraph).filter(|label| paragraph[label.len() + 3..].starts_with(':'))
}
