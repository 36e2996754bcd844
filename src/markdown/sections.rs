//! Finds the labelled parts of a planning document, however its writer chose to mark them: with
//! headings, bold labels, `Label:` lines, list items such as `• Label. Text`, or the rows and
//! columns of a table.

use crate::text;

/// The longest run of words before a colon or dash that still reads as a label.
const LONGEST_LABEL: usize = 9;
/// The same, before a full stop.
const LONGEST_RUN_IN: usize = 6;
/// A line is copied into each section around it, and a column's name into each row. These bounds
/// keep that linear.
const DEEPEST_NESTING: usize = 16;
const LONGEST_COLUMN_NAME: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub label: String,
    /// Everything under the label, deeper sections included.
    pub body: String,
    folded: String,
}

#[derive(Debug, Default)]
pub struct Sections(Vec<Section>);

/// How deeply a label nests. A section runs to the next label of the same rank or less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Heading(usize),
    /// A label alone on its line, which stands in for a heading.
    Alone,
    Inline,
    Item {
        indent: usize,
    },
}

impl Section {
    fn new(label: &str, body: impl Into<String>) -> Self {
        Self {
            label: label.to_owned(),
            body: body.into(),
            folded: fold(label),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.body.chars().any(char::is_alphanumeric)
    }

    pub fn first_paragraph(&self) -> &str {
        self.body.trim().split("\n\n").next().unwrap_or_default()
    }
}

impl Sections {
    pub fn of(source: &str) -> Self {
        let source = text::without_notes(source);
        let lines: Vec<&str> = source.lines().collect();
        let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<(Rank, usize)>::new());
        let mut columns = Vec::new();
        for (index, &line) in lines.iter().enumerate() {
            let next = lines.get(index + 1).copied().unwrap_or_default();
            let label = label_of(line, next);
            if let Some((rank, ..)) = label {
                open.retain(|(outer, _)| *outer < rank);
            }
            for &(_, section) in &open {
                sections[section].body.extend([line, "\n"]);
            }
            match (label, cells(line)) {
                (Some((rank, label, rest)), _) => {
                    open.extend((open.len() < DEEPEST_NESTING).then_some((rank, sections.len())));
                    sections.push(Section::new(label, format!("{rest}\n")));
                }
                (None, Some(header)) if is_rule(next) && next.contains('|') => {
                    let names = header.into_iter();
                    columns = Vec::from_iter(
                        names.map(|name| &name[..name.floor_char_boundary(LONGEST_COLUMN_NAME)]),
                    );
                }
                (None, Some(row)) if !is_rule(line) => sections.extend(of_row(&columns, &row)),
                _ => {}
            }
        }
        Self(sections)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Section> {
        self.0.iter()
    }

    /// The sections that are not empty and bear one of these names, or its plural, as whole words.
    pub fn named<'a>(&'a self, names: &[&str]) -> impl Iterator<Item = &'a Section> + use<'a> {
        let names = Vec::from_iter(names.iter().map(|name| Name::new(name)));
        self.iter().filter(move |section| {
            names.iter().any(|name| name.is_in(&section.folded)) && !section.is_empty()
        })
    }

    /// The best section for a name: the one whose label says least besides.
    pub fn find(&self, name: &str) -> Option<&Section> {
        let named = self.named(&[name]);
        named.min_by_key(|section| section.folded.len())
    }
}

/// Lower-case words, each with a space on both sides, for comparing names.
pub fn fold(text: &str) -> String {
    let text = text.to_lowercase().replace('&', " and ");
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |folded, word| folded + word + " ")
}

/// Whether [`fold`]ed text holds `name`, or its plural.
pub fn mentions(folded: &str, name: &str) -> bool {
    Name::new(name).is_in(folded)
}

/// A name and its plural, [`fold`]ed. One with no letters is never found.
struct Name(Option<[String; 2]>);

impl Name {
    fn new(name: &str) -> Self {
        let name = fold(name);
        let stem = name.trim_end();
        let plural = (!stem.is_empty()).then(|| format!("{stem}s "));
        Self(plural.map(|plural| [name, plural]))
    }

    fn is_in(&self, folded: &str) -> bool {
        self.0.iter().flatten().any(|form| folded.contains(form))
    }
}

/// The trimmed cells of a table row.
pub fn cells(line: &str) -> Option<Vec<&str>> {
    let line = line.trim();
    let is_row = line.contains('|')
        && (line.starts_with('|') || line.matches(" | ").count() >= 2 || is_rule(line));
    is_row.then(|| line.trim_matches('|').split('|').map(str::trim).collect())
}

/// A line of dashes or equals signs, under a heading or across a table.
pub fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "-=|: ".contains(c)) && line.contains(['-', '=']) && line.trim().len() > 1
}

/// The level and text of a heading, marked with `#` or underlined by `next`.
pub fn title<'a>(line: &'a str, next: &str) -> Option<(usize, &'a str)> {
    let underlined = || Some((text::underline_level(next)?, line.trim()));
    text::loose_heading(line).or_else(|| underlined().filter(|(_, line)| is_title(line)))
}

/// A sentence above `---` is a paragraph before a break, whatever Markdown says.
fn is_title(line: &str) -> bool {
    is_short(line) && !line.ends_with('.') && !line.contains(": ") && list_item(line).is_none()
}

/// The text after a bullet or a number.
pub fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if numbered.len() < line.len() {
        &['.', ')']
    } else {
        &['-', '*', '+', '•']
    };
    let item = numbered.strip_prefix(marks)?.strip_prefix([' ', '\t'])?;
    Some(item.trim())
}

/// The rank, the label, and the rest of a line that opens a section.
fn label_of<'a>(line: &'a str, next: &str) -> Option<(Rank, &'a str, &'a str)> {
    if let Some((level, title)) = title(line, next) {
        // "Ending: she stays." says something; "Ending (explicit)" does not.
        let rest = split_label(title).map(|(_, rest)| rest);
        let rest = rest.filter(|rest| is_sentence(rest)).unwrap_or_default();
        return Some((Rank::Heading(level), title, rest));
    }
    if cells(line).is_some() {
        return None;
    }
    if let Some(item) = list_item(line) {
        let labelled = run_in_label(item).or_else(|| split_label(item));
        let (label, rest) = labelled.or_else(|| is_short(item).then_some((item, "")))?;
        let indent = line.len() - line.trim_start().len();
        return Some((Rank::Item { indent }, label, rest));
    }
    let (label, rest) = split_label(line.trim())?;
    let emphasised = line.trim_start().starts_with(['*', '_']);
    // In running prose, only a few words before a colon make a label.
    let is_label = emphasised || (label.split_whitespace().count() <= 5 && line.contains(':'));
    let rank = match rest {
        "" => Rank::Alone,
        _ => Rank::Inline,
    };
    is_label.then_some((rank, label, rest))
}

/// The label and the rest of an item such as `Attractor. Control` or `Who reads it? Sailors`.
pub fn run_in_label(item: &str) -> Option<(&str, &str)> {
    let end = [". ", "? "]
        .iter()
        .filter_map(|stop| item.find(stop))
        .min()?;
    let (label, rest) = (&item[..end], item[end + 1..].trim());
    let last = label.rsplit(' ').next()?;
    // A longer statement is a sentence of the text, not a name for it.
    let is_label =
        label.split_whitespace().count() <= LONGEST_RUN_IN || item[end..].starts_with('?');
    let is_cut_short = text::is_abbreviation(last) || last.eq_ignore_ascii_case("ch");
    let has_other_mark = label.starts_with(['*', '_']) || split_label(label).is_some();
    (is_label && is_short(label) && !is_cut_short && !has_other_mark).then_some((label, rest))
}

fn is_sentence(rest: &str) -> bool {
    rest.ends_with(['.', '!', '?', '。'])
}

fn split_label(text: &str) -> Option<(&str, &str)> {
    let emphasised = ["**", "__", "*", "_"]
        .into_iter()
        .find_map(|mark| text.strip_prefix(mark)?.split_once(mark));
    let (label, rest) = emphasised.or_else(|| {
        let marks = [":", "：", "—", " – ", " - "].into_iter();
        let at = marks
            .filter_map(|mark| Some((text.find(mark)?, mark.len())))
            .min()?;
        Some((&text[..at.0], &text[at.0 + at.1..]))
    })?;
    let rest = rest
        .trim_start_matches([':', '.', '—', '–', '-', ' ', '\t'])
        .trim_end();
    is_short(label).then_some((label.trim_end_matches([':', '.', ' ']), rest))
}

fn is_short(text: &str) -> bool {
    (1..=LONGEST_LABEL).contains(&text.split_whitespace().count())
        && text.chars().any(char::is_alphanumeric)
}

/// The row, named by its first cell with letters in it, and each cell, named by its column.
fn of_row(columns: &[&str], row: &[&str]) -> Vec<Section> {
    let column = |index: usize| columns.get(index).copied().unwrap_or_default();
    let named = row
        .iter()
        .position(|cell| cell.chars().any(char::is_alphabetic))
        .unwrap_or(0);
    let filled = row
        .iter()
        .enumerate()
        .skip(named + 1)
        .filter(|(_, cell)| !cell.is_empty());
    let body: String = filled
        .map(|(index, cell)| {
            if columns.len() > 2 {
                format!("{}: {cell}\n", column(index))
            } else {
                format!("{cell}\n")
            }
        })
        .collect();
    let whole = row.get(named).map(|label| Section::new(label, body));
    let parts = columns
        .iter()
        .zip(row)
        .map(|(name, cell)| Section::new(name, *cell));
    whole.into_iter().chain(parts).collect()
}
