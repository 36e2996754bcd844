//! Finding a name in a text, telling it from a word that is spelt the same, and changing it.

use std::ops::Range;

use regex::{Captures, Regex};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{capitalised, heading, is_abbreviation, is_han_or_kana, is_southeast_asian};

/// Between two words of a name: spaces or one line end, and any emphasis marks.
const GAP: &str = r"[*_]{0,3}(?:[ \t\u{a0}]*\r?\n[ \t>]*|[ \t\u{a0}]+)[*_]{0,3}";
const CONTEXT_BYTES: usize = 120;
const APOSTROPHES: [char; 2] = ['\'', '’'];
const EMPHASIS: [char; 2] = ['*', '_'];
const OPENING_QUOTES: [char; 6] = ['"', '\'', '“', '‘', '«', '„'];

/// Names that are English words, whether or not a book uses them as such. These can be the
/// subject of a sentence as they stand: "Hope faded".
const SUBJECTS: &str = "amber april art ash august autumn chance charity dawn faith grace hazel \
    heather holly honor hope ivy jade joy june march may mercy miles patience sage sky storm \
    summer violet will winter";
/// These cannot, so "Rose laughed" is a person.
const OTHER_WORDS: &str = "bill bob brook chase cliff constant dean drew earl fern frank gene \
    grant guy hunter iris jack lark lily major mark max page pat pearl penny ray reed rich river \
    rob robin rose ruby sue wade wren";
const VERBS: &str = "is was has had did does could would came went took gave got made left felt \
    held kept lay spoke let and";
const ASK_QUESTIONS: &str = "will may";
const MONTHS: &str = "march april may june august";
const BEFORE_A_DATE: &str = "in of last next until till since early late mid every this by that";
const BEFORE_A_NOUN: &str = "the a an his her my our your their its thy no last own";
const AFTER_A_QUESTION: &str = "i you he she it we they ye there the a an this that these those \
    my your his her our their anyone anybody someone somebody nobody everyone no do be not";
/// What people do, and hope and roses do not.
const AFTER_A_PERSON: &str = "said says asked asks replied answered whispered shouted muttered \
    told nodded laughed smiled grinned frowned shrugged sighed looked glanced stared watched sat \
    stood walked ran knew thought wondered wanted heard saw put picked pulled shook";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Why a use may not be the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    #[strum(to_string = "it may be the ordinary word")]
    OrdinaryWord,
    #[strum(to_string = "the capital may only start the sentence")]
    SentenceStart,
    #[strum(to_string = "it may be the month")]
    Month,
    #[strum(to_string = "it is part of a longer name")]
    LongerName,
    #[strum(to_string = "it is only a part of the name")]
    PartOfName,
    #[strum(to_string = "it is a plural")]
    Plural,
    #[strum(to_string = "its capitals differ")]
    Capitals,
    #[strum(to_string = "it is outside the story")]
    OutsideTheStory,
}

/// One place where the name stands.
#[derive(Debug)]
pub struct Use {
    pub span: Range<usize>,
    pub replacement: String,
    pub doubt: Option<Doubt>,
}

pub struct NameChange {
    pub old: String,
    pub new: String,
    /// Whether the old name is also an ordinary word.
    pub is_word: bool,
    /// The other words of its bearer's full name.
    pub companions: Vec<String>,
    /// A doubt that holds for every use.
    pub doubt: Option<Doubt>,
    /// `None` for a name too long to search for.
    pattern: Option<Regex>,
}

/// The form in which names are compared.
fn folded(name: &str) -> String {
    name.nfc()
        .map(|c| if c == '’' { '\'' } else { c })
        .collect()
}

fn is_unspaced(c: char) -> bool {
    is_han_or_kana(c) || is_southeast_asian(c)
}

fn joins_a_word(c: char) -> bool {
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !joins_a_word(c)).unwrap_or(text.len())]
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(joins_a_word).len()..]
}

fn is_in_capitals(word: &str) -> bool {
    word.chars().count() > 1 && word.chars().all(char::is_uppercase)
}

fn plural_ending(name: &str) -> &'static str {
    match ["s", "x", "z", "sh", "ch"]
        .iter()
        .any(|it| name.ends_with(it))
    {
        true => "es",
        false => "s",
    }
}

/// The text just before and just after a span.
pub fn around<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let start = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let end = text.floor_char_boundary(span.end + CONTEXT_BYTES);
    (&text[start..span.start], &text[span.end..end])
}

/// The text with these uses changed. They are in order, and do not overlap.
pub fn replaced<'a>(text: &str, uses: impl IntoIterator<Item = &'a Use>) -> String {
    let (mut changed, mut at) = (String::with_capacity(text.len()), 0);
    for found in uses {
        changed.extend([&text[at..found.span.start], &found.replacement]);
        at = found.span.end;
    }
    changed + &text[at..]
}

impl NameChange {
    pub fn new(old: &str, new: &str) -> Self {
        let old = folded(old);
        let word = |word: &str| {
            let forms = [word.to_owned(), word.nfd().collect()];
            let forms = forms.map(|form| regex::escape(&form).replace('\'', "['’]"));
            format!("({})", forms.join("|"))
        };
        let words = Vec::from_iter(old.split_whitespace().map(word));
        let pattern = Regex::new(&format!("(?i){}", words.join(GAP))).ok();
        Self {
            is_word: lists(SUBJECTS, &old) || lists(OTHER_WORDS, &old),
            pattern: pattern.filter(|_| !words.is_empty()),
            new: new.to_owned(),
            companions: Vec::new(),
            doubt: None,
            old,
        }
    }

    /// The text with every use changed that is the name, or most likely is.
    pub fn apply(&self, text: &str) -> String {
        let is_likely = |found: &&Use| matches!(found.doubt, None | Some(Doubt::SentenceStart));
        replaced(text, self.uses(text).iter().filter(is_likely))
    }

    /// How often the name stands as a whole word in lower case.
    pub fn in_lower_case(&self, text: &str) -> usize {
        let lower = self.old.to_lowercase();
        let found =
            (self.pattern.iter().filter(|_| lower != self.old)).flat_map(|p| p.find_iter(text));
        let is_whole = |(before, after): (&str, &str)| {
            !before.ends_with(joins_a_word) && !after.starts_with(joins_a_word)
        };
        let lower_case = found.filter(|found| folded(found.as_str()) == lower);
        lower_case
            .filter(|found| is_whole(around(text, &found.range())))
            .count()
    }

    pub fn uses(&self, text: &str) -> Vec<Use> {
        let found = self.pattern.iter().flat_map(|p| p.captures_iter(text));
        found.filter_map(|found| self.judge(text, &found)).collect()
    }

    fn judge(&self, text: &str, found: &Captures) -> Option<Use> {
        let mut span = found.get(0)?.range();
        let words = Vec::from_iter(found.iter().skip(1).flatten());
        let (before, after) = around(text, &span);
        let is_spaced = !self.old.contains(is_unspaced);
        let ending = if is_spaced { first_word(after) } else { "" };
        let is_plural = ["s", plural_ending(&self.old)]
            .iter()
            .any(|it| ending.eq_ignore_ascii_case(it));
        let is_negative = (after.strip_prefix(APOSTROPHES))
            .is_some_and(|rest| first_word(rest).eq_ignore_ascii_case("t"));
        if (is_spaced && before.ends_with(joins_a_word))
            || !(ending.is_empty() || is_plural)
            || is_negative
            || is_in_an_address(before, after)
        {
            return None;
        }
        let written = Vec::from_iter(words.iter().map(|word| word.as_str())).join(" ");
        let (new, odd_capitals) = self.in_case_of(&folded(&written))?;
        let gaps = Vec::from_iter(
            words
                .windows(2)
                .map(|two| &text[two[0].end()..two[1].start()]),
        );
        let mut replacement = with_gaps(&new, &gaps);
        // "The Joneses" are "the Quills".
        if is_plural {
            span.end += ending.len();
            replacement += &match ending.contains('S') {
                true => plural_ending(&self.new).to_uppercase(),
                false => plural_ending(&self.new).to_owned(),
            };
        }
        // "James' hat" is "Tom's hat".
        if let Some(mark) = after.chars().next().filter(|c| APOSTROPHES.contains(c))
            && after[mark.len_utf8()..].starts_with([' ', '\n'])
            && self.old.ends_with('s')
            && !self.new.ends_with('s')
            && !before.ends_with(['\'', '‘'])
        {
            span.end += mark.len_utf8();
            replacement.extend([mark, 's']);
        }
        let doubt = (is_plural.then_some(Doubt::Plural))
            .or(odd_capitals)
            .or_else(|| {
                self.is_in_a_longer_name(before, after)
                    .then_some(Doubt::LongerName)
            })
            .or(self.doubt)
            .or_else(|| self.as_a_word(before, &written, after));
        Some(Use {
            span,
            replacement,
            doubt,
        })
    }

    /// The new name with the capitals of `written`; `None` if that is just the ordinary word.
    fn in_case_of(&self, written: &str) -> Option<(String, Option<Doubt>)> {
        let within_a_sentence = |name: &str| match name.strip_prefix("The ") {
            Some(rest) => format!("the {rest}"),
            None => name.to_owned(),
        };
        let cases: [&dyn Fn(&str) -> String; 4] = [
            &str::to_owned,
            &str::to_uppercase,
            &capitalised,
            &within_a_sentence,
        ];
        if let Some(case) = cases.iter().find(|case| case(&self.old) == written) {
            return Some((case(&self.new), None));
        }
        match written.contains(char::is_uppercase) {
            true => Some((self.new.clone(), Some(Doubt::Capitals))),
            false if self.is_word => None,
            false => Some((self.new.to_lowercase(), Some(Doubt::Capitals))),
        }
    }

    /// As in "Anne-Marie" and "O'Hara". One Han character may be part of any word.
    fn is_in_a_longer_name(&self, before: &str, after: &str) -> bool {
        let follows = (before.strip_suffix(['-', '\'', '’']).map(last_word))
            .filter(|word| !lists("l d qu", word) || before.ends_with('-'));
        let precedes = after.strip_prefix('-').map(first_word);
        (follows.into_iter().chain(precedes)).any(|word| word.starts_with(char::is_uppercase))
            || self.old.chars().count() == 1
    }

    /// Whether a capital letter here may be the ordinary word's.
    fn as_a_word(&self, before: &str, written: &str, after: &str) -> Option<Doubt> {
        if !self.is_word {
            return None;
        }
        let is_space = |c: char| c.is_whitespace() || EMPHASIS.contains(&c);
        let line = after.lines().next().unwrap_or_default();
        let title = heading(before.rsplit('\n').next().unwrap_or_default());
        let rest = after
            .split("\n\n")
            .next()
            .filter(|_| title.is_none())
            .unwrap_or(line);
        let next = first_word(rest.trim_start_matches(is_space));
        let previous = last_word(before.trim_end_matches([' ', '*', '_']));
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        if self
            .companions
            .iter()
            .any(|word| word.eq_ignore_ascii_case(next))
            || (lists(AFTER_A_PERSON, next) && !lists(BEFORE_A_NOUN, previous))
        {
            return None;
        }
        if lists(MONTHS, written)
            && (lists(BEFORE_A_DATE, previous) || is_number(previous) || is_number(next))
        {
            return Some(Doubt::Month);
        }
        let is_shouted = [previous, next].into_iter().any(is_in_capitals) || previous == "I";
        if (is_in_capitals(written) && is_shouted)
            || (lists(BEFORE_A_NOUN, previous) && !previous.eq_ignore_ascii_case("her"))
        {
            return Some(Doubt::OrdinaryWord);
        }
        if next.is_empty() || !starts_a_sentence(before) {
            return None;
        }
        if !lists(ASK_QUESTIONS, written) {
            let acts = lists(OTHER_WORDS, written) && (lists(VERBS, next) || next.ends_with("ed"));
            return (!acts).then_some(Doubt::SentenceStart);
        }
        let ends_in = after.chars().find(|c| ".!?".contains(*c));
        let may_ask = lists(AFTER_A_QUESTION, next) || ends_in == Some('?');
        (may_ask || next.starts_with(char::is_uppercase)).then_some(Doubt::OrdinaryWord)
    }
}

fn starts_a_sentence(before: &str) -> bool {
    let ended = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let between = &before[ended.len()..];
    let is_title = between.starts_with('.') && is_abbreviation(last_word(ended));
    ended.is_empty()
        || before.trim_end_matches(EMPHASIS).ends_with(OPENING_QUOTES)
        || between.contains("\n\n")
        || (between.contains(['.', '!', '?', '…', ':']) && !is_title)
}

/// A link's target, a web address or a file's name.
fn is_in_an_address(before: &str, after: &str) -> bool {
    let word = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let in_link = (before.rsplit_once("](")).is_some_and(|(_, rest)| !rest.contains([')', '\n']));
    let token = after
        .split(|c: char| !(joins_a_word(c) || "-_.".contains(c)))
        .next();
    let ending = token.and_then(|token| token.trim_end_matches('.').rsplit_once('.'));
    let is_file = ending.is_some_and(|(_, ending)| lists("md txt json png jpg jpeg gif", ending));
    in_link || is_file || word.contains("://")
}

/// The name with the line ends and emphasis marks that stood between the old one's words.
fn with_gaps(name: &str, gaps: &[&str]) -> String {
    let mut gaps = gaps.iter();
    let mut joined = String::new();
    for word in name.split(' ') {
        if !joined.is_empty() {
            joined += gaps.next().unwrap_or(&" ");
        }
        joined += word;
    }
    for gap in gaps {
        let closing = &gap[..gap.len() - gap.trim_start_matches(EMPHASIS).len()];
        let opening = &gap[gap.trim_end_matches(EMPHASIS).len()..];
        if closing != opening {
            joined = format!("{opening}{joined}{closing}");
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sure(old: &str, new: &str, text: &str) -> String {
        let uses = NameChange::new(old, new).uses(text);
        replaced(text, uses.iter().filter(|found| found.doubt.is_none()))
    }

    #[test]
    fn a_name_is_changed_in_each_of_its_forms() {
        for (old, new, text, expected) in [
            (
                "Mara",
                "Nell",
                "Mara's, Mara’s, MARA! _Mara_",
                "Nell's, Nell’s, NELL! _Nell_",
            ),
            (
                "Mara",
                "Nell",
                "Tamara's Marathon, Mara-like",
                "Tamara's Marathon, Nell-like",
            ),
            (
                "Mara",
                "Nell",
                "[Mara](Mara.md) Mara.md",
                "[Nell](Mara.md) Mara.md",
            ),
            ("Mara Quill", "Nell Ash", "> Mara\n> Quill", "> Nell\n> Ash"),
            (
                "Mara Quill",
                "Nell",
                "Mara\n\nQuill, Mara *Quill*",
                "Mara\n\nQuill, *Nell*",
            ),
            ("Mara Quill", "Nell Ash", "*Mara* Quill", "*Nell* Ash"),
            ("Zoë", "Åsa", "Zoe\u{308}, ZOË, Zoe", "Åsa, ÅSA, Zoe"),
            ("Zoe", "Åsa", "Zoe\u{308}, d’Zoe", "Zoe\u{308}, d’Åsa"),
            ("O'Hara", "Dunne", "O’Hara’s", "Dunne’s"),
            (
                "James",
                "Tom",
                "James’ hat, ‘James’ too",
                "Tom’s hat, ‘Tom’ too",
            ),
            ("Don", "Tom", "Don't, Don.", "Don't, Tom."),
            ("The Mill", "The Forge", "at the Mill", "at the Forge"),
            ("秋生", "春生", "林秋生回家了。", "林春生回家了。"),
            (
                "Will",
                "Tom",
                "Will took it. I will, Will.",
                "Tom took it. I will, Tom.",
            ),
            (
                "Rose",
                "Ivy",
                "Rose was so. Mrs. Rose rose.",
                "Ivy was so. Mrs. Ivy rose.",
            ),
        ] {
            assert_eq!(sure(old, new, text), expected);
        }
    }

    #[test]
    fn a_plural_is_found_and_formed_as_each_name_needs() {
        for (old, new, text, changed) in [
            ("Jones", "Quill", "the Joneses’ dog", "the Quills’ dog"),
            ("Quill", "Marsh", "Quills, QUILLS", "Marshes, MARSHES"),
            ("Jam", "Quill", "James", "James"),
        ] {
            let uses = NameChange::new(old, new).uses(text);
            assert_eq!(replaced(text, &uses), changed);
        }
    }

    #[test]
    fn a_use_that_may_not_be_the_name_is_doubted() {
        for (old, text, doubt) in [
            ("Will", "She said, “Will you come?”", Doubt::OrdinaryWord),
            ("Will", "Will Mara come?", Doubt::OrdinaryWord),
            ("Will", "I WILL NOT", Doubt::OrdinaryWord),
            ("Will", "# The Last Will", Doubt::OrdinaryWord),
            ("Hope", "It ended. Hope was all.", Doubt::SentenceStart),
            ("May", "late in May, once", Doubt::Month),
            ("Anne", "Anne-Marie", Doubt::LongerName),
            ("Hara", "O'Hara", Doubt::LongerName),
            ("Quill", "the Quills", Doubt::Plural),
            ("Mara", "love u mara", Doubt::Capitals),
        ] {
            let uses = NameChange::new(old, "X").uses(text);
            assert_eq!(
                Vec::from_iter(uses.iter().map(|u| u.doubt)),
                [Some(doubt)],
                "{text}"
            );
        }
    }
}
