//! The blocks that may head a section.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::document::{Block, BlockStyle, Opens};
use crate::formats::heading::{Form, Heading, ends_sentence};
use crate::formats::numeral::Numeral;

/// In bytes. Headings with less text than this between them stand too close to be chapters.
const CLOSE: usize = 600;
const LONGEST_SERIES_LINE: usize = 80;

/// A block that is styled as a heading (with its level) or reads as one.
pub struct Candidate {
    pub at: usize,
    pub level: Option<u8>,
    pub heading: Heading,
}

pub fn find(blocks: &[Block]) -> Vec<Candidate> {
    let candidate = |(at, block): (usize, &Block)| {
        let (level, heading) = match block.kind {
            _ if block.is_matter() => return None,
            BlockStyle::Heading(level) => (Some(level), Heading::parse(&block.plain)),
            BlockStyle::Paragraph => (None, Heading::typed(&block.plain)?),
            _ => return None,
        };
        Some(Candidate { at, level, heading })
    };
    let mut candidates = Vec::from_iter(blocks.iter().enumerate().filter_map(candidate));
    let quoted = quoted(blocks, &candidates);
    candidates.retain(|candidate| !quoted.contains(&candidate.at));
    candidates
}

/// The headings that the story quotes, such as the `##` lines of a chat or of a character's notes.
/// They have no number and interrupt prose. Either a colon introduces them, or they crowd together
/// where the book's chapters are marked in another way.
fn quoted(blocks: &[Block], candidates: &[Candidate]) -> BTreeSet<usize> {
    let says_chapter = candidates.iter().any(|c| c.heading.form == Form::Chapter);
    let is_numbered = |c: &&Candidate| match says_chapter {
        true => c.heading.form == Form::Chapter,
        false => c.level.is_some() && c.heading.form == Form::Number,
    };
    let mut numbered = candidates.iter().filter(is_numbered).map(|c| c.at);
    let (first, last) = (numbered.clone().next(), numbered.next_back());
    let may_be_quoted = |c: &Candidate| {
        let unnumbered = match c.heading.form {
            Form::Title => true,
            Form::Number => says_chapter && !c.heading.title.is_empty(),
            Form::Matter | Form::Contents => Some(c.at) < last,
            _ => false,
        };
        unnumbered && c.level.is_some() && blocks[c.at].opens == Opens::Nothing
    };
    let bytes = |from: usize, to: usize| {
        blocks[from..to]
            .iter()
            .map(|b| b.plain.len())
            .sum::<usize>()
    };
    let crowd = |a: &Candidate, b: &Candidate| {
        may_be_quoted(a) && may_be_quoted(b) && a.level == b.level && bytes(a.at, b.at) < CLOSE
    };

    let (mut quoted, mut doubtful, mut chapter_levels) =
        (BTreeSet::new(), Vec::new(), BTreeSet::new());
    let mut previous = 0;
    for group in candidates.chunk_by(crowd) {
        let (head, end) = (&group[0], group[group.len() - 1].at);
        let before = blocks[..head.at].iter().rfind(|block| block.has_text());
        let before = before.filter(|block| block.is_prose() && may_be_quoted(head));
        let interrupts = before.is_some() && blocks.get(end + 1).is_some_and(Block::is_prose);
        let looks_typed =
            (head.heading.title).starts_with(|c: char| c.is_lowercase() || "@<[".contains(c));
        let in_chapter = before.is_some() && first.is_some_and(|first| first < head.at);
        if before.is_some_and(|block| block.plain.ends_with(':'))
            || (in_chapter && (looks_typed || (interrupts && group.len() > 1)))
        {
            quoted.extend(group.iter().map(|candidate| candidate.at));
        } else if interrupts && group.len() > 1 && bytes(previous, head.at) >= CLOSE {
            doubtful.extend(group);
        } else {
            chapter_levels.insert(head.level);
        }
        previous = end;
    }
    // With no numbers to go by, a crowd is quoted if no other heading has its level.
    let alone = |c: &&Candidate| !chapter_levels.contains(&c.level);
    quoted.extend(doubtful.into_iter().filter(alone).map(|c| c.at));
    quoted
}

/// The word and the number of a line such as "Letter 2" or "Day Three: Rain".
pub fn series_line(line: &str) -> Option<(String, u32)> {
    let (word, rest) = line
        .split_once(' ')
        .filter(|_| line.len() <= LONGEST_SERIES_LINE)?;
    let is_word = word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    let (numeral, length) = Numeral::read(rest).filter(|_| is_word)?;
    let title = rest[length..].trim_start();
    let is_title = title.starts_with([':', '.', '—', '–', '-']) && !ends_sentence(title);
    (title.is_empty() || title == "." || is_title).then(|| (word.to_lowercase(), numeral.value))
}

/// The lines that count upwards from 1 under one word, each with prose before the next: "Letter 1",
/// "Letter 2".
pub fn series(blocks: &[Block]) -> Vec<usize> {
    let mut all: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, block) in blocks.iter().enumerate() {
        let may_head = matches!(block.kind, BlockStyle::Paragraph | BlockStyle::Heading(_))
            && !block.is_matter();
        if let Some((word, number)) = series_line(&block.plain).filter(|_| may_head) {
            let places = all.entry(word).or_default();
            places.extend((number as usize == places.len() + 1).then_some(at));
        }
    }
    let longest = all.into_values().max_by_key(Vec::len).unwrap_or_default();
    let has_prose = |[from, to]: &[usize; 2]| {
        (blocks[from + 1..*to].iter()).any(|block| ends_sentence(&block.plain))
    };
    match longest.len() > 1 && longest.array_windows().all(has_prose) {
        true => longest,
        false => Vec::new(),
    }
}
