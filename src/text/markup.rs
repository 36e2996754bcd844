//! Inline markup whose letters are not prose: link targets, images, tags and entities.

use std::ops::Range;

use super::links::Link;

/// No piece of markup is longer, which keeps a stray mark cheap and harmless.
const LONGEST: usize = 2048;

/// Only real tags: a telepath's `<Come here>` is dialogue.
const TAGS: [&str; 24] = [
    "a",
    "b",
    "blockquote",
    "br",
    "center",
    "cite",
    "del",
    "div",
    "em",
    "font",
    "hr",
    "i",
    "img",
    "ins",
    "mark",
    "p",
    "s",
    "section",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
];

/// The markup in one block, each piece with the character that a reader sees in its place.
pub fn markup_spans(block: &str) -> Vec<(Range<usize>, Option<char>)> {
    let bytes = block.as_bytes();
    let (mut spans, mut at) = (Vec::new(), 0);
    while let Some(offset) = memchr::memchr3(b']', b'<', b'&', &bytes[at..]) {
        let mark = at + offset;
        if let Some(pieces) = wiki_link(block, at..mark) {
            at = pieces[1].end;
            spans.extend(pieces.map(|piece| (piece, None)));
            continue;
        }
        let ahead = &block[mark..block.floor_char_boundary(mark + LONGEST)];
        let found = match bytes[mark] {
            b']' => link(&block[at..mark], ahead).map(|(back, on)| (mark - back..mark + on, None)),
            b'<' => tag(ahead).map(|(length, seen)| (mark..mark + length, seen)),
            _ => entity(ahead).map(|(length, seen)| (mark..mark + length, Some(seen))),
        };
        at = found.as_ref().map_or(mark + 1, |(span, _)| span.end);
        spans.extend(found);
    }
    spans
}

/// The markup of the `[[target|shown]]` that opens in `behind` and closes just after it.
fn wiki_link(block: &str, behind: Range<usize>) -> Option<[Range<usize>; 2]> {
    if !block[behind.end..].starts_with("]]") {
        return None;
    }
    let start = behind.start + block[behind.clone()].rfind("[[")?;
    let link = Link::opening(&block[start..])?;
    let end = start + link.end;
    // A picture shows no words.
    Some(match block[behind.start..start].ends_with('!') {
        true => [start - 1..start, start..end],
        false => [start..start + link.shown.start, start + link.shown.end..end],
    })
}

/// How far the markup reaches behind and beyond the `]` that `ahead` starts with.
fn link(behind: &str, ahead: &str) -> Option<(usize, usize)> {
    let open = behind.rfind('[');
    if let Some(open) = open.filter(|&open| behind[open..].starts_with("[^")) {
        let is_footnote = !behind[open..].contains(char::is_whitespace);
        return is_footnote.then_some((behind.len() - open, 1));
    }
    let inside = ahead.strip_prefix("](")?;
    let end = inside.find([')', ']'])?;
    let title = inside[..end].trim().split_once(char::is_whitespace);
    let is_target = title.is_none_or(|(_, title)| title.starts_with(['"', '\'']));
    let image = open.filter(|&open| behind[..open].ends_with('!'));
    let back = image.map_or(0, |open| behind.len() - open + 1);
    (is_target && inside[end..].starts_with(')')).then_some((back, end + 3))
}

fn tag(ahead: &str) -> Option<(usize, Option<char>)> {
    let end = 1 + ahead[1..].find(['>', '<'])?;
    let inside = ahead[1..=end].strip_suffix('>')?.trim_matches(['/', ' ']);
    let (name, attributes) = inside.split_once(' ').unwrap_or((inside, ""));
    let is_tag = TAGS.contains(&name) && (attributes.is_empty() || attributes.contains('='));
    let is_address = attributes.is_empty() && name.contains("://");
    let separates = matches!(name, "br" | "p" | "div" | "hr");
    (is_tag || is_address).then_some((end + 1, separates.then_some(' ')))
}

fn entity(ahead: &str) -> Option<(usize, char)> {
    let end = ahead.bytes().take(10).position(|byte| byte == b';')?;
    let seen = match &ahead[1..end] {
        "nbsp" | "ensp" | "emsp" | "thinsp" => ' ',
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "mdash" => '—',
        "ndash" => '–',
        "hellip" => '…',
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" | "lsquo" | "rsquo" => '\'',
        name => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((end + 1, seen))
}
