//! Reads blockers out of a critic's notes, in any ordinary wording. In doubt, one is live.
//!
//! There are three kinds of evidence, from the strongest: an item in a BLOCKER section; a line
//! tagged BLOCKER anywhere; and, only where notes have neither, prose that speaks of a blocker.

use super::Blocker;
use crate::progress::sections::{cells, fold, heading, is_rule, list_item};

const BLOCKER: &[&str] = &["blocker", "blockers", "blocking"];
const LESSER: &[&str] = &["major", "majors", "minor", "minors", "taste"];
const NEGATIONS: &[&str] = &[
    "no", "none", "not", "zero", "0", "nil", "nothing", "without", "nor", "neither", "non",
    "never", "t", "n",
];
/// Words that can stand around a severity or a negation and add nothing to it.
const FILLERS: &[&str] = &[
    "a",
    "an",
    "any",
    "all",
    "the",
    "this",
    "that",
    "these",
    "there",
    "is",
    "are",
    "were",
    "was",
    "in",
    "at",
    "on",
    "to",
    "or",
    "and",
    "i",
    "have",
    "here",
    "issue",
    "issues",
    "finding",
    "findings",
    "item",
    "items",
    "problems",
    "level",
    "severity",
    "found",
    "identified",
    "raised",
    "report",
    "remain",
    "remains",
    "remaining",
    "outstanding",
    "unresolved",
    "open",
    "live",
    "new",
    "further",
    "more",
    "longer",
    "real",
    "quite",
    "pass",
    "chapter",
    "time",
    "count",
    "total",
    "must",
    "fix",
];
/// The rank of a section label that is not a heading, so that any heading ends it.
const BELOW_HEADINGS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Blocker,
    Lesser,
}

/// How a line begins a finding. It owns the lines of any later form that follow it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Heading(usize),
    Bold,
    Paragraph,
    Item,
    Continuation,
}

struct Line<'a> {
    number: usize,
    text: &'a str,
    form: Form,
    words: Vec<String>,
}

#[derive(Default)]
struct Reader<'a> {
    section: Option<(Severity, usize)>,
    /// The finding that the present line is part of.
    owner: Option<(Form, Blocker)>,
    said_none: bool,
    columns: Vec<&'a str>,
    findings: Vec<Blocker>,
    mentions: Vec<Blocker>,
}

pub fn live_blockers(notes: &str) -> Vec<Blocker> {
    let lines: Vec<&str> = notes.lines().collect();
    let mut reader = Reader::default();
    for (index, raw) in lines.iter().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let after_blank = index == 0 || lines[index - 1].trim().is_empty();
        match cells(raw) {
            Some(header) if is_rule(next) && next.contains('|') && !is_rule(raw) => {
                reader.columns = header
            }
            _ if raw.chars().any(char::is_alphanumeric) => {
                reader.read(&Line::new(index + 1, raw, next, after_blank))
            }
            _ => {}
        }
    }
    let mut found = if reader.findings.is_empty() {
        reader.mentions
    } else {
        reader.findings
    };
    found.dedup();
    found.retain(|blocker| !is_resolved(&blocker.label));
    found
}

impl<'a> Line<'a> {
    fn new(number: usize, raw: &'a str, next: &str, after_blank: bool) -> Self {
        let (form, text) = match (heading(raw, next), list_item(raw), raw.trim()) {
            (Some((level, title)), ..) => (Form::Heading(level), title),
            (_, Some(item), _) if !raw.starts_with("  ") => (Form::Item, item),
            (_, Some(item), _) => (Form::Continuation, item),
            (.., text) if cells(text).is_some() => (Form::Item, text),
            (.., text) if text.starts_with("**") || has_id(text) => (Form::Bold, text),
            (.., text) if after_blank && !text.starts_with('>') && !raw.starts_with("  ") => {
                (Form::Paragraph, text)
            }
            (.., text) => (Form::Continuation, text),
        };
        Self {
            number,
            text,
            form,
            words: words(text),
        }
    }

    fn as_blocker(&self) -> Blocker {
        Blocker {
            label: self.text.to_owned(),
            line: self.number,
        }
    }

    /// The severity, if the line says nothing else: "Blockers (2)", "**MAJOR issues:**".
    fn section(&self) -> Option<Severity> {
        let is_heading = matches!(self.form, Form::Heading(_));
        let bare = self
            .text
            .split('(')
            .next()
            .filter(|_| is_heading)
            .unwrap_or(self.text);
        let mut said = words(bare);
        said.retain(|word| !is(word, FILLERS) && !(is_number(word) && (is_heading || word != "0")));
        let is_label = is_heading
            || !self.text.contains('|') && !self.text.to_lowercase().contains("severity");
        match said.as_slice() {
            [word] if is_label && is(word, BLOCKER) => Some(Severity::Blocker),
            [word] if is_label && is(word, LESSER) => Some(Severity::Lesser),
            _ => None,
        }
    }

    /// Whether BLOCKER stands apart as a tag: "BLOCKER: …", "… (BLOCKER)", "Severity: blocker".
    /// A tally, "BLOCKER: 2", is not a finding.
    fn is_tagged(&self) -> bool {
        let parts = self
            .text
            .split([':', '|', '(', ')', '[', ']', '—', '–', '*', '`'])
            .flat_map(|part| part.split(" - "));
        let parts: Vec<&str> = parts
            .filter(|part| part.contains(char::is_alphanumeric))
            .collect();
        parts.iter().enumerate().any(|(index, part)| {
            let mut said = words(part);
            said.retain(|word| !is(word, &["severity", "issue"]) && !is_id(word));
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

    fn has_any(&self, list: &[&str]) -> bool {
        self.words.iter().any(|word| is(word, list))
    }

    fn calls_it_mended(&self) -> bool {
        self.has_any(&["resolved", "fixed", "addressed", "cleared"])
            && !self.has_any(&[
                "not",
                "t",
                "never",
                "but",
                "yet",
                "be",
                "partly",
                "partially",
                "still",
            ])
    }

    /// Whether the line speaks of a blocker without denying it.
    fn affirms_a_blocker(&self) -> bool {
        let clauses = self.text.split(['.', ',', ';']).map(words);
        clauses.into_iter().any(|mut clause| {
            clause.retain(|word| !is(word, FILLERS) && !is(word, LESSER));
            let word = |at: usize| clause.get(at).map_or("", String::as_str);
            (0..clause.len()).any(|at| {
                let before = at.checked_sub(1).map_or("", word);
                let counted = is_number(before) && !self.text.contains(':');
                let denied = is(before, NEGATIONS)
                    || (!counted && is(word(at + 1), &["0", "none", "zero", "nil", "n"]));
                is(word(at), &["blocker", "blockers"]) && !denied
            })
        })
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &Line<'a>) {
        let rank = match line.form {
            Form::Heading(level) => level,
            _ => BELOW_HEADINGS,
        };
        let inside_finding = self
            .owner
            .as_ref()
            .is_some_and(|(form, _)| matches!(form, Form::Heading(_)) && *form < line.form);
        if let Some(severity) = line
            .section()
            .filter(|_| rank < BELOW_HEADINGS || !(inside_finding && self.section.is_some()))
        {
            (self.section, self.owner, self.said_none) = (Some((severity, rank)), None, false);
            let counts_some = line
                .words
                .iter()
                .skip(usize::from(rank < BELOW_HEADINGS))
                .any(|word| is_number(word) && word != "0");
            if severity == Severity::Blocker && counts_some {
                self.mentions.push(line.as_blocker());
            }
            return;
        }
        let ends_section = |(_, opened): (Severity, usize)| {
            rank < BELOW_HEADINGS && rank <= opened && !has_id(line.text)
        };
        if self.section.is_some_and(ends_section) {
            self.section = None;
        }
        let owned = self
            .owner
            .as_ref()
            .is_some_and(|(form, _)| match line.form {
                Form::Continuation => true,
                _ => *form < line.form && *form < Form::Paragraph && !has_id(line.text),
            });
        if !owned {
            self.owner = Some((line.form, line.as_blocker()));
        }
        match self.section {
            Some((Severity::Blocker, _)) => self.read_in_blocker_section(line, owned),
            section => self.read_elsewhere(line, section.is_some()),
        }
    }

    fn read_in_blocker_section(&mut self, line: &Line, owned: bool) {
        let is_aside = self.said_none && matches!(line.form, Form::Paragraph | Form::Continuation);
        if line.is_tagged() {
            self.read_elsewhere(line, true);
        } else if !owned && says_none(line.text) {
            (self.said_none, self.owner) = (true, None);
        } else if !owned && !is_aside {
            self.findings.push(line.as_blocker());
        }
    }

    fn read_elsewhere(&mut self, line: &Line, graded: bool) {
        let is_quote = line.text.starts_with('>');
        let is_blocker_column = |name: &str| words(name).iter().any(|word| is(word, BLOCKER));
        let row = cells(line.text).unwrap_or_default();
        if line.is_tagged() && !(is_quote && graded) {
            // "Severity: BLOCKER" grades the finding that it stands in, which may be resolved.
            let is_field = line
                .words
                .iter()
                .all(|word| is(word, BLOCKER) || is(word, FILLERS));
            let owner = self
                .owner
                .as_ref()
                .filter(|_| is_field)
                .map(|(_, owner)| owner.clone());
            self.findings
                .push(owner.unwrap_or_else(|| line.as_blocker()));
            return;
        }
        let is_heading = matches!(line.form, Form::Heading(_));
        if graded || is_quote || (line.calls_it_mended() && !is_heading) {
            return;
        }
        if has_id(line.text) && !line.has_any(LESSER) {
            self.findings.push(line.as_blocker());
        } else if line.affirms_a_blocker()
            || self.columns.iter().zip(row).any(|(name, cell)| {
                is_blocker_column(name) && !words(cell).is_empty() && !says_none(cell)
            })
        {
            self.mentions.push(line.as_blocker());
        }
    }
}

fn words(text: &str) -> Vec<String> {
    fold(text).split_whitespace().map(str::to_owned).collect()
}

fn is(word: &str, list: &[&str]) -> bool {
    list.contains(&word)
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// "b1", the name of a first blocker.
fn is_id(word: &str) -> bool {
    word.strip_prefix('b').is_some_and(is_number)
}

fn has_id(text: &str) -> bool {
    let first = text
        .split(|c: char| !c.is_alphanumeric())
        .find(|word| !word.is_empty());
    !text.starts_with('>') && first.is_some_and(|word| is_id(&word.to_lowercase()))
}

/// "None found." or "0, MAJOR: 2", but not "No motive is given".
fn says_none(text: &str) -> bool {
    let mut clauses = text
        .split(['.', ';', '—', '–', '|', '('])
        .flat_map(|clause| clause.split(" - "))
        .map(words);
    clauses
        .find(|clause| !clause.is_empty())
        .is_some_and(|clause| is_none(&clause))
}

fn is_none(words: &[String]) -> bool {
    let idle = |word: &String| {
        [NEGATIONS, FILLERS, BLOCKER, LESSER]
            .iter()
            .any(|list| is(word, list))
            || is_number(word)
    };
    let first_telling = words
        .iter()
        .find(|word| is(word, NEGATIONS) || is_number(word));
    first_telling.is_some_and(|word| is(word, NEGATIONS) && word != "not") && words.iter().all(idle)
}

fn is_resolved(label: &str) -> bool {
    let label = label
        .trim_end_matches(['*', '_', '`', '|', '.', ' '])
        .to_lowercase();
    label.ends_with("[resolved]")
}
