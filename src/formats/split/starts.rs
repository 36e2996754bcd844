//! Where the sections of a manuscript start, by the best evidence that it offers.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde::Serialize;

use super::candidates::{self, Candidate};
use crate::formats::document::{Block, BlockStyle, Declared, Opens};
use crate::formats::heading::{self, Form, Heading, ends_sentence};
use crate::formats::matter_names::MatterKind;

const LONGEST_TITLE: usize = 80;
/// A line that `--split` matches is kept as prose when it is longer than this.
const LONGEST_MATCHED_HEADING: usize = 160;
/// Sections that average more bytes than this, and have sections inside, are parts.
const LONGEST_CHAPTER: usize = 70_000;
/// A part's heading stands no more than this many blocks before its first chapter.
const LONGEST_PART_OPENING: usize = 8;

/// The evidence that was used, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SplitMethod {
    Pattern,
    Files,
    Headings,
    ChapterLines,
    Numerals,
    Titles,
    Pages,
    Nothing,
}

pub struct Start {
    pub at: usize,
    /// The blocks that the heading was made from.
    pub taken: Vec<usize>,
    /// The heading as written. It may be empty.
    pub text: String,
    pub heading: Heading,
    pub declared: Option<Declared>,
}

impl Start {
    pub fn headed(at: usize, blocks: &[Block]) -> Self {
        Self {
            taken: vec![at],
            ..Self::before(at, &blocks[at].plain)
        }
    }

    pub fn before(at: usize, text: &str) -> Self {
        Self {
            at,
            taken: Vec::new(),
            text: text.to_owned(),
            heading: Heading::parse(text),
            declared: None,
        }
    }
}

pub fn find(blocks: &[Block], pattern: Option<&Regex>) -> (SplitMethod, Vec<Start>) {
    let (method, mut starts) = match pattern {
        Some(pattern) => (SplitMethod::Pattern, matching(blocks, pattern)),
        None => detect(blocks),
    };
    take_titles(blocks, &mut starts, method);
    match starts.is_empty() {
        true => (SplitMethod::Nothing, starts),
        false => (method, starts),
    }
}

fn matching(blocks: &[Block], pattern: &Regex) -> Vec<Start> {
    let start = |(at, block): (usize, &Block)| {
        let found = pattern
            .captures(&block.plain)
            .or_else(|| pattern.captures(&block.markdown))?;
        let mut start = match block.kind {
            BlockStyle::Note
            | BlockStyle::Footnote
            | BlockStyle::Contents
            | BlockStyle::TitlePage => return None,
            BlockStyle::SceneBreak => Start {
                taken: vec![at],
                ..Start::before(at, "")
            },
            _ if block.plain.len() > LONGEST_MATCHED_HEADING => Start::before(at, ""),
            _ => Start::headed(at, blocks),
        };
        if let Some(title) = found.name("title") {
            start.heading.title = title.as_str().trim().to_owned();
        }
        // The author says that this is a chapter, even if it is called "Introduction".
        if MatterKind::of(&start.text) != Some(MatterKind::Reference) {
            start.declared = Some(Declared::Chapter);
        }
        Some(start)
    };
    blocks.iter().enumerate().filter_map(start).collect()
}

fn detect(blocks: &[Block]) -> (SplitMethod, Vec<Start>) {
    let candidates = candidates::find(blocks);
    let level = chapter_level(blocks, &candidates);
    let (method, mut starts) = chapters(blocks, &candidates, level);
    let mut peers = BTreeMap::<Option<u8>, usize>::new();
    for candidate in &candidates {
        *peers.entry(candidate.level).or_default() += 1;
    }

    let (first, last) = (starts.keys().next().copied(), starts.keys().last().copied());
    for Candidate {
        at,
        level: own,
        heading,
    } in &candidates
    {
        let outside = first.is_none_or(|first| *at < first) || last.is_none_or(|last| *at > last);
        let above = own.zip(level).is_some_and(|(own, level)| own < level);
        let opens_chapters = starts
            .range(at + 1..)
            .next()
            .is_some_and(|(next, _)| next - at <= LONGEST_PART_OPENING);
        let wanted = match heading.form {
            Form::Label => true,
            Form::Part => own.is_some() || opens_chapters || first.is_none(),
            Form::Matter => outside || own.is_some_and(|own| Some(own) <= level),
            _ => above && method == SplitMethod::Headings,
        };
        if wanted && !starts.contains_key(at) {
            let mut start = Start::headed(*at, blocks);
            let titles_a_part =
                above && opens_chapters && matches!(heading.form, Form::Title | Form::Number);
            if titles_a_part && peers[own] > 1 {
                start.heading.form = Form::Part;
            }
            starts.insert(*at, start);
        }
    }
    // Inside a chapter, "Day 1" and "Day 2" are only its scenes.
    let before_chapters = &blocks[..first.unwrap_or(blocks.len())];
    for at in candidates::series(before_chapters) {
        starts.entry(at).or_insert(Start::headed(at, blocks));
    }
    let method = match method {
        SplitMethod::Nothing if !starts.is_empty() => SplitMethod::ChapterLines,
        method => method,
    };
    (method, starts.into_values().collect())
}

/// The starts of the ordinary chapters.
fn chapters(
    blocks: &[Block],
    candidates: &[Candidate],
    level: Option<u8>,
) -> (SplitMethod, BTreeMap<usize, Start>) {
    if blocks
        .iter()
        .any(|block| matches!(block.opens, Opens::File(_)))
    {
        return (SplitMethod::Files, files(blocks, candidates));
    }
    let headings = styled_or_numbered(blocks, candidates, level);
    if let Some((method, places)) =
        headings.or_else(|| Some((SplitMethod::Titles, titles(blocks)?)))
    {
        let starts = places.into_iter().map(|at| (at, Start::headed(at, blocks)));
        return (method, starts.collect());
    }
    let opens_story = |block: &Block| {
        block.opens == Opens::Page && (block.is_prose() || block.is_picture()) && !block.is_matter()
    };
    let pages = (0..blocks.len()).filter(|at| opens_story(&blocks[*at]));
    let pages: BTreeMap<_, _> = pages.map(|at| (at, Start::before(at, ""))).collect();
    match pages.len() {
        0 | 1 => (SplitMethod::Nothing, BTreeMap::new()),
        _ => (SplitMethod::Pages, pages),
    }
}

/// The headings that are known by their style, by the word "Chapter", or by counting upwards.
fn styled_or_numbered(
    blocks: &[Block],
    candidates: &[Candidate],
    level: Option<u8>,
) -> Option<(SplitMethod, Vec<usize>)> {
    let places = |keep: &dyn Fn(&Candidate) -> bool| {
        Vec::from_iter(candidates.iter().filter(|c| keep(c)).map(|c| c.at))
    };
    let is_styled = |c: &Candidate| c.level.is_some() && c.level == level;
    let says_chapter = |c: &Candidate| c.heading.form == Form::Chapter;
    let styled = || candidates.iter().filter(|c| is_styled(c));
    let numbers = Vec::from_iter(styled().filter_map(|c| c.heading.chapter_number()));
    let typed = places(&|c| c.level.is_none() && says_chapter(c));
    let (first_styled, last_styled) = (
        styled().next().map(|c| c.at),
        styled().next_back().map(|c| c.at),
    );
    let typed_leads =
        typed.len() > 1 || styled().count() < 2 || typed.first().copied() < first_styled;
    if typed.len() > numbers.len() && typed_leads {
        return Some((SplitMethod::ChapterLines, places(&says_chapter)));
    }
    let numerals = in_sequence(blocks, candidates);
    let numerals_enclose = numbers.is_empty()
        && numerals.first().copied() < first_styled
        && numerals.last().copied() > last_styled;
    if (styled().count() > 1 && !numerals_enclose) || (!numbers.is_empty() && numerals.is_empty()) {
        // A heading that missed its style fills a hole in the numbering.
        let taken = BTreeSet::from_iter(numbers);
        let is_hole = |number| !taken.is_empty() && !taken.contains(&number);
        let missed = |c: &Candidate| says_chapter(c) && c.heading.value().is_some_and(is_hole);
        return Some((
            SplitMethod::Headings,
            places(&|c| is_styled(c) || missed(c)),
        ));
    }
    (!numerals.is_empty()).then_some((SplitMethod::Numerals, numerals))
}

/// Bare titles above prose: those that open pages, or else those that stand out.
fn titles(blocks: &[Block]) -> Option<Vec<usize>> {
    let leads = |at: &usize| {
        let next = blocks.get(at + 1);
        next.is_some_and(|next| next.is_prose() && ends_sentence(&next.plain))
    };
    let titles = (0..blocks.len())
        .filter(|at| is_title(&blocks[*at]) && !blocks[*at].is_matter() && leads(at));
    let opens_page = |at: &usize| *at == 0 || blocks[*at].opens == Opens::Page;
    let shouts =
        |line: &str| line.contains(char::is_uppercase) && !line.contains(char::is_lowercase);
    let is_prominent = |at: &usize| blocks[*at].stands_out || shouts(&blocks[*at].plain);
    let paged = Vec::from_iter(titles.clone().filter(opens_page));
    let prominent = Vec::from_iter(titles.filter(is_prominent));
    [paged, prominent]
        .into_iter()
        .find(|titles| titles.len() > 1)
}

/// Each file starts a section, and so do the peers of its first heading and any "Chapter N".
fn files(blocks: &[Block], candidates: &[Candidate]) -> BTreeMap<usize, Start> {
    let mut starts = BTreeMap::new();
    let mut candidates = candidates.iter().peekable();
    let (mut level, mut unheaded) = (None, None);
    for (at, block) in blocks.iter().enumerate() {
        if let Opens::File(name) = &block.opens {
            starts.insert(at, Start::before(at, name));
            (level, unheaded) = (None, Some(at));
        }
        let candidate = candidates.next_if(|candidate| candidate.at == at);
        match (candidate, unheaded.take_if(|_| block.has_text())) {
            (Some(candidate), Some(file)) => {
                level = candidate.level;
                starts.insert(
                    file,
                    Start {
                        at: file,
                        ..Start::headed(at, blocks)
                    },
                );
            }
            (Some(c), None)
                if c.heading.form == Form::Chapter || (c.level.is_some() && c.level <= level) =>
            {
                starts.insert(at, Start::headed(at, blocks));
            }
            _ => {}
        }
    }
    starts
}

/// The level of heading that chapters have.
fn chapter_level(blocks: &[Block], candidates: &[Candidate]) -> Option<u8> {
    let mut levels: BTreeMap<u8, Vec<&Heading>> = BTreeMap::new();
    for Candidate { level, heading, .. } in candidates {
        if let Some(level) =
            level.filter(|_| matches!(heading.form, Form::Chapter | Form::Number | Form::Title))
        {
            levels.entry(level).or_default().push(heading);
        }
    }
    let explicit =
        |headings: &[&Heading]| headings.iter().filter(|h| h.form == Form::Chapter).count();
    let most = levels
        .iter()
        .rev()
        .max_by_key(|(_, headings)| explicit(headings));
    if let Some((level, _)) = most.filter(|(_, headings)| explicit(headings) > 0) {
        return Some(*level);
    }
    let bytes: usize = blocks.iter().map(|block| block.plain.len()).sum();
    let mut repeated = levels.iter().filter(|(_, headings)| headings.len() > 1);
    let Some((outer, sections)) = repeated.next() else {
        return levels.keys().last().copied();
    };
    let holds_chapters = |(_, inner): &(&u8, &Vec<&Heading>)| {
        let counts_on = inner
            .iter()
            .zip(1..)
            .all(|(heading, n)| heading.value() == Some(n));
        inner.len() > sections.len() && (counts_on || bytes / sections.len() > LONGEST_CHAPTER)
    };
    Some(
        *repeated
            .next()
            .filter(holds_chapters)
            .map_or(outer, |(inner, _)| inner),
    )
}

/// Bare numerals that count upwards, each with prose after it.
fn in_sequence(blocks: &[Block], candidates: &[Candidate]) -> Vec<usize> {
    let numerals: Vec<(usize, u32)> = (candidates.iter())
        .filter(|c| c.heading.form == Form::Number)
        .filter_map(|c| Some((c.at, c.heading.value()?)))
        .collect();
    let mut kept: Vec<(usize, u32)> = Vec::new();
    for (index, &(at, value)) in numerals.iter().enumerate() {
        let (before, after) = (numerals[..index].last(), numerals.get(index + 1));
        let listed = before.is_some_and(|b| b.0 + 1 == at) || after.is_some_and(|a| a.0 == at + 1);
        let follows = kept.last().is_some_and(|last| value == last.1 + 1);
        let leads = after.is_some_and(|next| next.1 == value + 1);
        if !listed && at + 1 < blocks.len() && (follows || leads) {
            kept.push((at, value));
        }
    }
    kept.iter()
        .filter(|_| kept.len() > 1)
        .map(|(at, _)| *at)
        .collect()
}

pub fn is_title(block: &Block) -> bool {
    let line = block.plain.as_str();
    let closed = ends_sentence(line) && !(block.stands_out && line.ends_with(['?', '!']));
    block.kind == BlockStyle::Paragraph
        && line.len() <= LONGEST_TITLE
        && line.contains(char::is_alphanumeric)
        && !closed
        && !line.ends_with([',', ':', ';'])
}

/// Joins "Chapter One" to a title on the next line. An unstyled line counts only if most chapters
/// have one.
fn take_titles(blocks: &[Block], starts: &mut Vec<Start>, method: SplitMethod) {
    let next_line = |start: &Start| {
        let untitled = start.heading.title.is_empty() && !start.heading.designation.is_empty();
        let after = start.taken.last().filter(|_| untitled)? + 1;
        let at = (after..blocks.len())
            .find(|at| blocks[*at].kind != BlockStyle::Note && !blocks[*at].is_picture())?;
        let plain_title = blocks[at].plain.len() <= LONGEST_MATCHED_HEADING
            && matches!(
                Heading::parse(&blocks[at].plain).form,
                Form::Title | Form::Matter
            );
        (plain_title && blocks[at].opens == Opens::Nothing).then_some(at)
    };
    let untitled: Vec<usize> = starts
        .iter()
        .filter(|s| s.heading.form != Form::Part)
        .filter_map(next_line)
        .collect();
    let numbered = starts
        .iter()
        .filter(|s| s.heading.chapter_number().is_some())
        .count();
    let habit = untitled.iter().filter(|at| is_title(&blocks[**at])).count() * 2 > numbered;

    let mut old = std::mem::take(starts).into_iter().peekable();
    while let Some(mut start) = old.next() {
        let end = old.peek().map_or(blocks.len(), |next| next.at);
        let is_part = start.heading.form == Form::Part;
        let title = next_line(&start).filter(|at| match blocks[*at].kind {
            // Under a part it is the first chapter; among peers it is the first scene.
            BlockStyle::Heading(_) if *at == end => !is_part && method != SplitMethod::Pattern,
            kind @ BlockStyle::Heading(_) => {
                *at < end && !blocks[at + 1..end].iter().any(|b| b.kind == kind)
            }
            _ => {
                *at < end && is_title(&blocks[*at]) && (habit || is_part || blocks[*at].stands_out)
            }
        });
        if let Some(at) = title {
            old.next_if(|next| next.at == at);
            start.text = heading::join(&start.heading.designation, &blocks[at].plain);
            start.heading.title = blocks[at].plain.clone();
            start.taken.push(at);
        }
        starts.push(start);
    }
}
