//! Turns typewriter punctuation into a printer's: curly quotes, dashes and ellipses.

use super::inline::{self, Inline, Style};

/// Words whose opening mark stands for missing letters, and so curls like an apostrophe.
const ELIDED: &str = "em tis twas twere twill twould til till cause cos bout n ere im ead ave ello";

/// Opening and closing double quotes, then single ones.
#[derive(Clone, Copy)]
pub struct QuoteMarks([char; 4]);

impl QuoteMarks {
    pub fn of(language: &str) -> Self {
        Self(match primary_language(language).as_str() {
            "de" | "cs" | "sk" => ['„', '“', '‚', '‘'],
            "pl" | "hu" | "ro" => ['„', '”', '‚', '’'],
            "fr" | "es" | "it" | "ru" | "uk" | "el" | "no" | "nb" => ['«', '»', '‘', '’'],
            "sv" | "fi" => ['”', '”', '’', '’'],
            _ => ['“', '”', '‘', '’'],
        })
    }
}

/// The first part of a language tag, in lower case: `en` for `EN-gb`.
pub(super) fn primary_language(tag: &str) -> String {
    tag.split('-')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// Text that is not Markdown, on one line and with a printer's punctuation.
pub fn typeset(text: &str, quotes: QuoteMarks) -> String {
    let visible = text.replace(|c: char| c.is_control(), " ");
    let mut inlines = [Inline::Text(visible, Style::default())];
    set(&mut inlines, quotes);
    inline::plain(&inlines)
}

/// Sets one paragraph. A quote's direction depends on its neighbours, across changes of style.
pub fn set(inlines: &mut [Inline], quotes: QuoteMarks) {
    let QuoteMarks([open_double, close_double, open_single, close_single]) = quotes;
    let (mut before, mut opened) = (' ', false);
    let (mut in_double, mut in_single) = (false, false);
    for index in 0..inlines.len() {
        let following = match inlines.get(index + 1) {
            Some(Inline::Text(text, _)) => text.chars().next(),
            _ => None,
        };
        let text = match &mut inlines[index] {
            Inline::Text(text, _) => text,
            Inline::LineBreak => {
                before = ' ';
                continue;
            }
            Inline::Footnote(_) => continue,
        };
        let source = text
            .replace("---", "—")
            .replace("--", "—")
            .replace("...", "…");
        text.clear();
        for (at, c) in source.char_indices() {
            let rest = &source[at + c.len_utf8()..];
            let opens = |inside: bool| {
                let after = rest.chars().next().or(following);
                let leads = after.is_some_and(|c| !c.is_whitespace());
                let after_space = before.is_whitespace() || opened || "([{".contains(before);
                leads && (after_space || ("—–:".contains(before) && !inside))
            };
            let set = match c {
                '"' if opens(in_double) => (open_double, true),
                '"' => (close_double, false),
                '\'' if opens(in_single) && !is_elision(rest) => (open_single, true),
                '\'' if in_single && !rest.starts_with(char::is_alphanumeric) => {
                    (close_single, false)
                }
                '\'' => ('’', false),
                _ => (c, c == open_double || c == open_single),
            };
            match c {
                '"' => in_double = set.1,
                '\'' if set.1 || !rest.starts_with(char::is_alphanumeric) => in_single = set.1,
                _ => {}
            }
            (before, opened) = set;
            text.push(before);
        }
    }
}

fn is_elision(rest: &str) -> bool {
    let end = rest
        .find(|c: char| !c.is_alphanumeric())
        .unwrap_or(rest.len());
    let word = &rest[..end];
    let decade = word.trim_end_matches('s');
    let is_year = decade.len() == 2 && decade.bytes().all(|byte| byte.is_ascii_digit());
    // 'Till morning,' may open a speech; 'Tis and 'Twas never do.
    let known = |elided: &str| {
        word == elided
            || (elided.starts_with('t')
                && !elided.starts_with("til")
                && word.eq_ignore_ascii_case(elided))
    };
    is_year || ELIDED.split(' ').any(known)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(source: &str, language: &str) -> String {
        let mut inlines = inline::parse(source);
        set(&mut inlines, QuoteMarks::of(language));
        inline::plain(&inlines)
    }

    #[test]
    fn quotes_curl_the_way_a_reader_expects() {
        for (source, expected) in [
            (
                r#""Don't," she said. "'Tis late.""#,
                "“Don’t,” she said. “’Tis late.”",
            ),
            (r#""He said 'go'...""#, "“He said ‘go’…”"),
            (
                r#""But I--" He stopped--"No.""#,
                "“But I—” He stopped—“No.”",
            ),
            (r#""*Now*," and *"then"*"#, "“Now,” and “then”"),
            (
                "the '90s, get 'em, the boys' *Heron*'s",
                "the ’90s, get ’em, the boys’ Heron’s",
            ),
            ("'I can't,' he said.", "‘I can’t,’ he said."),
        ] {
            assert_eq!(printed(source, "en-GB"), expected);
        }
        assert_eq!(printed(r#""Geht's?""#, "de"), "„Geht’s?“");
    }
}
