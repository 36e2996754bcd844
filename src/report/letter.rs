//! What has been written about the whole book: the editorial letter, and the last critic's review.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use serde::Serialize;

use crate::book::Book;
use crate::error::Result;
use crate::prompt::material;
use crate::stages::editorial::letter::{self, Letter};
use crate::stages::readers::last_critic;

#[derive(Serialize)]
pub struct Letters {
    editor: Vec<Block>,
    /// The book has changed since the editor read it.
    is_stale: bool,
    critic: Vec<Block>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Heading,
    Subheading,
    #[default]
    Paragraph,
    Quotation,
    Item,
}

#[derive(Default, Serialize)]
struct Block {
    shape: Shape,
    /// Of an item in a numbered list.
    number: Option<u64>,
    runs: Vec<Run>,
}

#[derive(Clone, Default, Serialize)]
struct Run {
    text: String,
    italic: bool,
    bold: bool,
}

impl Letters {
    pub fn of(book: &Book) -> Result<Self> {
        let is_current = Letter::of(book)?.map_or(Ok(true), |letter| letter.is_current(book))?;
        Ok(Self {
            editor: blocks(&material::read(book, letter::PAGE)?),
            is_stale: !is_current,
            critic: blocks(&material::read(book, last_critic::REVIEW)?),
        })
    }
}

/// A page without its title. Any HTML in it is text, and a link is only its words.
fn blocks(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    let (mut style, mut next_number) = (Run::default(), None);
    for event in Parser::new(markdown) {
        let mut write = |text: &str| {
            let text = text.to_owned();
            block.runs.push(Run { text, ..style });
        };
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                write(&text);
            }
            Event::SoftBreak | Event::HardBreak => write(" "),
            Event::Start(Tag::Emphasis) => style.italic = true,
            Event::End(TagEnd::Emphasis) => style.italic = false,
            Event::Start(Tag::Strong) => style.bold = true,
            Event::End(TagEnd::Strong) => style.bold = false,
            Event::Start(Tag::Heading { level, .. }) => {
                block.shape = match level {
                    HeadingLevel::H2 => Shape::Heading,
                    _ => Shape::Subheading,
                };
            }
            Event::Start(Tag::BlockQuote(_)) => block.shape = Shape::Quotation,
            Event::Start(Tag::List(first)) => next_number = first,
            Event::Start(Tag::Item) => {
                (block.shape, block.number) = (Shape::Item, next_number);
                next_number = next_number.map(|number| number + 1);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {}
            Event::End(TagEnd::Heading(HeadingLevel::H1)) => block = Block::default(),
            Event::End(_) => blocks.push(std::mem::take(&mut block)),
            _ => {}
        }
    }
    blocks.retain(|block| !block.runs.is_empty());
    blocks
}
