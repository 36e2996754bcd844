//! Markdown and plain text. Markdown passes through as its author wrote it, notes included.

use std::ops::Range;

use crate::formats::document::{self, Block, Document, Kind, Opens};
use crate::formats::{inline, lines, prose};
use crate::text::{self, BlockKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Markdown,
    /// The same, but wrapped lines are joined.
    Plain,
}

pub fn read(source: &str, dialect: Dialect) -> Document {
    let mut document = Document::default();
    let notes = text::note_spans(source);
    let fenced = |note: &&Range<usize>| note.start == 0 && source.starts_with(['-', '+']);
    let front_matter = notes
        .first()
        .filter(fenced)
        .map_or("", |note| &source[note.clone()]);
    let field = |name| field(front_matter, name);
    document.title = field("title");
    document.author = field("author");
    document.language = field("lang").or_else(|| field("language"));

    let mut blocks = Vec::new();
    let mut at = front_matter.len();
    for block in text::blocks(source) {
        // A note on a block's first or last line stays with it.
        let start = source[..block.span.start]
            .rfind('\n')
            .map_or(0, |line| line + 1)
            .max(at);
        let inside = |at: usize| {
            let note = notes.get(notes.partition_point(|note| note.end <= at));
            note.filter(|note| note.start < at)
        };
        let start = match block.kind {
            BlockKind::Paragraph => inside(start).map_or(start, |note| note.start.max(at)),
            _ => block.span.start,
        };
        let gap = &source[at..start];
        push_gap(&mut blocks, gap);
        let first = blocks.len();
        let line_end = source[block.span.end..]
            .find('\n')
            .map_or(source.len(), |n| block.span.end + n);
        at = match block.kind {
            BlockKind::Paragraph if inside(line_end).is_none() => line_end,
            _ => block.span.end,
        };
        let written = source[start..at].trim();
        match block.kind {
            BlockKind::Heading(level) => {
                let plain = inline::plain(&prose::heading(&text::without_notes(written)));
                blocks.push(Block::new(Kind::Heading(level), written, plain));
                let inner = text::note_spans(written).into_iter();
                blocks.extend(inner.map(|note| Block::new(Kind::Note, &written[note], "")));
            }
            BlockKind::SceneBreak => blocks.push(Block::new(Kind::SceneBreak, written, written)),
            BlockKind::Quote => blocks.push(prose_block(Kind::Quote, written)),
            BlockKind::Paragraph => push_paragraphs(&mut blocks, written, dialect),
        }
        if gap.contains('\u{C}') || source[start..block.span.start].contains('\u{C}') {
            blocks
                .iter_mut()
                .skip(first)
                .take(1)
                .for_each(|block| block.opens = Opens::Page);
        }
    }
    push_gap(&mut blocks, &source[at..]);
    // Front matter is only a note at the top of a file, where the chapter's heading will be.
    if !front_matter.is_empty() {
        blocks.insert(
            blocks.len().min(1),
            Block::note(&front_matter.replace("<!--", "<! --")),
        );
    }
    document.blocks = document::place_footnotes(blocks);
    document
}

/// Keeps whatever lies between blocks: notes, and marks that hold no prose.
fn push_gap(blocks: &mut Vec<Block>, gap: &str) {
    match (gap.trim(), blocks.last_mut()) {
        ("", _) => {}
        (">", Some(quote)) if quote.kind == Kind::Quote => {}
        (kept, _) => blocks.push(Block::new(Kind::Note, kept, "")),
    }
}

fn push_paragraphs(blocks: &mut Vec<Block>, written: &str, dialect: Dialect) {
    let notes = text::note_spans(written);
    if notes
        .iter()
        .any(|note| written[note.clone()].contains('\n'))
    {
        return blocks.push(prose_block(Kind::Paragraph, written));
    }
    for paragraph in lines::paragraphs(written) {
        blocks.push(match dialect {
            _ if prose::footnote(paragraph).is_some() => Block::new(Kind::Footnote, paragraph, ""),
            Dialect::Markdown => prose_block(Kind::Paragraph, paragraph),
            Dialect::Plain => prose_block(
                Kind::Paragraph,
                &lines::unwrapped(paragraph).replace('\n', "\\\n"),
            ),
        });
    }
}

fn prose_block(kind: Kind, markdown: &str) -> Block {
    let inlines = inline::parse(&lines::unwrapped(&text::without_notes(markdown)));
    Block {
        stands_out: document::all_bold(&inlines),
        ..Block::new(kind, markdown, inline::plain(&inlines))
    }
}

/// The value of a one-line field in YAML or TOML front matter.
fn field(front_matter: &str, name: &str) -> Option<String> {
    let mut fields = front_matter
        .lines()
        .filter_map(|line| line.split_once([':', '=']));
    let (_, value) = fields.find(|(key, _)| key.trim_end().eq_ignore_ascii_case(name))?;
    let value = value.trim().trim_matches(['[', ']']);
    let unquoted = ['"', '\'']
        .iter()
        .find_map(|q| value.strip_prefix(*q)?.strip_suffix(*q));
    Some(unquoted.unwrap_or(value).to_owned())
        .filter(|value| !matches!(value.as_str(), "" | "|" | ">"))
}
