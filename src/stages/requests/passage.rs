//! The passage that an author points at by quoting it.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::prompt::patch;
use crate::text::{self, Quotes};

/// The paragraphs that hold the words. "First words ... last words" names all between them.
pub fn quoted(source: &str, words: &str) -> Result<Range<usize>> {
    let quotes = Quotes::new(source);
    let ends = (words.split_once("...").or(words.split_once('…')))
        .filter(|(first, last)| text::has_words(first) && text::has_words(last));
    let span = match ends.filter(|_| !quotes.contains(words)) {
        None => only_place(&quotes, words, 0)?,
        Some((first, last)) => {
            let first = only_place(&quotes, first, 0)?;
            first.start..only_place(&quotes, last, first.end)?.end
        }
    };
    let holds = |lock: &Range<usize>| lock.start <= span.start && span.end <= lock.end;
    if text::locked_spans(source).iter().any(holds) {
        let hint = "Remove the lock comments around it, or quote another passage.";
        return Err(Error::refused("those words are in a locked passage", hint));
    }
    Ok(patch::paragraphs_around(source, &span))
}

fn only_place(quotes: &Quotes, words: &str, from: usize) -> Result<Range<usize>> {
    let mut places = quotes.find_all(words);
    places.retain(|place| place.start >= from);
    let words = text::shortened(words.trim(), 60);
    let within = if from == 0 {
        "the chapter"
    } else {
        "the rest of the chapter"
    };
    match places.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::refused(
            format!("the words “{words}” are not in {within}"),
            "Copy a few words of the passage from the draft, with the same capitals.",
        )),
        all => Err(Error::refused(
            format!("the words “{words}” are in {within} {} times", all.len()),
            "Quote more of the sentence, so that only one place matches.",
        )),
    }
}
