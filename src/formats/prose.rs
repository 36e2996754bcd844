//! A draft as a reader will see it: no notes, no Markdown, and a printer's punctuation.

use std::collections::{HashMap, VecDeque};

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

impl Prose {
    pub fn parse(source: &str, quotes: QuoteMarks) -> Self {
        Self::parse_excerpt(source, "", quotes)
    }

    /// The same, for part of a draft. What `follows` it tells whether its last speech goes on.
    pub fn parse_excerpt(source: &str, follows: &str, quotes: QuoteMarks) -> Self {
        let bare = text::without_notes(source);
        let (passages, defined) = passages(&bare);
        let mut prose = Self::with_footnotes(passages, defined);
        let is_blank = |inlines: &[Inline]| {
            let cites = inlines.iter().any(|i| matches!(i, Inline::Footnote(_)));
            !cites && inline::plain(inlines).is_empty()
        };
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

    /// Pairs references with definitions. Either one without the other stays as text.
    fn with_footnotes(mut passages: Vec<Passage>, mut defined: Definitions) -> Self {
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
        let footnotes = cited.into_iter().map(text_of).collect();
        Self {
            passages,
            footnotes,
        }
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

/// The passages of a text that has no notes. A picture inside a paragraph stands before or after it.
fn passages(bare: &str) -> (Vec<Passage>, Definitions<'_>) {
    let (mut passages, mut defined) = (Vec::new(), Definitions::new());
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
        }
    }
    (passages, defined)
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
