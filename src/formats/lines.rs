//! What a single newline means. Authors use it to wrap a paragraph, to end one, and to set verse.

use unicode_width::UnicodeWidthStr;

use super::heading::{Form, Heading, ends_sentence};
use crate::text;

/// Text is wrapped at between so many columns.
const NARROWEST_WRAP: usize = 48;
const WIDEST_WRAP: usize = 100;
/// Chinese and Japanese, whose characters take two columns, may be wrapped at fewer.
const NARROWEST_UNSPACED_WRAP: usize = 32;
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
    let verse = is_capitalised_verse(&lines);
    let indents_open = !verse && lines.iter().skip(1).any(|line| !indented(line));
    let one_a_line = !verse && is_paragraph_a_line(&lines);
    let margin = unspaced_margin(&lines);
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
            || ends_unspaced_paragraph(line, margin)
            || (indents_open && indented(next) && ends_sentence(line))
            || (line.len() < NARROWEST_WRAP && ends_sentence(line) && next.width() > WIDEST_VERSE)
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

/// Short lines that each open with a capital, though sentences run on from one to the next.
fn is_capitalised_verse(lines: &[&str]) -> bool {
    let capitalised = |line: &&str| {
        let first = line.chars().find(|c| c.is_alphanumeric());
        line.width() <= WIDEST_VERSE && first.is_some_and(char::is_uppercase)
    };
    let runs_on = |line: &&&str| {
        line.trim_end()
            .ends_with(|c: char| c.is_lowercase() || ",;".contains(c))
    };
    let inner = &lines[..lines.len() - 1];
    lines.len() > 2
        && lines.iter().all(capitalised)
        && inner.iter().filter(runs_on).count() * 2 >= inner.len()
}

/// Whether a line ends in a script that puts no space between words.
fn is_unspaced(line: &str) -> bool {
    let last = line.chars().rfind(|c| c.is_alphanumeric());
    last.is_some_and(|c| text::is_han_or_kana(c) || text::is_southeast_asian(c))
}

fn closes_unspaced_sentence(line: &str) -> bool {
    ends_sentence(line) || line.trim_end().ends_with('：')
}

/// The width at which unspaced lines are wrapped, if any of them breaks off inside a sentence.
fn unspaced_margin(lines: &[&str]) -> Option<usize> {
    let inner = lines[..lines.len() - 1].iter();
    let broken = inner.filter(|line| is_unspaced(line) && !closes_unspaced_sentence(line));
    (broken.map(|line| line.width()))
        .filter(|width| *width <= WIDEST_WRAP)
        .max()
}

/// An unspaced line that is wrapped is full, so one that closes a sentence short of the margin,
/// or is longer than any margin, is the end of its paragraph.
fn ends_unspaced_paragraph(line: &str, margin: Option<usize>) -> bool {
    let is_short = || margin.is_none_or(|margin| line.width() + 2 < margin);
    is_unspaced(line)
        && (line.width() > WIDEST_WRAP || (closes_unspaced_sentence(line) && is_short()))
}

/// The width at which a text is wrapped, if it is.
#[derive(Clone, Copy, Default)]
pub struct Wrapping(Option<usize>);

impl Wrapping {
    /// The widest line, apart from the one in twenty that may overrun.
    pub fn of(source: &str) -> Self {
        let lines = source.lines().map(|line| line.trim_end().width());
        let mut widths = Vec::from_iter(lines.filter(|width| *width > 0));
        widths.sort_unstable();
        let usual = widths.get(widths.len() * 19 / 20).copied();
        Self(usual.filter(|width| (NARROWEST_WRAP..=WIDEST_WRAP).contains(width)))
    }

    /// One paragraph with wrapping undone, so that each newline left is a true line break.
    pub fn undo(self, paragraph: &str) -> String {
        let lines: Vec<&str> = paragraph.split('\n').collect();
        let inner = &lines[..lines.len() - 1];
        let verse = self.is_verse(&lines);
        let mut joined = String::with_capacity(paragraph.len());
        for line in inner {
            let slashes = line.len() - line.trim_end_matches('\\').len();
            joined.push_str(line[..line.len() - slashes % 2].trim());
            if slashes % 2 == 1 || line.ends_with("  ") || verse {
                joined.push('\n');
            } else if !is_unspaced(line) {
                joined.push(' ');
            }
        }
        joined + lines[inner.len()].trim()
    }

    /// Whether the writer, and not the margin, chose where these lines end.
    fn is_verse(self, lines: &[&str]) -> bool {
        let is_short = |line: &&str| match is_unspaced(line) {
            true => line.width() < NARROWEST_UNSPACED_WRAP,
            false => line.chars().count() < NARROWEST_WRAP,
        };
        // The next word would have fitted, even with a ragged margin.
        let ends_early = |[line, next]: &&[&str; 2]| {
            let word = next.split_whitespace().next().unwrap_or_default();
            (self.0).is_some_and(|width| line.width() + 1 + word.width() <= width * 5 / 6)
        };
        let inner = &lines[..lines.len() - 1];
        let early = lines.array_windows().filter(ends_early).count();
        inner.iter().all(is_short) || early * 3 >= inner.len() * 2 || is_capitalised_verse(lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WRAPPED: &str = "The ferry had not run since the river changed its mind about the town,\nand nobody had told the ferryman.";

    fn unwrapped(paragraph: &str) -> String {
        Wrapping::default().undo(paragraph)
    }

    #[test]
    fn long_verse_is_known_by_its_capitals_or_by_the_room_it_leaves() {
        let verse = "The tide went out and took the harbour lights along,\n\
            And left the boats to lean upon their elbows there.\n    \
            We walked the mud, and no one thought it wrong";
        assert_eq!(
            (paragraphs(verse), unwrapped(verse).lines().count()),
            (vec![verse], 3)
        );
        let lower = verse.to_lowercase();
        let wrapping = Wrapping::of(&format!("{WRAPPED}\n\n{lower}"));
        assert_eq!(wrapping.undo(&lower).lines().count(), 3);
        assert_eq!(wrapping.undo(WRAPPED).lines().count(), 1);
    }

    #[test]
    fn an_unspaced_line_is_a_paragraph_unless_it_is_wrapped() {
        let lines = [
            "渡船已经开走了。",
            "她回头说：",
            "码头上一个人也没有。",
            "天黑了。",
        ];
        assert_eq!(paragraphs(&lines.join("\n")), lines);
        let full = "渡船已经开走了，码头上一个人也没有，她只好回";
        let wrapped = format!("{full}\n{full}。\n天黑了。");
        assert_eq!(
            paragraphs(&format!("{wrapped}\n走吧。")),
            [&wrapped, "走吧。"]
        );
        assert_eq!(unwrapped(&wrapped), wrapped.replace('\n', ""));
        let verse = "潮来江水白，\n船去晚山青。\n独坐听风起，\n无人问姓名。";
        assert_eq!(
            (paragraphs(verse), unwrapped(verse)),
            (vec![verse], verse.into())
        );
    }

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
