//! Turns typewriter punctuation into a printer's: curly quotes, dashes, ellipses and French spaces.

mod single_quotes;

use super::inline::{Inline, Style};
use super::language;
use crate::text::one_line;

const NO_BREAK_SPACE: char = '\u{A0}';
const NARROW_NO_BREAK_SPACE: char = '\u{202F}';

/// How a language sets its quotations.
#[derive(Clone, Copy)]
pub struct QuoteMarks {
    double: [char; 2],
    single: [char; 2],
    /// Whether guillemets and tall punctuation stand off from their words, as in French.
    spaced: bool,
    /// Whether the author's own punctuation is left as it is.
    as_typed: bool,
}

/// Whether the next paragraph opens with a single quote, as when a speech goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    OpensQuote,
    Other,
}

/// A paragraph's characters, across changes of style, and the index of the inline of each.
type Letters = Vec<(char, usize)>;

impl QuoteMarks {
    pub fn of(tag: &str) -> Self {
        let primary = language::primary(tag);
        let (double, single) = match primary.as_str() {
            "de" | "cs" | "sk" => (['„', '“'], ['‚', '‘']),
            "pl" | "hu" | "ro" => (['„', '”'], ['‚', '’']),
            "fr" | "es" | "it" | "ru" | "uk" | "el" | "no" | "nb" => (['«', '»'], ['‘', '’']),
            "sv" | "fi" => (['”', '”'], ['’', '’']),
            _ => (['“', '”'], ['‘', '’']),
        };
        Self {
            double,
            single,
            spaced: primary == "fr",
            as_typed: false,
        }
    }

    pub fn as_typed(self) -> Self {
        Self {
            as_typed: true,
            ..self
        }
    }
}

impl Next {
    pub fn of(paragraph: &str) -> Self {
        let marks = |c: char| c.is_whitespace() || "*_>".contains(c);
        match paragraph.trim_start_matches(marks).starts_with(['\'', '‘']) {
            true => Self::OpensQuote,
            false => Self::Other,
        }
    }
}

/// Text that is not Markdown, on one line and with a printer's punctuation.
pub fn typeset(text: &str, quotes: QuoteMarks) -> String {
    let visible = text.replace(|c: char| c.is_control(), " ");
    let mut inlines = [Inline::Text(one_line(&visible), Style::default())];
    set(&mut inlines, quotes, Next::Other);
    match inlines {
        [Inline::Text(text, _)] => text,
        _ => String::new(),
    }
}

/// Sets one paragraph.
pub fn set(inlines: &mut [Inline], quotes: QuoteMarks, next: Next) {
    if quotes.as_typed {
        return;
    }
    let mut letters = Letters::new();
    for (index, inline) in inlines.iter_mut().enumerate() {
        match inline {
            Inline::Text(text, _) => {
                let typed = std::mem::take(text).replace("---", "—");
                let typed = typed.replace("--", "—").replace("...", "…");
                letters.extend(typed.chars().map(|c| (c, index)));
            }
            Inline::LineBreak => letters.push(('\n', index)),
            Inline::Footnote(_) => {}
        }
    }
    let mut chars = Vec::from_iter(letters.iter().map(|(c, _)| *c));
    curl_double_quotes(&mut chars, quotes.double);
    single_quotes::curl(&mut chars, quotes, next);
    for (letter, c) in letters.iter_mut().zip(chars) {
        letter.0 = c;
    }
    if quotes.spaced {
        letters = with_french_spaces(letters);
    }
    for (c, index) in letters {
        if let Inline::Text(text, _) = &mut inlines[index] {
            text.push(c);
        }
    }
}

fn curl_double_quotes(chars: &mut [char], [open, close]: [char; 2]) {
    let mut inside = false;
    for at in 0..chars.len() {
        if chars[at] != '"' {
            continue;
        }
        // A single quote just before it is open if it begins a word itself.
        let mut before = chars[at.saturating_sub(3)..at].iter().rev();
        let before = before
            .find(|c| !"'‘‚".contains(**c))
            .copied()
            .unwrap_or(' ');
        let after_space = before.is_whitespace() || "([{".contains(before);
        inside = match chars.get(at + 1) {
            None => false,
            Some(after) if after.is_whitespace() => after_space && !inside,
            // French leaves a space inside its quotes.
            Some(',' | ';' | '.') if inside => false,
            Some(_) => after_space || ("—–:".contains(before) && !inside),
        };
        chars[at] = if inside { open } else { close };
    }
}

/// Puts a no-break space inside each guillemet, and makes one of any space before `:`, `;`, `!`
/// or `?`, so that no line starts or ends with a stranded mark.
fn with_french_spaces(letters: Letters) -> Letters {
    let mut spaced = Letters::with_capacity(letters.len());
    for (c, index) in letters {
        match (spaced.last_mut(), c) {
            (None | Some(('\n', _)), _) | (_, '\n') => {}
            (Some(('«', _)), ' ') => {
                spaced.push((NO_BREAK_SPACE, index));
                continue;
            }
            (Some((space @ ' ', _)), '»' | ':') => *space = NO_BREAK_SPACE,
            (Some((space @ ' ', _)), ';' | '!' | '?') => *space = NARROW_NO_BREAK_SPACE,
            (Some(&mut ('«', opener)), _) if !c.is_whitespace() => {
                spaced.push((NO_BREAK_SPACE, opener));
            }
            (Some((before, _)), '»') if !before.is_whitespace() => {
                spaced.push((NO_BREAK_SPACE, index));
            }
            _ => {}
        }
        spaced.push((c, index));
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::inline;

    fn printed(source: &str, language: &str) -> String {
        let mut inlines = inline::parse(source);
        set(&mut inlines, QuoteMarks::of(language), Next::Other);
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

    #[test]
    fn a_single_quote_opens_only_what_is_closed() {
        for expected in [
            "“I can’t ’ear you, ’Arry,” she said. He said, ‘Round the back.’",
            "‘I can’t ’ear you, ’Arry,’ she said, ‘and ’ow should I?’",
            "‘I was goin’ to ’is ’ouse,’ he said.",
            "’Arry was goin’ ’ome.",
            "’Arry took the boys’ coats.",
            "Say ‘jug’ and ‘lid,’ she ’ad told the two old potters’ wives.",
            "‘I think’—he coughed—‘it is late.’",
            "‘ “Go,” he said, “now.” ’",
            "’Arry said, ‘Go on.’",
            "’e called it ‘fine’, and the ‘old ways’ too.",
            "“’Ere, rock ’n’ roll, ’e said ‘go’.”",
            "‘’Ere, ’ave one,’ he said.",
            "‘He said “go ’ome”, didn’t he?’",
            "‘But I—’ He stopped—‘No.’",
        ] {
            let typed = expected.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
            assert_eq!(printed(&typed, "en-GB"), expected);
        }
        assert_eq!(
            printed("'Geht's?' fragte er.", "de"),
            "‚Geht’s?‘ fragte er."
        );
    }

    #[test]
    fn a_speech_may_run_on_into_the_next_paragraph() {
        let mut inlines = inline::parse("He said, 'We went 'ome.");
        set(
            &mut inlines,
            QuoteMarks::of("en"),
            Next::of("\n\n'Then we slept.'"),
        );
        assert_eq!(inline::plain(&inlines), "He said, ‘We went ’ome.");
    }

    #[test]
    fn french_marks_keep_to_their_words() {
        let shown = |text, tag| {
            typeset(text, QuoteMarks::of(tag))
                .replace('\u{A0}', "_")
                .replace('\u{202F}', "^")
        };
        for typed in [
            "\"Viens !\", dit-il : à 3:10",
            "« Viens ! », dit-il : à 3:10",
            "\" Viens ! \", dit-il : à 3:10",
        ] {
            assert_eq!(shown(typed, "fr-FR"), "«_Viens^!_», dit-il_: à 3:10");
        }
        assert_eq!(shown("\"Ven\"", "es"), "«Ven»");
    }
}
