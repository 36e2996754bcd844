//! What one line of a critic's notes says, read apart from the lines around it.

use crate::book::annotation::Severity;
use crate::markdown::sections::{cells, fold, list_item, title};

const BLOCKER: &str = "blocker blockers";
const LESSER: &str = "major majors minor minors taste";
/// With the `t` of "isn't" and the `n` of "n/a".
const NEGATIONS: &str = "no none not zero 0 nil nothing without nor neither non never t n";
/// Words that can stand around a severity or a negation and add nothing to it.
const FILLERS: &str = "a an any all the this that these there is are were was in at on to or and i \
    have here issue issues finding findings item items problems level severity found identified \
    raised report remain remains remaining outstanding unresolved open live new further more \
    longer real quite pass chapter time count total must fix";

const LONGEST_LABEL: usize = 16;

/// How a line begins, from the outermost form to the innermost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Heading(usize),
    Bold,
    Paragraph,
    Item,
    Continuation,
}

pub struct Line<'a> {
    /// Without its heading marks or bullet.
    pub text: &'a str,
    pub form: Form,
    /// Empty unless the line could be about a severity, which spares most lines any more work.
    words: Vec<String>,
}

impl<'a> Line<'a> {
    pub fn new(raw: &'a str, next: &str, after_blank: bool) -> Self {
        let indented = raw.starts_with("  ");
        let (form, text) = match (title(raw, next), list_item(raw), raw.trim()) {
            (Some((level, title)), ..) => (Form::Heading(level), title),
            (_, Some(item), _) if !indented => (Form::Item, item),
            (_, Some(item), _) => (Form::Continuation, item),
            (.., text) if cells(text).is_some() => (Form::Item, text),
            (.., text) if text.starts_with("**") || has_id(text) => (Form::Bold, text),
            (.., text) if after_blank && !text.starts_with('>') && !indented => {
                (Form::Paragraph, text)
            }
            (.., text) => (Form::Continuation, text),
        };
        let lower = text.to_ascii_lowercase();
        let matters = has_id(text)
            || ["block", "major", "minor", "taste"]
                .iter()
                .any(|stem| lower.contains(stem));
        Self {
            text,
            form,
            words: if matters { words(text) } else { Vec::new() },
        }
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.form, Form::Heading(_))
    }

    /// Whether it starts with a blocker's name, such as "B1".
    pub fn has_id(&self) -> bool {
        has_id(self.text)
    }

    pub fn names_a_lesser_severity(&self) -> bool {
        self.has_any(LESSER)
    }

    /// The severity, if the line says nothing else: "Blockers (2)", "**MAJOR issues:**".
    pub fn section(&self) -> Option<Severity> {
        let is_heading = self.is_heading();
        if !(1..=LONGEST_LABEL).contains(&self.words.len())
            || !is_heading && (self.text.contains('|') || self.has_any("severity"))
        {
            return None;
        }
        let mut said = words(
            self.text
                .split('(')
                .next()
                .filter(|_| is_heading)
                .unwrap_or(self.text),
        );
        said.retain(|word| !(is(word, FILLERS) || is_number(word) && (is_heading || word != "0")));
        match said.as_slice() {
            [word] if is(word, BLOCKER) => Some(Severity::Blocker),
            // Alone, the word is a term of stagecraft.
            [word] if word == "blocking" && self.words.len() > 1 => Some(Severity::Blocker),
            [word] if is(word, "major majors") => Some(Severity::Major),
            [word] if is(word, "minor minors") => Some(Severity::Minor),
            [word] if word == "taste" => Some(Severity::Taste),
            _ => None,
        }
    }

    /// Whether a section's label counts some findings, as "BLOCKER (2)" does and "2. BLOCKER" not.
    pub fn counts_some(&self) -> bool {
        let mut words = self.words.iter().skip(usize::from(self.is_heading()));
        words.any(|word| is_number(word) && word != "0")
    }

    /// Whether BLOCKER stands apart as a tag: "BLOCKER: …", "… (BLOCKER)", "Severity: blocker".
    /// A tally, "BLOCKER: 2", is not a finding.
    pub fn is_tagged(&self) -> bool {
        if !self.has_any(BLOCKER) {
            return false;
        }
        let parts = self
            .text
            .split([':', '|', '(', ')', '[', ']', '—', '–', '*', '`'])
            .flat_map(|part| part.split(" - "));
        let parts: Vec<&str> = parts
            .filter(|part| part.contains(char::is_alphanumeric))
            .collect();
        parts.iter().enumerate().any(|(index, part)| {
            let mut said = words(part);
            said.retain(|word| !is(word, "severity issue") && !is_id(word));
            let is_tag = match said.as_slice() {
                [word] => is(word, BLOCKER),
                [word, number] => is(word, BLOCKER) && is_number(number) && number != "0",
                _ => false,
            };
            let then = parts.get(index + 1).copied().unwrap_or_default();
            let is_tally = index == 0
                && !then.is_empty()
                && words(then)
                    .iter()
                    .all(|word| is_number(word) || is(word, LESSER));
            is_tag && !is_tally && !says_none(then)
        })
    }

    /// Whether the line is only a grade, as in "Severity: BLOCKER".
    pub fn is_a_grade(&self) -> bool {
        self.words
            .iter()
            .all(|word| is(word, BLOCKER) || is(word, FILLERS))
    }

    pub fn calls_it_resolved(&self) -> bool {
        self.has_any("resolved fixed addressed cleared")
            && !self.has_any("not t never but yet be partly partially still")
    }

    pub fn calls_it_open(&self) -> bool {
        self.has_any("new another still remain remains remaining open unresolved outstanding")
    }

    /// Whether the line speaks of a blocker without denying it.
    pub fn affirms_a_blocker(&self) -> bool {
        if !self.has_any(BLOCKER) {
            return false;
        }
        let has_colon = self.text.contains(':');
        self.text
            .split(['.', ',', ';'])
            .map(words)
            .any(|mut clause| {
                clause.retain(|word| !is(word, FILLERS) && !is(word, LESSER));
                let word = |at: usize, offset: isize| {
                    at.checked_add_signed(offset)
                        .and_then(|at| clause.get(at))
                        .map_or("", String::as_str)
                };
                (0..clause.len()).any(|at| {
                    let counted = is_number(word(at, -1)) && !has_colon;
                    let denied = is(word(at, -1), NEGATIONS)
                        || word(at, -2) == "no"
                        || (!counted && is(word(at, 1), "0 none zero nil n"));
                    is(word(at, 0), BLOCKER) && !denied
                })
            })
    }

    /// Whether this row has something in a column that is headed "Blockers".
    pub fn fills_a_blocker_column(&self, columns: &[bool]) -> bool {
        columns
            .iter()
            .zip(cells(self.text).unwrap_or_default())
            .any(|(of_blockers, cell)| *of_blockers && !words(cell).is_empty() && !says_none(cell))
    }

    fn has_any(&self, list: &str) -> bool {
        self.words.iter().any(|word| is(word, list))
    }
}

/// "None found." or "0, MAJOR: 2", but not "No motive is given".
pub fn says_none(text: &str) -> bool {
    let mut clauses = text
        .split(['.', ';', '—', '–', '|', '('])
        .flat_map(|clause| clause.split(" - "))
        .map(words);
    let clause = clauses
        .find(|clause| !clause.is_empty())
        .unwrap_or_default();
    let is_filler = |word: &String| {
        is_number(word)
            || [NEGATIONS, FILLERS, BLOCKER, LESSER]
                .iter()
                .any(|list| is(word, list))
    };
    let first_count = clause
        .iter()
        .find(|word| is(word, NEGATIONS) || is_number(word));
    first_count.is_some_and(|word| is(word, NEGATIONS) && word != "not")
        && clause.iter().all(is_filler)
}

pub fn names_blockers(column: &str) -> bool {
    words(column).iter().any(|word| is(word, BLOCKER))
}

pub fn is_resolved(label: &str) -> bool {
    let label = label.trim_end_matches(['*', '_', '`', '|', '.', ' ']);
    label.to_lowercase().ends_with("[resolved]")
}

fn words(text: &str) -> Vec<String> {
    fold(text).split_whitespace().map(str::to_owned).collect()
}

fn is(word: &str, list: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_id(word: &str) -> bool {
    word.strip_prefix(['b', 'B']).is_some_and(is_number)
}

fn has_id(text: &str) -> bool {
    let first = text
        .split(|c: char| !c.is_alphanumeric())
        .find(|word| !word.is_empty());
    !text.starts_with('>') && first.is_some_and(is_id)
}
