//! Where to break text so that it fits a width.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::text::is_han_or_kana;

/// The lines of `text`, which holds no line break. The first has `first` columns and the others
/// `later`. A piece that cannot be broken gets a line to itself, however wide it is.
pub fn lines(text: &str, first: usize, later: usize) -> Vec<Range<usize>> {
    let (mut lines, mut room) = (Vec::new(), first);
    let (mut line, mut used) = (0..0, 0);
    for piece in pieces(text) {
        let shown = text[piece.clone()].trim_end_matches(' ');
        if used + shown.width() > room && !text[line.clone()].trim_start().is_empty() {
            lines.push(line);
            (line, used, room) = (piece.start..piece.start, 0, later);
        }
        line.end = piece.start + shown.len();
        used += text[piece].width();
    }
    lines.push(line);
    lines
}

/// The width of the widest piece that cannot be broken.
pub fn narrowest(text: &str) -> usize {
    let pieces = pieces(text).into_iter();
    let widths = pieces.map(|piece| text[piece].trim_end().width());
    widths.max().unwrap_or(0)
}

/// Text breaks after spaces and dashes, and between the characters of a script that has no
/// spaces. It never breaks between backticks, which hold something to copy.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let last_backtick = text.rfind('`').unwrap_or(0);
    let (mut pieces, mut start, mut previous, mut in_code) = (Vec::new(), 0, '\n', false);
    let mut in_path = false;
    for (at, c) in text.char_indices() {
        let is_inside_run = previous == '—' && c.is_alphabetic() || is_han_or_kana(c);
        if (previous == ' ' && c != ' ' || is_inside_run && !in_path) && !in_code && at > start {
            pieces.push(start..at);
            start = at;
        }
        in_code ^= c == '`' && (in_code || at < last_backtick);
        in_path = c != ' ' && (in_path || c == '/' || c == '\\');
        previous = c;
    }
    pieces.push(start..text.len());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_where_a_reader_expects_and_never_in_what_is_copied() {
        for (text, expected) in [
            ("", &[""][..]),
            ("one two  three four", &["one two", "three four"]),
            ("  indented-and-long on", &["  indented-and-long", "on"]),
            ("Run `novel gate 1` now", &["Run", "`novel gate 1`", "now"]),
            ("a ` is not a pair", &["a ` is not", "a pair"]),
            ("stopped—started", &["stopped—", "started"]),
            ("潮水退去以后。", &["潮水退去以", "后。"]),
            ("in 书/潮水退去以后.md", &["in", "书/潮水退去以后.md"]),
        ] {
            let lines = lines(text, 10, 10).into_iter().map(|line| &text[line]);
            assert_eq!(Vec::from_iter(lines), expected);
        }
    }
}
