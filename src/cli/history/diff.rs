//! `novel history diff`: a unified diff for programs, and changed words in place for people.

use std::time::Instant;

use similar::{ChangeTag, DiffTag, TextDiff};

use super::author_name;
use crate::book::versions::{Comparison, DIFF_TIMEOUT, VersionText};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span, Tone};

/// Words shown on each side of a change.
const CONTEXT: usize = 10;

pub fn outcome(comparison: Comparison) -> Outcome {
    Outcome::success(&comparison).view(move |page| {
        let Comparison { path, old, new, .. } = comparison;
        let name = |VersionText { version, .. }: &VersionText| {
            format!(
                "version {} (by {})",
                version.version,
                author_name(version.who)
            )
        };
        let from = old.as_ref().map_or("nothing".to_owned(), name);
        page.heading(format!("{path}, from {from} to {}", name(&new)));
        show(page, old.as_ref().map_or("", |old| &old.text), &new.text);
    })
}

/// A paragraph is one long line, so each changed run of lines is compared again by words.
fn show(page: &mut Page, old: &str, new: &str) {
    if old == new {
        return page.line("The text is the same.");
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (
        old.split_inclusive('\n').collect(),
        new.split_inclusive('\n').collect(),
    );
    let lines = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_slices(&old, &new);
    let deadline = Instant::now() + DIFF_TIMEOUT;
    for change in lines
        .ops()
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
    {
        page.gap();
        page.line(Tone::Faint.on(format!("line {}", change.new_range().start + 1)));
        page.spans(marked(
            &old[change.old_range()].concat(),
            &new[change.new_range()].concat(),
            deadline,
        ));
    }
}

/// The marks are git's, and keep the diff legible without colour.
pub fn marked(old: &str, new: &str, deadline: Instant) -> Vec<Span> {
    let (old, new): (Vec<&str>, Vec<&str>) = (
        old.split_whitespace().collect(),
        new.split_whitespace().collect(),
    );
    let diff = TextDiff::configure()
        .deadline(deadline)
        .diff_slices(&old, &new);
    let changes: Vec<_> = diff.iter_all_changes().collect();
    let runs: Vec<_> = changes.chunk_by(|a, b| a.tag() == b.tag()).collect();
    if runs.iter().all(|run| run[0].tag() == ChangeTag::Equal) {
        return vec![Tone::Faint.on("  (only the spacing changed)")];
    }
    let spans = runs.iter().enumerate().map(|(index, run)| {
        let mut words: Vec<&str> = run.iter().map(|change| change.value()).collect();
        match run[0].tag() {
            ChangeTag::Delete => Tone::Bad.on(format!(" [-{}-]", words.join(" "))),
            ChangeTag::Insert => Tone::Good.on(format!(" {{+{}+}}", words.join(" "))),
            ChangeTag::Equal => {
                let head = if index == 0 { 0 } else { CONTEXT };
                let tail = if index + 1 == runs.len() { 0 } else { CONTEXT };
                if words.len() > head + tail {
                    words.splice(head..words.len() - tail, ["…"]);
                }
                format!(" {}", words.join(" ")).into()
            }
        }
    });
    [" ".into()].into_iter().chain(spans).collect()
}
