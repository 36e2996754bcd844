//! Links, as Markdown and as note-taking programs write them. After `!`, a link is a picture.

use std::ops::Range;

/// A link at the start of some text.
#[derive(Debug, PartialEq, Eq)]
pub struct Link {
    /// The words that a reader sees. A `]` follows them.
    pub shown: Range<usize>,
    pub target: Range<usize>,
    pub end: usize,
}

impl Link {
    /// The `[shown](target "title")`, `[[target]]` or `[[target|shown]]` that `text` starts with.
    /// The search stops at the next bracket, so trying every `[` takes linear time.
    pub fn opening(text: &str) -> Option<Self> {
        let inside = if text.starts_with("[[") { 2 } else { 1 };
        let close = inside + text.strip_prefix('[')?[inside - 1..].find(['[', ']'])?;
        match inside {
            _ if text[..close].ends_with('\\') => None,
            1 => Self::markdown(text, close),
            _ => Self::wiki(text, close),
        }
    }

    /// `[sic](or so she said)` is no link, since a target has spaces only inside `<` and `>`.
    fn markdown(text: &str, close: usize) -> Option<Self> {
        let rest = text[close..].strip_prefix("](")?;
        let length = rest.find([')', '[', ']', '\n'])?;
        let (inside, start) = (&rest[..length], close + 2);
        let (target, title) = match inside.strip_prefix('<').and_then(|t| t.split_once('>')) {
            Some((target, title)) => (start + 1..start + 1 + target.len(), title),
            None => {
                let (target, title) = inside.split_once(' ').unwrap_or((inside, ""));
                (start..start + target.len(), title)
            }
        };
        let is_title = title.trim().is_empty() || title.trim().starts_with(['"', '\'']);
        (is_title && rest[length..].starts_with(')')).then_some(Self {
            shown: 1..close,
            target,
            end: start + length + 1,
        })
    }

    fn wiki(text: &str, close: usize) -> Option<Self> {
        let inside = &text[2..close];
        let is_link = text[close..].starts_with("]]")
            && inside.contains(char::is_alphanumeric)
            && !inside.starts_with('^')
            && !inside.contains("\n\n");
        let bar = inside.find('|').map(|bar| 2 + bar);
        is_link.then_some(Self {
            shown: bar.map_or(2, |bar| bar + 1)..close,
            target: 2..bar.unwrap_or(close),
            end: close + 2,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_has_shown_words_and_a_target() {
        let parts = |text: &'static str| {
            Link::opening(text).map(|l| (&text[l.shown], &text[l.target], &text[l.end..]))
        };
        assert_eq!(parts("[a b](c.png)."), Some(("a b", "c.png", ".")));
        assert_eq!(parts("[](<c d.png> 'e')"), Some(("", "c d.png", "")));
        assert_eq!(
            parts("[[Ines|the clerk]]s"),
            Some(("the clerk", "Ines", "s"))
        );
        assert_eq!(parts("[[Pier Nine]]"), Some(("Pier Nine", "Pier Nine", "")));
        for text in ["[sic](or so she said)", "[[…]]", "[[^1]]", "[[a]", "[", "é"] {
            assert_eq!(parts(text), None, "{text}");
        }
    }
}
