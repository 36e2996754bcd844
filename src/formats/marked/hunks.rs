//! The words that differ between two rows of glyphs.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::glyphs::Glyph;
use crate::text::is_han_or_kana;

/// Some glyphs of the old row, and what takes their place. Either may be empty.
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Vec<Glyph>,
}

/// In order, and each of whole words. `None` if a fixed glyph would have to be added or removed, or
/// paragraphs of different shapes joined.
pub fn between(old: &[Glyph], new: &[Glyph]) -> Option<Vec<Hunk>> {
    let same = |(a, b): &(&Glyph, &Glyph)| a == b;
    let mut head = old.iter().zip(new).take_while(same).count();
    while head > 0 && is_in_word(old[head - 1]) {
        head -= 1;
    }
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let mut tail = backwards.take_while(same).count();
    while tail > 0 && is_in_word(old[old.len() - tail]) {
        tail -= 1;
    }
    let row = old;
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);

    let is_fixed = |glyph: &Glyph| glyph.is_fixed();
    if !(old.iter().copied().filter(is_fixed)).eq(new.iter().copied().filter(is_fixed)) {
        return None;
    }
    let (mut hunks, mut at) = (Vec::new(), head);
    for (old, new) in old.split(is_fixed).zip(new.split(is_fixed)) {
        hunks.extend(by_words(old, new, at));
        at += old.len() + 1;
    }
    let mut free = 0;
    for hunk in &mut hunks {
        if !hunk.keeps_shapes(row) {
            hunk.take_mark_before(row)
                .filter(|()| hunk.old.start >= free && hunk.keeps_shapes(row))?;
        }
        free = hunk.old.end;
    }
    Some(hunks)
}

impl Hunk {
    /// LibreOffice gives one style to the paragraphs that a change spans, even if it is refused.
    fn keeps_shapes(&self, row: &[Glyph]) -> bool {
        let next = row[self.old.end..].iter().find(|glyph| glyph.is_end());
        let changed = row[self.old.clone()].iter().chain(&self.new);
        changed.filter(|it| it.is_end()).all(|it| Some(it) == next)
    }

    /// Makes a change of whole paragraphs begin with the mark before them, and spare their last.
    fn take_mark_before(&mut self, row: &[Glyph]) -> Option<()> {
        let mark = *row[..self.old.start]
            .last()
            .filter(|it| it.is_end() && !it.is_fixed())?;
        if row[self.old.end - 1] != mark || self.new.last().is_some_and(|last| *last != mark) {
            return None;
        }
        self.old = self.old.start - 1..self.old.end - 1;
        self.new.insert(0, mark);
        self.new.pop().map(drop)
    }
}

/// `old` starts at the glyph `start` of its row.
fn by_words(old: &[Glyph], new: &[Glyph], start: usize) -> Vec<Hunk> {
    let (old_words, new_words) = (words(old), words(new));
    let (mut hunks, mut at) = (Vec::<Hunk>::new(), start);
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let from = at;
        at += old_words[op.old_range()].concat().len();
        if op.tag() == DiffTag::Equal {
            continue;
        }
        let added = new_words[op.new_range()].concat();
        let gap = |last: &Hunk| &old[last.old.end - start..from - start];
        // Neighbouring words are one change, not two with a space between.
        let is_next = |last: &&mut Hunk| matches!(gap(last), [] | [Glyph::Char(' ', _)]);
        match hunks.last_mut().filter(is_next) {
            Some(last) => {
                last.new.extend([gap(last), &added].concat());
                last.old.end = at;
            }
            None => hunks.push(Hunk {
                old: from..at,
                new: added,
            }),
        }
    }
    hunks
}

fn words(glyphs: &[Glyph]) -> Vec<&[Glyph]> {
    (glyphs.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b))).collect()
}

fn is_in_word(glyph: Glyph) -> bool {
    matches!(glyph, Glyph::Char(c, _)
        if (c.is_alphanumeric() && !is_han_or_kana(c)) || matches!(c, '\'' | '’' | '\u{300}'..='\u{36F}'))
}
