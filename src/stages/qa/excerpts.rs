//! The excerpts of the sealed first read: plain text under shuffled letters.

use serde::{Deserialize, Serialize};

use super::profile::{FirstRead, Form, SHORTEST_EXCERPT};
use super::sections::{is_sung, section};
use crate::error::{Error, Result};
use crate::prompt::tokens;
use crate::text::{self, BlockKind, Fingerprint};

/// All the excerpts of prose together, so that the read fits a window of 8,000 tokens.
const MOST_TOKENS: usize = 4_600;
/// With the candidate and the decoy, the most controls use up the alphabet.
const CONTROLS_ALLOWED: std::ops::RangeInclusive<usize> = 3..=24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExcerptKind {
    Candidate,
    Control,
    Decoy,
}

/// A passage that the author set as the bar.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Control {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    pub letter: char,
    pub source: ExcerptKind,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Excerpts {
    pub excerpts: Vec<Excerpt>,
    /// The length of the candidate's.
    pub words: usize,
    /// None was cut.
    pub whole: bool,
    /// Identifies what the judge is shown, and which excerpt is which.
    pub key: Fingerprint,
}

impl Excerpts {
    /// Cuts and shuffles. The order depends only on the excerpts' own words, and each further
    /// `shuffle` moves every excerpt to another letter.
    pub fn shuffled(
        read: &FirstRead,
        candidate: &str,
        controls: &[Control],
        shuffle: usize,
    ) -> Self {
        let controls = controls
            .iter()
            .map(|c| (ExcerptKind::Control, &*c.name, &*c.text));
        let entries = [
            (ExcerptKind::Candidate, "candidate", candidate),
            (ExcerptKind::Decoy, "decoy", &*read.decoy),
        ];
        let mut excerpts: Vec<Excerpt> = (entries.into_iter().chain(controls))
            .map(|(source, name, text)| Excerpt {
                letter: ' ',
                source,
                name: name.to_owned(),
                text: plain(read, text),
            })
            .collect();

        let whole = read.form == Form::Lines;
        let [candidate, decoy] = [0, 1].map(|index| text::count_words(&excerpts[index].text));
        let words = match whole {
            true => candidate,
            false => cut(&mut excerpts, candidate.min(decoy).min(read.words)),
        };

        let texts: Vec<&str> = excerpts
            .iter()
            .map(|excerpt| excerpt.text.as_str())
            .collect();
        let key = Fingerprint::of(&texts.join("\0"));
        excerpts.sort_by_cached_key(|excerpt| Fingerprint::of(&format!("{key}{}", excerpt.text)));
        let turn = shuffle % excerpts.len();
        excerpts.rotate_left(turn);
        for (excerpt, letter) in excerpts.iter_mut().zip('A'..='Z') {
            excerpt.letter = letter;
        }
        let key = Fingerprint::of(&format!("{key}/{shuffle}"));
        Self {
            excerpts,
            words,
            whole,
            key,
        }
    }

    /// The excerpt that a judge means by "B", "b" or "Passage B".
    pub fn named(&self, label: &str) -> Option<&Excerpt> {
        let letter = label.split_whitespace().last()?.to_uppercase();
        self.excerpts
            .iter()
            .find(|excerpt| excerpt.letter.to_string() == letter)
    }
}

/// Cuts each to `words`, or to as many as will fit, and returns that number. A control that is
/// shorter is left whole, and shortens no other.
fn cut(excerpts: &mut [Excerpt], mut words: usize) -> usize {
    loop {
        for Excerpt { text, .. } in excerpts.iter_mut() {
            text.truncate(first_words(text, words).len());
        }
        let size: usize = excerpts.iter().map(|excerpt| tokens(&excerpt.text)).sum();
        if size <= MOST_TOKENS || words <= 1 {
            return words;
        }
        words = (words * MOST_TOKENS / size).max(1);
    }
}

/// Refuses controls that cannot make a bracket. `folder` names them in the error.
pub fn check_controls(read: &FirstRead, controls: &[Control], folder: &str) -> Result<()> {
    if !CONTROLS_ALLOWED.contains(&controls.len()) {
        let ((least, most), found) = (CONTROLS_ALLOWED.into_inner(), controls.len());
        let message = format!(
            "a bracket needs at least {least} controls and at most {most}, and there are {found}"
        );
        let hint = "Keep one file there for each passage that sets your bar.";
        return Err(Error::input(message, hint).at(folder));
    }
    let words = |control: &Control| text::count_words(&plain(read, &control.text));
    match controls
        .iter()
        .find(|control| words(control) < SHORTEST_EXCERPT)
    {
        Some(short) => {
            let message = format!("a control needs at least {SHORTEST_EXCERPT} words");
            let hint = "Use a longer passage.";
            Err(Error::input(message, hint).at(format!("{folder}/{}", short.name)))
        }
        None => Ok(()),
    }
}

/// The opening of `source` without whatever might tell one excerpt from another: notes, headings,
/// tags, markup, line wrapping and the style of quote marks and dashes.
pub fn plain(read: &FirstRead, source: &str) -> String {
    let source = text::without_notes(source);
    let field = read
        .section
        .as_ref()
        .and_then(|name| section(&source, name, &read.fields));
    let source = field.unwrap_or(&source);
    // No excerpt of prose reaches further, and a whole book need not be parsed for its first page.
    let source = match read.form {
        Form::Prose => &source[..source.floor_char_boundary(read.words.saturating_mul(24))],
        Form::Lines => source,
    };
    let paragraphs: Vec<String> = match read.form {
        Form::Prose => (text::blocks(source).iter())
            .filter_map(|block| match block.kind {
                BlockKind::Heading(_) => None,
                BlockKind::SceneBreak => Some("* * *".to_owned()),
                BlockKind::Paragraph | BlockKind::Quote => source.get(block.span.clone()).map(bare),
            })
            .skip_while(|paragraph| !text::has_words(paragraph))
            .collect(),
        Form::Lines => (source.split("\n\n"))
            .map(|stanza| stanza.lines().filter(|line| is_sung(line)).map(bare))
            .map(|lines| lines.collect::<Vec<_>>().join("\n"))
            .filter(|stanza| !stanza.is_empty())
            .collect(),
    };
    paragraphs.join("\n\n")
}

fn bare(block: &str) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for (span, shown) in text::markup_spans(block) {
        kept.push_str(block.get(from..span.start).unwrap_or_default());
        kept.extend(shown);
        from = span.end;
    }
    kept.push_str(block.get(from..).unwrap_or_default());
    let lines = kept.lines().map(|line| line.trim_start_matches([' ', '>']));
    let mut line = String::with_capacity(kept.len());
    for (index, word) in lines.flat_map(str::split_whitespace).enumerate() {
        line.extend((index > 0).then_some(' '));
        let mut chars = word.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '“' | '”' => line.push('"'),
                '‘' | '’' => line.push('\''),
                '-' if chars.next_if_eq(&'-').is_some() => line.push('—'),
                '…' => line.push_str("..."),
                '*' | '_' | '\u{2060}' | '\u{FEFF}' => {}
                _ => line.push(c),
            }
        }
    }
    line
}

/// The longest opening of `text` that holds no more than `words` words.
pub fn first_words(text: &str, words: usize) -> &str {
    let opening = |end: usize| &text[..text.floor_char_boundary(end)];
    let (mut fits, mut too_long) = (0, text.len() + 1);
    while too_long - fits > 1 {
        let middle = fits.midpoint(too_long);
        match text::count_words(opening(middle)) <= words {
            true => fits = middle,
            false => too_long = middle,
        }
    }
    let opening = opening(fits);
    // What trails the last word belongs to the next one: an opening quote mark, a scene break.
    let last_word = opening.rfind(char::is_alphanumeric).unwrap_or(0);
    let end = opening[last_word..].find(char::is_whitespace);
    &opening[..end.map_or(opening.len(), |end| last_word + end)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::qa::profile::ProfileSource;

    fn read(form: Form) -> FirstRead {
        FirstRead {
            section: None,
            form,
            words: 700,
            needs_controls: false,
            fields: Vec::new(),
            decoy: "The day was fine. ".repeat(200),
        }
    }

    fn controls(sentence: &str) -> Vec<Control> {
        let control = |n| Control {
            name: format!("c{n}"),
            text: format!("{n} {}", sentence.repeat(400)),
        };
        (1..=3).map(control).collect()
    }

    #[test]
    fn an_excerpt_keeps_the_words_and_loses_the_formatting() {
        let draft = "---\ntitle: Kiln\n---\n# One: Kiln\n\n“It’s *out*,”\nshe said--twice. <!-- fix -->\n\n***\n\n> Smoke.";
        assert_eq!(
            plain(&read(Form::Prose), draft),
            "\"It's out,\" she said—twice.\n\n* * *\n\nSmoke."
        );
        let lyric =
            "[Theme: ash]\n\n[Verse - EMO:Dread - Lead - low]\nCold kiln\n*wind*\nWarm hands";
        assert_eq!(plain(&read(Form::Lines), lyric), "Cold kiln\nWarm hands");
    }

    #[test]
    fn a_song_puts_only_its_sung_words_on_the_excerpt() {
        let music = ProfileSource::Shipped("music".to_owned()).load().unwrap();
        let package =
            "## MUSIC PROMPT\nSlow.\n# LYRICS\n[Theme: ash]\nCold kiln\n## DEDICATION\nFor Ida.";
        assert_eq!(plain(&music.first_read.unwrap(), package), "Cold kiln");
    }

    #[test]
    fn excerpts_are_of_one_length_and_fit_the_budget_in_any_script() {
        for sentence in [
            "\"Go on,\" he said. ",
            "潮水退去以后。",
            "Необыкновенно медленно темнело. ",
        ] {
            let shuffled = Excerpts::shuffled(
                &read(Form::Prose),
                &sentence.repeat(900),
                &controls(sentence),
                0,
            );
            assert!(shuffled.words > 100);
            let texts = shuffled
                .excerpts
                .iter()
                .map(|excerpt| excerpt.text.as_str());
            assert!(
                texts
                    .clone()
                    .all(|text| text::count_words(text) == shuffled.words)
            );
            assert!(texts.map(tokens).sum::<usize>() <= MOST_TOKENS);
        }
    }

    #[test]
    fn a_song_is_read_whole_and_a_short_control_shortens_nothing_else() {
        let mut controls = controls("Rain fell. ");
        controls.push(Control {
            name: "short".to_owned(),
            text: "Brief. ".repeat(40),
        });
        let candidate = "The kiln was cold\n".repeat(300);
        for (form, expected) in [(Form::Lines, 1_200), (Form::Prose, 700)] {
            let shuffled = Excerpts::shuffled(&read(form), &candidate, &controls[2..], 0);
            let words = |name: &str| {
                let excerpt = shuffled
                    .excerpts
                    .iter()
                    .find(|excerpt| excerpt.name == name);
                text::count_words(&excerpt.unwrap().text)
            };
            assert_eq!(
                [shuffled.words, words("candidate"), words("short")],
                [expected, expected, 40]
            );
        }
        assert!(check_controls(&read(Form::Lines), &controls, "bar").is_ok());
    }

    #[test]
    fn the_candidate_has_no_fixed_letter_and_a_new_shuffle_moves_every_excerpt() {
        let shuffled = |n: usize, shuffle| {
            Excerpts::shuffled(
                &read(Form::Prose),
                &format!("Kiln {n} was cold."),
                &controls("Rain. "),
                shuffle,
            )
        };
        let letter = |shuffled: Excerpts| {
            shuffled
                .excerpts
                .iter()
                .find(|p| p.source == ExcerptKind::Candidate)
                .unwrap()
                .letter
        };
        let letters: std::collections::BTreeSet<char> =
            (0..24).map(|n| letter(shuffled(n, 0))).collect();
        assert_eq!(letters.len(), 5);
        let (first, second) = (shuffled(0, 0), shuffled(0, 1));
        assert_ne!(first.key, second.key);
        assert!(
            first
                .excerpts
                .iter()
                .zip(&second.excerpts)
                .all(|(a, b)| a.name != b.name)
        );
    }
}
