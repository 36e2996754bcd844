//! The measured checks of a profile. They can block a piece, and can never approve one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use super::profile::{Check, QaProfile, Rule, Unit};
use super::sections::{is_sung, is_tag, section};
use crate::text;

/// One row of the evidence block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    pub check: String,
    pub says: String,
    pub expected: String,
    pub actual: String,
    pub pass: bool,
    /// A flag informs the skeptics and decides nothing.
    pub flag: bool,
    /// How far the value lies outside what is expected, in the check's own unit.
    pub gap: usize,
    /// The first offending words, where there are any.
    pub quote: Option<String>,
}

impl Measurement {
    pub fn blocks(&self) -> bool {
        !self.pass && !self.flag
    }

    pub fn outcome(&self) -> &'static str {
        match (self.pass, self.flag) {
            (true, _) => "pass",
            (false, true) => "FLAG",
            (false, false) => "FAIL",
        }
    }
}

pub fn measure(profile: &QaProfile, whole: &str) -> Vec<Measurement> {
    let fields = profile.sections();
    let row = |check: &Check| {
        let field = match &check.section {
            Some(name) => section(whole, name, &fields),
            None => Some(whole.trim()),
        };
        let mut found = apply(&check.rule, &scope(check, field.unwrap_or_default()), whole);
        let matches = |pattern: &Pattern| pattern.0.is_match(field.unwrap_or_default());
        if !check.unless.is_empty() && check.unless.iter().all(matches) {
            (found.gap, found.quote) = (0, None);
            found.actual += ", in the other form allowed";
        }
        if let (None, Some(name)) = (field, &check.section) {
            found.actual = format!("no {name} section");
            found.gap = found.gap.max(1);
        }
        Measurement {
            check: check.id.clone(),
            says: check.says.clone(),
            pass: found.gap == 0,
            flag: check.flag,
            ..found
        }
    };
    profile.checks.iter().map(row).collect()
}

/// Whether there is no piece here yet: no words, or only a note such as "TODO".
pub fn is_placeholder(prose: &str, length: usize) -> bool {
    const LONGEST_NOTE: usize = 12;
    const MARKS: [&str; 9] = [
        "todo",
        "tbd",
        "tk",
        "placeholder",
        "goes-here",
        "to-be-written",
        "not-written",
        "coming-soon",
        "lorem-ipsum",
    ];
    let body = prose
        .lines()
        .filter(|line| crate::text::heading(line).is_none());
    let words = body.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    let opening: Vec<&str> = words
        .filter(|word| !word.is_empty())
        .take(LONGEST_NOTE)
        .collect();
    let opening = format!("-{}-", opening.join("-").to_lowercase());
    match length {
        0 => true,
        1..=LONGEST_NOTE => MARKS
            .iter()
            .any(|mark| opening.contains(&format!("-{mark}-"))),
        _ => opening.starts_with("-lorem-ipsum-"),
    }
}

fn scope<'a>(check: &Check, field: &'a str) -> Cow<'a, str> {
    if !check.sung {
        return Cow::Borrowed(field);
    }
    let sung: Vec<&str> = field.lines().filter(|line| is_sung(line)).collect();
    Cow::Owned(sung.join("\n"))
}

fn found(expected: impl Into<String>, actual: impl Into<String>, gap: usize) -> Measurement {
    Measurement {
        expected: expected.into(),
        actual: actual.into(),
        gap,
        ..Measurement::default()
    }
}

fn quoting(found: Measurement, quote: Option<&str>) -> Measurement {
    let quote = quote.filter(|_| found.gap > 0).map(str::to_owned);
    Measurement { quote, ..found }
}

fn apply(rule: &Rule, field: &str, whole: &str) -> Measurement {
    match rule {
        Rule::Present {} if field.is_empty() => found("present", "empty", 1),
        Rule::Present {} => found("present", "present", 0),
        Rule::Band { unit, min, max } => within(count(*unit, field), *min, *max, unit.into()),
        Rule::Banned { words } => banned(words, field),
        Rule::Pattern {
            pattern,
            min,
            max,
            distinct,
        } => {
            let mut hits =
                Vec::from_iter(pattern.0.find_iter(field).map(|hit| hit.as_str().trim()));
            let mut seen = BTreeSet::new();
            hits.retain(|hit| !distinct || seen.insert(spaced(hit)));
            let matches = within(
                hits.len(),
                min.or(max.is_none().then_some(1)),
                *max,
                "found",
            );
            quoting(matches, max.and_then(|max| hits.get(max).copied()))
        }
        Rule::Listed { pattern, words } => listed(pattern, words, field),
        Rule::EachLine { select, pattern } => each_line(&select.0, &pattern.0, field),
        Rule::Credit {
            named,
            except,
            credit,
        } => {
            let field =
                (except.as_ref()).map_or(field.into(), |other| other.0.replace_all(field, " "));
            credited(&named.0, credit, &field, whole)
        }
        Rule::Balance {
            pattern,
            max_percent,
        } => balance(pattern, *max_percent, field),
        Rule::Repetition {
            unit,
            except_under,
            max_percent,
        } => repetition(*unit, except_under.as_ref(), *max_percent, field),
    }
}

fn count(unit: Unit, field: &str) -> usize {
    match unit {
        Unit::Characters => field.chars().count(),
        Unit::Words => text::count_words(field),
        Unit::Lines | Unit::Sentences | Unit::Paragraphs => split(unit, field).len(),
    }
}

fn split(unit: Unit, field: &str) -> Vec<&str> {
    let pieces: Vec<&str> = match unit {
        Unit::Sentences => (text::sentences(field).into_iter())
            .filter_map(|span| field.get(span))
            .collect(),
        Unit::Paragraphs => field.split("\n\n").collect(),
        Unit::Lines | Unit::Characters | Unit::Words => field.lines().collect(),
    };
    pieces
        .into_iter()
        .map(str::trim)
        .filter(|piece| !piece.is_empty())
        .collect()
}

fn within(value: usize, min: Option<usize>, max: Option<usize>, unit: &str) -> Measurement {
    let expected = match (min, max) {
        (_, Some(0)) => "none".to_owned(),
        (Some(min), Some(max)) => format!("{min}–{max}"),
        (None, Some(max)) => format!("at most {max}"),
        (min, None) => format!("at least {}", min.unwrap_or(0)),
    };
    let short = min.unwrap_or(0).saturating_sub(value);
    let over = value.saturating_sub(max.unwrap_or(usize::MAX));
    found(expected, format!("{value} {unit}"), short + over)
}

/// Lower-case words with a space around each, so that `contains` respects word boundaries.
fn spaced(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}

/// Matches a phrase as whole words, whatever its case, apostrophes and spacing.
fn phrase(words: &str) -> Option<Regex> {
    let words = words.trim();
    let edge = |c: Option<char>| match c {
        Some(c) if c.is_ascii_alphanumeric() => r"(?-u:\b)",
        _ => "",
    };
    let parts: Vec<String> = words.split_whitespace().map(regex::escape).collect();
    let body = parts.join(r"[\s-]+").replace(['\'', '’'], "['’]");
    let (before, after) = (edge(words.chars().next()), edge(words.chars().last()));
    Regex::new(&format!("(?i){before}{body}{after}")).ok()
}

fn banned(words: &[String], field: &str) -> Measurement {
    let hits = |word: &String| {
        let phrase = phrase(word)?;
        Some((
            phrase.find(field)?.as_str(),
            phrase.find_iter(field).count(),
        ))
    };
    let used: Vec<(&str, usize)> = words.iter().filter_map(hits).collect();
    let actual = text::listed(used.iter().map(|(word, n)| format!("{word} ×{n}")));
    let total = used.iter().map(|(_, times)| times).sum();
    quoting(
        found("none", actual, total),
        used.first().map(|(word, _)| *word),
    )
}

/// A value may name several things, divided by commas or slashes, and each must be on the list.
fn listed(pattern: &Pattern, words: &[String], field: &str) -> Measurement {
    let known = Vec::from_iter(words.iter().map(|word| spaced(word)));
    let is_unknown = |value: &&str| {
        let value = spaced(value);
        !known.iter().any(|word| value.contains(word))
    };
    let values = pattern
        .values(field)
        .flat_map(|value| value.split([',', '/', '+']));
    let unknown = BTreeSet::from_iter(values.map(str::trim).filter(is_unknown));
    let row = found("none unlisted", text::listed(&unknown), unknown.len());
    quoting(row, unknown.first().copied())
}

fn each_line(select: &Regex, pattern: &Regex, field: &str) -> Measurement {
    let selected = field
        .lines()
        .map(str::trim)
        .filter(|line| select.is_match(line));
    let (good, bad): (Vec<&str>, Vec<&str>) = selected.partition(|line| pattern.is_match(line));
    let actual = format!("{} of {} lines", good.len(), good.len() + bad.len());
    let gap = bad.len().max(usize::from(good.is_empty()));
    quoting(
        found("all, and at least one", actual, gap),
        bad.first().copied(),
    )
}

fn credited(named: &Regex, spellings: &[String], field: &str, whole: &str) -> Measurement {
    const EXPECTED: &str = "credited if named";
    let Some(mention) = named.find(field) else {
        return found(EXPECTED, "not named", 0);
    };
    let whole = spaced(whole);
    match spellings.iter().any(|name| whole.contains(&spaced(name))) {
        true => found(EXPECTED, "named and credited", 0),
        false => quoting(
            found(EXPECTED, "named, not credited", 1),
            Some(mention.as_str()),
        ),
    }
}

fn share(part: usize, all: usize, max_percent: usize, of: &str) -> Measurement {
    let percent = (part * 100).checked_div(all).unwrap_or(0);
    let gap = percent.saturating_sub(max_percent);
    found(
        format!("at most {max_percent}%"),
        format!("{percent}% {of}"),
        gap,
    )
}

fn balance(pattern: &Pattern, max_percent: usize, field: &str) -> Measurement {
    let mut tally = BTreeMap::<String, usize>::new();
    for value in pattern.values(field) {
        *tally.entry(value.to_lowercase()).or_default() += 1;
    }
    match tally.iter().max_by_key(|(_, times)| **times) {
        Some((value, times)) => share(*times, tally.values().sum(), max_percent, value),
        None => share(0, 0, max_percent, "(none found)"),
    }
}

fn repetition(
    unit: Unit,
    except: Option<&Pattern>,
    max_percent: usize,
    field: &str,
) -> Measurement {
    // Prose as short as "She nodded." may recur without fault. A sung line counts at any length.
    let shortest = if unit == Unit::Lines { 1 } else { 4 };
    let mut exempt = false;
    let mut counted = String::new();
    for line in field.lines() {
        if is_tag(line) {
            exempt = except.is_some_and(|tag| tag.0.is_match(line));
        }
        if !exempt && is_sung(line) {
            counted.push_str(line);
        }
        counted.push('\n');
    }
    let pieces = split(unit, &counted);
    let mut seen = BTreeSet::new();
    let echoes: Vec<&str> = (pieces.iter().copied())
        .filter(|piece| text::count_words(piece) >= shortest && !seen.insert(spaced(piece)))
        .collect();
    let repeated = share(echoes.len(), pieces.len(), max_percent, "repeated");
    quoting(repeated, echoes.first().copied())
}

#[cfg(test)]
mod tests;
