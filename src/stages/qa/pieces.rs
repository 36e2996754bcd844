//! Finding the separate pieces in one file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::profile::QaProfile;
use super::run::layout::RunLayout;
use super::sections::{self, Heading};
use crate::text;

/// With two fenced blocks this long, a file is a list of pieces rather than a piece with settings.
const WORDS_OF_A_FENCED_PIECE: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Piece {
    /// `2` in a file, and `03.2` in the third pair of a run.
    pub id: String,
    pub title: String,
    pub file: String,
    pub pair: Option<u32>,
    /// Without its heading, so that a piece is unchanged when it is renumbered.
    pub text: String,
}

impl Piece {
    pub fn new(file: &str, title: &str, text: &str) -> Self {
        Self {
            title: title.to_owned(),
            file: file.to_owned(),
            text: sections::without_rule(text).to_owned(),
            ..Self::default()
        }
    }
}

pub fn numbered(mut pieces: Vec<Piece>, pair: Option<u32>) -> Vec<Piece> {
    let prefix = pair.map(|pair| format!("{pair:02}.")).unwrap_or_default();
    for (index, piece) in pieces.iter_mut().enumerate() {
        (piece.id, piece.pair) = (format!("{prefix}{}", index + 1), pair);
    }
    pieces
}

/// Empty if nothing in the file marks out a piece.
pub fn split(file: &str, source: &str, profile: &QaProfile, layout: &RunLayout) -> Vec<Piece> {
    let text = &*text::without_notes(source);
    let headings = sections::headings(text);
    let fields = BTreeSet::from_iter(profile.sections());
    let mut found = match fields.is_empty() {
        true => under_headings(text, &headings, layout),
        false => by_fields(text, &headings, &fields, layout),
    };
    if found.is_empty() && layout.fenced_pieces {
        let blocks = sections::fenced_blocks(text);
        let is_long = |block: &&&str| text::count_words(block) >= WORDS_OF_A_FENCED_PIECE;
        if blocks.iter().filter(is_long).count() > 1 {
            found.extend(blocks.into_iter().map(|block| ("", block)));
        }
    }
    let piece = |(title, text)| Piece::new(file, title, text);
    found.into_iter().map(piece).collect()
}

/// Each piece is the text under a numbered heading, or inside the fence there.
fn under_headings<'a>(
    text: &'a str,
    headings: &[Heading<'a>],
    layout: &RunLayout,
) -> Vec<(&'a str, &'a str)> {
    let opens_piece = |heading: &Heading| layout.piece_heading.0.is_match(heading.words);
    let mut found = Vec::new();
    for (index, heading) in headings.iter().enumerate().filter(|(_, h)| opens_piece(h)) {
        let later = &headings[index + 1..];
        let next = later
            .iter()
            .find(|next| next.level <= heading.level || opens_piece(next));
        let body = &text[heading.line.end..next.map_or(text.len(), |next| next.line.start)];
        // A heading that only gathers pieces, as "Story 1" above its variations, is not one itself.
        if next.is_none_or(|next| next.level <= heading.level) {
            let fence = sections::fenced_blocks(body).first().copied();
            found.push((heading.words, body, fence.filter(|_| layout.fenced_pieces)));
        }
    }
    // Beside a fenced piece, an unfenced section with its number is a comment on it.
    let number = |title: &'a str| {
        title
            .split(|c: char| !c.is_ascii_digit())
            .find(|digits| !digits.is_empty())
    };
    let fenced = BTreeSet::from_iter(
        found
            .iter()
            .filter_map(|(title, _, fence)| fence.and(number(title))),
    );
    found.retain(|(title, _, fence)| {
        fence.is_some() || number(title).is_none_or(|n| !fenced.contains(n))
    });
    (found
        .into_iter()
        .map(|(title, body, fence)| (title, fence.unwrap_or(body))))
    .collect()
}

/// A new piece begins where a field comes round again, or follows a numbered heading.
fn by_fields<'a>(
    text: &'a str,
    headings: &[Heading<'a>],
    fields: &BTreeSet<String>,
    layout: &RunLayout,
) -> Vec<(&'a str, &'a str)> {
    let opens_piece = |heading: &Heading| layout.piece_heading.0.is_match(heading.words);
    let mut marks = Vec::new();
    for field in fields {
        marks.extend(
            sections::occurrences(headings, field)
                .into_iter()
                .map(|index| (index, field)),
        );
    }
    marks.sort();
    marks.dedup_by_key(|(index, _)| *index);
    let has_several = BTreeSet::from_iter(marks.iter().map(|(_, field)| field)).len() < marks.len();

    // For each piece: its title, where the piece before it ends, and where its own text starts.
    let mut starts: Vec<(&str, usize, usize)> = Vec::new();
    let (mut seen, mut after_last) = (BTreeSet::new(), 0);
    for (index, field) in marks {
        let (first, between) = (&headings[index], &headings[after_last..index]);
        let numbered = between.iter().rfind(|heading| opens_piece(heading));
        if starts.is_empty() || (has_several && numbered.is_some()) || seen.contains(field) {
            let is_bare =
                |heading: &&Heading| text[heading.line.end..first.line.start].trim().is_empty();
            let above = between.iter().rfind(|heading| heading.level < first.level);
            starts.push(
                match numbered.or(between.last().filter(is_bare)).or(above) {
                    Some(title) => (title.words, title.line.start, title.line.end),
                    None => ("", first.line.start, first.line.start),
                },
            );
            seen.clear();
        }
        seen.insert(field);
        after_last = index + 1;
    }
    let ends = starts
        .iter()
        .skip(1)
        .map(|(_, end, _)| *end)
        .chain([text.len()]);
    (starts.iter().zip(ends))
        .map(|((title, _, start), end)| (*title, &text[*start..end]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::qa::profile::ProfileSource;

    fn found(profile: &str, text: &str) -> Vec<String> {
        let profile = ProfileSource::Shipped(profile.to_owned()).load().unwrap();
        let pieces = split("", text, &profile, &profile.layout().unwrap());
        let shown = |piece: Piece| format!("{}={}", piece.title, text::one_line(&piece.text));
        pieces.into_iter().map(shown).collect()
    }

    #[test]
    fn songs_are_told_apart_by_their_fields() {
        for (text, expected) in [
            (
                "# Set\nNotes.\n# Ash\n## Music prompt\na\n## Lyrics\nb\n\n---\n# Elm\n## Music prompt\nc\n## Lyrics (final)\nd",
                &[
                    "Ash=## Music prompt a ## Lyrics b",
                    "Elm=## Music prompt c ## Lyrics (final) d",
                ][..],
            ),
            (
                "### Package 1\n## 2. LYRICS\na\n### Package 2\n## 1. MUSIC PROMPT\nb\n## 2. LYRICS\nc",
                &[
                    "Package 1=## 2. LYRICS a",
                    "Package 2=## 1. MUSIC PROMPT b ## 2. LYRICS c",
                ],
            ),
            (
                "## Lyrics\na\n## Lyrics\nb",
                &["=## Lyrics a", "=## Lyrics b"],
            ),
            (
                "## Lyrics\na\n## Lyrics notes\nb",
                &["=## Lyrics a ## Lyrics notes b"],
            ),
            (
                "## Lyrics\n### V1\na\n## Dedication\nb",
                &["=## Lyrics ### V1 a ## Dedication b"],
            ),
            ("## V1\nToo slow.\n## V2\nToo fast.", &[]),
        ] {
            assert_eq!(found("music", text), expected, "{text}");
        }
    }

    #[test]
    fn prompts_and_stories_are_told_apart_by_numbered_headings() {
        for (profile, text, expected) in [
            (
                "image",
                "# Image 1\n## V1: Dock\na\n## Variation 2\nb\n## Checks\nok",
                &["V1: Dock=a", "Variation 2=b"][..],
            ),
            (
                "image",
                "## V1\nToo dark.\n## Rank 1\nUse:\n```\na\n```\n## Rank 2\n",
                &["Rank 1=a", "Rank 2="],
            ),
            (
                "video",
                "## Video 1\n### Camera\na\n## Video 2\nb",
                &["Video 1=### Camera a", "Video 2=b"],
            ),
            (
                "story",
                "# Chapter 1\na\n# Part 2\nb\n# 3. Vows\nc\n# Version 2.0\nd",
                &[],
            ),
            (
                "story",
                "# Story 1\na\n```\nb\n```",
                &["Story 1=a ``` b ```"],
            ),
        ] {
            assert_eq!(found(profile, text), expected, "{text}");
        }
        let fence = format!("```\n{}\n```\n", "rust ".repeat(60));
        assert_eq!(
            found("image", &format!("{fence}{fence}```json\n[]\n```")).len(),
            2
        );
        assert!(found("image", &format!("{fence}```\nno text\n```")).is_empty());
    }
}
