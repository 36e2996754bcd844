//! Writes the Markdown pages of a book: plans, continuity notes and reports.
//!
//! What takes *text* puts it on one line, so that nobody's words can add a heading, an item or a
//! cell. What takes *Markdown* copies it, and its caller answers for the words inside.

pub mod sections;

use crate::text::one_line;

/// A page in the making: blocks, with a blank line between them.
#[derive(Default)]
pub struct Markdown {
    page: String,
    escapes: bool,
}

impl Markdown {
    /// A page that holds a model's words, all of whose text is [`escaped`].
    pub fn escaping() -> Self {
        Self {
            page: String::new(),
            escapes: true,
        }
    }

    fn line(&self, text: &str) -> String {
        if self.escapes {
            escaped(text)
        } else {
            one_line(text)
        }
    }

    pub fn heading(&mut self, level: usize, text: impl AsRef<str>) {
        self.paragraph(format!("{} {}", "#".repeat(level), text.as_ref()));
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.block(&self.line(text.as_ref()));
    }

    pub fn list(&mut self, texts: impl IntoIterator<Item = String>) {
        self.block(&bullets(texts.into_iter().map(|text| self.line(&text))));
    }

    /// A heading and its list, or nothing if the list is empty.
    pub fn section(&mut self, title: &str, texts: impl IntoIterator<Item = String>) {
        let mut texts = texts.into_iter().peekable();
        if texts.peek().is_some() {
            self.heading(2, title);
            self.list(texts);
        }
    }

    pub fn table(
        &mut self,
        titles: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let mut table = self.row(titles) + &"| --- ".repeat(titles.len()) + "|\n";
        table.extend(rows.into_iter().map(|cells| self.row(&cells)));
        self.block(&table);
    }

    fn row(&self, texts: &[impl AsRef<str>]) -> String {
        let cell = |text: &str| match self.escapes {
            true => escaped(text),
            false => one_line(text).replace('|', "\\|"),
        };
        let cells: Vec<String> = texts.iter().map(|text| cell(text.as_ref())).collect();
        format!("| {} |\n", cells.join(" | "))
    }

    /// Adds finished Markdown, unless it is blank.
    pub fn block(&mut self, markdown: &str) {
        let markdown = markdown.trim_end();
        if markdown.is_empty() {
            return;
        }
        if !self.page.is_empty() {
            self.page.push('\n');
        }
        self.page.push_str(markdown);
        self.page.push('\n');
    }

    pub fn finish(self) -> String {
        self.page
    }
}

/// A whole page from sections of Markdown. A blank section is left out, and a section with an
/// empty heading gets none.
pub fn page(title: &str, sections: &[(&str, impl AsRef<str>)]) -> String {
    let mut page = Markdown::default();
    page.block(&format!("# {title}"));
    for (heading, body) in sections {
        let body = body.as_ref();
        if !heading.is_empty() && !body.trim().is_empty() {
            page.heading(2, heading);
        }
        page.block(body);
    }
    page.finish()
}

/// A list whose items are Markdown.
pub fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let line = |item: &str| format!("- {}\n", item.trim_end());
    items.into_iter().map(|item| line(item.as_ref())).collect()
}

/// The same, with a bold label before each item.
pub fn labelled(items: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let items = items.into_iter();
    bullets(items.map(|(label, item)| format!("**{}:** {}", label.as_ref(), item.as_ref())))
}

/// Text on one line, unable to open a tag, a link or a table cell.
pub fn escaped(text: &str) -> String {
    let mut line = String::new();
    for c in one_line(text).chars() {
        if matches!(c, '\\' | '|' | '<' | '[') {
            line.push('\\');
        }
        line.push(if c.is_control() { ' ' } else { c });
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_add_a_heading_an_item_or_a_cell() {
        let text = || "a | b\n\n# c\n- d".to_owned();
        let mut page = Markdown::default();
        page.heading(1, text());
        page.paragraph(text());
        page.section("Empty", []);
        page.section("List", [text()]);
        page.table(&["One", "Two"], [vec![text(), String::new()]]);
        assert_eq!(
            page.finish(),
            "# a | b # c - d\n\na | b # c - d\n\n## List\n\n- a | b # c - d\n\n\
             | One | Two |\n| --- | --- |\n| a \\| b # c - d |  |\n"
        );
    }

    #[test]
    fn escaped_text_cannot_open_a_tag_or_a_link() {
        assert_eq!(escaped("<b>\n[x](y) \\|"), "\\<b> \\[x](y) \\\\\\|");
    }

    #[test]
    fn a_page_leaves_out_its_blank_sections() {
        let sections = [
            ("", "Lead.".to_owned()),
            ("Blank", " \n".to_owned()),
            ("Ties", labelled([("Debt", "owed "), ("Kin", "none")])),
        ];
        assert_eq!(
            page("Cast", &sections),
            "# Cast\n\nLead.\n\n## Ties\n\n- **Debt:** owed\n- **Kin:** none\n"
        );
    }
}
