//! Ways to spoil a good text, number or JSON value. Each also says what it did.

use serde_json::Value;

use super::pick;
use crate::testing::Dice;

/// Marks that mean something to one of our readers, and characters whose width or case is awkward.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n\n", "\r", "\t", " ", "    ", "\n# ", "\n## ", "\n### ", "#", "\n- ", "\n1. ", "\n> ",
    "\n---\n", "---\n", "\n===\n", "\n* * *\n", "\n```\n", "|", "\n| a | b |\n|---|---|\n",
    "<!--", "-->", "<!-- x -->", "%%", "%%%", "<!-- lock -->", "<!-- /lock -->", "<think>", "</material>",
    "*", "**", "_", "`", "\\", "[", "]", "](", "(", ")", "[^1]", "\n[^1]: ", "{", "}", "{{", "<", ">", "&",
    "&#x0;", "\"", "'", "“", "”", "’", "«", "—", "–", "--", "-", "…", "...", ".", "?!", ":", ": ", ",", "/", "../",
    "é", "İ", "ß", "ẞ", "ǅ", "ﬁ", "Ⱥ", "\u{212A}", "e\u{301}", "第", "十", "章", "。", "𝔘", "👩‍🚀", "²", "½", "٣",
    "\u{0}", "\u{1B}", "\u{C}", "\u{85}", "\u{A0}", "\u{AD}", "\u{200B}", "\u{2028}", "\u{202E}", "\u{3000}", "\u{FEFF}",
    "Chapter ", "\n\n# Chapter 1\n\n", "\n## Chapter 2: ", "\n\nPart ", "Prologue", "Contents", "IV", "Twenty-",
    "\n## Scene 1", "\n## Scene 9: ", "Scene ", "Act ", "\n## BLOCKER\n", "\n### B1 — ", "BLOCKER", "No ",
    " [resolved]", "TBD", "None", "Odile", "Mr. ", "not just ", "a tapestry of ", "let out a breath", "word",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "-1", "7", "10", "99", "255", "2001", "65536", "1000000", "0.5", "-0.0", "1e-320", "1e308",
    "2147483647", "4294967295", "4294967295", "18446744073709551615", "4294967296", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "99999999999999999999999",
];

/// Up to `most` pieces, run together.
pub fn noise(dice: &mut Dice, most: usize) -> String {
    let piece = |dice: &mut Dice| match dice.roll(12) {
        0 => *pick(dice, NUMBERS),
        _ => *pick(dice, PIECES),
    };
    (0..=dice.roll(most)).map(|_| piece(dice)).collect()
}

pub fn text(dice: &mut Dice, good: &str) -> (String, String) {
    let starts =
        |marks: &dyn Fn(char) -> bool| Vec::from_iter(good.match_indices(marks).map(|(at, _)| at));
    let mut ends = starts(&|c| matches!(c, '\n' | '"' | '<'));
    ends.extend([0, good.len()]);
    let at = match dice.roll(2) {
        0 => *pick(dice, &ends),
        _ => good.floor_char_boundary(dice.roll(good.len() + 1)),
    };
    let near = good.floor_char_boundary(at + dice.roll(200));
    let digits = starts(&|c| c.is_ascii_digit());
    let (span, new) = match dice.roll(12) {
        0 => (0..good.len(), String::new()),
        1 => (0..good.len(), noise(dice, 3)),
        2 => (at..good.len(), String::new()),
        3 => (at..near, noise(dice, 2)),
        4 => (at..at, good[at..near].repeat(1 + dice.roll(20))),
        5 => (at..at, noise(dice, 2).repeat(150)),
        6 => (0..0, noise(dice, 2)),
        7 | 8 if !digits.is_empty() => {
            let start = *pick(dice, &digits);
            let length = good[start..].bytes().take_while(u8::is_ascii_digit).count();
            (start..start + length, pick(dice, NUMBERS).to_string())
        }
        _ => (at..at, noise(dice, 4)),
    };
    let spoilt = [&good[..span.start], &new, &good[span.end..]].concat();
    (spoilt, format!("{span:?} of {} = {new:?}", good.len()))
}

/// Spoils one value if the text is JSON, and otherwise the text itself.
pub fn document(dice: &mut Dice, good: &str) -> (String, String) {
    match serde_json::from_str(good) {
        Ok(mut whole) if dice.roll(20) > 0 => {
            let what = json(dice, &mut whole);
            (whole.to_string(), what)
        }
        _ => text(dice, good),
    }
}

fn json(dice: &mut Dice, whole: &mut Value) -> String {
    let mut all = Vec::new();
    pointers(whole, String::new(), &mut all);
    let numbers = all
        .iter()
        .filter(|at| whole.pointer(at).is_some_and(Value::is_number));
    let numbers = Vec::from_iter(numbers.cloned());
    let among = if numbers.is_empty() || dice.roll(3) > 0 {
        &all
    } else {
        &numbers
    };
    let at = pick(dice, among).clone();
    let Some(mut value) = whole.pointer(&at).cloned() else {
        return at;
    };
    let what = spoil(dice, &mut value);
    // A model that errs in one entry of a list often errs alike in all.
    let form = |pointer: &str| pointer.replace(|c: char| c.is_ascii_digit(), "");
    let everywhere = dice.roll(4) == 0;
    for other in all {
        if (other == at || everywhere && form(&other) == form(&at))
            && let Some(place) = whole.pointer_mut(&other)
        {
            *place = value.clone();
        }
    }
    format!(
        "{at}{}: {what}",
        if everywhere { " and its like" } else { "" }
    )
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        pointers(field, format!("{at}/{key}"), all);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        pointers(item, format!("{at}/{index}"), all);
    }
    all.push(at);
}

fn spoil(dice: &mut Dice, value: &mut Value) -> String {
    match value {
        Value::String(good) => {
            let (spoilt, what) = text(dice, good);
            *good = spoilt;
            return what;
        }
        Value::Array(items) if !items.is_empty() => {
            match dice.roll(5) {
                0 => items.clear(),
                1 => items.reverse(),
                2 => drop(items.remove(dice.roll(items.len()))),
                3 => items.push(pick(dice, items).clone()),
                _ => items.extend(vec![items[0].clone(); 30]),
            }
            return format!("{} items", items.len());
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = pick(dice, &Vec::from_iter(fields.keys().cloned())).clone();
            fields.remove(&key);
            return format!("no {key}");
        }
        Value::Bool(truth) => *truth = !*truth,
        Value::Null if dice.roll(2) == 0 => *value = noise(dice, 3).into(),
        Value::Array(items) => items.push(noise(dice, 3).into()),
        _ => *value = pick(dice, NUMBERS).parse().unwrap(),
    }
    value.to_string()
}
