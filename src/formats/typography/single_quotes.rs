//! Tells opening single quotes from the apostrophes that stand for dropped letters (’ear, ’Arry).
//! A mark opens a quotation only if a later one closes it.

use super::{Next, QuoteMarks};

const APOSTROPHE: char = '’';
/// The most words of a quoted phrase whose end could also be a possessive.
const LONGEST_PHRASE: usize = 4;
/// Words so often clipped that their mark is an apostrophe even where a quotation could open.
const CLIPPED: &str = "em tis twas twere twill twould til till cause cos bout n";
/// Of those, the ones that no speech opens with.
const CLIPPED_IN_ANY_CASE: &str = "em tis twas twere twill twould";

/// A mark at the start of a word.
struct Opener {
    at: usize,
    /// Whether it stands where a speech would begin: first, or after punctuation.
    starts_clause: bool,
    before_capital: bool,
    /// Most dropped letters are an h, which leaves a vowel.
    before_vowel: bool,
    /// A mark after a later word, such as might close a quoted phrase.
    phrase_end: Option<usize>,
}

/// The marks of one level of quotation that are not yet paired.
#[derive(Default)]
struct Unpaired(Vec<Opener>);

/// The places of a quotation's opening mark, and of its closing one if that is in this paragraph.
type Pairs = Vec<(usize, Option<usize>)>;

/// Curls every `'` of a paragraph whose double quotes are already curled.
pub fn curl(chars: &mut [char], quotes: QuoteMarks, next: Next) {
    let pairs = pairs(chars, quotes.double, next);
    for c in chars.iter_mut().filter(|c| **c == '\'') {
        *c = APOSTROPHE;
    }
    for (open, close) in pairs {
        chars[open] = quotes.single[0];
        close
            .into_iter()
            .for_each(|at| chars[at] = quotes.single[1]);
    }
}

/// A quotation that opens inside double quotes closes inside them.
fn pairs(chars: &[char], double: [char; 2], next: Next) -> Pairs {
    let mut pairs = Pairs::new();
    let (mut outer, mut inner) = (Unpaired::default(), None::<Unpaired>);
    for (at, &c) in chars.iter().enumerate() {
        if c == double[1] && inner.is_some() {
            inner.take().unwrap_or_default().pair_phrases(&mut pairs);
        } else if c == double[0] {
            inner.get_or_insert_default();
        } else if c == '\'' || c == APOSTROPHE {
            let level = inner.as_mut().unwrap_or(&mut outer);
            level.read(chars, at, double, &mut pairs);
        }
    }
    if next == Next::OpensQuote {
        let resumes = !pairs.is_empty();
        let speech = outer.take_likeliest(|o| o.starts_clause && (o.before_capital || resumes));
        pairs.extend(speech.map(|opener| (opener.at, None)));
    }
    outer.pair_phrases(&mut pairs);
    inner.unwrap_or_default().pair_phrases(&mut pairs);
    pairs
}

/// The characters on either side of a mark, without the space that may part it from a double quote.
fn neighbours(chars: &[char], at: usize, [open, close]: [char; 2]) -> (char, char) {
    let after = match chars[at + 1..] {
        [space, quote, ..] if space.is_whitespace() && quote == open => open,
        [after, ..] => after,
        [] => ' ',
    };
    let before = match chars[..at] {
        [.., quote, space] if space.is_whitespace() && quote == close && after.is_whitespace() => {
            close
        }
        [.., before] => before,
        [] => ' ',
    };
    (before, after)
}

impl Unpaired {
    fn read(&mut self, chars: &[char], at: usize, double: [char; 2], pairs: &mut Pairs) {
        let (before, after) = neighbours(chars, at, double);
        let starts_word = before.is_whitespace()
            || before == double[0]
            || "([{".contains(before)
            || ("—–:'".contains(before) && after.is_alphanumeric());
        if starts_word {
            if chars[at] == '\'' && !after.is_whitespace() && !is_clipped(&chars[at + 1..]) {
                self.0.push(Opener::at(chars, at));
            }
        } else if after.is_alphanumeric() {
            // An apostrophe inside a word.
        } else if before.is_alphanumeric() && !"—;".contains(after) {
            if let Some(opener) = self.0.last_mut().filter(|o| o.may_end_at(chars, at)) {
                opener.phrase_end.get_or_insert(at);
            }
        } else {
            // After punctuation, or where a speech breaks off, a mark can only close it.
            let speech = self.take_likeliest(|_| true);
            pairs.extend(speech.map(|opener| (opener.at, Some(at))));
            std::mem::take(self).pair_phrases(pairs);
        }
    }

    /// Removes the first of the marks that look most like the start of a speech.
    fn take_likeliest(&mut self, allowed: impl Fn(&Opener) -> bool) -> Option<Opener> {
        let openers = self.0.iter().enumerate().rev().filter(|(_, o)| allowed(o));
        let (index, _) = openers.max_by_key(|(_, o)| {
            let opens_sentence = o.starts_clause && o.before_capital;
            let is_phrase = o.phrase_end.is_some() && !o.starts_clause;
            (
                !is_phrase,
                opens_sentence,
                o.starts_clause,
                !o.before_vowel,
                o.before_capital,
            )
        })?;
        Some(self.0.remove(index))
    }

    fn pair_phrases(self, pairs: &mut Pairs) {
        let closed = self.0.into_iter().filter(|o| o.phrase_end.is_some());
        pairs.extend(closed.map(|opener| (opener.at, opener.phrase_end)));
    }
}

impl Opener {
    fn at(chars: &[char], at: usize) -> Self {
        let before = chars[..at].iter().rfind(|c| !c.is_whitespace());
        let first = chars[at + 1];
        Self {
            at,
            starts_clause: before.is_none_or(|c| !c.is_alphanumeric()),
            before_capital: !first.is_lowercase(),
            before_vowel: "aeiou".contains(first.to_ascii_lowercase()),
            phrase_end: None,
        }
    }

    /// Whether a mark after a word closes this one, and is not an apostrophe in the same dialect.
    fn may_end_at(&self, chars: &[char], at: usize) -> bool {
        match &chars[self.at..at] {
            [.., ' ', '\'', 'n'] => false,
            // goin’, an’, o’
            [.., 'i', 'n'] | [.., ' ', 'a', 'n'] | [.., ' ', 'o'] => !self.before_vowel,
            // ’Arry took the boys’ coats.
            words @ [.., 's'] => {
                let most_words = if self.before_capital {
                    1
                } else {
                    LONGEST_PHRASE
                };
                !self.before_vowel || words.split(|c| *c == ' ').nth(most_words).is_none()
            }
            _ => true,
        }
    }
}

/// Whether `rest` starts with one of the usual clipped words, or a year such as ’90.
fn is_clipped(rest: &[char]) -> bool {
    let word = String::from_iter(rest.iter().take_while(|c| c.is_alphanumeric()));
    let decade = word.trim_end_matches('s');
    let listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    (decade.len() == 2 && decade.bytes().all(|byte| byte.is_ascii_digit()))
        || listed(CLIPPED, &word)
        || listed(CLIPPED_IN_ANY_CASE, &word.to_lowercase())
}
