//! Finds a table of contents that was typed by hand, so that its lines are not taken for chapters.
//!
//! A table is a run of short lines that point at headings elsewhere. It ends with its last entry
//! before the text begins again from the first chapter.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::candidates::series_line;
use crate::formats::document::{Block, BlockStyle, Opens};
use crate::formats::heading::{Form, Heading, ends_sentence};
use crate::formats::inline;
use crate::formats::numeral::Numeral;

const LONGEST_ENTRY: usize = 160;
/// With no "Contents" above them, fewer lines than this are not a table.
const FEWEST_ENTRIES: usize = 2;
/// A whole table in one paragraph, with no "Contents" above it, is among the first so many blocks.
const LATEST_UNHEADED_LIST: usize = 40;
const MOST_SMALL_WORDS: usize = 4;
const LEADERS: [&str; 4] = ["....", ". . . .", "……", "···"];

/// What an entry and the heading that it points to have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Chapter(u32),
    Part(u32),
    Label(String),
    /// "Letter 2".
    Series(String, u32),
    Title(String),
}

/// A line that is short enough to be an entry or a heading.
struct Line {
    form: Form,
    designation: Option<Key>,
    title: Option<Key>,
    /// Whether it ends in leaders and a page number, as only an entry does.
    paged: bool,
}

struct Lines<'a> {
    blocks: &'a [Block],
    lines: Vec<Option<Line>>,
    /// The first and last block that has each key.
    places: HashMap<Key, RangeInclusive<usize>>,
}

pub fn mark(blocks: &mut [Block]) {
    let lines = Lines::of(blocks);
    let (mut tables, mut start) = (Vec::new(), 0);
    while start < blocks.len() {
        let run = lines.run_from(start);
        tables.extend(lines.table_end(&run).map(|end| start..=end));
        start = run.last().unwrap_or(&start) + 1;
    }
    for at in tables.into_iter().flatten() {
        if blocks[at].has_text() {
            blocks[at].kind = BlockStyle::Contents;
        }
    }
}

impl Line {
    fn parse(text: &str) -> Option<Self> {
        if text.is_empty() || text.len() > LONGEST_ENTRY {
            return None;
        }
        let text = text.trim_start_matches(['-', '*', '•', ' ']);
        let unpaged =
            |text| str::trim_end_matches(text, |c: char| c.is_ascii_digit() || " .…·".contains(c));
        let heading = Some(Heading::parse(text))
            .filter(|heading| heading.form != Form::Title)
            .or_else(|| Some(Heading::parse(unpaged(text))).filter(|h| h.number.is_none()))
            .unwrap_or_else(|| Heading::parse(text));
        let designation = match (heading.form, heading.value()) {
            (Form::Chapter | Form::Number, Some(number)) => Some(Key::Chapter(number)),
            (Form::Part, Some(number)) => Some(Key::Part(number)),
            (Form::Label, _) => (text.split(|c: char| !c.is_alphabetic()).next())
                .map(|word| Key::Label(word.to_lowercase())),
            _ => series_line(text).map(|(word, number)| Key::Series(word, number)),
        };
        let is_series = matches!(designation, Some(Key::Series(..)));
        let title = heading.title.to_lowercase();
        let title = title.trim_end_matches(|c: char| !c.is_alphabetic());
        Some(Self {
            form: heading.form,
            designation,
            title: (!title.is_empty() && !is_series).then(|| Key::Title(title.to_owned())),
            paged: text.ends_with(|c: char| c.is_ascii_digit()) && leaders(text) > 0,
        })
    }

    fn keys(&self) -> impl Iterator<Item = &Key> {
        self.designation.iter().chain(&self.title)
    }

    fn chapter(&self) -> Option<u32> {
        match self.designation {
            Some(Key::Chapter(number)) => Some(number),
            _ => None,
        }
    }
}

/// Whether a line that ends like a sentence may still be a title, as "The Pool of Glaze." may.
fn is_titled(line: &str) -> bool {
    let small = line
        .split(' ')
        .filter(|word| word.starts_with(char::is_lowercase));
    small.count() <= MOST_SMALL_WORDS
}

/// The number of rows of dots that lead to a page number.
fn leaders(text: &str) -> usize {
    let before_numbers = text.split(|c: char| c.is_ascii_digit());
    let leads = |piece: &&str| LEADERS.iter().any(|dots| piece.trim_end().ends_with(dots));
    before_numbers.rev().skip(1).filter(leads).count()
}

impl<'a> Lines<'a> {
    fn of(blocks: &'a [Block]) -> Self {
        let line = |block: &Block| Line::parse(&block.plain).filter(|_| block.has_text());
        let lines = Vec::from_iter(blocks.iter().map(line));
        let mut places = HashMap::new();
        for (at, line) in lines.iter().enumerate() {
            for key in line.iter().flat_map(Line::keys) {
                let known = places.entry(key.clone()).or_insert(at..=at);
                *known = *known.start()..=at;
            }
        }
        Self {
            blocks,
            lines,
            places,
        }
    }

    fn is(&self, at: usize, test: impl Fn(&Line) -> bool) -> bool {
        self.lines[at].as_ref().is_some_and(test)
    }

    fn is_table_heading(&self, at: usize) -> bool {
        self.is(at, |line| line.form == Form::Contents)
    }

    fn is_styled(&self, at: usize) -> bool {
        matches!(self.blocks[at].kind, BlockStyle::Heading(_))
    }

    fn comes_after(&self, at: usize, key: &Key) -> bool {
        self.places
            .get(key)
            .is_some_and(|places| *places.end() > at)
    }

    /// Whether the line has a page number, or names something further on.
    fn points_ahead(&self, at: usize) -> bool {
        self.is(at, |line| {
            line.paged || line.keys().any(|key| self.comes_after(at, key))
        })
    }

    /// The same, but an item of a numbered list must share more than its number with a heading.
    fn is_sure_entry(&self, at: usize) -> bool {
        self.is(at, |line| match line.form {
            _ if line.paged => true,
            Form::Number => line.title.iter().any(|key| self.comes_after(at, key)),
            _ => line.designation.is_some() && self.points_ahead(at),
        })
    }

    /// Whether one paragraph holds several entries.
    fn is_list(&self, at: usize) -> bool {
        let block = &self.blocks[at];
        let names_a_heading = |text: &&str| {
            let line = Line::parse(&inline::plain(&inline::parse(text.trim_end_matches('\\'))));
            line.is_some_and(|line| match (&line.title, line.form) {
                (Some(title), Form::Number | Form::Title) => self.comes_after(at, title),
                _ => line.keys().any(|key| self.comes_after(at, key)),
            })
        };
        let lines = block.markdown.lines();
        let several = block.is_prose() && block.markdown.contains('\n');
        leaders(&block.plain) >= FEWEST_ENTRIES
            || (several && lines.clone().filter(names_a_heading).count() * 2 > lines.count())
    }

    /// The same, or several numbered entries whose lines were run together. Prose may also count
    /// upwards, so this is evidence only beside other evidence.
    fn holds_entries(&self, at: usize) -> bool {
        let text = &self.blocks[at].plain;
        let numerals = text
            .split(' ')
            .filter(|word| !word.contains(char::is_lowercase));
        let values = Vec::from_iter(numerals.filter_map(|word| Some(Numeral::read(word)?.0.value)));
        let steps = values.array_windows().filter(|[a, b]| a + 1 == *b).count();
        (steps >= FEWEST_ENTRIES && text.len() <= (steps + 1) * LONGEST_ENTRY) || self.is_list(at)
    }

    /// The blocks with text, from `start`, that could be one table. Empty if none starts there.
    fn run_from(&self, start: usize) -> Vec<usize> {
        let may_start = self.is_table_heading(start)
            || self.is(start, |line| line.designation.is_some())
            || self.is_sure_entry(start)
            || (start < LATEST_UNHEADED_LIST && self.is_list(start));
        if !may_start {
            return Vec::new();
        }
        let mut run = vec![start];
        let mut has_plain_entries = !self.is_table_heading(start) && !self.is_styled(start);
        for at in (start + 1..self.blocks.len()).filter(|at| self.blocks[*at].has_text()) {
            let block = &self.blocks[at];
            let fits = (self.lines[at].is_some()
                && (!ends_sentence(&block.plain)
                    || (self.points_ahead(at) && is_titled(&block.plain))
                    || Heading::typed(&block.plain).is_some()))
                || self.holds_entries(at);
            let leaves = block.opens != Opens::Nothing
                || self.is_table_heading(at)
                || (has_plain_entries && self.is_styled(at));
            if !fits || leaves {
                break;
            }
            has_plain_entries |= !self.is_styled(at);
            run.push(at);
        }
        run
    }

    /// How many lines come before the text itself begins, if it does so within them.
    fn text_begins(&self, lines: &[usize]) -> Option<usize> {
        let chapter = |at: &usize| self.lines[*at].as_ref()?.chapter();
        let first_chapter = lines.iter().find_map(chapter).unwrap_or(1).max(1);
        let designation = |at: &usize| self.lines[*at].as_ref()?.designation.as_ref();
        let opening = designation(lines.first()?);
        let is_numbered = |at: &&usize| {
            let is_series = matches!(designation(at), Some(Key::Series(..)));
            chapter(at).is_some() || is_series || (opening.is_some() && designation(at) == opening)
        };
        let last_numbered = lines.iter().rfind(is_numbered);
        let first_title =
            (self.lines[*lines.first()?].as_ref()).and_then(|line| line.title.as_ref());
        let mut seen = HashSet::new();
        lines.iter().position(|at| {
            let Some(line) = self.lines[*at]
                .as_ref()
                .filter(|line| !line.paged && !self.holds_entries(*at))
            else {
                seen.extend(chapter(at));
                return false;
            };
            match line.chapter() {
                // Numbers start again in each part, so "Chapter 1" may be another entry.
                Some(number) => {
                    let again = !seen.insert(number) && !self.points_ahead(*at);
                    number <= first_chapter && (again || Some(at) == last_numbered)
                }
                None => {
                    *at != lines[0] && first_title.is_some() && line.title.as_ref() == first_title
                }
            }
        })
    }

    /// The last block of the table that `run` starts with, if it starts with one.
    fn table_end(&self, run: &[usize]) -> Option<usize> {
        let start = *run.first()?;
        let headed = self.is_table_heading(start);
        let lines = &run[usize::from(headed)..];
        let begins = self.text_begins(lines);
        let entries = &lines[..begins.unwrap_or(lines.len())];
        let is_table = match headed {
            true => entries.iter().any(|at| self.points_anywhere(*at, start)),
            false => self.is_unheaded_table(entries, begins.is_some()),
        };
        let last = (0..entries.len()).rfind(|index| is_table && self.is_entry(lines, *index));
        // Above prose, "Contents" is the title of a chapter.
        let heads_prose = || {
            let next = self.blocks[start + 1..]
                .iter()
                .find(|block| block.has_text());
            next.is_some_and(|next| next.is_prose() && ends_sentence(&next.plain))
        };
        let heading = Some(start).filter(|_| headed && (run.len() > 1 || !heads_prose()));
        last.map(|index| entries[index]).or(heading)
    }

    /// A table may also come last, and point back to headings before its `start`.
    fn points_anywhere(&self, at: usize, start: usize) -> bool {
        let came_before = |key: &Key| self.places.get(key).is_some_and(|p| *p.start() < start);
        self.points_ahead(at)
            || self.is(at, |line| line.keys().any(came_before))
            || self.holds_entries(at)
    }

    /// Chapters that are still to be written also stand in a row. They do not start from the first
    /// chapter and then come again.
    fn is_unheaded_table(&self, entries: &[usize], begins_again: bool) -> bool {
        let Some(&first) = entries.first() else {
            return false;
        };
        let paged = self.is(first, |line| line.paged);
        let number = entries
            .iter()
            .find_map(|at| self.lines[*at].as_ref()?.chapter());
        let sure = entries.iter().filter(|at| self.is_sure_entry(**at)).count();
        self.is_list(first)
            || (self.is_sure_entry(first)
                && sure >= FEWEST_ENTRIES
                && (paged || number <= Some(1))
                && (paged || begins_again || !self.is_styled(first)))
    }

    /// Whether a line within a table's reach is an entry, and not a dedication or a title after it.
    fn is_entry(&self, lines: &[usize], index: usize) -> bool {
        let at = lines[index];
        let heads_nothing = lines.len() > index + 1;
        self.holds_entries(at)
            || self.is(at, |line| match line.form {
                Form::Chapter | Form::Number => true,
                // No book begins with its epilogue.
                Form::Label if matches!(&line.designation, Some(Key::Label(word)) if word.starts_with("epil")) => true,
                Form::Label | Form::Matter if heads_nothing => {
                    self.points_ahead(at)
                        || self.is(lines[index + 1], |next| next.form != Form::Title)
                }
                _ => self.points_ahead(at) && !ends_sentence(&self.blocks[at].plain),
            })
    }
}
