//! The order in which a person would put the files and subfolders of a folder.

use std::collections::{BTreeSet, HashMap};

use crate::formats::heading::{Form, Heading, is_chapter_word};
use crate::formats::matter_names::MatterKind;

/// A number after one of these words counts drafts, not chapters.
const VERSION_WORDS: [&str; 5] = ["v", "ver", "version", "draft", "rev"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    FrontMatter,
    Prologue,
    Story,
    Epilogue,
    BackMatter,
}

/// Its length, then its digits, so that a number of any size compares without parsing.
type Number = (usize, String);

struct Name<'a> {
    text: &'a str,
    position: Position,
    /// The words before the first number. Empty for chapters, however the word is spelt.
    series: String,
    numbers: Vec<Number>,
}

/// Sorts by path, one step at a time.
pub fn sort<T>(files: &mut [T], path: impl Fn(&T) -> &[String]) {
    let mut folders: HashMap<Vec<String>, BTreeSet<String>> = HashMap::new();
    for path in files.iter().map(&path) {
        for (depth, name) in path.iter().enumerate() {
            let names = folders.entry(path[..depth].to_vec()).or_default();
            names.insert(name.clone());
        }
    }
    let ranks: HashMap<&[String], _> = (folders.iter())
        .map(|(folder, names)| (folder.as_slice(), ranks(names)))
        .collect();
    files.sort_by_cached_key(|file| {
        let path = path(file);
        let steps = path.iter().enumerate();
        Vec::from_iter(steps.map(|(depth, name)| ranks[&path[..depth]][name.as_str()]))
    });
}

/// Names go by their numbers, whatever surrounds those. If two series each count from 1, as
/// "Chapter 1" and "Interlude 1" do, each stays together.
fn ranks(names: &BTreeSet<String>) -> HashMap<&str, usize> {
    let mut names = Vec::from_iter(names.iter().map(|name| Name::parse(name)));
    let firsts = names.iter().filter(|name| {
        name.position == Position::Story && name.numbers.first().is_some_and(|n| n.1 == "1")
    });
    let several_series = BTreeSet::from_iter(firsts.map(|name| &name.series)).len() > 1;
    names.sort_by_cached_key(|name| {
        let unnumbered = name.numbers.is_empty();
        let series = (several_series || unnumbered).then(|| name.series.clone());
        (
            name.position,
            unnumbered,
            series,
            name.numbers.clone(),
            name.text.to_lowercase(),
        )
    });
    // "Letter" leads "Letter 2", though other names with no number come last.
    for at in 0..names.len() {
        let (before, name) = (&names[..at], &names[at]);
        let leads = |other: &Name| other.series == name.series && other.position == name.position;
        if let Some(place) = name
            .numbers
            .is_empty()
            .then(|| before.iter().position(leads))
            .flatten()
        {
            names[place..=at].rotate_right(1);
        }
    }
    names.iter().map(|name| name.text).zip(0..).collect()
}

impl<'a> Name<'a> {
    fn parse(text: &'a str) -> Self {
        let chars = Vec::from_iter(with_digits(text).to_lowercase().chars());
        let (mut leading_words, mut numbers, mut is_version) = (Vec::new(), Vec::new(), false);
        for chunk in chars.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let chunk = String::from_iter(chunk);
            if !chunk.starts_with(|c: char| c.is_ascii_digit()) {
                let words = chunk.split(|c: char| !c.is_alphabetic());
                let mut words = words.filter(|word| !word.is_empty());
                if numbers.is_empty() {
                    leading_words.extend(words.clone().map(String::from));
                }
                is_version = words
                    .next_back()
                    .is_some_and(|word| VERSION_WORDS.contains(&word));
            } else if !is_version {
                let digits = chunk.trim_start_matches('0');
                numbers.push((digits.len(), digits.to_owned()));
            }
        }
        let is_chapter = leading_words
            .last()
            .is_some_and(|word| is_chapter_word(word));
        Self {
            text,
            position: position(text),
            series: if is_chapter {
                String::new()
            } else {
                leading_words.join(" ")
            },
            numbers,
        }
    }
}

/// The name with "Chapter Nine" or "Part IV" put in digits.
fn with_digits(name: &str) -> String {
    let mut text = name.to_owned();
    let starts_word = |at: &usize| !name[..*at].ends_with(char::is_alphabetic);
    let letters = name.char_indices().filter(|(_, c)| c.is_alphabetic());
    // From the end, so that a replacement moves nothing that is still to be read.
    for at in letters.rev().map(|(at, _)| at).filter(starts_word) {
        let Heading { form, number, .. } = Heading::parse(&text[at..]);
        if let Some((numeral, span)) = number.filter(|_| at == 0 || form != Form::Number) {
            text.replace_range(at + span.start..at + span.end, &numeral.value.to_string());
        }
    }
    text
}

fn position(name: &str) -> Position {
    let name = name.replace(['_', '-'], " ").to_lowercase();
    let opens = |words: &[&str]| words.iter().any(|word| name.starts_with(word));
    match (Heading::parse(&name).form, MatterKind::of(&name)) {
        (Form::Contents, _) | (_, Some(MatterKind::Dedication | MatterKind::Preface)) => {
            Position::FrontMatter
        }
        (_, Some(_)) => Position::BackMatter,
        (Form::Label, _) if opens(&["prol", "pról", "prel", "пролог", "序章", "楔子"]) => {
            Position::Prologue
        }
        (Form::Label, _) if opens(&["epil", "epíl", "épil", "coda", "эпилог", "尾声", "終章"]) => {
            Position::Epilogue
        }
        _ => Position::Story,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_by_their_numbers_whatever_surrounds_them() {
        for expected in [
            "Ch 1|Chapter 2|Ch3|Kiln - Chapter Four|05 Glaze|chapter_10",
            "Wharf 1|Audit 2|Crates (3)|Plan",
            "draft2 ch1|ch2 v1|ch2 v1.5|ch3a|ch3b",
            "Dedication|Prologue|Ch 1|Chapter 2|Interlude 1|Epilogue|about-the-author",
            "Part I/Ch 9|Part I/Chapter 10|Part 2/1|Part Ten/1",
            "Letter|Letter 2|Letter 10",
        ] {
            let path = |name: &str| Vec::from_iter(name.split('/').map(String::from));
            let mut paths = Vec::from_iter(expected.rsplit('|').map(path));
            sort(&mut paths, |path| path);
            let sorted = Vec::from_iter(paths.iter().map(|path| path.join("/")));
            assert_eq!(sorted.join("|"), expected);
        }
    }
}
