//! The story so far, told in less detail the further back it lies.

use super::bible::StoryBible;
use crate::prompt::tokens;

const IN_FULL: usize = 2;
/// Back to here every chapter has a line; with each doubling of the distance, half as many do.
const EVERY_ONE: usize = 16;

/// The chapters, oldest first, ending with full summaries of the latest.
pub fn summaries(bible: &StoryBible) -> String {
    let count = bible.chapters().len();
    let lines = bible
        .chapters()
        .enumerate()
        .filter_map(|(index, (chapter, record))| {
            let distance = count - 1 - index;
            let stride = (distance / EVERY_ONE + 1).next_power_of_two();
            let text = if distance < IN_FULL {
                &record.summary
            } else {
                &record.gist
            };
            (index % stride == 0).then(|| format!("Chapter {chapter}: {text}\n"))
        });
    lines.collect()
}

/// A line for each chapter from `first` on, evenly thinned to about `budget` tokens. The last
/// chapter is always there.
pub fn gists(bible: &StoryBible, first: u32, budget: usize) -> String {
    let chapters = bible.chapters().filter(|(chapter, _)| *chapter >= first);
    let lines: Vec<String> = chapters
        .map(|(chapter, record)| format!("Chapter {chapter}: {}\n", record.gist))
        .collect();
    let size: usize = lines.iter().map(|line| tokens(line)).sum();
    let stride = size.div_ceil(budget.max(1)).max(1);
    let kept = lines
        .iter()
        .enumerate()
        .filter(|(i, _)| i % stride == 0 || i + 1 == lines.len());
    kept.map(|(_, line)| line.as_str()).collect()
}

/// When each of the latest chapters took place, and what happened in it.
pub(super) fn timeline(bible: &StoryBible, chapters: usize) -> String {
    let skipped = bible.chapters().len().saturating_sub(chapters);
    let lines = bible.chapters().skip(skipped).map(|(chapter, record)| {
        let line = format!("Chapter {chapter}: {} {}", record.when, record.gist);
        crate::text::one_line(&line) + "\n"
    });
    lines.collect()
}
