//! The sameness between pairs that can be measured. A judge rules on the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{RunLayout, Signature};
use crate::stages::qa::objections::{Objection, ObjectionLevel, QaGate, RepairStep};
use crate::stages::qa::pieces::Piece;
use crate::stages::qa::profile::QaProfile;
use crate::stages::qa::sections::is_sung;
use crate::text;

/// An objection to each pair that has no form but those of one earlier pair.
pub fn repeats(pieces: &[Piece], profile: &QaProfile, layout: &RunLayout) -> Vec<Objection> {
    let mut forms = BTreeMap::<u32, BTreeSet<String>>::new();
    for piece in pieces {
        let form = (layout.signature.as_ref()).map(|kind| form(kind, profile.body(&piece.text)));
        if let (Some(pair), Some(form)) = (piece.pair, form.filter(|form| !form.is_empty())) {
            forms.entry(pair).or_default().insert(form);
        }
    }
    let repeat = |(pair, own): (&u32, &BTreeSet<String>)| {
        let (earlier, _) = forms
            .range(..*pair)
            .find(|(_, other)| own.is_subset(other))?;
        let shown = text::shortened(own.first()?, 80);
        let problem = format!("Pair {pair:02} repeats the form of pair {earlier:02}: {shown}.");
        let fix = format!(
            "Make it differ from the other pairs in {}.",
            layout.distinct
        );
        let same = Objection::new(
            QaGate::Package,
            "same-form",
            ObjectionLevel::Repair,
            problem,
        );
        Some(
            same.fix(RepairStep::ScenePlanning, fix)
                .returning_to(Some(*pair), Some(layout.return_to.plan)),
        )
    };
    forms.iter().filter_map(repeat).collect()
}

fn form(signature: &Signature, body: &str) -> String {
    match signature {
        Signature::Pattern(pattern) => {
            let words = pattern
                .values(body)
                .map(|value| text::one_line(value).to_lowercase());
            Vec::from_iter(words)
                .join("; ")
                .trim_end_matches('.')
                .to_owned()
        }
        Signature::Stanzas => {
            // A sound cue falls inside a stanza, and does not end it.
            let lines = Vec::from_iter(
                body.lines()
                    .filter(|line| is_sung(line) || !line.starts_with('*')),
            );
            let stanzas = lines.split(|line| !is_sung(line)).map(<[_]>::len);
            match Vec::from_iter(stanzas.filter(|lines| *lines > 0)) {
                lengths if lengths.is_empty() => String::new(),
                lengths => format!("stanzas of {} lines", text::listed(lengths)),
            }
        }
    }
}
