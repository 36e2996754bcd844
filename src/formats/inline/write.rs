//! Styled text as Markdown that [`parse`] reads back as the same words.

use super::{Inline, Style, parse, plain, push_text};

/// The marks for italics and for bold, in order of preference. The last choices give up a style,
/// which is better than changing a word.
const MARKS: [Marks; 4] = [("*", "**"), ("_", "**"), ("*", ""), ("", "")];
const KEEP_BOTH_STYLES: usize = 2;

type Marks = (&'static str, &'static str);

/// Text with no space in it, and the space before it.
struct Word {
    gap: &'static str,
    pieces: Vec<Inline>,
}

/// Marks are chosen for each styled phrase, or failing that for each of its words, so that an
/// awkward one costs the rest of the paragraph nothing.
pub fn to_markdown(inlines: &[Inline]) -> String {
    let words = words(inlines);
    let mut out = String::new();
    for phrase in words.chunk_by(Word::shares_a_style) {
        if !try_marks(&mut out, phrase, &MARKS[..KEEP_BOTH_STYLES]) {
            for word in phrase.chunks(1) {
                try_marks(&mut out, word, &MARKS);
            }
        }
    }
    out
}

/// `text` as Markdown that means only itself.
pub fn escape(text: &str) -> String {
    to_markdown(&[Inline::Text(text.to_owned(), Style::default())])
}

fn words(inlines: &[Inline]) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut gap = "";
    for inline in inlines {
        match (inline, words.last_mut()) {
            (Inline::LineBreak, _) => gap = "\n",
            (Inline::Footnote(_), Some(word)) => word.pieces.push(inline.clone()),
            (Inline::Footnote(_), None) => words.push(Word {
                gap: "",
                pieces: vec![inline.clone()],
            }),
            (Inline::Text(text, style), _) => {
                for c in text.chars() {
                    match c {
                        '\u{A0}' if gap.is_empty() => gap = "\u{A0}",
                        '\u{202F}' if gap.is_empty() => gap = "\u{202F}",
                        _ if c.is_whitespace() && gap.is_empty() => gap = " ",
                        _ if c.is_whitespace() || c.is_control() => {}
                        _ => push_char(&mut words, std::mem::take(&mut gap), c, *style),
                    }
                }
            }
        }
    }
    words
}

fn push_char(words: &mut Vec<Word>, gap: &'static str, c: char, style: Style) {
    if !gap.is_empty() || words.is_empty() {
        let pieces = Vec::new();
        words.push(Word { gap, pieces });
    }
    let Some(word) = words.last_mut() else { return };
    // No mark can open between a letter and its punctuation, so a style starts after that.
    let style = match word.pieces.last() {
        Some(Inline::Text(text, before))
            if !c.is_alphanumeric() && text.ends_with(char::is_alphanumeric) =>
        {
            Style {
                italic: style.italic && before.italic,
                bold: style.bold && before.bold,
            }
        }
        _ => style,
    };
    push_text(&mut word.pieces, c.encode_utf8(&mut [0; 4]), style);
}

impl Word {
    fn shares_a_style(&self, next: &Self) -> bool {
        matches!((self.pieces.last(), next.pieces.first()),
            (Some(Inline::Text(_, a)), Some(Inline::Text(_, b)))
                if (a.italic && b.italic) || (a.bold && b.bold))
    }
}

/// Appends `words` with the first of `choices` that reads back rightly, if any does.
fn try_marks(out: &mut String, words: &[Word], choices: &[Marks]) -> bool {
    let start = out.len();
    let pieces = || words.iter().flat_map(|word| &word.pieces);
    let is_styled = pieces().any(|p| matches!(p, Inline::Text(_, s) if *s != Style::default()));
    choices.iter().any(|&marks| {
        push_marked(out, words, marks);
        let reads_back = !is_styled || marks == ("", "") || {
            let wanted = Vec::from_iter(words.iter().map(|word| plain(&word.pieces)));
            plain(&parse(&out[start..])) == wanted.join(" ").trim()
        };
        if !reads_back {
            out.truncate(start);
        }
        reads_back
    })
}

/// Each mark touches its word, and none is left open.
fn push_marked(out: &mut String, words: &[Word], (italic, bold): Marks) {
    let mut open: Vec<&str> = Vec::new();
    for word in words {
        let mut gap = if out.is_empty() { "" } else { word.gap };
        for piece in &word.pieces {
            let style = match piece {
                Inline::Text(_, style) => *style,
                _ => Style::default(),
            };
            let wanted = [(bold, style.bold), (italic, style.italic)];
            let kept = open.iter().take_while(|m| wanted.contains(&(**m, true)));
            let kept = kept.count();
            out.extend(open.drain(kept..).rev());
            out.push_str(std::mem::take(&mut gap));
            for (mark, on) in wanted {
                if on && !mark.is_empty() && !open.contains(&mark) {
                    open.push(mark);
                    out.push_str(mark);
                }
            }
            match piece {
                Inline::Text(text, _) => push_escaped(out, text),
                Inline::Footnote(label) => out.extend(["[^", label, "]"]),
                Inline::LineBreak => {}
            }
        }
    }
    out.extend(open.into_iter().rev());
}

/// Escapes each character that would be a mark, or would complete the start of a note or a link.
fn push_escaped(out: &mut String, text: &str) {
    for c in text.chars() {
        let starts_line = out.is_empty() || out.ends_with('\n');
        let special = match c {
            '*' | '_' | '\\' => true,
            '#' => starts_line || out.ends_with("]: "),
            '>' => starts_line || out.ends_with("]: <"),
            '/' | '!' => out.ends_with('<'),
            '%' | '~' => out.ends_with(c),
            '^' | '[' => out.ends_with('['),
            '(' => out.ends_with(']'),
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(c);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `/` turns italics on or off, and `+` bold.
    fn written(text: &str) -> String {
        let (mut inlines, mut style) = (Vec::new(), Style::default());
        for c in text.chars() {
            match c {
                '/' => style.italic ^= true,
                '+' => style.bold ^= true,
                _ => push_text(&mut inlines, &c.to_string(), style),
            }
        }
        to_markdown(&inlines)
    }

    #[test]
    fn marks_touch_their_words() {
        assert_eq!(written("a / slow and/+loud+ b"), "a _slow and_**loud** b");
        assert_eq!(written("«\u{202F}/non\u{A0}/!"), "«\u{202F}*non*\u{A0}!");
    }

    #[test]
    fn an_awkward_span_costs_no_other_its_style() {
        for (text, expected) in [
            (
                "/Tides/. “/The Mr. /Gull/,/” +he+ said.",
                "*Tides*. “*The Mr.* Gull,” **he** said.",
            ),
            ("/One/, un/bear able/ness", "*One*, un*bear* *able*ness"),
            ("/One/ Heron/’s own/", "*One* Heron’*s own*"),
        ] {
            assert_eq!(written(text), expected);
        }
    }

    #[test]
    fn text_that_looks_like_markup_is_escaped() {
        let text = "# 1 5*3 <!-- 9%% ~~a~~ [[b]] <s>c</s> [//]: # (d)";
        let expected = r"\# 1 5\*3 <\!-- 9%\% ~\~a~\~ [\[b]] <s>c<\/s> [//]: \# (d)";
        assert_eq!(escape(text), expected);
        assert_eq!(plain(&parse(expected)), text);
    }
}
