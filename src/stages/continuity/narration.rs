//! Sentences of English narration that break their chapter's person or tense.
//!
//! A thought or a letter can look just the same, so these are only shown to the archivist.

use crate::text::{self, BlockKind};

/// A habit is broken only if it is kept this many times for each lapse.
const KEPT_FOR_EACH_LAPSE: usize = 20;
/// More lapses than this are the author's manner.
const MOST_LAPSES: usize = 4;

const FIRST_PERSON: [&str; 3] = ["I", "my", "My"];
const THIRD_PERSON: [&str; 4] = ["he", "she", "He", "She"];
const PAST: [&str; 7] = ["was", "were", "had", "said", "did", "could", "would"];
const THINKING: [&str; 4] = ["thought", "wondered", "wrote", "read"];
/// They can follow "he" or "she" and end as a verb in the present does.
const NOT_VERBS: [&str; 6] = [
    "as",
    "always",
    "sometimes",
    "perhaps",
    "thus",
    "nevertheless",
];

struct Sentence<'a> {
    text: &'a str,
    /// Those outside speech and italics.
    words: Vec<&'a str>,
}

impl Sentence<'_> {
    fn has(&self, any: &[&str]) -> bool {
        self.words.iter().any(|word| any.contains(word))
    }

    fn is_past(&self) -> bool {
        let is_past_form = |word: &&str| word.len() > 4 && word.ends_with("ed");
        self.has(&PAST) || self.words.iter().any(is_past_form)
    }

    fn is_present(&self) -> bool {
        let acts_now = |pair: &[&str]| {
            let is_verb = pair[1].len() > 1 && pair[1].starts_with(char::is_lowercase);
            let is_present = pair[1].ends_with('s') && !NOT_VERBS.contains(&pair[1]);
            THIRD_PERSON.contains(&pair[0]) && is_verb && is_present
        };
        !self.is_past() && self.words.windows(2).any(acts_now)
    }
}

/// A line for each such sentence, saying what is odd about it.
pub fn lapses(prose: &str) -> String {
    let narration = narration(prose);
    let sentences = text::sentences(prose).into_iter().map(|span| {
        let words = narration[span.clone()].split(|c: char| !c.is_alphabetic());
        Sentence {
            words: words.filter(|word| !word.is_empty()).collect(),
            text: &prose[span],
        }
    });
    let sentences = Vec::from_iter(sentences.filter(|sentence| !sentence.has(&THINKING)));
    let odd = |what: &str, usual: fn(&Sentence) -> bool, lapse: fn(&Sentence) -> bool| {
        let kept = sentences.iter().filter(|it| usual(it)).count();
        let lapses = Vec::from_iter(sentences.iter().filter(|it| lapse(it)));
        let is_rare = lapses.len() <= MOST_LAPSES.min(kept / KEPT_FOR_EACH_LAPSE);
        let lapses = lapses.into_iter().filter(|_| is_rare);
        String::from_iter(lapses.map(|it| format!("{what}: {}\n", text::one_line(it.text))))
    };
    odd(
        "First person, among third",
        |it| !it.words.is_empty() && !it.has(&FIRST_PERSON),
        |it| it.has(&FIRST_PERSON) && it.is_past(),
    ) + &odd(
        "Present tense, among past",
        |it| it.is_past(),
        |it| it.is_present(),
    )
}

/// The text with all but its narration blanked, byte for byte.
fn narration(prose: &str) -> String {
    let mut kept = String::with_capacity(prose.len());
    let blank_to = |kept: &mut String, end: usize| *kept += &" ".repeat(end - kept.len());
    for block in text::blocks(prose) {
        let paragraph = &prose[block.span.clone()];
        if block.kind != BlockKind::Paragraph || paragraph.starts_with(['—', '–', '-']) {
            continue;
        }
        let mut closer = None;
        for (at, c) in paragraph.char_indices() {
            let (before, after) = (&paragraph[..at], &paragraph[at + c.len_utf8()..]);
            let is_apostrophe = matches!(c, '\'' | '’')
                && before.ends_with(char::is_alphanumeric)
                && (closer.is_none()
                    || after.starts_with(|c: char| c.is_alphanumeric() || c == ' '));
            match (closer, c) {
                _ if is_apostrophe => {}
                (Some(awaited), _) => closer = closer.filter(|_| c != awaited),
                (None, '“') => closer = Some('”'),
                (None, '‘') => closer = Some('’'),
                (None, '«') => closer = Some('»'),
                (None, '"' | '\'' | '*' | '_') => closer = Some(c),
                (None, _) => {
                    blank_to(&mut kept, block.span.start + at);
                    kept.push(c);
                }
            }
        }
    }
    blank_to(&mut kept, prose.len());
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn among_past(sentences: &str) -> String {
        lapses(&format!("{}\n\n{sentences}\n", "She waited. ".repeat(45)))
    }

    #[test]
    fn a_stray_person_or_tense_is_picked_out() {
        assert_eq!(
            among_past("Ida’s boat came. I pulled my coat tight. She opens the door."),
            "First person, among third: I pulled my coat tight.\n\
             Present tense, among past: She opens the door.\n"
        );
    }

    #[test]
    fn speech_thought_and_a_settled_manner_are_left_alone() {
        for text in [
            "“I was late. She knows,” he said.",
            "‘I wasn’t at the Smiths’ and I was glad,’ he said.",
            "\"I was late.\" *I was a fool.* I was lost, she thought.",
            "> I was here.\n\n— I was there.",
            &"I was cold. ".repeat(9),
        ] {
            assert_eq!(among_past(text), "", "{text}");
        }
    }
}
