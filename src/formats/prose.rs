//! A draft as a reader will see it: no notes, no Markdown, and a printer's punctuation.

use std::collections::{HashMap, VecDeque};

use super::inline::{self, Inline, Style};
use super::lines;
use super::typography::{self, QuoteMarks};
use crate::text::{self, BlockKind};

#[derive(Debug, PartialEq)]
pub enum Passage {
    Heading(u8, Vec<Inline>),
    Paragraph(Vec<Inline>),
    Quote(Vec<Inline>),
    SceneBreak,
}

#[derive(Debug, Default)]
pub struct Prose {
    pub passages: Vec<Passage>,
    /// In the order cited. Each [`Inline::Footnote`] in the passages has one, and no other does.
    pub footnotes: Vec<Vec<Inline>>,
}

impl Prose {
    pub fn parse(source: &str, quotes: QuoteMarks) -> Self {
        let bare = text::without_notes(source);
        let mut passages = Vec::new();
        let mut defined: HashMap<&str, VecDeque<usize>> = HashMap::new();
        let paragraph = |text: &str| inline::parse(&lines::unwrapped(text));
        for block in text::blocks(&bare) {
            let written = &bare[block.span];
            match block.kind {
                BlockKind::Heading(level) => {
                    passages.push(Passage::Heading(level, heading(written)))
                }
                BlockKind::SceneBreak => passages.push(Passage::SceneBreak),
                BlockKind::Quote => {
                    let unmarked = written
                        .lines()
                        .map(|line| line.trim_start_matches(['>', ' ']));
                    passages.push(Passage::Quote(paragraph(
                        &unmarked.collect::<Vec<_>>().join("\n"),
                    )));
                }
                BlockKind::Paragraph => {
                    for piece in lines::paragraphs(written) {
                        if let Some(label) = footnote(piece) {
                            defined.entry(label).or_default().push_back(passages.len());
                        }
                        passages.push(Passage::Paragraph(paragraph(piece)));
                    }
                }
            }
        }
        let mut prose = Self::with_footnotes(passages, defined);
        prose
            .passages
            .retain_mut(|passage| passage.inlines().is_none_or(|inlines| !inlines.is_empty()));
        prose
            .passages
            .dedup_by(|a, b| *a == Passage::SceneBreak && *b == Passage::SceneBreak);
        let paragraphs = prose.passages.iter_mut().filter_map(Passage::inlines);
        paragraphs
            .chain(&mut prose.footnotes)
            .for_each(|inlines| typography::set(inlines, quotes));
        prose
    }

    /// Pairs references with definitions. Either one without the other stays as text.
    fn with_footnotes(
        mut passages: Vec<Passage>,
        mut defined: HashMap<&str, VecDeque<usize>>,
    ) -> Self {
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
            Self::SceneBreak => None,
        }
    }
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
