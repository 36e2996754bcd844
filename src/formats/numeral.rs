//! Chapter numbers as authors write them: 12, XII, Twelve, the Twelfth, 十二.

/// Larger numbers at the head of a chapter are years.
const LARGEST: u32 = 999;
/// After the word "Chapter", no number is a year.
const LARGEST_NAMED: u32 = 9999;
const WIDEST_PADDING: usize = 8;
#[rustfmt::skip]
const CARDINALS: &[&str] = &[
    "Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven",
    "Eight", "Nine", "Ten", "Eleven", "Twelve", "Thirteen", "Fourteen", "Fifteen",
    "Sixteen", "Seventeen", "Eighteen", "Nineteen", "Twenty", "Thirty", "Forty", "Fifty",
    "Sixty", "Seventy", "Eighty", "Ninety", "Hundred",
];
#[rustfmt::skip]
const ORDINALS: &[&str] = &[
    "Zeroth", "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh",
    "Eighth", "Ninth", "Tenth", "Eleventh", "Twelfth", "Thirteenth", "Fourteenth", "Fifteenth",
    "Sixteenth", "Seventeenth", "Eighteenth", "Nineteenth", "Twentieth", "Thirtieth", "Fortieth", "Fiftieth",
    "Sixtieth", "Seventieth", "Eightieth", "Ninetieth", "Hundredth",
];
const HAN_DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
const HAN_UNITS: [(char, u32); 3] = [('千', 1000), ('百', 100), ('十', 10)];
const ROMAN: [(&str, u32); 9] = [
    ("C", 100),
    ("XC", 90),
    ("L", 50),
    ("XL", 40),
    ("X", 10),
    ("IX", 9),
    ("V", 5),
    ("IV", 4),
    ("I", 1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeral {
    pub value: u32,
    script: Script,
    case: Case,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Script {
    Digits { padded_to: usize },
    Roman,
    Cardinal,
    Ordinal { article: bool },
    Han,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Case {
    Upper,
    Lower,
    Title,
}

impl Numeral {
    /// The number that `text` starts with, and its length in bytes.
    pub fn read(text: &str) -> Option<(Self, usize)> {
        Self::read_up_to(text, LARGEST)
    }

    /// The same, where a word has already said that it is a chapter's number.
    pub fn read_named(text: &str) -> Option<(Self, usize)> {
        Self::read_up_to(text, LARGEST_NAMED)
    }

    fn read_up_to(text: &str, largest: u32) -> Option<(Self, usize)> {
        let word = first_word(text);
        let (value, script, length) = if word.starts_with(|c: char| c.is_ascii_digit()) {
            let padded_to = if word.starts_with('0') {
                word.len().min(WIDEST_PADDING)
            } else {
                0
            };
            let value = word.parse().ok().filter(|value| *value <= largest)?;
            (value, Script::Digits { padded_to }, word.len())
        } else if let Some(value) = from_roman(word) {
            (value, Script::Roman, word.len())
        } else if let Some(value) = from_han(word) {
            (value, Script::Han, word.len())
        } else {
            from_words(text)?
        };
        let written = &text[..length];
        let case = match (
            written.contains(char::is_uppercase),
            written.contains(char::is_lowercase),
        ) {
            (true, false) => Case::Upper,
            (false, _) => Case::Lower,
            (true, true) => Case::Title,
        };
        Some((
            Self {
                value,
                script,
                case,
            },
            length,
        ))
    }

    /// Another number in this one's script and case.
    pub fn write(self, value: u32) -> String {
        let text = match self.script {
            Script::Digits { padded_to } => format!("{value:0padded_to$}"),
            _ if value == 0 || value > LARGEST => value.to_string(),
            Script::Roman => to_roman(value),
            Script::Cardinal => to_words(value, CARDINALS),
            Script::Ordinal { article: false } => to_words(value, ORDINALS),
            Script::Ordinal { article: true } => format!("the {}", to_words(value, ORDINALS)),
            Script::Han => to_han(value),
        };
        match self.case {
            Case::Upper => text.to_uppercase(),
            Case::Lower => text.to_lowercase(),
            Case::Title => text,
        }
    }
}

fn first_word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    &text[..end.unwrap_or(text.len())]
}

fn to_roman(mut value: u32) -> String {
    let mut text = String::new();
    for (letters, worth) in ROMAN {
        text.push_str(&letters.repeat((value / worth) as usize));
        value %= worth;
    }
    text
}

fn from_roman(word: &str) -> Option<u32> {
    let upper = word.to_ascii_uppercase();
    let one_case = upper == word || word.to_ascii_lowercase() == word;
    let (mut rest, mut value) = (upper.get(..upper.len().min(12))?, 0);
    for (letters, worth) in ROMAN {
        while let Some(shorter) = rest.strip_prefix(letters) {
            (rest, value) = (shorter, value + worth);
        }
    }
    (one_case && value > 0 && to_roman(value) == upper).then_some(value)
}

/// The words of a list, each with what it is worth.
fn vocabulary(list: &'static [&'static str]) -> impl Iterator<Item = (&'static str, u32)> {
    list.iter()
        .copied()
        .zip((0..20).chain((20..=100).step_by(10)))
}

fn from_words(text: &str) -> Option<(u32, Script, usize)> {
    let article = text
        .get(..4)
        .is_some_and(|t| t.eq_ignore_ascii_case("the "));
    let (mut at, mut value, mut read) = (if article { 4 } else { 0 }, 0, None);
    // The next word must be worth less than this: "Twenty-One" is a number, "Two One" is not.
    let mut room = 101;
    loop {
        let word = first_word(&text[at..]);
        let worth_in = |list| vocabulary(list).find(|(known, _)| known.eq_ignore_ascii_case(word));
        let ordinal = worth_in(ORDINALS);
        match worth_in(CARDINALS).or(ordinal) {
            Some((_, 100)) if value < 10 => (value, room) = (value.max(1) * 100, 100),
            Some((_, worth)) if worth < room => {
                value += worth;
                room = if worth >= 20 { 10 } else { 0 };
            }
            None if room == 100 && word.eq_ignore_ascii_case("and") => {}
            _ => break,
        }
        at += word.len();
        if ordinal.is_some() {
            return Some((value, Script::Ordinal { article }, at));
        } else if !word.eq_ignore_ascii_case("and") {
            read = Some((value, Script::Cardinal, at));
        }
        if !text[at..].starts_with([' ', '-']) {
            break;
        }
        at += 1;
    }
    read.filter(|_| !article)
}

/// `value` in words, of which the last is taken from `last`.
fn to_words(value: u32, last: &'static [&'static str]) -> String {
    let word = |list, worth| vocabulary(list).find(|w| w.1 == worth).map_or("", |w| w.0);
    match (value / 100, value % 100) {
        (0, rest) if rest < 20 || rest % 10 == 0 => word(last, rest).to_owned(),
        (0, rest) => format!(
            "{}-{}",
            word(CARDINALS, rest / 10 * 10),
            word(last, rest % 10)
        ),
        (hundreds, 0) => format!("{} {}", word(CARDINALS, hundreds), word(last, 100)),
        (hundreds, rest) => format!(
            "{} Hundred {}",
            word(CARDINALS, hundreds),
            to_words(rest, last)
        ),
    }
}

fn from_han(word: &str) -> Option<u32> {
    let (mut total, mut digits) = (0, 0);
    for c in word.chars().take(6) {
        let c = match c {
            '〇' => '零',
            '两' => '二',
            _ => c,
        };
        match HAN_UNITS.iter().find(|(unit, _)| *unit == c) {
            Some((_, worth)) => (total, digits) = (total + digits.max(1) * worth, 0),
            None => digits = digits * 10 + HAN_DIGITS.iter().position(|d| *d == c)? as u32,
        }
    }
    (!word.is_empty()).then_some(total + digits)
}

fn to_han(value: u32) -> String {
    let digit = |n: u32| HAN_DIGITS[(n % 10) as usize];
    let (hundreds, tens, ones) = (value / 100, value / 10 % 10, value % 10);
    let mut text = String::new();
    if hundreds > 0 {
        text.extend([digit(hundreds), '百']);
    }
    match tens {
        0 if hundreds > 0 && ones > 0 => text.push('零'),
        0 => {}
        1 if hundreds == 0 => text.push('十'),
        _ => text.extend([digit(tens), '十']),
    }
    text.extend((ones > 0).then(|| digit(ones)));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_reads_what_it_writes() {
        for sample in [
            "7",
            "07",
            "VII",
            "vii",
            "Seven",
            "SEVEN",
            "the Seventh",
            "七",
        ] {
            let (numeral, _) = Numeral::read(sample).unwrap();
            assert_eq!(numeral.write(7), sample);
            for value in 1..400 {
                let text = numeral.write(value);
                let (read, length) = Numeral::read(&text).unwrap();
                assert_eq!((read.value, length), (value, text.len()), "{text}");
            }
        }
    }
}
