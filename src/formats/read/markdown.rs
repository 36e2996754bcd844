//! Markdown and plain text. Markdown passes through as its author wrote it, notes included.

use std::ops::Range;

use crate::formats::document::{self, Block, BlockStyle, Conversion, Document, Opens};
use crate::formats::lines::{self, Wrapping};
use crate::formats::{inline, prose};
use crate::text::{self, BlockKind};

const FORM_FEED: char = '\u{C}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Markdown,
    /// The same, but wrapped lines are joined.
    Plain,
}

struct Reader<'a> {
    source: &'a str,
    dialect: Dialect,
    wrapping: Wrapping,
    notes: Vec<Range<usize>>,
    /// How far the source has been read.
    at: usize,
    /// Whether the last paragraph of the story was indented.
    indents_prose: bool,
    blocks: Vec<Block>,
}

pub fn read(source: &str, dialect: Dialect) -> Document {
    let front_matter = &source[..text::front_matter(source).unwrap_or(0)];
    let mut reader = Reader {
        source,
        dialect,
        wrapping: Wrapping::of(source),
        notes: text::note_spans(source),
        at: front_matter.len(),
        indents_prose: false,
        blocks: Vec::new(),
    };
    text::blocks(source)
        .into_iter()
        .for_each(|block| reader.block(block));
    reader.gap(source.len());
    let mut blocks = reader.blocks;
    // Front matter is private only at the top of a file, where the chapter's heading will be.
    if !front_matter.is_empty() {
        let note = Block::note(&front_matter.replace("<!--", "<! --"));
        blocks.insert(blocks.len().min(1), note);
    }

    let field = |name| field(front_matter, name);
    let mut document = Document {
        title: field("title"),
        author: field("author"),
        language: field("lang").or_else(|| field("language")),
        blocks: document::place_footnotes(blocks),
        ..Document::default()
    };
    for note in reader
        .notes
        .into_iter()
        .map(|span| source[span].trim_start())
    {
        if note.starts_with(['~', '<']) && !note.starts_with("<!") {
            document.conversions.count(Conversion::StruckOut);
        }
    }
    document
}

impl Reader<'_> {
    fn block(&mut self, block: text::Block) {
        let span = match block.kind {
            BlockKind::Paragraph => self.with_its_notes(&block.span),
            _ => block.span.clone(),
        };
        let before = &self.source[self.at..block.span.start];
        self.gap(span.start);
        self.at = span.end;
        let (first, written) = (self.blocks.len(), self.source[span].trim());
        match block.kind {
            BlockKind::Heading(level) => self.heading(level, written),
            BlockKind::SceneBreak => {
                self.blocks
                    .push(Block::new(BlockStyle::SceneBreak, written, written))
            }
            BlockKind::Quote => self.blocks.push(prose_block(BlockStyle::Quote, written)),
            BlockKind::Paragraph => self.paragraphs(
                written,
                before.ends_with("\n    ") || before.ends_with("\n\t"),
            ),
        }
        if let Some(first) = self
            .blocks
            .get_mut(first)
            .filter(|_| before.contains(FORM_FEED))
        {
            first.opens = Opens::Page;
        }
    }

    /// A paragraph's span, with any note on its first or last line.
    fn with_its_notes(&self, span: &Range<usize>) -> Range<usize> {
        let around = |at: usize| {
            let note = self
                .notes
                .get(self.notes.partition_point(|note| note.end <= at));
            note.filter(|note| note.start < at)
        };
        let (above, below) = (&self.source[..span.start], &self.source[span.end..]);
        let line_start = above.rfind('\n').map_or(0, |end| end + 1).max(self.at);
        let line_end = span.end + below.find('\n').unwrap_or(below.len());
        let start = around(line_start).map_or(line_start, |note| note.start.max(self.at));
        start..around(line_end).map_or(line_end, |_| span.end)
    }

    /// Keeps whatever lies between blocks: notes, and marks that hold no prose.
    fn gap(&mut self, end: usize) {
        match (self.source[self.at..end].trim(), self.blocks.last()) {
            ("", _) => {}
            (">", Some(quote)) if quote.kind == BlockStyle::Quote => {}
            (kept, _) => self.blocks.push(Block::new(BlockStyle::Note, kept, "")),
        }
    }

    fn heading(&mut self, level: u8, written: &str) {
        let plain = inline::plain(&prose::heading(&text::without_notes(written)));
        self.blocks
            .push(Block::new(BlockStyle::Heading(level), written, plain));
        let notes = text::note_spans(written).into_iter();
        self.blocks
            .extend(notes.map(|note| Block::new(BlockStyle::Note, written[note].trim(), "")));
    }

    fn paragraphs(&mut self, written: &str, is_indented: bool) {
        // An indented paragraph goes on with the footnote above it, unless the story is indented too.
        if let Some(footnote) = self
            .blocks
            .last_mut()
            .filter(|last| last.kind == BlockStyle::Footnote)
            && is_indented
            && !self.indents_prose
        {
            return footnote.markdown.extend([" ", &text::one_line(written)]);
        }
        if prose::footnote(written).is_none() {
            self.indents_prose = is_indented;
        }
        // Cutting or joining lines could break a note that has, or needs, lines of its own.
        let mut notes = text::note_spans(written)
            .into_iter()
            .map(|note| &written[note]);
        if notes.any(|note| note.contains('\n') || note.starts_with('[')) {
            return self
                .blocks
                .push(prose_block(BlockStyle::Paragraph, written));
        }
        for paragraph in lines::paragraphs(written) {
            self.blocks.push(match self.dialect {
                _ if prose::footnote(paragraph).is_some() => {
                    Block::new(BlockStyle::Footnote, paragraph, "")
                }
                Dialect::Markdown => prose_block(BlockStyle::Paragraph, paragraph),
                Dialect::Plain => prose_block(
                    BlockStyle::Paragraph,
                    &self.wrapping.undo(paragraph).replace('\n', "\\\n"),
                ),
            });
        }
    }
}

fn prose_block(kind: BlockStyle, markdown: &str) -> Block {
    let inlines = inline::parse(&Wrapping::default().undo(&text::without_notes(markdown)));
    Block {
        stands_out: document::all_bold(&inlines),
        ..Block::new(kind, markdown, inline::plain(&inlines))
    }
}

/// The value of a one-line field in front matter.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::tests::outline;

    #[test]
    fn a_footnote_takes_its_indented_paragraphs_with_it() {
        let source = "Ash.[^1]\n\nGlaze.\n\n[^1]: One.\n\n    Two.";
        let shown = |source: &str| outline(&read(source, Dialect::Markdown));
        assert_eq!(shown(source), "Ash.[^1]|[^1]: One. Two.|Glaze.");
        assert_eq!(
            shown(&source.replace("Glaze", "    Glaze")),
            "Ash.[^1]|[^1]: One.|Glaze.|Two."
        );
    }

    #[test]
    fn a_manuskript_header_gives_the_title_and_no_prose() {
        let source = "title: Ash\nID: 3\ntype: md\ncompile: 2\n\n\nShe ~~ran~~ sat.";
        let document = read(source, Dialect::Markdown);
        assert_eq!(document.title.as_deref(), Some("Ash"));
        assert_eq!(document.blocks[0].plain, "She sat.");
        assert_eq!(document.conversions.0[&Conversion::StruckOut], 1);
    }
}
