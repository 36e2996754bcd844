//! The chapter outline, read in the ways that people write one.

mod replace;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

pub use self::replace::{replace_outline_entries, replace_outline_entry};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::markdown::sections::{cells, list_item, run_in_label};
use crate::text::{self, heading};

/// A column's label is copied into the entry of every row.
const LONGEST_LABEL: usize = 80;

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of the file.
    pub entries: Vec<Entry>,
    /// The head of the table, if the entries are its rows.
    table_head: Option<Range<usize>>,
}

#[derive(Debug)]
pub struct Entry {
    pub number: u32,
    /// Empty if the outline gives none.
    pub title: String,
    /// The entry under a `## Chapter N` heading, whatever its form in the file, without notes.
    pub text: String,
    pub span: Range<usize>,
    under_heading: bool,
}

impl Entry {
    fn new(number: u32, title: &str, body: &str, span: Range<usize>, under_heading: bool) -> Self {
        let title = title.trim_matches(|c: char| c.is_whitespace() || "*_:.—–-".contains(c));
        let text = headed(number, title, &text::without_notes(body));
        Self {
            number,
            title: title.to_owned(),
            text,
            span,
            under_heading,
        }
    }

    /// The value of the first labelled line whose label holds `word`, given in lower case.
    pub fn field(&self, word: &str) -> Option<&str> {
        self.text.lines().skip(1).find_map(|line| {
            let run_in = list_item(line).and_then(run_in_label);
            let (label, value) = run_in.or_else(|| line.split_once(':'))?;
            let value = value.trim_matches(|c: char| c.is_whitespace() || "*_`".contains(c));
            (label.len() < 40 && label.to_lowercase().contains(word)).then_some(value)
        })
    }
}

fn headed(number: u32, title: &str, body: &str) -> String {
    let colon = if title.is_empty() { "" } else { ": " };
    format!("## Chapter {number}{colon}{title}\n\n{}", body.trim())
        .trim_end()
        .to_owned()
}

impl Outline {
    /// The book's outline, which is empty if the file is missing.
    pub fn of(book: &Book) -> Result<Arc<Self>> {
        Ok(book
            .parsed(layout::OUTLINE, |source| Ok(Self::parse(source)))?
            .unwrap_or_default())
    }

    pub fn entry(&self, number: u32) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.number == number)
    }

    /// One file keeps to one form; the most explicit that it uses is taken to be it.
    fn parse(source: &str) -> Self {
        let lines = lines(source);
        let marked = |mark: Mark| Self {
            entries: marked(source, &lines, mark),
            table_head: None,
        };
        let forms: [&dyn Fn() -> Self; 5] = [
            &|| marked(chapter_heading),
            &|| marked(|line| MARKS[1].captures(heading(line)?.1)),
            &|| marked(|line| MARKS[2].captures(line)),
            &|| table(&lines),
            &|| marked(|line| MARKS[3].captures(line)),
        ];
        forms
            .iter()
            .map(|form| form())
            .find(|read| !read.entries.is_empty())
            .unwrap_or_default()
    }
}

/// How an entry opens: a heading of `Chapter 3` or `3.`, or a line of `**Chapter 3**` or `3.`.
static MARKS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    const CHAPTER: &str = r"[*_]*(?i-u:ch(?:apter|\.)? *([0-9]{1,4}|[a-z]+(?:-[a-z]+)?)\b)";
    [
        format!(r"^{CHAPTER}(.*)"),
        r"^[*_]*([0-9]{1,4})((?:[.:) ].*)?)$".to_owned(),
        format!(r"^(?:[-*+•] +)?{CHAPTER}([*_ ]*(?:[:.(—–-].*)?)$"),
        r"^([0-9]{1,4})[.)] (.*)".to_owned(),
    ]
    .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
});

/// Finds the number and the title in a line that opens an entry.
type Mark = fn(&str) -> Option<Captures<'_>>;

fn chapter_heading(line: &str) -> Option<Captures<'_>> {
    MARKS[0].captures(heading(line)?.1)
}

/// Each line that is not part of a private note, with its place.
fn lines(source: &str) -> Vec<(usize, &str)> {
    let mut notes = text::note_spans(source).into_iter().peekable();
    let (mut lines, mut at) = (Vec::new(), 0);
    for line in source.split_inclusive('\n') {
        while notes.next_if(|note| note.end <= at).is_some() {}
        match notes.peek() {
            Some(note) if note.start <= at => {}
            Some(note) => lines.push((at, line[..line.len().min(note.start - at)].trim_end())),
            None => lines.push((at, line.trim_end())),
        }
        at += line.len();
    }
    lines
}

/// An entry runs to the next one, or to a heading that is not beneath it.
fn marked(source: &str, lines: &[(usize, &str)], mark: Mark) -> Vec<Entry> {
    let marks: Vec<(usize, u32, &str)> = (lines.iter().enumerate())
        .filter_map(|(index, (_, line))| {
            let found = mark(line)?;
            Some((index, number(&found[1])?, found.get(2)?.as_str()))
        })
        .collect();
    let entries = marks
        .iter()
        .enumerate()
        .map(|(place, &(index, number, rest))| {
            let (start, line) = lines[index];
            let level = heading(line).map(|(level, _)| level);
            let next = marks.get(place + 1).map_or(lines.len(), |mark| mark.0);
            let closes = |line: &str| heading(line).is_some_and(|(l, _)| l <= level.unwrap_or(6));
            let last = (index + 1..next)
                .find(|&later| closes(lines[later].1))
                .unwrap_or(next);
            let end = lines.get(last).map_or(source.len(), |(at, _)| *at);
            let (title, more) = if level.is_some() {
                (rest, "")
            } else {
                split_title(rest)
            };
            let body = format!("{more}{}", &source[start + line.len()..end]);
            Entry::new(number, title, &body, start..end, level.is_some())
        });
    entries.collect()
}

/// Divides `**The Ferry** — she misses it` into its title and the rest.
fn split_title(line: &str) -> (&str, &str) {
    let marks = |c: char| c.is_whitespace() || "*_:.—–-".contains(c);
    let line = line.trim_start_matches(marks);
    let end = ["**", " — ", " – ", " - ", ": ", ". "]
        .into_iter()
        .filter_map(|stop| line.find(stop))
        .min();
    let (title, rest) = line.split_at(end.unwrap_or(line.len()));
    if title.split_whitespace().count() > 8 {
        ("", line)
    } else {
        (title, rest.trim_start_matches(marks))
    }
}

/// The first table whose rows open with a number.
fn table(lines: &[(usize, &str)]) -> Outline {
    let tables = lines.chunk_by(|a, b| a.1.starts_with('|') && b.1.starts_with('|'));
    let mut outlines = tables.filter_map(|table| {
        let [(start, head), _, rows @ ..] = table else {
            return None;
        };
        let mut labels = cells(head)?;
        for label in &mut labels {
            *label = &label[..label.floor_char_boundary(LONGEST_LABEL)];
        }
        let titles = labels
            .iter()
            .position(|label| label.to_lowercase().contains("title"));
        let entries = rows.iter().filter_map(|&(at, row)| {
            let row_cells = cells(row)?;
            let digits = row_cells
                .first()?
                .trim_start_matches(|c: char| !c.is_ascii_digit());
            let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = number(&digits[..digits.len() - rest.len()])?;
            let title = titles
                .and_then(|column| row_cells.get(column))
                .unwrap_or(&rest);
            let fields = labels.iter().zip(&row_cells).enumerate().skip(1);
            let fields = fields.filter(|(column, _)| Some(*column) != titles);
            let body: String = fields
                .map(|(_, (label, cell))| format!("- **{label}:** {cell}\n"))
                .collect();
            Some(Entry::new(number, title, &body, at..at + row.len(), false))
        });
        Some(Outline {
            entries: entries.collect(),
            table_head: Some(*start..rows.first()?.0),
        })
    });
    outlines
        .find(|outline| !outline.entries.is_empty())
        .unwrap_or_default()
}

/// A positive number, in digits or in English words below a hundred.
pub fn number(word: &str) -> Option<u32> {
    const SMALL: &str = "one two three four five six seven eight nine ten eleven twelve thirteen \
                         fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    if let Ok(number) = word.parse() {
        return (number > 0).then_some(number);
    }
    let place = |names: &str, word: &str| {
        (1..)
            .zip(names.split(' '))
            .find(|(_, name)| name.eq_ignore_ascii_case(word))
            .map(|(n, _)| n)
    };
    let tens = |word: &str| place(TENS, word).map(|n: u32| (n + 1) * 10);
    match word.split_once('-') {
        Some((ten, unit)) => Some(tens(ten)? + place(SMALL, unit).filter(|unit| *unit < 10)?),
        None => place(SMALL, word).or_else(|| tens(word)),
    }
}

/// The chapter's entry, heading included.
pub fn outline_entry(book: &Book, chapter: u32) -> Result<Option<String>> {
    Ok(Outline::of(book)?
        .entry(chapter)
        .map(|entry| entry.text.clone()))
}
