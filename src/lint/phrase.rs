//! The pattern language of the built-in packs. It matches tokens, so hundreds of patterns compile
//! in less time than one large regular expression.
//!
//! | Element | Matches |
//! |---|---|
//! | `a\|b\|@set` | One token: a word, a mark, a class of the lexicon, or a set of the pack |
//! | `drift+` | The word with its regular endings |
//! | `x?`, `( a b / c )`, `( … )?` | An optional token, alternatives, an optional group |
//! | `~3`, `~~9` | Up to so many words of one clause; of one sentence |
//! | `&x`, `!x`, `<x`, `<!x` | Nothing, if the next token is, or is not, `x`; or the last one |
//! | `^`, `$` | The start of a sentence; the end of a paragraph |
//! | `[`, `]` | The start and end of what is reported |

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::SplitAsciiWhitespace;

use super::document::{Token, Tokens};
use super::lexicon::{Classes, Word, WordMap, class, classify};

/// A pack's named sets of words.
#[derive(Default)]
pub struct Sets(BTreeMap<String, TokenTest>);

impl Sets {
    pub fn new(lists: &BTreeMap<String, String>) -> Result<Self, String> {
        let set = |list: &String| TokenTest::new(list.split_ascii_whitespace(), &Self::default());
        let sets = lists
            .iter()
            .map(|(name, list)| Ok((name.clone(), set(list)?)));
        sets.collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Clone, Default)]
struct TokenTest {
    /// Sorted.
    words: Vec<Word>,
    classes: Classes,
    /// Roughly how often a token passes.
    frequency: usize,
}

impl TokenTest {
    fn new<'a>(choices: impl Iterator<Item = &'a str>, sets: &Sets) -> Result<Self, String> {
        let mut test = Self::default();
        for choice in choices {
            if let Some(name) = choice.strip_prefix('@') {
                test.add_set(name, sets)?;
            } else if let Some(stem) = choice.strip_suffix('+') {
                test.words
                    .extend(inflections(stem).map(|form| Word::of(&form)));
                test.frequency += 2;
            } else {
                let word = Word::of(choice);
                let is_common = classify(word, choice) & class::GRAMMAR != 0;
                test.words.push(word);
                test.frequency += match choice {
                    "," | "." | "\"" | "the" | "and" | "a" | "of" | "to" => 300,
                    _ if is_common || choice == "--" => 50,
                    _ => 1,
                };
            }
        }
        test.words.sort_unstable();
        test.words.dedup();
        Ok(test)
    }

    fn add_set(&mut self, name: &str, sets: &Sets) -> Result<(), String> {
        if let Some(set) = sets.0.get(name) {
            self.words.extend(&set.words);
            self.classes |= set.classes;
            self.frequency += set.frequency;
        } else {
            let class = class::named(name).ok_or_else(|| format!("no set is named @{name}"))?;
            self.classes |= class;
            self.frequency += match class {
                class::WORD | class::CONTENT => 5000,
                class::ADVERB | class::ING | class::ADJECTIVE | class::NUMBER => 250,
                _ => 600,
            };
        }
        Ok(())
    }

    fn passes(&self, token: &Token) -> bool {
        token.is(self.classes) || self.words.binary_search(&token.word).is_ok()
    }
}

/// Some of the forms are no words, which does no harm.
fn inflections(stem: &str) -> impl Iterator<Item = String> {
    let bare = stem.strip_suffix('e').unwrap_or(stem);
    let doubled = format!("{stem}{}", stem.chars().next_back().unwrap_or_default());
    let softened = stem
        .strip_suffix('y')
        .map_or(stem.to_owned(), |rest| format!("{rest}i"));
    let forms = [
        (stem, ""),
        (stem, "s"),
        (&softened, "es"),
        (&softened, "ed"),
        (bare, "ed"),
        (bare, "ing"),
        (&doubled, "ed"),
        (&doubled, "ing"),
    ];
    forms
        .map(|(stem, ending)| [stem, ending].concat())
        .into_iter()
}

enum Step {
    Take(TokenTest),
    Peek {
        test: TokenTest,
        behind: bool,
        wanted: bool,
    },
    Gap {
        longest: usize,
        through: Classes,
    },
    /// Goes on, and failing that goes to the given step.
    Fork(usize),
    Jump(usize),
    Open,
    Close,
}

/// The fewest and the most tokens that part of a pattern takes.
#[derive(Clone, Copy, Default)]
struct Width(usize, usize);

pub struct Phrase {
    steps: Vec<Step>,
    /// The rarest token that every match holds, and how far into the match it stands.
    anchor: Option<(usize, Width)>,
}

type Elements<'a> = Peekable<SplitAsciiWhitespace<'a>>;

impl Phrase {
    pub fn new(pattern: &str, sets: &Sets) -> Result<Self, String> {
        let mut phrase = Self {
            steps: Vec::new(),
            anchor: None,
        };
        let mut elements = pattern.split_ascii_whitespace().peekable();
        phrase.sequence(&mut elements, sets, true)?;
        match (elements.next(), phrase.anchor) {
            (None, Some(_)) => Ok(phrase),
            (None, None) => Err(format!("`{pattern}` requires no token outside a group")),
            (Some(stray), _) => Err(format!("`{pattern}` has a stray `{stray}`")),
        }
    }

    fn sequence(
        &mut self,
        elements: &mut Elements,
        sets: &Sets,
        is_outer: bool,
    ) -> Result<Width, String> {
        let mut width = Width::default();
        while let Some(element) = elements.next_if(|next| !matches!(*next, "/" | ")" | ")?")) {
            let taken = match element {
                "(" => self.group(elements, sets)?,
                _ => self.element(element, sets)?,
            };
            if is_outer && element != "(" && taken.0 == 1 {
                let last = self.steps.len() - 1;
                let frequency = |step: usize| self.test_at(step).map(|test| test.frequency);
                if self
                    .anchor
                    .is_none_or(|(best, _)| frequency(last) < frequency(best))
                {
                    self.anchor = Some((last, width));
                }
            }
            width = Width(width.0 + taken.0, width.1 + taken.1);
        }
        Ok(width)
    }

    fn group(&mut self, elements: &mut Elements, sets: &Sets) -> Result<Width, String> {
        let (mut width, mut exits) = (Width(usize::MAX, 0), Vec::new());
        loop {
            let fork = self.steps.len();
            self.steps.push(Step::Jump(fork + 1));
            let taken = self.sequence(elements, sets, false)?;
            width = Width(width.0.min(taken.0), width.1.max(taken.1));
            let closer = elements.next().ok_or("a group is never closed")?;
            exits.push(self.steps.len());
            self.steps.push(Step::Jump(0));
            if closer != ")" {
                self.steps[fork] = Step::Fork(self.steps.len());
            }
            if closer != "/" {
                let end = self.steps.len();
                exits
                    .into_iter()
                    .for_each(|exit| self.steps[exit] = Step::Jump(end));
                return Ok(if closer == ")?" {
                    Width(0, width.1)
                } else {
                    width
                });
            }
        }
    }

    fn element(&mut self, element: &str, sets: &Sets) -> Result<Width, String> {
        let test = |choices: &str| TokenTest::new(choices.split('|'), sets);
        let peek = |choices, behind, wanted| {
            test(choices).map(|test| Step::Peek {
                test,
                behind,
                wanted,
            })
        };
        let gap = |longest: &str, through| match longest.parse() {
            Ok(longest) => Ok((Step::Gap { longest, through }, Width(0, longest))),
            Err(_) => Err(format!("`{element}` is not a gap")),
        };
        let (step, width) = match element.as_bytes() {
            b"[" => (Step::Open, Width(0, 0)),
            b"]" => (Step::Close, Width(0, 0)),
            b"^" => (peek("@start", false, true)?, Width(0, 0)),
            b"$" => (peek("@break", false, true)?, Width(0, 0)),
            [b'~', b'~', ..] => gap(&element[2..], class::WORD | class::PAUSE)?,
            [b'~', ..] => gap(&element[1..], class::WORD)?,
            [b'<', b'!', _, ..] => (peek(&element[2..], true, false)?, Width(0, 0)),
            [b'<', _, ..] => (peek(&element[1..], true, true)?, Width(0, 0)),
            [b'!', _, ..] => (peek(&element[1..], false, false)?, Width(0, 0)),
            [b'&', _, ..] => (peek(&element[1..], false, true)?, Width(0, 0)),
            [.., before, b'?'] if *before != b'|' => {
                self.steps.push(Step::Fork(self.steps.len() + 2));
                (
                    Step::Take(test(&element[..element.len() - 1])?),
                    Width(0, 1),
                )
            }
            _ => (Step::Take(test(element)?), Width(1, 1)),
        };
        self.steps.push(step);
        Ok(width)
    }

    fn test_at(&self, step: usize) -> Option<&TokenTest> {
        match &self.steps[step] {
            Step::Take(test) => Some(test),
            _ => None,
        }
    }

    /// `reported` ends at zero until a `]` closes it.
    fn run(
        &self,
        tokens: &[Token],
        mut step: usize,
        mut at: usize,
        mut reported: Tokens,
    ) -> Option<Tokens> {
        while step < self.steps.len() {
            match &self.steps[step] {
                // The last token is a `BREAK`, which is never taken, so `at` stays in bounds.
                Step::Take(test) if test.passes(&tokens[at]) && !tokens[at].is(class::BREAK) => {
                    at += 1
                }
                Step::Take(_) => return None,
                Step::Peek {
                    test,
                    behind,
                    wanted,
                } => {
                    if test.passes(&tokens[at - usize::from(*behind)]) != *wanted {
                        return None;
                    }
                }
                Step::Gap { longest, through } => {
                    for _ in 0..*longest {
                        let found = self.run(tokens, step + 1, at, reported.clone());
                        if found.is_some() || !tokens[at].is(*through) {
                            return found;
                        }
                        at += 1;
                    }
                }
                Step::Fork(otherwise) => match self.run(tokens, step + 1, at, reported.clone()) {
                    None => step = otherwise - 1,
                    found => return found,
                },
                Step::Jump(target) => step = target - 1,
                Step::Open => reported.start = at,
                Step::Close => reported.end = at,
            }
            step += 1;
        }
        let end = if reported.end == 0 { at } else { reported.end };
        (reported.start < end).then_some(reported.start..end)
    }
}

/// Many phrases, each tried only where its anchor stands.
#[derive(Default)]
pub struct Phrases {
    /// Each with the number that its matches are reported under.
    phrases: Vec<(Phrase, Width, usize)>,
    by_word: WordMap<Vec<usize>>,
    by_class: Vec<(Classes, usize)>,
}

impl Phrases {
    pub fn add(&mut self, phrase: Phrase, owner: usize) {
        let Some((step, width)) = phrase.anchor else {
            return;
        };
        let number = self.phrases.len();
        if let Some(test) = phrase.test_at(step) {
            for &word in &test.words {
                self.by_word.entry(word).or_default().push(number);
            }
            self.by_class
                .extend((test.classes != 0).then_some((test.classes, number)));
        }
        self.phrases.push((phrase, width, owner));
    }

    pub fn find(&self, tokens: &[Token], mut found: impl FnMut(usize, Tokens)) {
        let anchoring = self
            .by_class
            .iter()
            .fold(0, |all, (classes, _)| all | classes);
        let mut untried = vec![1; self.phrases.len()];
        let mut attempt = |number: usize, anchor: usize| {
            let (phrase, Width(least, most), owner) = &self.phrases[number];
            let mut start = anchor.saturating_sub(*most).max(untried[number]);
            while start + least <= anchor {
                let matched = phrase.run(tokens, 0, start, start..0);
                start = matched.as_ref().map_or(start + 1, |matched| matched.end);
                if let Some(matched) = matched {
                    found(*owner, matched);
                }
            }
            untried[number] = start;
        };
        for (at, token) in tokens.iter().enumerate() {
            if let Some(numbers) = self.by_word.get(&token.word) {
                numbers.iter().for_each(|&number| attempt(number, at));
            }
            if token.is(anchoring) {
                let anchored = self
                    .by_class
                    .iter()
                    .filter(|(classes, _)| token.is(*classes));
                anchored.for_each(|&(_, number)| attempt(number, at));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::document::Document;

    #[test]
    fn each_element_matches_what_the_table_says() {
        let text = "The gulls drifted, white and slow. It wasn’t late.\n\nGulls drift.";
        let document = Document::new(text);
        for (pattern, expected) in [
            (
                "the? gulls drift+",
                &["The gulls drifted", "Gulls drift"][..],
            ),
            ("^ gulls", &["Gulls"]),
            ("<the gulls", &["gulls"]),
            ("gulls !drift", &["gulls"]),
            ("gulls ~3 slow", &[]),
            ("gulls ~~4 slow", &["gulls drifted, white and slow"]),
            ("gulls ~~3 slow", &[]),
            ("slow ~~9 late", &[]),
            ("it ( is / was not )? [ late ] . $", &["late"]),
            (", @adjective and|or @adjective", &[", white and slow"]),
            ("late . gulls", &[]),
        ] {
            let mut phrases = Phrases::default();
            phrases.add(Phrase::new(pattern, &Sets::default()).unwrap(), 0);
            let mut found = Vec::new();
            phrases.find(&document.tokens, |_, tokens| {
                found.push(&text[document.span(&tokens)])
            });
            assert_eq!(found, expected, "{pattern}");
        }
    }

    #[test]
    fn a_malformed_pattern_is_refused() {
        for pattern in ["a ( b", "a ) b", "@nothing", "a ~x b", "( a / b )", "a?"] {
            assert!(Phrase::new(pattern, &Sets::default()).is_err(), "{pattern}");
        }
    }
}
