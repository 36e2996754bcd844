//! The part of an evaluation that code counts.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::evaluation::{Excess, Measures, QuotedPlace};
use super::pattern::Pattern;
use super::places::PlaceFinder;
use crate::lint::Scan;
use crate::text;

/// `scan` is the linter's scan of this source alone.
pub fn measure(source: &str, scan: &Scan) -> Measures {
    let finder = PlaceFinder::new(source);
    let sentences = |mut spans: Vec<Range<usize>>| -> Vec<QuotedPlace> {
        // One very long sentence may hold every dash, and should be copied only once.
        spans.dedup();
        spans.into_iter().map(|span| finder.at(span)).collect()
    };
    let over = scan.measured().into_iter().filter(|found| found.is_over());
    let excess = over.filter_map(|found| {
        let spans = found.tells.iter().map(|tell| tell.hit.sentence.clone());
        let excess = Excess {
            count: found.count,
            allowance: found.allowance,
            places: sentences(spans.collect()),
        };
        Some((Pattern::try_from(found.pattern).ok()?, excess))
    });
    let dashed = dashed_sentences(source);
    Measures {
        em_dashes: dashed.len(),
        excess: excess.collect(),
        dashed: sentences(dashed),
    }
}

/// The sentence of each em dash, typed or typeset. One that opens a line is a mark of speech.
fn dashed_sentences(source: &str) -> Vec<Range<usize>> {
    static DASH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[—―]+|--+").expect("a valid pattern"));
    let notes = text::note_spans(source);
    let is_private = |at: usize| {
        notes
            .get(notes.partition_point(|note| note.end <= at))
            .is_some_and(|note| note.start <= at)
    };
    let mut found = Vec::new();
    for block in text::blocks(source) {
        if block.is_prose() {
            let (start, prose) = (block.span.start, &source[block.span]);
            let sentences = text::sentences(prose);
            for at in DASH.find_iter(prose).map(|dash| dash.start()) {
                if at > 0 && !prose[..at].ends_with('\n') && !is_private(start + at) {
                    let holder =
                        sentences.get(sentences.partition_point(|sentence| sentence.end <= at));
                    found.push(holder.map_or(start..start + prose.len(), |s| {
                        start + s.start..start + s.end
                    }));
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dashes_in_the_prose_are_counted() {
        let source = "# One — Salt\n\nShe ran — fast — home. He sat--down. <!-- a — b --> A well-made 3–4.\n\n---\n\n— Bonjour.\n";
        let sentences: Vec<&str> = dashed_sentences(source)
            .into_iter()
            .map(|span| source[span].trim())
            .collect();
        assert_eq!(
            sentences,
            [
                "She ran — fast — home.",
                "She ran — fast — home.",
                "He sat--down."
            ]
        );
    }
}
