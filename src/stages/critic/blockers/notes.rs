//! Reads blockers out of a critic's notes, in any ordinary wording. In doubt, one is live.
//!
//! A finding is an item in a BLOCKER section, or a line tagged BLOCKER anywhere. Prose that only
//! speaks of a blocker counts too, unless it could be speaking of those findings.

use super::Blocker;
use super::line::{Form, Line, Severity, is_resolved, names_blockers, says_none};
use crate::markdown::sections::{cells, is_rule};

#[derive(Default)]
struct Reader {
    /// The open section, and the form of its label.
    section: Option<(Severity, Form)>,
    /// The finding that the present line is part of.
    owner: Option<(Form, Blocker)>,
    said_none: bool,
    /// The line of the last finding that a bare grade made a blocker.
    graded: usize,
    /// For each column of the open table, whether it is headed "Blockers".
    columns: Vec<bool>,
    findings: Vec<Blocker>,
    /// Each with whether it says that a blocker is still open.
    mentions: Vec<(Blocker, bool)>,
}

pub fn live_blockers(notes: &str) -> Vec<Blocker> {
    let lines: Vec<&str> = notes.lines().collect();
    let mut reader = Reader::default();
    for (index, raw) in lines.iter().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        if is_rule(next) && next.contains('|') {
            reader.columns = (cells(raw).into_iter().flatten())
                .map(names_blockers)
                .collect();
        } else if raw.contains(char::is_alphanumeric) {
            let line = Line::new(raw, next, index == 0 || lines[index - 1].trim().is_empty());
            reader.read(
                &line,
                Blocker {
                    label: line.text.to_owned(),
                    line: index + 1,
                },
            );
        }
    }
    let Reader {
        findings: mut live,
        mut mentions,
        ..
    } = reader;
    mentions.retain(|(mention, open)| (*open || live.is_empty()) && !is_resolved(&mention.label));
    live.dedup();
    live.retain(|finding| !is_resolved(&finding.label));
    if live.is_empty() {
        live.extend(mentions.into_iter().map(|(mention, _)| mention));
    }
    live
}

impl Reader {
    fn read(&mut self, line: &Line, this: Blocker) {
        let owner = self.owner.as_ref().map(|(form, _)| *form);
        let under_a_title = self.section.is_some() && matches!(owner, Some(Form::Heading(_)));
        if let Some(severity) = line
            .section()
            .filter(|_| line.is_heading() || !under_a_title)
        {
            (self.section, self.owner, self.said_none) = (Some((severity, line.form)), None, false);
            if severity == Severity::Blocker && line.counts_some() {
                self.mentions.push((this, false));
            }
            return;
        }
        self.section
            .take_if(|(_, label)| line.is_heading() && line.form <= *label && !line.has_id());
        let owned = owner.is_some_and(|owner| {
            line.form == Form::Continuation
                || (owner < line.form.min(Form::Paragraph) && !line.has_id())
        });
        if !owned {
            self.owner = Some((line.form, this.clone()));
        }
        let is_quote = line.text.starts_with('>');
        match self.section.map(|(severity, _)| severity) {
            section if line.is_tagged() && !(is_quote && owned && section.is_some()) => {
                // A bare grade belongs to the finding that it stands in, which may be resolved.
                match self.owner.as_ref().filter(|_| line.is_a_grade()) {
                    Some((_, owner)) if owner.line == self.graded => {}
                    Some((_, owner)) => {
                        self.graded = owner.line;
                        self.findings.push(owner.clone());
                    }
                    None => self.findings.push(this),
                }
            }
            Some(Severity::Blocker) if !owned => self.read_item(line, this),
            None if !is_quote => self.read_ungraded(line, this),
            _ => {}
        }
    }

    fn read_item(&mut self, line: &Line, this: Blocker) {
        let is_aside = self.said_none && matches!(line.form, Form::Paragraph | Form::Continuation);
        if says_none(line.text) {
            (self.said_none, self.owner) = (true, None);
        } else if !is_aside {
            self.findings.push(this);
        }
    }

    fn read_ungraded(&mut self, line: &Line, this: Blocker) {
        if line.calls_it_mended() && !line.is_heading() {
            return;
        }
        if line.has_id() && !line.names_a_lesser_severity() {
            self.findings.push(this);
        } else if line.affirms_a_blocker() || line.fills_a_blocker_column(&self.columns) {
            self.mentions.push((this, line.calls_it_open()));
        }
    }
}
