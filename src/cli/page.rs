//! The building blocks of human views. Everything is fitted to [`COLUMNS`], apart from a command
//! or a path, which is never broken. All text passes through [`printable`], so nothing in a book
//! can steer the terminal.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::wrap;
use crate::command::Command;
use crate::text::one_line;

pub const COLUMNS: usize = 80;
/// The space before each column of a table.
const GUTTER: usize = 2;
/// A table's text is not wrapped to fewer columns than this.
const NARROWEST_CELL: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
    Accent,
}

impl Tone {
    pub fn on(self, text: impl Into<String>) -> Span {
        Span {
            tone: self,
            text: text.into(),
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warn => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Accent => AnsiColor::Cyan.on_default(),
        }
    }
}

/// A run of text in one tone.
#[derive(Clone, Debug)]
pub struct Span {
    tone: Tone,
    text: String,
}

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Tone::Plain.on(text)
    }
}

#[derive(Default)]
pub struct Page {
    text: String,
}

impl Page {
    pub fn heading(&mut self, title: impl Into<String>) {
        self.gap();
        self.spans([Tone::Strong.on(title)]);
    }

    pub fn line(&mut self, line: impl Into<Span>) {
        self.spans([line.into()]);
    }

    /// One line made of several spans. What does not fit goes on under the start of its text.
    pub fn spans(&mut self, spans: impl IntoIterator<Item = Span>) {
        let (mut text, mut tones) = (String::new(), Vec::new());
        for span in spans {
            let start = text.len();
            text += &printable(&span.text);
            tones.push((start..text.len(), span.tone));
        }
        let mut at = 0;
        for line in text.split('\n') {
            let mut indent = 0;
            let hang = hanging_indent(line);
            for part in wrap::lines(line, COLUMNS, COLUMNS - hang) {
                let (start, end) = (at + part.start, at + part.end);
                let first = tones.partition_point(|(span, _)| span.end <= start);
                self.text += &" ".repeat(indent);
                for (span, tone) in tones[first..]
                    .iter()
                    .take_while(|(span, _)| span.start < end)
                {
                    self.write(*tone, &text[span.start.max(start)..span.end.min(end)]);
                }
                self.text.push('\n');
                indent = hang;
            }
            at += line.len() + 1;
        }
    }

    /// One line that is never broken, because it is to be copied or clicked.
    pub fn unbroken(&mut self, spans: impl IntoIterator<Item = Span>) {
        for Span { tone, text } in spans {
            self.write(tone, &printable(&text));
        }
        self.text.push('\n');
    }

    fn write(&mut self, tone: Tone, text: &str) {
        let style = tone.style();
        let _ = write!(self.text, "{style}{text}{style:#}");
    }

    /// Prose wrapped for reading, each line indented by `indent` columns.
    pub fn paragraph(&mut self, indent: usize, prose: impl Into<Span>) {
        let Span { tone, text } = prose.into();
        self.line(tone.on(" ".repeat(indent) + &one_line(&text)));
    }

    /// A command for the reader to copy.
    pub fn command(&mut self, command: &Command) {
        self.unbroken([Tone::Accent.on(format!("    {command}"))]);
    }

    /// A blank line, unless the page is empty or already ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Aligned columns. A title that starts with `>` aligns its column to the right; when every
    /// title is empty there is no header row.
    pub fn table(&mut self, titles: &[&str], rows: impl IntoIterator<Item = Vec<Span>>) {
        let names = titles.iter().map(|title| title.trim_start_matches('>'));
        let header: Vec<Span> = names.map(|name| Tone::Faint.on(name)).collect();
        let header = header
            .iter()
            .any(|cell| !cell.text.is_empty())
            .then_some(header);
        let mut rows: Vec<Vec<Span>> = header.into_iter().chain(rows).collect();
        for cell in rows.iter_mut().flatten() {
            cell.text = printable(&cell.text).replace(['\n', '\t'], " ");
        }
        let columns = fitted_columns(titles, &rows);
        for row in &rows {
            self.row(row, &columns);
        }
    }

    /// A cell that cannot be broken to fit ends its line, and the row goes on below it.
    fn row(&mut self, row: &[Span], columns: &[Column]) {
        let cells = row.iter().zip(columns);
        let cells = Vec::from_iter(cells.map(|(cell, column)| column.lines(&cell.text)));
        for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let (mut used, mut left) = (0, GUTTER);
            for ((lines, cell), column) in cells.iter().zip(row).zip(columns) {
                if let Some(text) = lines.get(index).filter(|text| !text.is_empty()) {
                    let slack = column.width.saturating_sub(text.width());
                    let start = if column.aligns_right {
                        left + slack
                    } else {
                        left
                    };
                    if used + GUTTER > start {
                        self.text.push('\n');
                        used = 0;
                    }
                    self.text += &" ".repeat(start - used);
                    self.write(cell.tone, text);
                    used = start + text.width();
                }
                left += column.width + GUTTER * usize::from(column.width > 0);
            }
            self.text.push('\n');
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// The columns before a line's text: its indent, and any bullet, mark or number.
fn hanging_indent(line: &str) -> usize {
    let text = line.trim_start_matches(' ');
    let (first, _) = text.split_once(' ').unwrap_or_default();
    let is_number = first
        .strip_suffix('.')
        .is_some_and(|n| n.parse::<u8>().is_ok());
    let is_mark = first.chars().count() == 1 && !first.contains(char::is_alphanumeric);
    let lead = if is_number || is_mark {
        first.width() + 1
    } else {
        0
    };
    (line.len() - text.len() + lead).min(COLUMNS / 2)
}

struct Column {
    width: usize,
    /// The least width at which every cell still fits, when it is wrapped.
    narrowest: usize,
    aligns_right: bool,
}

impl Column {
    fn lines<'a>(&self, cell: &'a str) -> Vec<&'a str> {
        if is_file_name(cell) {
            return vec![cell];
        }
        let lines = wrap::lines(cell, self.width, self.width);
        lines.into_iter().map(|line| &cell[line]).collect()
    }
}

/// Such a cell is kept whole, even if it has spaces.
fn is_file_name(cell: &str) -> bool {
    let ending = Path::new(cell).extension().unwrap_or_default();
    let ending = ending.as_encoded_bytes();
    !ending.is_empty() && ending.iter().all(u8::is_ascii_lowercase)
}

/// Narrows the widest columns until the table fits: those that can be wrapped if that is enough,
/// and otherwise whichever is widest.
fn fitted_columns(titles: &[&str], rows: &[Vec<Span>]) -> Vec<Column> {
    let column = |(index, title): (usize, &&str)| {
        let cells = || rows.iter().filter_map(|row| Some(&*row.get(index)?.text));
        let least = |cell: &str| match is_file_name(cell) {
            true => cell.width(),
            false => wrap::narrowest(cell).max(cell.width().min(NARROWEST_CELL)),
        };
        Column {
            width: cells().map(str::width).max().unwrap_or(0),
            narrowest: cells().map(least).max().unwrap_or(0),
            aligns_right: title.starts_with('>'),
        }
    };
    let mut columns: Vec<Column> = titles.iter().enumerate().map(column).collect();
    let total = |width: fn(&Column) -> usize| -> usize {
        let shown = columns.iter().filter(|column| column.width > 0);
        shown.map(|column| GUTTER + width(column)).sum()
    };
    let wrapping_is_enough = total(|column| column.narrowest) <= COLUMNS;
    for _ in COLUMNS..total(|column| column.width) {
        let may_narrow =
            |column: &&mut Column| column.width > column.narrowest || !wrapping_is_enough;
        if let Some(widest) = columns
            .iter_mut()
            .filter(may_narrow)
            .max_by_key(|column| column.width)
        {
            widest.width = widest.width.saturating_sub(1);
        }
    }
    columns
}

/// Replaces control characters and direction overrides, which a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    match text.contains(obeyed) {
        true => Cow::Owned(text.replace(obeyed, "\u{FFFD}")),
        false => Cow::Borrowed(text),
    }
}

/// A tick or a cross.
pub fn mark(holds: bool) -> Span {
    if holds {
        Tone::Good.on("✓")
    } else {
        Tone::Bad.on("✗")
    }
}

/// A bar `width` columns wide, filled to `fraction`.
pub fn bar(fraction: f64, width: usize) -> Span {
    let filled = (fraction.clamp(0.0, 1.0) * width as f64).round() as usize;
    Tone::Accent.on("█".repeat(filled) + &"░".repeat(width - filled))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_steer_the_terminal() {
        let mut page = Page::default();
        page.line("A\u{1b}]0;owned\u{7}\rB");
        assert_eq!(page.finish(), "A\u{FFFD}]0;owned\u{FFFD}\u{FFFD}B\n");
    }

    #[test]
    fn a_long_line_goes_on_under_its_text_in_its_own_tone() {
        let (mut page, words) = (Page::default(), "ebb ".repeat(19));
        page.spans([
            "  ✓ ".into(),
            words.as_str().into(),
            Tone::Bad.on("flow on"),
        ]);
        let bad = Tone::Bad.style();
        let expected = format!("  ✓ {}\n    {bad}flow on{bad:#}\n", words.trim_end());
        assert_eq!(page.finish(), expected);
    }

    #[test]
    fn a_wide_table_wraps_its_text_and_keeps_its_paths_whole() {
        let table = |cells: [&str; 2]| {
            let mut page = Page::default();
            page.table(&["", ""], [cells.map(Span::from).to_vec()]);
            page.finish()
        };
        let words = "ebb ".repeat(18);
        let wrapped = format!("  a.md  {}\n        flow\n", words.trim_end());
        assert_eq!(table(["a.md", &format!("{words}flow")]), wrapped);
        let path = format!("{words}/a.md");
        assert_eq!(
            table([&path, "done"]),
            format!("  {path}\n{:>80}\n", "done")
        );
    }

    #[test]
    fn columns_align_by_display_width() {
        let mut page = Page::default();
        let rows = [["潮水", "7"], ["Ebb", "120"]].map(|row| row.map(Span::from).to_vec());
        page.table(&["", ">"], rows);
        assert_eq!(page.finish(), "  潮水    7\n  Ebb   120\n");
    }
}
