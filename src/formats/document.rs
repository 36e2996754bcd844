//! What every reader produces: a manuscript as a flat list of blocks, not yet cut into chapters.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::heading::{self, Heading};
use super::inline::{self, Inline};
use super::picture::Picture;
use super::returned::Comment;
use crate::text;

pub const SCENE_BREAK: &str = "* * *";
const PICTURE_LEFT_OUT: &str = "A picture was left out here.";

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub author: Option<String>,
    pub language: Option<String>,
    pub blocks: Vec<Block>,
    pub conversions: Conversions,
    pub set_aside: Vec<SetAside>,
    /// What came with the manuscript and was not read, as the author is told.
    pub left_out: Vec<String>,
    /// The id of the copy with notes that it was made from.
    pub copy: Option<String>,
    /// Its Markdown with novel's undecided changes made, if it has any. `blocks` has none of them.
    pub as_suggested: Option<String>,
}

/// Text that came with the manuscript and is no part of the book. It is kept, and counted.
#[derive(Debug)]
pub struct SetAside {
    /// What it is, as the author is told.
    pub name: String,
    pub markdown: String,
}

impl SetAside {
    pub fn new(name: impl Into<String>, blocks: &[Block]) -> Self {
        Self {
            name: name.into(),
            markdown: joined(blocks),
        }
    }
}

/// Things in the source that a draft holds in another form, or cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conversion {
    TrackedChanges,
    Comments,
    Footnotes,
    Tables,
    TextBoxes,
    Pictures,
    PicturesLeftOut,
    StruckOut,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Conversions(pub BTreeMap<Conversion, usize>);

impl Conversions {
    pub fn count(&mut self, conversion: Conversion) {
        *self.0.entry(conversion).or_default() += 1;
    }

    pub fn absorb(&mut self, other: Self) {
        for (conversion, count) in other.0 {
            *self.0.entry(conversion).or_default() += count;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockStyle {
    /// The book's title, by its style.
    Title,
    /// The rest of a title page, where the format says so.
    TitlePage,
    /// A line of a table of contents.
    Contents,
    Heading(u8),
    Paragraph,
    Quote,
    SceneBreak,
    Footnote,
    Picture,
    /// Private: never counted or exported.
    Note,
}

/// The strongest boundary before a block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Opens {
    #[default]
    Nothing,
    Page,
    /// One of several files, with the name that it has without its extension.
    File(String),
}

/// What the source itself says a block is part of, as an e-book can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// Front or back matter.
    Matter,
    /// The main text. Some programs say this of every page.
    Body,
    Chapter,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockStyle,
    /// The block as a draft will hold it.
    pub markdown: String,
    /// Its words on one line, for recognising headings.
    pub plain: String,
    pub opens: Opens,
    /// Centred or wholly bold, as a heading made by hand is.
    pub stands_out: bool,
    pub declared: Option<Declared>,
    /// What its Markdown links to, for the book to store.
    pub picture: Option<Picture>,
    /// The comment that a note holds.
    pub comment: Option<Box<Comment>>,
}

impl Block {
    pub fn new(kind: BlockStyle, markdown: impl Into<String>, plain: impl Into<String>) -> Self {
        Self {
            kind,
            markdown: markdown.into(),
            plain: plain.into(),
            opens: Opens::Nothing,
            stands_out: false,
            declared: None,
            picture: None,
            comment: None,
        }
    }

    /// A block from a format that has no Markdown of its own. `None` when there is nothing in it.
    pub fn of(kind: BlockStyle, inlines: &[Inline]) -> Option<Self> {
        let plain = inline::plain(inlines);
        if is_ornament(&plain) {
            return Some(Self::new(BlockStyle::SceneBreak, SCENE_BREAK, plain));
        }
        let text = inline::to_markdown(inlines);
        if text.is_empty() {
            return None;
        }
        let markdown = match kind {
            BlockStyle::Heading(level) => {
                return Some(Self::heading(level, &heading_text(inlines)));
            }
            BlockStyle::Quote => format!("> {}", text.replace('\n', "\\\n> ")),
            _ => text.replace('\n', "\\\n"),
        };
        let stands_out = all_bold(inlines);
        Some(Self {
            stands_out,
            ..Self::new(kind, markdown, plain)
        })
    }

    pub fn heading(level: u8, text: &str) -> Self {
        let marks = "#".repeat(level.clamp(1, 6).into());
        let markdown = format!("{marks} {}", inline::escape(text));
        Self::new(BlockStyle::Heading(level), markdown, text)
    }

    pub fn scene_break() -> Self {
        Self::new(BlockStyle::SceneBreak, SCENE_BREAK, SCENE_BREAK)
    }

    pub fn note(text: &str) -> Self {
        let text = text.trim().replace("-->", "-- >");
        Self::new(BlockStyle::Note, format!("<!-- {text} -->"), "")
    }

    /// A picture, or a note in the place of one that cannot be kept.
    pub fn picture(picture: Option<Picture>, description: &str, tally: &mut Conversions) -> Self {
        let Some(picture) = picture else {
            tally.count(Conversion::PicturesLeftOut);
            return Self::note(&format!("{PICTURE_LEFT_OUT} {description}"));
        };
        tally.count(Conversion::Pictures);
        let block = Self::new(BlockStyle::Picture, picture.markdown(description), "");
        Self {
            picture: Some(picture),
            ..block
        }
    }

    /// A footnote whose paragraphs are run together.
    pub fn footnote(label: &str, paragraphs: &[Block]) -> Self {
        let texts: Vec<&str> = paragraphs.iter().map(|p| p.markdown.as_str()).collect();
        let text = texts.join(" ").replace("\\\n", " ");
        Self::new(BlockStyle::Footnote, format!("[^{label}]: {text}"), "")
    }

    pub fn is_prose(&self) -> bool {
        matches!(self.kind, BlockStyle::Paragraph | BlockStyle::Quote)
    }

    /// Whether it has words in the run of the text, as notes, pictures and scene breaks do not.
    pub fn has_text(&self) -> bool {
        !self.plain.is_empty() && self.kind != BlockStyle::SceneBreak
    }

    /// Whether it is a picture, or the note in the place of one.
    pub fn is_picture(&self) -> bool {
        match self.kind {
            BlockStyle::Note => self.markdown.contains(PICTURE_LEFT_OUT),
            BlockStyle::Footnote => false,
            _ => self.plain.is_empty() && self.markdown.contains("!["),
        }
    }

    pub fn is_matter(&self) -> bool {
        self.declared == Some(Declared::Matter)
    }

    pub fn is_set_aside(&self) -> bool {
        matches!(self.kind, BlockStyle::TitlePage | BlockStyle::Contents)
    }
}

/// The blocks as Markdown that can stand under a heading of the first level.
pub fn joined<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> String {
    let mut markdown = String::new();
    for block in blocks {
        if !markdown.is_empty() {
            markdown.push_str("\n\n");
        }
        if block.markdown.starts_with("# ") {
            markdown.push('#');
        }
        markdown.push_str(&block.markdown);
    }
    markdown
}

/// The heading on one line. A line break between "Chapter One" and its title becomes a colon.
fn heading_text(inlines: &[Inline]) -> String {
    let lines = inlines
        .split(|inline| *inline == Inline::LineBreak)
        .map(inline::plain);
    let mut lines = lines.filter(|line| !line.is_empty());
    let (first, rest) = (
        lines.next().unwrap_or_default(),
        lines.collect::<Vec<_>>().join(" "),
    );
    match Heading::parse(&first) {
        heading if heading.title.is_empty() && !rest.is_empty() => {
            heading::join(&heading.designation, &rest)
        }
        _ => format!("{first} {rest}").trim_end().to_owned(),
    }
}

pub fn all_bold(inlines: &[Inline]) -> bool {
    inlines.iter().all(|inline| match inline {
        Inline::Text(text, style) => style.bold || text.trim().is_empty(),
        _ => true,
    })
}

/// Whether a paragraph is only a typographer's or a typist's mark for a change of scene.
pub fn is_ornament(text: &str) -> bool {
    let marks = || text.chars().filter(|c| !c.is_whitespace());
    let alone = |c| "*#~§•·⁂∗＊❦❧☙❖♦★☆".contains(c) || text::is_dingbat(c);
    let in_a_row = |c| "-–—_=+".contains(c);
    marks().next().is_some()
        && marks().all(|c| alone(c) || in_a_row(c))
        && (marks().any(alone) || marks().count() >= 3)
}

/// Moves each footnote to just after the block that cites it, so that the two stay in one chapter
/// however the book is cut.
pub fn place_footnotes(blocks: Vec<Block>) -> Vec<Block> {
    let mut citers: HashMap<String, usize> = HashMap::new();
    let mut order: Vec<(usize, bool)> = Vec::with_capacity(blocks.len());
    for (index, block) in blocks.iter().enumerate() {
        let mut place = index;
        if block.kind == BlockStyle::Footnote {
            let label = inline::footnote_label(&block.markdown);
            place = label
                .and_then(|label| citers.remove(label))
                .unwrap_or(index);
        } else {
            for (at, _) in block.markdown.match_indices("[^") {
                if let Some(label) = inline::footnote_label(&block.markdown[at..]) {
                    citers.entry(label.to_owned()).or_insert(index);
                }
            }
        }
        order.push((place, place != index));
    }
    let mut placed: Vec<_> = order.into_iter().zip(blocks).collect();
    placed.sort_by_key(|(order, _)| *order);
    placed.into_iter().map(|(_, block)| block).collect()
}
