//! How a suggestion is shown: who makes it, why, and the changed words in their paragraph.

use std::time::Instant;

use crate::api::review::WaitingSuggestion;
use crate::book::versions::DIFF_TIMEOUT;
use crate::cli::history::diff::marked;
use crate::cli::page::{Page, Tone};
use crate::command::Command;

/// Past this many marked runs of words, the new text is hard to make out among the old.
const MOST_LEGIBLE_RUNS: usize = 7;

pub fn list(page: &mut Page, suggestions: &[WaitingSuggestion]) {
    for (place, suggestion) in suggestions.iter().enumerate() {
        let rivals = match suggestion.alternatives.as_slice() {
            [] => String::new(),
            others => {
                let earlier = suggestions[..place]
                    .iter()
                    .filter(|it| others.contains(&it.id));
                format!(
                    " (alternative {} of {})",
                    earlier.count() + 1,
                    others.len() + 1
                )
            }
        };
        page.gap();
        page.spans([
            Tone::Accent.on(&suggestion.id),
            Tone::Faint.on(format!("{rivals}  {}", source(suggestion))),
        ]);
        body(page, suggestion);
    }
    page.gap();
    page.line("Go through them at a terminal, or decide each by its id:");
    page.command(&Command::Review);
    page.command(&match suggestions {
        [only] => Command::ReviewAccept(only.id.as_str().into()),
        _ => Command::ReviewAcceptAny,
    });
    page.command(&Command::ReviewRefuseAny);
    page.command(&Command::ReviewEditAny);
}

pub fn source(
    WaitingSuggestion {
        chapter, line, by, ..
    }: &WaitingSuggestion,
) -> String {
    format!("Chapter {chapter}, line {line} · {by}")
}

pub fn body(page: &mut Page, suggestion: &WaitingSuggestion) {
    page.paragraph(2, &suggestion.reason);
    page.gap();
    let [old, new] = &suggestion.passage;
    difference(page, old, new);
}

pub fn difference(page: &mut Page, old: &str, new: &str) {
    let with_breaks = |text: &str| text.replace("\n\n", " ¶ ");
    let runs = marked(
        &with_breaks(old),
        &with_breaks(new),
        Instant::now() + DIFF_TIMEOUT,
    );
    let is_legible = runs.len() <= MOST_LEGIBLE_RUNS + 1;
    page.spans(runs);
    if !is_legible {
        page.gap();
        page.line(Tone::Faint.on("  With the change, it reads:"));
        for paragraph in new.split("\n\n").filter(|it| !it.trim().is_empty()) {
            page.paragraph(4, paragraph);
        }
    }
}
