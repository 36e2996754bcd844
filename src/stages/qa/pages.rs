//! How a work is divided for judges who cannot hold it all. Sizes are fixed to suit a window of
//! 8,000 tokens, so that notes on a part stay valid whatever model comes next.

use crate::prompt::tokens;

/// What any judge is sure to be given in one prompt.
const PART_TOKENS: usize = 4_200;
const OPENING: usize = 1_100;
const ENDING: usize = 900;
/// A short window takes the start of each piece, and so samples the whole middle evenly.
pub const MIDDLE_PIECES: usize = 4;

/// A long work as Stage B and the skeptics see it. The pieces join to make the whole.
pub struct Abridgement<'a> {
    pub opening: &'a str,
    pub middle: Vec<&'a str>,
    pub ending: &'a str,
}

/// Whether `window` holds the text with room to spare for the evidence beside it and the reply.
pub fn fits(text: &str, window: usize) -> bool {
    tokens(text) + PART_TOKENS <= window - window / 4
}

/// The parts in which every word of a long work is read. A work that fits one prompt has none.
pub fn parts(text: &str) -> Vec<&str> {
    if tokens(text) <= PART_TOKENS {
        Vec::new()
    } else {
        divide(text, PART_TOKENS)
    }
}

/// `None` for a work that fits one prompt.
pub fn abridged(text: &str) -> Option<Abridgement<'_>> {
    if tokens(text) <= PART_TOKENS {
        return None;
    }
    let (opening, rest) = text.split_at(first_piece(text, OPENING));
    let mut start = rest.ceil_char_boundary(rest.len().saturating_sub(ENDING * 7 / 2));
    while tokens(&rest[start..]) > ENDING {
        start = rest.ceil_char_boundary(start + (rest.len() - start).div_ceil(16));
    }
    let line = rest[start..]
        .find('\n')
        .filter(|line| *line < (rest.len() - start) / 2);
    let (mut rest, ending) = rest.split_at(start + line.unwrap_or(0));
    let mut middle = Vec::new();
    for left in (1..=MIDDLE_PIECES).rev() {
        let (stretch, after) = rest.split_at(first_piece(rest, tokens(rest).div_ceil(left)));
        middle.push(stretch);
        rest = after;
    }
    Some(Abridgement {
        opening,
        middle,
        ending,
    })
}

fn divide(mut text: &str, most: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.trim().is_empty() {
        let (piece, rest) = text.split_at(first_piece(text, most));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// The length of the longest opening within `most` tokens that ends at a natural break. Chapters
/// are preferred, so that an edit to one seldom moves the parts after it.
fn first_piece(text: &str, most: usize) -> usize {
    let mut end = text.floor_char_boundary((most * 7).div_ceil(2));
    while tokens(&text[..end]) > most {
        end = text.floor_char_boundary(end - end.div_ceil(16));
    }
    if end == text.len() {
        return end;
    }
    let late = |mark: &&str| text[..end].rfind(*mark).filter(|at| *at > end / 2);
    ["\n#", "\n\n", "\n", " "]
        .iter()
        .find_map(late)
        .unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_in_one_part_and_every_part_fits() {
        for text in [
            "The kiln was cold.\n\n".repeat(3_000),
            "潮".repeat(20_000),
            "x".repeat(50_000),
        ] {
            let parts = parts(&text);
            assert_eq!(parts.concat().trim_end(), text.trim_end());
            assert!(parts.iter().all(|part| tokens(part) <= PART_TOKENS));

            let Abridgement {
                opening,
                middle,
                ending,
            } = abridged(&text).unwrap();
            assert_eq!([opening, &middle.concat(), ending].concat(), text);
            assert!((OPENING / 2..=OPENING).contains(&tokens(opening)));
            assert!((ENDING / 2..=ENDING).contains(&tokens(ending)));
        }
    }

    #[test]
    fn a_short_work_is_read_whole() {
        assert!(parts("The kiln was cold.").is_empty() && abridged("The kiln was cold.").is_none());
    }
}
