//! Reads a critic's notes that a person wrote or changed, in any ordinary wording.
//!
//! A finding is an item in a section named for a severity, or a line tagged BLOCKER anywhere.
//! Prose that only speaks of a blocker counts too, unless it could be speaking of those findings.
//! In doubt, a blocker is live.

use std::collections::BTreeMap;

use super::line::{Form, Line, is_resolved, names_blockers, says_none};
use crate::book::annotation::{Annotation, Severity};
use crate::markdown::sections::{cells, is_rule};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub label: String,
    /// Counted from 1.
    pub line: usize,
}

/// A line that may be a finding, with the lines beneath it.
#[derive(Default)]
struct Item<'a> {
    title: &'a str,
    body: Vec<&'a str>,
    /// `None` unless it is a finding.
    severity: Option<Severity>,
}

#[derive(Default)]
struct Reader<'a> {
    /// The open section, and the form of its label.
    section: Option<(Severity, Form)>,
    /// The form and number of the line that the present one stands beneath.
    owner: Option<(Form, usize)>,
    said_none: bool,
    /// For each column of the open table, whether it is headed "Blockers".
    columns: Vec<bool>,
    /// By line number.
    items: BTreeMap<usize, Item<'a>>,
    /// The lines that speak of a blocker, each with whether it says that one is still open.
    mentions: Vec<(usize, bool)>,
}

pub fn live_blockers(notes: &str) -> Vec<Blocker> {
    let live = read(notes).into_iter().filter(|(_, item)| item.blocks());
    let blocker = |(line, item): (usize, Item)| Blocker {
        label: item.title.to_owned(),
        line,
    };
    live.map(blocker).collect()
}

pub fn annotations(notes: &str) -> Vec<Annotation> {
    read(notes).values().filter_map(Item::annotation).collect()
}

fn read(notes: &str) -> BTreeMap<usize, Item<'_>> {
    let lines: Vec<&str> = notes.lines().collect();
    let mut reader = Reader::default();
    for (index, raw) in lines.iter().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        if is_rule(next) && next.contains('|') {
            let columns = cells(raw).into_iter().flatten();
            reader.columns = columns.map(names_blockers).collect();
        } else if raw.contains(char::is_alphanumeric) {
            let line = Line::new(raw, next, index == 0 || lines[index - 1].trim().is_empty());
            reader.items.entry(index + 1).or_default().title = line.text;
            reader.read(&line, index + 1);
        }
    }
    if !reader.items.values().any(Item::blocks) {
        let is_blocker = |item: &Item| item.severity == Some(Severity::Blocker);
        let some_resolved = reader.items.values().any(is_blocker);
        for (number, is_open) in std::mem::take(&mut reader.mentions) {
            if is_open || !some_resolved {
                reader.grade(number, Severity::Blocker);
            }
        }
    }
    reader.items
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &Line<'a>, number: usize) {
        let owner = self.owner.map(|(form, _)| form);
        let under_a_title = self.section.is_some() && matches!(owner, Some(Form::Heading(_)));
        let opened = line.section();
        if let Some(severity) = opened.filter(|_| line.is_heading() || !under_a_title) {
            (self.section, self.owner, self.said_none) = (Some((severity, line.form)), None, false);
            if severity == Severity::Blocker && line.counts_some() {
                self.mentions.push((number, false));
            }
            return;
        }
        self.section
            .take_if(|(_, label)| line.is_heading() && line.form <= *label && !line.has_id());
        let owner = self.owner.filter(|(owner, _)| {
            line.form == Form::Continuation
                || (*owner < line.form.min(Form::Paragraph) && !line.has_id())
        });
        let owner = owner.map(|(_, owner)| owner);
        match owner {
            Some(owner) => self.items.entry(owner).or_default().body.push(line.text),
            None => self.owner = Some((line.form, number)),
        }
        let (is_quote, owned) = (line.text.starts_with('>'), owner.is_some());
        match self.section.map(|(severity, _)| severity) {
            section if line.is_tagged() && !(is_quote && owned && section.is_some()) => {
                // A bare grade belongs to the finding that it stands in, which may be resolved.
                let graded = owner.filter(|_| line.is_a_grade()).unwrap_or(number);
                self.grade(graded, Severity::Blocker);
            }
            Some(severity) if !owned => self.read_item(line, number, severity),
            None if !is_quote => self.read_ungraded(line, number),
            _ => {}
        }
    }

    fn read_item(&mut self, line: &Line, number: usize, severity: Severity) {
        let is_aside = self.said_none && matches!(line.form, Form::Paragraph | Form::Continuation);
        if says_none(line.text) {
            (self.said_none, self.owner) = (true, None);
        } else if !is_aside {
            self.grade(number, severity);
        }
    }

    fn read_ungraded(&mut self, line: &Line, number: usize) {
        if line.calls_it_resolved() && !line.is_heading() {
            return;
        }
        if line.has_id() && !line.names_a_lesser_severity() {
            self.grade(number, Severity::Blocker);
        } else if line.affirms_a_blocker() || line.fills_a_blocker_column(&self.columns) {
            self.mentions.push((number, line.calls_it_open()));
        }
    }

    fn grade(&mut self, number: usize, severity: Severity) {
        self.items.entry(number).or_default().severity = Some(severity);
    }
}

impl Item<'_> {
    fn blocks(&self) -> bool {
        self.severity == Some(Severity::Blocker) && !is_resolved(self.title)
    }

    fn annotation(&self) -> Option<Annotation> {
        let title = self.title.trim_end_matches("[resolved]");
        // What comes before the dash is dropped if it is only a name, such as "B1".
        let named = title.split_once(" — ").filter(|(id, _)| !id.contains(' '));
        let mut note = Annotation {
            severity: self.severity?,
            label: named.map_or(title, |(_, label)| label).trim().to_owned(),
            resolved: is_resolved(self.title),
            ..Annotation::default()
        };
        for line in &self.body {
            let after = |labels: [&str; 2]| labels.iter().find_map(|l| line.strip_prefix(l));
            let (field, words) = if let Some(quote) = line.strip_prefix('>') {
                (&mut note.quote, quote)
            } else if let Some(fix) = after(["Fix:", "Suggested action:"]) {
                (&mut note.fix, fix)
            } else if note.fix.is_empty() {
                (
                    &mut note.problem,
                    after(["Problem:", "What's wrong:"]).unwrap_or(line),
                )
            } else {
                (&mut note.fix, *line)
            };
            field.extend([if field.is_empty() { "" } else { " " }, words.trim()]);
        }
        Some(note)
    }
}
