//! Divides a chapter that is too long for the evaluator's window, and combines the readings of
//! its parts.

use std::ops::Range;

use super::evaluation::{BlindReading, CasualReader};
use crate::prompt::material::clip;
use crate::prompt::tokens;
use crate::text;

/// A stretch of a chapter's source.
#[derive(Clone)]
pub struct ChapterPart {
    pub span: Range<usize>,
    /// Without its private notes.
    pub text: String,
}

/// Parts of about one size, each within `room` tokens, that together hold all the prose. They
/// end between paragraphs where they can, and never inside a note.
pub fn divide(source: &str, room: usize) -> Vec<ChapterPart> {
    let notes = text::note_spans(source);
    let size = tokens(&text::without_notes(source));
    let even = size / size.div_ceil(room).max(1);
    // A part ends a little short of its limit, and what it leaves falls to the later ones.
    let limit = room.min(even + even / 4).max(1);
    let (mut parts, mut start) = (Vec::new(), 0);
    while start < source.len() {
        let mut end = start + first_part(&source[start..], limit);
        let near = &notes[notes.partition_point(|note| note.end <= start)..];
        let (mut text, mut at) = (String::new(), start);
        for note in near {
            if note.start >= end {
                break;
            }
            text += &source[at..note.start];
            (at, end) = (note.end, end.max(note.end));
        }
        text += &source[at..end];
        let span = start..end;
        parts.extend(text::has_words(&text).then_some(ChapterPart { span, text }));
        start = end;
    }
    parts
}

/// The length of the first part of `rest`, which is never zero.
fn first_part(rest: &str, limit: usize) -> usize {
    let fits = clip(rest, limit);
    let paragraph = fits.rfind("\n\n").filter(|at| *at > fits.len() / 2);
    let end = paragraph.filter(|_| fits.len() < rest.len());
    rest.ceil_char_boundary(end.unwrap_or(fits.len()).max(1))
}

/// One reading from those of a chapter's parts, in order. Each dimension takes its lowest score,
/// with that part's evidence, and every fault counts: no good part can hide a bad one.
pub fn combine(readings: impl IntoIterator<Item = BlindReading>) -> BlindReading {
    let combined = readings.into_iter().reduce(|mut whole, part| {
        for scored in &mut whole.dimensions {
            let lower = part.dimension(&scored.name);
            if let Some(lower) = lower.filter(|other| other.score < scored.score) {
                *scored = lower.clone();
            }
        }
        for (pattern, places) in part.patterns {
            whole.patterns.entry(pattern).or_default().extend(places);
        }
        whole.issues.extend(part.issues);
        whole.strengths.extend(part.strengths);
        whole.anchors.extend(part.anchors);
        whole.fulfils_outline &= part.fulfils_outline;
        if whole.casual_reader == CasualReader::KeepReading {
            (whole.casual_reader, whole.stops_at) = (part.casual_reader, part.stops_at);
        }
        whole.residue = part.residue;
        whole.invented_quotes += part.invented_quotes;
        whole
    });
    combined.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::gate::fixtures::{place, scored};
    use crate::stages::gate::pattern::Pattern;

    #[test]
    fn the_parts_fit_and_hold_all_the_prose_and_no_note() {
        let note = format!("<!-- {} -->", "SECRET.\n\n".repeat(90));
        for piece in ["She rowed on.\n\n", "She rowed on. ", "rowed ", "潮水退去"] {
            let source = [&*piece.repeat(211); 3].join(&note);
            let parts = divide(&source, 300);
            assert!(parts.iter().all(|part| tokens(&part.text) <= 300));
            let joined = String::from_iter(parts.into_iter().map(|part| part.text));
            assert_eq!(
                joined.replace([' ', '\n'], ""),
                piece.replace([' ', '\n'], "").repeat(633)
            );
        }
    }

    #[test]
    fn no_good_part_hides_a_bad_one() {
        let [mut first, mut middle, last] =
            [("theme", 6.0), ("pacing", 5.0), ("theme", 9.0)].map(|it| scored(&[it]).reading);
        for (at, part) in [&mut first, &mut middle].into_iter().enumerate() {
            part.patterns
                .insert(Pattern::EXPLAINED_IMAGE, vec![place(at)]);
        }
        (middle.casual_reader, middle.stops_at) = (CasualReader::PutDown, Some(place(1)));
        middle.fulfils_outline = false;
        let whole = combine([first, middle, last]);
        let lowest = scored(&[("theme", 6.0), ("pacing", 5.0)]).reading;
        assert_eq!(whole.dimensions, lowest.dimensions);
        assert_eq!(whole.patterns[&Pattern::EXPLAINED_IMAGE].len(), 2);
        assert_eq!(whole.casual_reader, CasualReader::PutDown);
        assert_eq!(
            (whole.stops_at, whole.fulfils_outline),
            (Some(place(1)), false)
        );
    }
}
