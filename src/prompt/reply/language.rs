//! Notices a reply that has slipped into another language. In doubt, the reply stands.

use super::Problems;

/// Frequent words that few other languages share.
const LANGUAGES: [(&str, [&str; 8]); 7] = [
    (
        "English",
        ["the", "and", "of", "that", "with", "she", "it", "you"],
    ),
    (
        "French",
        ["les", "et", "elle", "dans", "une", "pas", "était", "avec"],
    ),
    (
        "German",
        ["und", "der", "nicht", "sie", "ein", "mit", "auf", "ich"],
    ),
    (
        "Spanish",
        ["el", "los", "y", "las", "pero", "ella", "había", "su"],
    ),
    (
        "Italian",
        ["che", "di", "non", "della", "gli", "aveva", "sono", "più"],
    ),
    (
        "Portuguese",
        ["não", "uma", "com", "ela", "os", "em", "um", "estava"],
    ),
    (
        "Dutch",
        ["het", "een", "niet", "van", "zij", "dat", "ze", "naar"],
    ),
];
/// Enough of a text to tell its language by.
const SAMPLE_BYTES: usize = 6_000;

/// Refuses `reply` if it is plainly not in the language of `earlier`, the book's text so far.
pub fn keeps_language(earlier: &str, reply: &str) -> Result<(), Problems> {
    let Some(expected) = language(earlier) else {
        return Ok(());
    };
    let (first, second) = reply.split_at(reply.floor_char_boundary(reply.len() / 2));
    match [first, second]
        .into_iter()
        .filter_map(language)
        .find(|found| *found != expected)
    {
        Some(found) => Err(Problems::one(format!(
            "The reply slips into {found}. The book is in {expected}; keep to it throughout."
        ))),
        None => Ok(()),
    }
}

fn language(text: &str) -> Option<&'static str> {
    let sample = text[..text.floor_char_boundary(SAMPLE_BYTES)].to_lowercase();
    let letters = sample.chars().filter(|c| c.is_alphabetic()).count();
    let scripts: Vec<&str> = sample.chars().filter_map(script).collect();
    if scripts.len() * 3 > letters && letters >= 30 {
        return scripts.get(scripts.len() / 2).copied();
    }
    let words: Vec<&str> = sample.split(|c: char| !c.is_alphabetic()).collect();
    let mut counts = LANGUAGES.map(|(name, common)| {
        (
            words.iter().filter(|word| common.contains(word)).count(),
            name,
        )
    });
    counts.sort();
    let [.., (second, _), (best, name)] = counts;
    (best >= 5 && best > 3 * second).then_some(name)
}

fn script(c: char) -> Option<&'static str> {
    Some(match c {
        '\u{0370}'..='\u{03FF}' => "Greek",
        '\u{0400}'..='\u{04FF}' => "Cyrillic script",
        '\u{0590}'..='\u{05FF}' => "Hebrew",
        '\u{0600}'..='\u{06FF}' => "Arabic script",
        '\u{0900}'..='\u{097F}' => "Devanagari script",
        '\u{0E00}'..='\u{0E7F}' => "Thai",
        '\u{3040}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}' => "Chinese or Japanese",
        '\u{AC00}'..='\u{D7AF}' => "Korean",
        _ => return None,
    })
}
