//! Keeps each footnote in the chapter that cites it, when a chapter is cut in two.

use std::collections::HashMap;
use std::ops::Range;

use crate::formats::{inline, prose};
use crate::text::{self, BlockKind};

/// Moves to the end of `before` the footnotes that it cites and only `after` defines. One in a
/// locked passage stays where it is.
pub fn reunited(before: &str, after: &str) -> [String; 2] {
    let cited = text::without_notes(before);
    let mut owed = HashMap::<&str, isize>::new();
    for (at, _) in cited.match_indices("[^") {
        if let Some(label) = inline::footnote_label(&cited[at..]) {
            *owed.entry(label).or_default() += 1;
        }
    }
    for (label, _) in definitions(before) {
        // It answers one citation, and was itself counted as another.
        *owed.entry(label).or_default() -= 2;
    }
    let mut locks = text::locked_spans(after).into_iter().peekable();
    let (mut first, mut second, mut at) = (before.to_owned(), String::new(), 0);
    for (label, span) in definitions(after) {
        while locks.next_if(|lock| lock.end <= span.start).is_some() {}
        let is_locked = locks.peek().is_some_and(|lock| lock.start < span.end);
        let Some(owed) = owed.get_mut(label).filter(|owed| **owed > 0 && !is_locked) else {
            continue;
        };
        *owed -= 1;
        first.extend(["\n\n", after[span.clone()].trim_end()]);
        second.push_str(&after[at..span.start]);
        at = after.len() - after[span.end..].trim_start_matches('\n').len();
    }
    second.push_str(&after[at..]);
    if at > 0 {
        second = format!("{}\n", second.trim_end());
    }
    [first, second]
}

/// Each runs from its label to the next one, or to the end of its paragraph.
fn definitions(source: &str) -> Vec<(&str, Range<usize>)> {
    let mut found: Vec<(&str, Range<usize>)> = Vec::new();
    let blocks = text::blocks(source).into_iter();
    for block in blocks.filter(|block| block.kind == BlockKind::Paragraph) {
        let mut at = block.span.start;
        for line in source[block.span.clone()].split_inclusive('\n') {
            let open = found.last_mut().filter(|(_, span)| span.end == at);
            match (prose::footnote(line), open) {
                (Some(label), _) => found.push((label, at..at + line.len())),
                (None, Some((_, span))) => span.end += line.len(),
                (None, None) => {}
            }
            at += line.len();
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::reunited;

    #[test]
    fn only_what_the_first_half_lacks_is_moved() {
        for (halves, wanted) in [
            (
                ["A[^1]", "B[^2]\n\n[^1]: One,\nat length.\n[^2]: Two.\n"],
                ["A[^1]\n\n[^1]: One,\nat length.", "B[^2]\n\n[^2]: Two.\n"],
            ),
            (
                ["A[^1]", "B\n\n[^1]: One.\n\nC[^1]\n\n[^1]: Again.\n"],
                ["A[^1]\n\n[^1]: One.", "B\n\nC[^1]\n\n[^1]: Again.\n"],
            ),
        ] {
            assert_eq!(reunited(halves[0], halves[1]), wanted);
        }
        for halves in [
            ["A[^1]\n\n[^1]: One.", "B[^1]\n\n[^1]: Again.\n\n"],
            ["A <!-- [^1] -->", "B[^1]\n\n[^1]: One."],
            ["A[^1]", "B\n\n<!-- lock -->\n\n[^1]: One.\n"],
        ] {
            assert_eq!(reunited(halves[0], halves[1]), halves);
        }
    }
}
