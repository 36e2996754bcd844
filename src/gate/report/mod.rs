//! The gate's reports, as Markdown under `working/evaluations/`.

mod batch;
mod chapter;
mod escalation;

pub use batch::batch;
pub use chapter::{Dossier, instructions};
pub use escalation::options;

use crate::text::one_line;

pub fn iteration_path(chapter: u32, iteration: usize) -> String {
    format!("evaluations/quality-gate-ch{chapter}-iter{iteration}.md")
}

pub fn feedback_path(chapter: u32, iteration: usize) -> String {
    format!("evaluations/quality-gate-ch{chapter}-iter{iteration}-feedback.md")
}

pub fn final_path(chapter: u32) -> String {
    format!("evaluations/quality-gate-ch{chapter}-final.md")
}

pub fn escalation_path(chapter: u32) -> String {
    format!("evaluations/quality-gate-ch{chapter}-escalation.md")
}

pub fn batch_path(date: &str) -> String {
    format!("evaluations/quality-gate-batch-{date}.md")
}

/// A page in the making. All text is put on one line, so a model's words cannot add structure.
#[derive(Default)]
struct Markdown(String);

impl Markdown {
    fn heading(&mut self, level: usize, title: impl AsRef<str>) {
        self.paragraph(format!("{} {}", "#".repeat(level), title.as_ref()));
    }

    fn paragraph(&mut self, text: impl AsRef<str>) {
        self.block([one_line(text.as_ref())]);
    }

    fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.block(
            items
                .into_iter()
                .map(|item| format!("- {}", one_line(&item))),
        );
    }

    /// A heading and its list, or nothing if the list is empty.
    fn section(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.heading(2, title);
            self.list(items);
        }
    }

    fn table(&mut self, titles: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) {
        let line = |cells: Vec<String>| {
            let cells: Vec<String> = cells
                .iter()
                .map(|cell| one_line(cell).replace('|', "\\|"))
                .collect();
            format!("| {} |", cells.join(" | "))
        };
        let head = [
            titles
                .iter()
                .map(|title| title.as_ref().to_owned())
                .collect(),
            vec!["---".to_owned(); titles.len()],
        ];
        self.block(head.into_iter().chain(rows).map(line));
    }

    fn block(&mut self, lines: impl IntoIterator<Item = String>) {
        let block: String = lines.into_iter().map(|line| line + "\n").collect();
        if !(self.0.is_empty() || block.is_empty()) {
            self.0.push('\n');
        }
        self.0.push_str(&block);
    }
}

fn pass_or_fail(holds: bool) -> String {
    if holds { "PASS" } else { "FAIL" }.to_owned()
}
