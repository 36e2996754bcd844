//! What the judge sees of one edit: its paragraph both ways, and a little of what lies around it.

use crate::prompt::patch::{self, Splice};
use crate::text;

/// How much of a long paragraph is shown on each side of the edit, in bytes.
const REACH: usize = 400;
/// How much is shown before and after the passage.
const SURROUNDINGS: usize = 300;

#[derive(Debug, PartialEq, Eq)]
pub struct ComparedPassage {
    pub lead: String,
    pub old: String,
    pub new: String,
    pub tail: String,
}

impl ComparedPassage {
    /// `None` if the splice does not fit the source.
    pub fn around(source: &str, splice: &Splice) -> Option<Self> {
        let old = source.get(splice.span.clone())?;
        // No edit touches a note, so each side can lose its notes by itself.
        let before = text::without_notes(&source[..splice.span.start]);
        let after = text::without_notes(&source[splice.span.end..]);
        let visible = [&*before, old, &*after].concat();
        let span = before.len()..before.len() + old.len();

        let mut core = patch::paragraphs_around(&visible, &span);
        core.start = core.start.max(back(&visible, span.start, REACH));
        core.end = core.end.min(forward(&visible, span.end, REACH));
        let outer =
            back(&visible, core.start, SURROUNDINGS)..forward(&visible, core.end, SURROUNDINGS);
        let version = |region: &std::ops::Range<usize>, middle: &str| {
            let parts = [
                &visible[region.start..span.start],
                middle,
                &visible[span.end..region.end],
            ];
            parts.concat().trim().to_owned()
        };
        // A cut paragraph can only be judged by how its neighbours read without it.
        if version(&core, &splice.text).is_empty() {
            core = outer.clone();
        }
        Some(Self {
            lead: visible[outer.start..core.start].trim().to_owned(),
            old: version(&core, old),
            new: version(&core, &splice.text),
            tail: visible[core.end..outer.end].trim().to_owned(),
        })
    }

    pub fn shown(&self, new_first: bool) -> String {
        let (a, b) = if new_first {
            (&self.new, &self.old)
        } else {
            (&self.old, &self.new)
        };
        let parts = [
            ("Leading up to it", &self.lead),
            ("A", a),
            ("B", b),
            ("Following it", &self.tail),
        ];
        let present = parts.into_iter().filter(|(_, text)| !text.is_empty());
        present
            .map(|(label, text)| format!("[{label}]\n{text}\n"))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// An edit's paragraph as it is and as it would be, for the author to read.
pub fn in_context(source: &str, splice: &Splice) -> [String; 2] {
    let passage = ComparedPassage::around(source, splice);
    let sides = passage
        .map(|passage| [passage.old, passage.new])
        .unwrap_or_default();
    sides.map(|side| text::without_notes(&side).into_owned())
}

/// Up to `reach` bytes before `at`, starting with a sentence if one starts there.
fn back(text: &str, at: usize, reach: usize) -> usize {
    let start = text.ceil_char_boundary(at.saturating_sub(reach));
    let second = text::sentences(&text[start..at])
        .get(1)
        .map(|sentence| sentence.start);
    start + second.filter(|_| start > 0).unwrap_or(0)
}

/// Up to `reach` bytes after `at`, ending with a sentence if one ends there.
fn forward(text: &str, at: usize, reach: usize) -> usize {
    let end = text.floor_char_boundary(at + reach);
    let last_whole = text::sentences(&text[at..end]).into_iter().nth_back(1);
    last_whole
        .filter(|_| end < text.len())
        .map_or(end, |sentence| at + sentence.end)
}
