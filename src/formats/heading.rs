//! The parts of a heading: "Chapter Twelve: The Ford" is a designation, a number and a title.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::matter_names::MatterKind;
use super::numeral::Numeral;
use super::{inline, prose};
use crate::text::{self, BlockKind};

#[rustfmt::skip]
const CHAPTER_WORDS: &[&str] = &[
    "chapter", "chap", "ch", "chapitre", "kapitel", "capítulo", "capitulo",
    "capitolo", "hoofdstuk", "rozdział", "глава",
];
#[rustfmt::skip]
const PART_WORDS: &[&str] = &[
    "part", "book", "volume", "act", "partie", "livre", "teil",
    "buch", "parte", "libro", "deel", "часть",
];
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "prologue", "prolog", "prólogo", "prologo", "prelude", "interlude", "intermission",
    "entr’acte", "epilogue", "epilog", "épilogue", "epílogo", "epilogo", "coda",
    "пролог", "эпилог", "序章", "楔子", "尾声", "終章",
];
#[rustfmt::skip]
const CONTENTS: &[&str] = &[
    "contents", "table of contents", "title page", "table des matières", "sommaire",
    "inhalt", "inhaltsverzeichnis", "índice", "содержание", "оглавление", "目录", "目次",
];
const LONGEST_TYPED: usize = 120;
const SEPARATORS: [char; 10] = [':', '.', '-', '–', '—', ')', '|', '·', '：', '、'];

static HAN_DESIGNATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^第 ?([0-9〇零一二三四五六七八九十百千两]{1,8}) ?([章回話话部卷])")
        .expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// "Chapter 12".
    Chapter,
    /// "12", "XII" or "Twelve", with no word before it.
    Number,
    Part,
    /// A chapter outside the numbering, such as a prologue.
    Label,
    /// Front or back matter, such as acknowledgements.
    Matter,
    Contents,
    /// Nothing but a title.
    Title,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub form: Form,
    /// What comes before the title, as written: "Chapter Twelve", "XII", "Prologue".
    pub designation: String,
    /// The number, and where the designation has it.
    pub number: Option<(Numeral, Range<usize>)>,
    pub title: String,
    /// Whether the title follows its designation with no mark between, as a sentence might.
    pub runs_on: bool,
}

impl Heading {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let first = text.split(|c: char| !c.is_alphabetic() && c != '’').next();
        let first = first.unwrap_or_default();
        let lower = first.to_lowercase();
        let listed = |list: &[&str]| list.contains(&lower.as_str());
        let after_first = text[first.len()..].trim_start_matches([' ', '.', '_', '-', '\u{A0}']);
        let number_at = |at: usize| Numeral::read(&text[at..]).map(|(n, len)| (n, at..at + len));
        let second_at = text.len() - after_first.len();
        let second = || number_at(second_at);
        let named =
            || Numeral::read_named(after_first).map(|(n, len)| (n, second_at..second_at + len));
        let whole = text
            .trim_end_matches(SEPARATORS)
            .to_lowercase()
            .replace('’', "'");

        let (form, number) = if let Some((form, number)) = han_designation(text) {
            let end = number.1.end + text[number.1.end..].find(|c| c != ' ').unwrap_or(0);
            let end = text.ceil_char_boundary(end + 1);
            return Self::cut(text, form, Some(number), end);
        } else if listed(CHAPTER_WORDS) && named().is_some() {
            (Form::Chapter, named())
        } else if listed(PART_WORDS) && second().is_some() {
            (Form::Part, second())
        } else if listed(LABELS) {
            (Form::Label, second())
        } else if CONTENTS.contains(&whole.as_str()) {
            return Self::cut(text, Form::Contents, None, 0);
        } else if MatterKind::of(text).is_some() {
            return Self::cut(text, Form::Matter, None, 0);
        } else {
            (Form::Number, number_at(0))
        };
        let end = match (&number, form) {
            (Some((_, span)), _) => span.end,
            (None, Form::Label) => first.len(),
            (None, _) => return Self::cut(text, Form::Title, None, 0),
        };
        let heading = Self::cut(text, form, number, end);
        // "I Am Born", "Twelve Geese", "3:10 to Town" and "Prelude to a Storm" are titles.
        let rest = &text[end..];
        let joined = rest.starts_with(SEPARATORS)
            && !rest.starts_with(['—', '–', '：', '、'])
            && rest.chars().nth(1).is_some_and(char::is_alphanumeric);
        match form {
            Form::Number | Form::Label if heading.runs_on || joined => {
                Self::cut(text, Form::Title, None, 0)
            }
            _ => heading,
        }
    }

    /// The heading that an ordinary paragraph is, unless it reads as a sentence or is only a title.
    pub fn typed(line: &str) -> Option<Self> {
        let heading = (line.len() <= LONGEST_TYPED).then(|| Self::parse(line))?;
        let small_words = heading
            .title
            .split(' ')
            .filter(|w| w.starts_with(char::is_lowercase));
        let sentence = match heading.form {
            Form::Title => return None,
            Form::Matter | Form::Contents => {
                ends_sentence(line) && line.contains(char::is_lowercase)
            }
            // "One." is someone counting.
            Form::Number if heading.title.is_empty() => {
                line.ends_with('.') && line.contains(char::is_lowercase)
            }
            _ => {
                (heading.runs_on
                    && !heading
                        .title
                        .starts_with(|c: char| c.is_uppercase() || "“\"".contains(c))
                    && !line.starts_with('第'))
                    || (line.ends_with(['.', ',', '。'])
                        && small_words.count() * 2 > heading.title.split(' ').count())
            }
        };
        (!sentence).then_some(heading)
    }

    fn cut(text: &str, form: Form, number: Option<(Numeral, Range<usize>)>, end: usize) -> Self {
        let (designation, rest) = text.split_at(end);
        let rest = rest.trim_start();
        let title = match rest.strip_prefix("--").or(rest.strip_prefix(SEPARATORS)) {
            Some(title) if end > 0 && !rest.starts_with("...") => title.trim_start(),
            _ => rest,
        };
        Self {
            form,
            designation: designation.to_owned(),
            number,
            title: title.to_owned(),
            runs_on: end > 0 && !title.is_empty() && title.len() == rest.len(),
        }
    }

    pub fn value(&self) -> Option<u32> {
        self.number.as_ref().map(|(numeral, _)| numeral.value)
    }

    /// The number of a chapter that is in the book's numbering.
    pub fn chapter_number(&self) -> Option<u32> {
        (self.value()).filter(|_| matches!(self.form, Form::Chapter | Form::Number))
    }

    /// The designation with another number, written in the same way.
    pub fn designation_for(&self, value: u32) -> String {
        let mut designation = self.designation.clone();
        if let Some((numeral, span)) = self.number.as_ref().filter(|(n, _)| n.value != value) {
            designation.replace_range(span.clone(), &numeral.write(value));
        }
        designation
    }
}

fn han_designation(text: &str) -> Option<(Form, (Numeral, Range<usize>))> {
    let found = text
        .starts_with('第')
        .then(|| HAN_DESIGNATION.captures(text))??;
    let digits = found.get(1)?;
    let form = match &found[2] {
        "部" | "卷" => Form::Part,
        _ => Form::Chapter,
    };
    Some((
        form,
        (Numeral::read_named(digits.as_str())?.0, digits.range()),
    ))
}

/// Whether a word in lower case means "chapter".
pub fn is_chapter_word(word: &str) -> bool {
    CHAPTER_WORDS.contains(&word)
}

/// Where a text's opening heading is, and what it says.
pub fn opening(source: &str) -> Option<(Range<usize>, Heading)> {
    let first = text::blocks(source).into_iter().next()?;
    let words = || prose::heading(&text::without_notes(&source[first.span.clone()]));
    matches!(first.kind, BlockKind::Heading(_))
        .then(|| (first.span.clone(), Heading::parse(&inline::plain(&words()))))
}

/// Whether a line ends as a sentence does, closing quotes and emphasis aside.
pub fn ends_sentence(line: &str) -> bool {
    let line = line
        .trim_end()
        .trim_end_matches(['*', '_', ')', '"', '\'', '”', '’', '»', '」', '』']);
    line.ends_with(['.', '!', '?', '…', '—', '。', '！', '？'])
}

/// A designation and a title as one line. Either may be empty.
pub fn join(designation: &str, title: &str) -> String {
    match (designation, title) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{designation}: {title}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_are_taken_apart() {
        for (text, form, value, title) in [
            ("Chapter 12", Form::Chapter, Some(12), ""),
            ("Chapter 1000", Form::Chapter, Some(1000), ""),
            ("CHAPTER TWENTY-ONE — Salt", Form::Chapter, Some(21), "Salt"),
            (
                "Chapter Two One More Mile",
                Form::Chapter,
                Some(2),
                "One More Mile",
            ),
            ("Chapter the Third.", Form::Chapter, Some(3), ""),
            ("chapter_07", Form::Chapter, Some(7), ""),
            ("Kapitel 4: Eis", Form::Chapter, Some(4), "Eis"),
            ("第二十三章 潮水", Form::Chapter, Some(23), "潮水"),
            ("XIV. The Ford", Form::Number, Some(14), "The Ford"),
            ("One Hundred and Two", Form::Number, Some(102), ""),
            ("Book II: Winter", Form::Part, Some(2), "Winter"),
            ("Prologue: Ash", Form::Label, None, "Ash"),
            ("Author’s Note", Form::Matter, None, "Author’s Note"),
        ] {
            let heading = Heading::parse(text);
            let found = (heading.form, heading.value(), heading.title.as_str());
            assert_eq!(found, (form, value, title), "{text}");
        }
    }

    #[test]
    fn a_title_that_starts_like_a_number_is_a_title() {
        for text in [
            "I Am Born",
            "Twelve Geese",
            "3:10 to Town",
            "One-Eyed Jack",
            "1984",
            "Mix",
            "Prelude to a Storm",
            "Part of Me",
            "Chapter and Verse",
        ] {
            let heading = Heading::parse(text);
            assert_eq!((heading.form, heading.title.as_str()), (Form::Title, text));
        }
    }

    #[test]
    fn a_new_number_is_written_like_the_old() {
        for (text, value, expected) in [
            ("Chapter 09: A", 3, "Chapter 03"),
            ("CHAPTER NINE", 42, "CHAPTER FORTY-TWO"),
            ("Chapter Nine", 121, "Chapter One Hundred Twenty-One"),
            ("Chapter the Ninth", 22, "Chapter the Twenty-Second"),
            ("IX: A", 14, "XIV"),
            ("第九章", 12, "第十二章"),
        ] {
            assert_eq!(Heading::parse(text).designation_for(value), expected);
        }
    }
}
