//! `novel run --estimate`

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::drive::ModelArgs;
use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use crate::book::Role;
use crate::error::Result;
use crate::run::estimate::{Estimator, Remaining};
use crate::run::spend::Tally;
use crate::text::grouped;

const CAVEAT: &str = "The low end has every reader satisfied at once, and the high end has most \
    chapters revised to their limit. Hidden reasoning is extra. `--max-cost` sets a firm cap.";

/// `target_words` is the length of the book that would be started if there is none.
pub fn run(
    models: &ModelArgs,
    session: &Session,
    target_words: usize,
    gated: bool,
) -> Result<Outcome> {
    let remaining = match session.project().exists() {
        true => session.project().read(Remaining::of)?,
        false => Remaining::of_new_book(target_words),
    };
    let estimator = Estimator {
        models: &models.choose(session)?,
        price: models.price,
        gated,
    };
    let ends = estimator.range(&remaining);
    let total = Range(
        ends.each_ref()
            .map(|end| end.values().copied().fold(Tally::default(), Tally::plus)),
    );
    let of_role = |role| {
        Range(
            ends.each_ref()
                .map(|end| end.get(&role).copied().unwrap_or_default()),
        )
    };
    let by_role: BTreeMap<Role, Range> =
        ends[1].keys().map(|role| (*role, of_role(*role))).collect();

    let mut estimate = total.json();
    estimate["by_role"] = by_role
        .iter()
        .map(|(role, range)| (role.name(), range.json()))
        .collect();
    let [calls, input, output, cost] = total.cells();
    let cost = if total.is_priced() {
        cost
    } else {
        "and a cost that `--price IN,OUT` would show".into()
    };
    let summary =
        format!("The rest of the book: {calls} calls, {input} tokens in, {output} out, {cost}.");
    let outcome = Outcome::success(json!({ "estimate": estimate }));
    Ok(outcome
        .message(&summary)
        .message(CAVEAT)
        .view(move |page| show(page, summary, by_role)))
}

fn show(page: &mut Page, summary: String, by_role: BTreeMap<Role, Range>) {
    page.paragraph(0, Tone::Strong.on(summary));
    page.gap();
    let rows = by_role.into_iter().map(|(role, range)| {
        let cells = [role.to_string()].into_iter().chain(range.cells());
        cells.map(Span::from).collect()
    });
    page.table(&["", ">calls", ">tokens in", ">tokens out", ">cost"], rows);
    page.gap();
    page.paragraph(0, Tone::Faint.on(CAVEAT));
}

/// The low and the high end.
#[derive(Clone, Copy)]
struct Range([Tally; 2]);

impl Range {
    fn is_priced(self) -> bool {
        self.0.iter().all(|end| end.unpriced_calls == 0)
    }

    fn json(self) -> Value {
        let ends = |field: fn(Tally) -> Value| json!({ "low": field(self.0[0]), "high": field(self.0[1]) });
        json!({
            "calls": ends(|end| end.calls.into()),
            "input_tokens": ends(|end| end.usage.input_tokens.into()),
            "output_tokens": ends(|end| end.usage.output_tokens.into()),
            "cost": self.is_priced().then(|| ends(|end| json!(end.cost))),
        })
    }

    fn cells(self) -> [String; 4] {
        let span = |show: fn(Tally) -> String| self.0.map(show).join("–");
        [
            span(|end| grouped(end.calls)),
            span(|end| abbreviated(end.usage.input_tokens)),
            span(|end| abbreviated(end.usage.output_tokens)),
            if self.is_priced() {
                span(|end| end.cost.to_string())
            } else {
                "no price".to_owned()
            },
        ]
    }
}

fn abbreviated(tokens: u64) -> String {
    match tokens {
        0..1_000 => tokens.to_string(),
        1_000..1_000_000 => format!("{}k", tokens / 1_000),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}
