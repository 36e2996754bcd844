//! Italics, bold, line breaks and footnote marks inside a paragraph, to and from Markdown.
//!
//! Fiction is not CommonMark: `f***`, `<whisper>` and a lone backtick are all plain text, and a
//! mark that finds no partner is printed as it stands.

mod write;

pub use self::write::{escape, to_markdown};
use crate::text::{Link, one_line};

/// How far back a closing mark looks for its partner. The bound keeps parsing linear.
const OPEN_MARKS_SEARCHED: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    pub italic: bool,
    pub bold: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    Text(String, Style),
    LineBreak,
    /// A reference to the footnote with this label.
    Footnote(String),
}

/// Appends text, extending the last run when the style is the same.
pub fn push_text(inlines: &mut Vec<Inline>, text: &str, style: Style) {
    match inlines.last_mut() {
        _ if text.is_empty() => {}
        Some(Inline::Text(last, same)) if *same == style => last.push_str(text),
        _ => inlines.push(Inline::Text(text.to_owned(), style)),
    }
}

/// The words alone, on one line.
pub fn plain(inlines: &[Inline]) -> String {
    let text: String = inlines
        .iter()
        .map(|inline| match inline {
            Inline::Text(text, _) => text,
            Inline::LineBreak => " ",
            Inline::Footnote(_) => "",
        })
        .collect();
    one_line(&text)
}

enum Token<'a> {
    Text(&'a str),
    /// Emphasis marks: how many close, how many are left as text, and how many open, by width.
    Marks {
        source: &'a str,
        closes: Vec<usize>,
        unused: usize,
        opens: Vec<usize>,
    },
    LineBreak,
    Footnote(&'a str),
}

struct OpenMarks {
    token: usize,
    mark: char,
    width: usize,
    /// The word it stands inside of, counted by spaces, when it has a letter on both sides.
    inside_word: Option<usize>,
}

/// Parses one paragraph, in which every newline is a line break.
pub fn parse(source: &str) -> Vec<Inline> {
    let mut inlines = Vec::new();
    let (mut italics, mut bolds) = (0_i64, 0_i64);
    for token in tokenise(source) {
        let style = |italics, bolds| Style {
            italic: italics > 0,
            bold: bolds > 0,
        };
        match token {
            Token::Text(text) => push_text(&mut inlines, text, style(italics, bolds)),
            Token::LineBreak => inlines.push(Inline::LineBreak),
            Token::Footnote(label) => inlines.push(Inline::Footnote(label.to_owned())),
            Token::Marks {
                source,
                closes,
                unused,
                opens,
            } => {
                let count = |widths: &[usize], bit| widths.iter().filter(|w| *w & bit > 0).count();
                italics -= count(&closes, 1) as i64;
                bolds -= count(&closes, 2) as i64;
                push_text(&mut inlines, &source[..unused], style(italics, bolds));
                italics += count(&opens, 1) as i64;
                bolds += count(&opens, 2) as i64;
            }
        }
    }
    inlines
}

fn tokenise(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open: Vec<OpenMarks> = Vec::new();
    let (mut at, mut word) = (0, 0);
    // While inside a link's text: where that text ends, and where the link does.
    let mut link: Option<(usize, usize)> = None;
    while let Some(offset) = source[at..].find(['*', '_', '\\', '\n', '[', ']']) {
        let text = &source[at..at + offset];
        word += usize::from(text.contains(char::is_whitespace));
        tokens.push(Token::Text(text));
        at += offset;
        let rest = &source[at..];
        at += match rest.as_bytes() {
            [b'\n', ..] => {
                word += 1;
                tokens.push(Token::LineBreak);
                1
            }
            [b'\\', escaped, ..] if escaped.is_ascii_punctuation() => {
                tokens.push(Token::Text(&rest[1..2]));
                2
            }
            [mark @ (b'*' | b'_'), ..] => {
                let width = rest.bytes().take_while(|byte| byte == mark).count();
                let sides = (source[..at].chars().last(), rest[width..].chars().next());
                push_marks(&mut tokens, &mut open, &rest[..width], sides, word);
                width
            }
            [b']', ..] if link.is_some_and(|(text_end, _)| text_end == at) => {
                link.take().map_or(1, |(_, end)| end - at)
            }
            [b'[', ..] if link.is_none() => match (footnote_label(rest), Link::opening(rest)) {
                (Some(label), _) => {
                    tokens.push(Token::Footnote(label));
                    label.len() + "[^]".len()
                }
                // A picture is not part of the text.
                (None, Some(Link { end, .. })) if text.ends_with('!') => {
                    tokens.pop();
                    tokens.push(Token::Text(&text[..text.len() - 1]));
                    end
                }
                (None, Some(Link { shown, end, .. })) => {
                    link = Some((at + shown.end, at + end));
                    shown.start
                }
                (None, None) => {
                    tokens.push(Token::Text("["));
                    1
                }
            },
            _ => {
                tokens.push(Token::Text(&rest[..1]));
                1
            }
        };
    }
    tokens.push(Token::Text(&source[at..]));
    tokens
}

fn push_marks<'a>(
    tokens: &mut Vec<Token<'a>>,
    open: &mut Vec<OpenMarks>,
    source: &'a str,
    (before, after): (Option<char>, Option<char>),
    word: usize,
) {
    let mark = if source.starts_with('*') { '*' } else { '_' };
    let letter = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
    let solid = |side: Option<char>| side.is_some_and(|c| !c.is_whitespace());
    let inside_word = (letter(before) && letter(after)).then_some(word);
    if source.len() > 3 || (mark == '_' && inside_word.is_some()) {
        return tokens.push(Token::Text(source));
    }

    let (mut unused, mut closes) = (source.len(), Vec::new());
    while unused > 0 && solid(before) {
        let partner = |opener: &OpenMarks| {
            // `f*ck that sh*t` has two censored words and no italics.
            let censored =
                matches!((opener.inside_word, inside_word), (Some(a), Some(b)) if a != b);
            let fits = opener.width == unused || opener.width == 3;
            opener.mark == mark && !censored && fits
        };
        let near = open.len().saturating_sub(OPEN_MARKS_SEARCHED);
        let nested = matches!(&open[near..], [.., a, b]
            if unused == 3 && a.mark == mark && b.mark == mark && a.width + b.width == 3);
        let found = match nested {
            true => Some(open.len() - 1),
            false => open[near..].iter().rposition(partner).map(|i| near + i),
        };
        let Some(index) = found else { break };
        open.truncate(index + 1);
        let opener = &mut open[index];
        let width = opener.width.min(unused);
        if let Token::Marks { unused, opens, .. } = &mut tokens[opener.token] {
            *unused -= width;
            opens.push(width);
        }
        opener.width -= width;
        if opener.width == 0 {
            open.pop();
        }
        closes.push(width);
        unused -= width;
    }
    // After a letter and before other punctuation, a mark is a note's asterisk or a censored word.
    let begins_phrase = letter(after) || after.is_some_and(|c| "“‘«「『（—".contains(c));
    if unused > 0 && solid(after) && (begins_phrase || !letter(before)) {
        open.push(OpenMarks {
            token: tokens.len(),
            mark,
            width: unused,
            inside_word,
        });
    }
    tokens.push(Token::Marks {
        source,
        closes,
        unused,
        opens: Vec::new(),
    });
}

/// The label of the `[^label]` that `text` starts with.
pub fn footnote_label(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[^")?;
    let named = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let length = rest.bytes().take(64).take_while(named).count();
    (length > 0 && rest[length..].starts_with(']')).then(|| &rest[..length])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Italics as `⟨…⟩`, bold as `{…}`.
    fn shown(source: &str) -> String {
        let show = |inline: Inline| match inline {
            Inline::Text(text, Style { italic, bold }) => {
                let text = if italic {
                    format!("⟨{text}⟩")
                } else {
                    text
                };
                if bold { format!("{{{text}}}") } else { text }
            }
            Inline::LineBreak => "/".to_owned(),
            Inline::Footnote(label) => format!("†{label}"),
        };
        parse(source).into_iter().map(show).collect()
    }

    #[test]
    fn marks_pair_as_a_novelist_means_them() {
        for (source, expected) in [
            ("*a* _b_ **c** ***d***", "⟨a⟩ ⟨b⟩ {c} {⟨d⟩}"),
            ("*“No,”*she said", "⟨“No,”⟩she said"),
            ("the *Heron*’s un*bear*able", "the ⟨Heron⟩’s un⟨bear⟩able"),
            ("**a *b*** and ***c* d**", "{a }{⟨b⟩} and {⟨c⟩}{ d}"),
            ("*oh, f*** off*", "⟨oh, f*** off⟩"),
            ("see [the *map*](a.png)[^1]\nnow", "see the ⟨map⟩†1/now"),
            ("他说*“不”*就走", "他说⟨“不”⟩就走"),
            (
                "[[Ines Vidal|the *clerk*]] at [[Pier Nine]]",
                "the ⟨clerk⟩ at Pier Nine",
            ),
            (r#"a![[map.png]] [b](c "d")![e](f.png "g")"#, "a b"),
            (r"\*not\* a\b", r"*not* a\b"),
        ] {
            assert_eq!(shown(source), expected);
        }
    }

    #[test]
    fn stray_marks_are_text() {
        for source in [
            "f*ck that sh*t",
            "f**k and s**t",
            "5 * 3 * 2",
            "*never closed",
            "Mr ______ of snake_case_house",
            "<whisper> `tick` &amp; [sic](or so she said)",
        ] {
            assert_eq!(shown(source), source);
        }
    }
}
