//! The building blocks of human views. All text passes through [`printable`], so nothing in a
//! book can steer the terminal.

use crate::command::Command;
use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

const WRAP_COLUMNS: usize = 92;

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

    /// One line made of several spans.
    pub fn spans(&mut self, spans: impl IntoIterator<Item = Span>) {
        for Span { tone, text } in spans {
            let style = tone.style();
            let _ = write!(self.text, "{style}{}{style:#}", printable(&text));
        }
        self.text.push('\n');
    }

    /// Prose wrapped for reading, each line indented by `indent` columns.
    pub fn paragraph(&mut self, indent: usize, prose: impl Into<Span>) {
        let Span { tone, text } = prose.into();
        let mut line = String::new();
        for word in text.split_whitespace() {
            if !line.is_empty() && line.width() + word.width() >= WRAP_COLUMNS {
                self.line(tone.on(std::mem::take(&mut line)));
            }
            let lead = if line.is_empty() { indent } else { 1 };
            let _ = write!(line, "{:lead$}{word}", "");
        }
        self.line(tone.on(line));
    }

    /// A command for the reader to copy.
    pub fn command(&mut self, command: &Command) {
        self.line(Tone::Accent.on(format!("    {command}")));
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
        let mut widths = vec![0; titles.len()];
        for row in &mut rows {
            for (cell, width) in row.iter_mut().zip(&mut widths) {
                cell.text = printable(&cell.text).replace(['\n', '\t'], " ");
                *width = cell.text.width().max(*width);
            }
        }
        for row in rows {
            let last = row.len().saturating_sub(1);
            let mut spans = Vec::new();
            for (column, (cell, title)) in row.into_iter().zip(titles).enumerate() {
                let padding = Span::from(" ".repeat(widths[column] - cell.text.width()));
                spans.push("  ".into());
                match title.starts_with('>') {
                    true => spans.extend([padding, cell]),
                    false if column == last => spans.push(cell),
                    false => spans.extend([cell, padding]),
                }
            }
            self.spans(spans);
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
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
    fn columns_align_by_display_width() {
        let mut page = Page::default();
        let rows = [["潮水", "7"], ["Ebb", "120"]].map(|row| row.map(Span::from).to_vec());
        page.table(&["", ">"], rows);
        assert_eq!(page.finish(), "  潮水    7\n  Ebb   120\n");
    }
}
