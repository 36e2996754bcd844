//! A word processor's paragraph, gathered run by run and then turned into blocks.

use super::format::Format;
use crate::formats::document::{Block, BlockStyle, Conversion, Conversions};
use crate::formats::heading::Heading;
use crate::formats::inline::{self, Inline, Style};
use crate::formats::returned::{self, Comment};

/// More characters than this in a symbol font are a message, not an ornament.
const LONGEST_ORNAMENT: usize = 24;

/// Text that belongs to a place in a paragraph without being part of it.
pub enum Aside {
    Footnote(Vec<Block>),
    Comment {
        author: Option<String>,
        /// The words that it is on, where the format says.
        quote: String,
        blocks: Vec<Block>,
    },
}

/// Why some text is kept only as a private note.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unprinted {
    Hidden,
    StruckOut,
}

#[derive(Default)]
pub struct Paragraph {
    /// Its automatic number, such as "3." or "Chapter Two".
    pub label: Option<String>,
    /// Text boxes and rules that are anchored in it, and are read after it.
    pub anchored: Vec<Block>,
    inlines: Vec<Inline>,
    /// Whether any of `inlines` is more than white space, and whether any of that is in a text font.
    has_marks: bool,
    has_letters: bool,
    unprinted: Vec<(Unprinted, String)>,
    after_unprinted: bool,
    /// Pictures that come before its first word.
    above: Vec<Block>,
    asides: Vec<Block>,
}

impl Paragraph {
    pub fn is_blank(&self) -> bool {
        !self.has_marks
    }

    pub fn text(&mut self, text: &str, format: Format, conversions: &mut Conversions) {
        let text = text.replace(['\u{AD}', '\u{FFFC}'], "");
        let is_space = text.trim().is_empty();
        let reason = match (format.hidden, format.struck) {
            (Some(true), _) => Some(Unprinted::Hidden),
            (_, Some(true)) => Some(Unprinted::StruckOut),
            _ => None,
        };
        if let Some(reason) = reason.filter(|_| self.after_unprinted || !is_space) {
            return self.set_apart(reason, &text, conversions);
        }
        // The space before unprinted words would be left in front of their punctuation.
        if std::mem::take(&mut self.after_unprinted)
            && text.starts_with(['.', ',', ';', ':', '!', '?'])
            && let Some(Inline::Text(last, _)) = self.inlines.last_mut()
        {
            last.truncate(last.trim_end().len());
        }
        self.has_marks |= !is_space;
        self.has_letters |= !is_space && format.symbols != Some(true);
        let style = Style {
            // A typescript underlines what a printer sets in italics.
            italic: format.italic == Some(true) || format.underline == Some(true),
            bold: format.bold == Some(true),
        };
        inline::push_text(&mut self.inlines, &text, style);
    }

    fn set_apart(&mut self, reason: Unprinted, text: &str, conversions: &mut Conversions) {
        match self.unprinted.last_mut() {
            Some((same, words)) if *same == reason && self.after_unprinted => words.push_str(text),
            _ => {
                self.unprinted.push((reason, text.to_owned()));
                if reason == Unprinted::StruckOut {
                    conversions.count(Conversion::StruckOut);
                }
            }
        }
        self.after_unprinted = true;
    }

    pub fn line_break(&mut self) {
        self.inlines.push(Inline::LineBreak);
    }

    pub fn picture(&mut self, picture: Block) {
        match self.is_blank() {
            true => self.above.push(picture),
            false => self.anchored.push(picture),
        }
    }

    /// Footnotes are numbered through the whole manuscript, by their count in `conversions`.
    pub fn cite(&mut self, aside: Aside, conversions: &mut Conversions) {
        let (Aside::Footnote(blocks) | Aside::Comment { blocks, .. }) = &aside;
        let (text, apart): (Vec<Block>, Vec<Block>) = blocks
            .iter()
            .cloned()
            .partition(|block| !block.plain.is_empty());
        match aside {
            Aside::Footnote(_) => {
                conversions.count(Conversion::Footnotes);
                let label = conversions.0[&Conversion::Footnotes].to_string();
                self.asides.push(Block::footnote(&label, &text));
                self.asides.extend(apart);
                self.inlines.push(Inline::Footnote(label));
            }
            Aside::Comment { author, .. } if author.as_deref().is_some_and(returned::is_ours) => {}
            Aside::Comment { author, quote, .. } => {
                conversions.count(Conversion::Comments);
                let text = Vec::from_iter(text.iter().map(|block| block.plain.as_str()));
                let by = author.map(|name| format!(" by {name}")).unwrap_or_default();
                let text = text.join(" ");
                let mut note = Block::note(&format!("Comment{by}: {text}"));
                note.comment = Some(Box::new(Comment { text, quote }));
                self.asides.push(note);
            }
        }
    }

    /// Its text, and all that stands with it. Empty for a blank line.
    pub fn into_blocks(mut self, format: Format) -> Vec<Block> {
        let own = self.own_block(format);
        for comment in self.asides.iter_mut().filter_map(|b| b.comment.as_mut()) {
            match &own {
                // One on a heading is about its whole chapter.
                Some(own) if !own.is_prose() => comment.quote.clear(),
                Some(own) if comment.quote.is_empty() => {
                    comment.quote = returned::quote(&own.plain)
                }
                _ => {}
            }
        }
        let mut blocks = Vec::new();
        match own {
            Some(own) if !own.is_prose() => {
                // A rule under a heading is decoration, and a picture in one belongs to its chapter.
                self.anchored
                    .retain(|block| block.kind != BlockStyle::SceneBreak);
                blocks.extend([own].into_iter().chain(self.above));
            }
            own => blocks.extend(self.above.into_iter().chain(own)),
        }
        let notes = self.unprinted.iter().map(|(reason, text)| match reason {
            Unprinted::Hidden => Block::note(&format!("Hidden text: {}", text.trim())),
            Unprinted::StruckOut => Block::note(&format!("Struck out: {}", text.trim())),
        });
        blocks.extend(notes.chain(self.anchored).chain(self.asides));
        blocks
    }

    fn own_block(&mut self, format: Format) -> Option<Block> {
        let is_short = || inline::plain(&self.inlines).chars().count() <= LONGEST_ORNAMENT;
        if self.has_marks && !self.has_letters && is_short() {
            return Some(Block::scene_break());
        }
        let kind = match format.kind {
            Some(BlockStyle::SceneBreak) | None => BlockStyle::Paragraph,
            Some(kind) => kind,
        };
        self.write_in_label(kind);
        let is_rule = format.kind == Some(BlockStyle::SceneBreak) && self.above.is_empty();
        let mut block =
            Block::of(kind, &self.inlines).or_else(|| is_rule.then(Block::scene_break))?;
        block.stands_out |= format.centred == Some(true);
        Some(block)
    }

    /// A heading that has a number of its own does not get a second.
    fn write_in_label(&mut self, kind: BlockStyle) {
        let Some(label) = self.label.take() else {
            return;
        };
        let is_numbered = || {
            !Heading::parse(&inline::plain(&self.inlines))
                .designation
                .is_empty()
        };
        let gap = match kind {
            BlockStyle::Heading(_) if is_numbered() => return,
            BlockStyle::Heading(_) => Inline::LineBreak,
            _ => Inline::Text(" ".to_owned(), Style::default()),
        };
        self.inlines
            .splice(..0, [Inline::Text(label, Style::default()), gap]);
    }
}
