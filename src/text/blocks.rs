//! The structure of a draft: headings, scene breaks, paragraphs and block quotations.

use std::ops::Range;

use super::headings::{heading, underline_level};
use super::notes::with_notes_blanked;

const ORNAMENTS: &str = "*-_~#=+%\\•·∙●○◦◆◇◊♦■□▪★☆✦✧✱✳❖❦❧⁂§※─━═—–＊";
const LONGEST_UNDERLINED_TITLE: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    SceneBreak,
    Paragraph,
    Quote,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    /// From the first mark or letter to the last. A note in the middle of a block lies inside it.
    pub span: Range<usize>,
}

impl Block {
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, BlockKind::Paragraph | BlockKind::Quote)
    }
}

/// The blocks of a draft, in order. An indented paragraph is prose, never code.
pub fn blocks(text: &str) -> Vec<Block> {
    blocks_of_bare(&with_notes_blanked(text))
}

/// The same, for text that holds no notes.
pub(super) fn blocks_of_bare(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut start, mut is_open) = (0, false);
    for whole in text.split_inclusive('\n') {
        let raw = whole.trim_end();
        let line = raw.trim_start();
        let span = start + raw.len() - line.len()..start + raw.len();
        start += whole.len();
        let Some(kind) = kind_of(line) else {
            is_open = false;
            continue;
        };
        let open = blocks.last_mut().filter(|_| is_open);
        match (open, kind) {
            (Some(open), BlockKind::Paragraph) => open.span.end = span.end,
            (Some(open), BlockKind::Quote) if open.kind == kind => open.span.end = span.end,
            (Some(open), BlockKind::SceneBreak) if underlines(line, &text[open.span.clone()]) => {
                open.kind = BlockKind::Heading(underline_level(line).unwrap_or(2) as u8);
                open.span.end = span.end;
            }
            _ => blocks.push(Block { kind, span }),
        }
        is_open = blocks.last().is_some_and(Block::is_prose);
    }
    blocks
}

/// `None` for a line that only separates blocks.
fn kind_of(line: &str) -> Option<BlockKind> {
    let first = line.chars().next()?;
    if first.is_ascii_alphanumeric() {
        return Some(BlockKind::Paragraph);
    }
    let is_ornament = line
        .chars()
        .all(|c| c.is_whitespace() || ORNAMENTS.contains(c) || is_dingbat(c));
    if is_ornament || matches!(line, "<hr>" | "<hr/>" | "<hr />") {
        return Some(BlockKind::SceneBreak);
    }
    if let Some((level, _)) = heading(line) {
        return Some(BlockKind::Heading(level as u8));
    }
    let after_marks = line.trim_start_matches(first);
    let marks = line.len() - after_marks.len();
    match first {
        '>' if after_marks.is_empty() => None,
        '>' => Some(BlockKind::Quote),
        '`' if marks >= 3 && after_marks.chars().all(char::is_alphanumeric) => None,
        '[' if is_link_definition(line) => None,
        _ => Some(BlockKind::Paragraph),
    }
}

/// A printer's shape, star or flower, or a character of a symbol font.
pub fn is_dingbat(c: char) -> bool {
    matches!(c,
        '\u{25A0}'..='\u{25FF}' | '\u{2722}'..='\u{274B}' | '\u{1F650}'..='\u{1F67F}'
        | '\u{E000}'..='\u{F8FF}')
}

fn is_link_definition(line: &str) -> bool {
    let target = line
        .split_once("]:")
        .and_then(|(_, rest)| rest.split_whitespace().next());
    target.is_some_and(|target| target.contains("://"))
}

/// Markdown makes a heading of any paragraph above `---`. In fiction that is a scene break, unless
/// the line looks like a title and the rule was drawn to fit it.
fn underlines(rule: &str, above: &str) -> bool {
    let is_title = above.len() <= LONGEST_UNDERLINED_TITLE
        && !above.contains('\n')
        && above.ends_with(char::is_alphanumeric);
    let fits = |level| rule.len() >= if level == 1 { 3 } else { above.len().max(4) };
    is_title && underline_level(rule).is_some_and(fits)
}
