//! Recognises a title page, which exports make afresh and so must not inherit.

use super::SHORT_CHAPTER;
use super::candidates::series_line;
use super::paratext::is_dedication;
use super::sections::words_in;
use super::starts::{self, SplitMethod, Start};
use crate::formats::document::{Block, BlockStyle, Document};
use crate::formats::heading::{Form, Heading, ends_sentence};

const MOST_LINES: usize = 24;
const LONGEST_LINE: usize = 200;
/// A line of an address or a name may end in a full stop, but has no more words than this.
const LONGEST_STOPPED_LINE: usize = 4;

/// A block near the top of the document, and its index.
type Line<'a> = (usize, &'a Block);

/// Marks the title page, learns the title and author from it, and drops any start that lies on it.
pub fn mark(document: &mut Document, starts: &mut Vec<Start>, method: SplitMethod) {
    if method != SplitMethod::Pattern {
        if let Some(byline) = byline_heading(document) {
            starts.retain(|start| start.at > byline);
        } else if opens_with_book_title(document, starts) {
            starts.remove(0);
        }
    }
    let end = starts.first().map_or(document.blocks.len(), |s| s.at);
    let lines = top_lines(&document.blocks[..end]);
    let byline = byline(document, &lines);
    let title = title(
        document,
        &lines,
        byline.map(|(at, _)| at),
        !starts.is_empty(),
    );

    let is_count = |line: &str| {
        line.to_lowercase().ends_with(" words") && line.contains(|c: char| c.is_ascii_digit())
    };
    // On a manuscript's title page, a byline need not look like a name.
    let has_count = lines.iter().any(|(_, block)| is_count(&block.plain));
    let belongs = |(at, block): &&Line| {
        let line = block.plain.as_str();
        let counts = is_count(line) || (has_count && line.starts_with("by "));
        title.is_some_and(|(title, _)| title == *at)
            || byline.is_some_and(|(byline, _)| byline == *at)
            || is_same(&document.title, line)
            || is_same(&document.author, line)
            || is_subtitle(line)
            || (!ends_sentence(line) && (counts || line.split(' ').any(is_email_address)))
    };
    let length = lines.iter().rfind(belongs).map_or(0, |(at, _)| at + 1);
    let author = byline.map(|(_, name)| name.to_owned());
    let title = title.map(|(_, block)| block.plain.trim_end_matches([';', ',']).to_owned());
    document.title = document.title.take().or(title);
    // The name on the page is fresher than the one in a file's properties, unless it only shouts.
    document.author =
        (author.filter(|name| !is_same(&document.author, name))).or(document.author.take());
    let page = document.blocks[..length].iter_mut();
    for block in page.filter(|block| block.kind != BlockStyle::Contents) {
        block.kind = BlockStyle::TitlePage;
    }
}

/// The lines above the first sentence, and above the first heading of a chapter or of matter.
fn top_lines(blocks: &[Block]) -> Vec<Line<'_>> {
    let fits = |block: &Block| {
        let line = block.plain.as_str();
        let is_sentence = ends_sentence(line)
            && line.contains(char::is_lowercase)
            && (line.split(' ').count() > LONGEST_STOPPED_LINE || line.ends_with(['"', '”', '’']));
        let is_heading = Heading::typed(line).is_some_and(|heading| heading.form != Form::Number);
        let may_fit = !is_sentence || !block.is_prose() || author_in(line).is_some();
        matches!(block.kind, BlockStyle::Title | BlockStyle::TitlePage)
            || (line.len() <= LONGEST_LINE && may_fit && !is_heading)
    };
    let lines = blocks.iter().enumerate();
    let lines = lines.filter(|(_, block)| block.has_text() && block.kind != BlockStyle::Contents);
    lines
        .take(MOST_LINES)
        .take_while(|(_, block)| fits(block))
        .collect()
}

/// The block that names the author, and the name. "By Sound Alone" is a title wherever a title is
/// expected: on the first line, in the title's style, or above another byline.
fn byline<'a>(document: &Document, lines: &[Line<'a>]) -> Option<(usize, &'a str)> {
    let named = |(index, &(at, block)): (usize, &Line<'a>)| {
        let line = block.plain.as_str();
        if index > 0 && lines[index - 1].1.plain.eq_ignore_ascii_case("by") {
            return is_name(line).then_some((at, line));
        }
        let name = author_in(line)?;
        let may_be_title = block.kind == BlockStyle::Title
            || is_same(&document.title, line)
            || (index == 0 && line.starts_with('B') && !is_same(&document.author, name));
        (!may_be_title).then_some((at, name))
    };
    let bylines = lines.iter().enumerate().filter_map(named);
    bylines.max_by_key(|(at, _)| document.blocks[*at].plain.starts_with("by "))
}

/// With `may_guess`, a bare first line is taken to be the title.
fn title<'a>(
    document: &Document,
    lines: &[Line<'a>],
    byline: Option<usize>,
    may_guess: bool,
) -> Option<Line<'a>> {
    let lines = || lines.iter().filter(|(at, _)| Some(*at) != byline);
    let first = lines().next().filter(|(_, block)| !block.is_matter());
    let is_bare = |block: &Block| {
        !ends_sentence(&block.plain)
            && !is_dedication(block)
            && series_line(&block.plain).is_none_or(|(_, number)| number != 1)
    };
    let guess = may_guess && document.title.is_none();
    let title = (lines().find(|(_, block)| block.kind == BlockStyle::Title))
        .or(first.filter(|(_, block)| matches!(block.kind, BlockStyle::Heading(_))))
        .or(lines().rfind(|(at, block)| Some(*at) < byline && !is_subtitle(&block.plain)))
        .or(first.filter(|(_, block)| guess && is_bare(block)));
    title.copied()
}

/// The byline, if it is styled as a heading and so was taken for the start of a chapter.
fn byline_heading(document: &Document) -> Option<usize> {
    let (at, name) = byline(document, &top_lines(&document.blocks))?;
    let block = &document.blocks[at];
    let next = document.blocks[at + 1..]
        .iter()
        .find(|block| block.has_text());
    let heads_prose = next.is_some_and(|next| next.is_prose() && ends_sentence(&next.plain));
    let is_sure = block.plain.starts_with("by ") || is_same(&document.author, name) || !heads_prose;
    (matches!(block.kind, BlockStyle::Heading(_)) && is_sure).then_some(at)
}

/// Whether the first heading names the book: a bare title with no story under it.
fn opens_with_book_title(document: &Document, starts: &[Start]) -> bool {
    let [first, second, ..] = starts else {
        return false;
    };
    let under = document.blocks[first.at..second.at]
        .iter()
        .skip(first.taken.len());
    let prose = Vec::from_iter(under.filter(|block| block.is_prose() && block.has_text()));
    let kind = |start: &Start| document.blocks[start.at].kind;
    let outranks = matches!((kind(first), kind(second)), (BlockStyle::Heading(a), BlockStyle::Heading(b)) if a < b);
    let others_numbered = starts.iter().any(|s| s.heading.chapter_number() == Some(1));
    let has_title_page = (document.blocks[..first.at].iter()).any(|block| {
        block.has_text() && matches!(block.kind, BlockStyle::Title | BlockStyle::TitlePage)
    });
    let is_in_series = [first, second]
        .iter()
        .all(|s| series_line(&s.text).is_some());
    first.heading.form == Form::Title
        && !first.taken.is_empty()
        && (!has_title_page || is_same(&document.title, &first.text))
        && !is_in_series
        && (prose.iter().all(|block| starts::is_title(block))
            || (words_in(&prose) < SHORT_CHAPTER
                && (outranks || others_numbered || is_same(&document.title, &first.text))))
}

fn is_same(known: &Option<String>, line: &str) -> bool {
    (known.as_ref()).is_some_and(|known| known.to_lowercase() == line.to_lowercase())
}

/// The name in "by Ada Quill". "By morning it had gone" holds none.
fn author_in(line: &str) -> Option<&str> {
    let openings = ["by ", "a novel by "];
    let opens = |opening: &&str| {
        line.get(..opening.len())
            .is_some_and(|s| s.eq_ignore_ascii_case(opening))
    };
    Some(&line[openings.into_iter().find(opens)?.len()..]).filter(|name| is_name(name))
}

fn is_name(text: &str) -> bool {
    let capitalised =
        |word: Option<&str>| word.is_some_and(|word| !word.starts_with(char::is_lowercase));
    let words = || text.split(' ');
    capitalised(words().next())
        && capitalised(words().next_back())
        && words().count() <= 6
        && !text.starts_with("The ")
        && (!ends_sentence(text) || text.ends_with("r."))
}

fn is_email_address(word: &str) -> bool {
    (word.split_once('@')).is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

fn is_subtitle(line: &str) -> bool {
    ["a novel", "a novella", "by"]
        .iter()
        .any(|known| line.eq_ignore_ascii_case(known))
        || line.to_lowercase().starts_with("or, ")
}
