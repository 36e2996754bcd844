//! The banner and the licence that a distributor such as Project Gutenberg wraps around a book.

use std::ops::Range;

use crate::formats::document::{Block, Document, Opens, SetAside};
use crate::formats::heading::{Form, Heading};

/// In bytes. More text than this above a marker is not a banner.
const LONGEST_BANNER: usize = 15_000;
/// In bytes. A marker's own line, with the book's title in it, is no longer than this.
const LONGEST_MARKER: usize = 300;
const CREDITS: [&str; 3] = ["Produced by ", "E-text prepared by ", "Transcribed from "];

/// Takes out of the document all that lies outside the lines "*** START OF THE EBOOK ***" and
/// "*** END OF THE EBOOK ***".
pub fn set_aside(document: &mut Document) {
    let mut spans = spans(&document.blocks).into_iter().peekable();
    let (mut outside, mut opens) = (Vec::new(), Opens::Nothing);
    for (at, mut block) in std::mem::take(&mut document.blocks).into_iter().enumerate() {
        spans.next_if(|span| span.end == at);
        if spans.peek().is_some_and(|span| span.contains(&at)) {
            if matches!(block.opens, Opens::File(_)) {
                opens = block.opens.clone();
            }
            outside.push(block);
        } else {
            if opens != Opens::Nothing && !matches!(block.opens, Opens::File(_)) {
                block.opens = opens;
            }
            opens = Opens::Nothing;
            document.blocks.push(block);
        }
    }
    if !outside.is_empty() {
        document.title = document.title.take().or_else(|| field(&outside, "Title:"));
        document.author = document
            .author
            .take()
            .or_else(|| field(&outside, "Author:"));
        let text = SetAside::new("The distributor's banner and licence", &outside);
        document.set_aside.push(text);
    }
}

/// In order, and without overlap.
fn spans(blocks: &[Block]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let (mut at, mut top) = (0, 0);
    while let Some(block) = blocks.get(at) {
        if matches!(block.opens, Opens::File(_)) {
            top = at;
        }
        let span = if starts_book(block) {
            banner(blocks, top, at)
        } else if ends_book(block) {
            at..licence_end(blocks, at)
        } else {
            at += 1;
            continue;
        };
        (at, top) = (span.end, span.end);
        spans.push(span);
    }
    spans
}

/// The marker, the text above it from `top`, and a line of credit below it.
fn banner(blocks: &[Block], top: usize, marker: usize) -> Range<usize> {
    let above = &blocks[top..marker];
    let is_banner = above.iter().map(|block| block.plain.len()).sum::<usize>() <= LONGEST_BANNER
        && !above.iter().any(opens_story);
    let credits = |block: &Block| CREDITS.iter().any(|words| block.plain.starts_with(words));
    let end = marker + 1 + usize::from(blocks.get(marker + 1).is_some_and(credits));
    if is_banner { top..end } else { marker..end }
}

/// The licence runs to the end of its file, unless another book or chapter follows it.
fn licence_end(blocks: &[Block], marker: usize) -> usize {
    let resumes = |block: &Block| {
        matches!(block.opens, Opens::File(_)) || starts_book(block) || opens_story(block)
    };
    let end = (marker + 1..blocks.len()).find(|at| resumes(&blocks[*at]));
    end.unwrap_or(blocks.len())
}

fn opens_story(block: &Block) -> bool {
    Heading::typed(&block.plain).is_some_and(|h| matches!(h.form, Form::Chapter | Form::Label))
}

fn starts_book(block: &Block) -> bool {
    marker(block, "START OF").is_some_and(|at| block.plain.len() - at <= LONGEST_MARKER)
}

fn ends_book(block: &Block) -> bool {
    let older = ["End of the Project Gutenberg", "End of Project Gutenberg"];
    marker(block, "END OF").is_some_and(|at| at <= LONGEST_MARKER)
        || older.iter().any(|words| block.plain.starts_with(words))
}

/// Where the block has `words` and then "EBOOK" in capitals, on a line that asterisks set off.
fn marker(block: &Block, words: &str) -> Option<usize> {
    let at = block.plain.find(words)?;
    let names_it = ["EBOOK", "E-BOOK", "ETEXT"]
        .iter()
        .any(|name| block.plain[at..].contains(name));
    (names_it && block.markdown.contains('*')).then_some(at)
}

/// The value of a line such as "Title: The Kiln".
fn field(blocks: &[Block], name: &str) -> Option<String> {
    let mut lines = blocks.iter().flat_map(|block| block.markdown.lines());
    let value = lines.find_map(|line| line.strip_prefix(name))?;
    Some(value.trim_matches([' ', '\\']).to_owned()).filter(|value| !value.is_empty())
}
