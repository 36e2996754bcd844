//! Lines that belong to the making of a book, known by their own words: dedications, the sources of
//! epigraphs, and notices of rights.

use std::sync::LazyLock;

use regex::Regex;

use super::sections::words_in;
use crate::formats::document::Block;
use crate::formats::heading::ends_sentence;

/// The most words that a page of matter holds.
pub const PAGE: usize = 500;
/// In bytes, as is the next.
const LONGEST_DEDICATION: usize = 200;
const LONGEST_ATTRIBUTION: usize = 100;

/// "For Wen, who swept" is one. "For Wen, the day began badly" is not.
static DEDICATION: LazyLock<Regex> = LazyLock::new(|| {
    let person = r"(?:(?:my|our|all|the memory of)(?: [\w’']+){1,3}|\p{Lu}[\w.’'-]*(?: \p{Lu}[\w.’'-]*){0,3})";
    let ending = r"(?:\.?$|,? (?:who|whose|with|always|again|and (?:my |\p{Lu}[\w-]*(?:[.,]|$)))|, (?:my|for|in|without|of course) )";
    let pattern = format!(
        r"^(?:(?:For|To|FOR|TO) {person}{ending}|(?i:(?:this book is )?dedicated to|in (?:loving )?memory of) )"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

static RIGHTS: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"©|copyright (\(c\) )?[0-9]{4}|all rights reserved|isbn[-: ]+[0-9]|is a work of fiction|no part of this (book|publication|work)|this e-?book is |creative commons|^first (published|edition)|^(published|printed) (by|in) |tous droits réservés|alle rechte vorbehalten|todos los derechos";
    Regex::new(phrases).expect("a valid pattern")
});

pub fn is_dedication(block: &Block) -> bool {
    let line = block.plain.as_str();
    line.len() <= LONGEST_DEDICATION
        && [
            "For ",
            "FOR ",
            "To ",
            "TO ",
            "In ",
            "IN ",
            "Ded",
            "DED",
            "This book",
        ]
        .iter()
        .any(|opening| line.starts_with(opening))
        && DEDICATION.is_match(line)
}

/// Whether the block's last line names a source, as "— Ida Marl" does under an epigraph.
pub fn ends_in_attribution(block: &Block) -> bool {
    let line = block.markdown.lines().next_back().unwrap_or_default();
    let line = line.trim_start_matches(['>', ' ', '*', '_']);
    let dashed = line.starts_with(['—', '–', '―']) || line.starts_with("--");
    dashed && line.len() <= LONGEST_ATTRIBUTION && !ends_sentence(line) && block.has_text()
}

pub fn states_rights(block: &Block) -> bool {
    RIGHTS.is_match(&block.plain.to_lowercase())
}

/// Whether the blocks are a copyright page: short, and in good part notices of rights.
pub fn is_rights_page(blocks: &[&Block]) -> bool {
    // The length in bytes rules out most chapters without counting their words.
    let bytes: usize = blocks.iter().map(|block| block.plain.len()).sum();
    if bytes > PAGE * 10 || words_in(blocks) > PAGE {
        return false;
    }
    let notices = blocks.iter().filter(|block| states_rights(block));
    let notices: usize = notices.map(|block| block.plain.len()).sum();
    notices * 2 > bytes
}
