//! `novel wordcount`, and the view of a book's length that `status` shares.

use serde_json::json;

use super::outcome::Outcome;
use super::page::{Page, Span, Tone, bar};
use super::session::Session;
use crate::book::length::ChapterLength;
use crate::book::state::Knitting;
use crate::book::{Length, length};
use crate::error::Result;
use crate::text::{grouped, shortened};

pub fn run(session: &Session) -> Result<Outcome> {
    let (chapters, length) = session
        .project()
        .read(|book| Ok((book.chapter_lengths()?, length::length(book)?)))?;
    let Length { words, target } = length;
    let crossed = |gate: Knitting| words >= gate.threshold(target);
    let next_gate = Knitting::ALL.into_iter().find(|gate| !crossed(*gate));
    let cumulative = json!({
        "current": words,
        "target": target,
        "percent_of_target": length.percent(),
        "gate_triggered_30": crossed(Knitting::At30),
        "gate_triggered_50": crossed(Knitting::At50),
        "gate_triggered_80": crossed(Knitting::At80),
        "next_gate_threshold": next_gate.map(|gate| gate.percent() as f64 / 100.0),
        "next_gate_distance": next_gate.map(|gate| gate.threshold(target) - words),
    });
    let outcome = Outcome::success(json!({"chapters": chapters, "cumulative": cumulative}));
    Ok(outcome
        .message(format!("{}.", total(length)))
        .view(move |page| {
            if !chapters.is_empty() {
                let rows = chapters
                    .iter()
                    .map(|chapter| [chapter.cells(), vec![chapter.delta()]].concat());
                page.table(&[&COLUMNS[..], &[">to go"]].concat(), rows);
            }
            page.gap();
            show_total(page, length);
            page.paragraph(2, Tone::Faint.on(next_mark(length, next_gate)));
        }))
}

/// The titles of [`ChapterLength::cells`].
pub const COLUMNS: [&str; 5] = [">#", "chapter", ">words", ">target", ""];

impl ChapterLength {
    pub fn cells(&self) -> Vec<Span> {
        vec![
            Tone::Faint.on(self.number.to_string()),
            shortened(&self.title, 36).into(),
            grouped(self.words as u64).into(),
            Tone::Faint.on(grouped(self.target_words as u64)),
            bar(self.percent_of_chapter_target.unwrap_or(0.0) / 100.0, 12),
        ]
    }

    /// A chapter within 5% of its target is on it.
    fn delta(&self) -> Span {
        let distance = self.delta_against_target.unsigned_abs();
        match self.delta_against_target {
            _ if distance * 20 <= self.target_words as u64 => Tone::Good.on("on target"),
            1.. => Tone::Warn.on(format!("{} over", grouped(distance))),
            _ => grouped(distance).into(),
        }
    }
}

pub fn total(length: Length) -> String {
    let [words, target] = [length.words, length.target].map(|words| grouped(words as u64));
    format!("{words} of {target} words ({:.1}%)", length.percent())
}

pub fn show_total(page: &mut Page, length: Length) {
    page.spans([
        "  ".into(),
        bar(length.percent() / 100.0, 30),
        "  ".into(),
        Tone::Strong.on(total(length)),
    ]);
}

fn next_mark(length: Length, next_gate: Option<Knitting>) -> String {
    let away = |mark: usize| grouped(length.words.abs_diff(mark) as u64);
    let (least, most) = length.band().into_inner();
    match next_gate {
        Some(gate) => format!(
            "{} words until the knitting circle meets at {}%.",
            away(gate.threshold(length.target)),
            gate.percent()
        ),
        None if length.words < least => {
            format!("{} words short of a finished length.", away(least))
        }
        None if length.words > most => format!("{} words over a finished length.", away(most)),
        None => "Within 3% of the target: a finished length.".to_owned(),
    }
}
