//! What a single newline means. Authors use it to wrap a paragraph, to end one, and to set verse.

use super::heading::{Form, Heading, ends_sentence};
use crate::text;

/// No one wraps lines longer than this.
const WIDEST_WRAP: usize = 100;
/// Nor shorter than this.
const NARROWEST_WRAP: usize = 48;
const WIDEST_VERSE: usize = 64;
/// So many whole sentences, one to a line, are not one paragraph.
const MANY_LINES: usize = 12;

/// Cuts a run of lines with no blank line in it into its paragraphs.
pub fn paragraphs(block: &str) -> Vec<&str> {
    if !block.contains('\n') {
        return vec![block];
    }
    let lines: Vec<&str> = block.split('\n').collect();
    let indented = |line: &str| line.starts_with(['\t', '\u{3000}']) || line.starts_with("  ");
    let indents_open = lines.iter().skip(1).any(|line| !indented(line));
    let one_a_line = is_paragraph_a_line(&lines);
    let is_heading = |index: usize| {
        let alone = index == 0
            || ends_sentence(lines[index - 1])
            || lines[index - 1].len() < NARROWEST_WRAP;
        let heading = Heading::typed(lines[index].trim_matches([' ', '\t', '*', '_']));
        alone && heading.is_some_and(|heading| heading.form != Form::Number || index == 0)
    };

    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    for (index, [line, next]) in lines.array_windows().enumerate() {
        at += line.len() + 1;
        let ends = one_a_line
            || (indents_open && indented(next) && ends_sentence(line))
            || (line.len() < NARROWEST_WRAP && ends_sentence(line) && next.len() > WIDEST_VERSE)
            || next.starts_with("[^")
            || is_heading(index)
            || is_heading(index + 1);
        if ends && !line.ends_with('\\') {
            pieces.push(block[start..at].trim());
            start = at;
        }
    }
    pieces.push(block[start..].trim());
    pieces
}

fn is_paragraph_a_line(lines: &[&str]) -> bool {
    let inner = &lines[..lines.len() - 1];
    let closed = |line: &&&str| ends_sentence(line) || line.len() < NARROWEST_WRAP;
    let whole = inner.iter().filter(closed).count() * 10 >= inner.len() * 8;
    let sentences = inner.iter().filter(|line| ends_sentence(line)).count() * 2 >= inner.len();
    let is_paragraph = |line: &&str| line.len() > WIDEST_WRAP && text::sentences(line).len() > 1;
    let speaks = |line: &&str| line.trim_start().starts_with(['"', '“', '‘', '「', '—']);
    let listed = |line: &&str| line.trim_start().starts_with("- ");
    let dialogue = inner.iter().all(|line| ends_sentence(line)) && lines[1..].iter().any(speaks);
    lines.iter().all(listed)
        || (whole
            && sentences
            && (lines.len() >= MANY_LINES || dialogue || lines.iter().any(is_paragraph)))
}

/// One paragraph with wrapping undone, so that each newline left is a true line break.
pub fn unwrapped(paragraph: &str) -> String {
    let lines: Vec<&str> = paragraph.split('\n').collect();
    let inner = &lines[..lines.len() - 1];
    let verse = inner
        .iter()
        .all(|line| line.chars().count() < NARROWEST_WRAP);
    let mut joined = String::with_capacity(paragraph.len());
    for line in inner {
        let slashes = line.len() - line.trim_end_matches('\\').len();
        let words = line[..line.len() - slashes % 2].trim();
        joined.push_str(words);
        let unspaced = |c: char| text::is_han_or_kana(c) || "，。、".contains(c);
        if slashes % 2 == 1 || line.ends_with("  ") || (verse && !words.ends_with(unspaced)) {
            joined.push('\n');
        } else if !words.ends_with(unspaced) {
            joined.push(' ');
        }
    }
    joined + lines[inner.len()].trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    const WRAPPED: &str = "The ferry had not run since the river changed its mind about the town,\nand nobody had told the ferryman.";

    #[test]
    fn wrapping_is_undone_and_verse_is_kept() {
        assert_eq!(paragraphs(WRAPPED), [WRAPPED]);
        assert_eq!(unwrapped(WRAPPED), WRAPPED.replace('\n', " "));
        let verse = "Rope for the well,\nsalt for the door";
        assert_eq!(paragraphs(verse), [verse]);
        assert_eq!(unwrapped(verse), verse);
    }

    #[test]
    fn paragraphs_need_no_blank_line() {
        assert_eq!(paragraphs(&format!("No.\n{WRAPPED}")), ["No.", WRAPPED]);
        assert_eq!(paragraphs("She waited.\n“Well?”\nHe shrugged.").len(), 3);
        assert_eq!(
            paragraphs(&format!("{WRAPPED}\n    {WRAPPED}")),
            [WRAPPED; 2]
        );
        assert_eq!(
            paragraphs(&format!("CHAPTER II\n{WRAPPED}")),
            ["CHAPTER II", WRAPPED]
        );
    }
}
