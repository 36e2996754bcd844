//! Views of what a book has cost.

use super::page::{Page, Span, Tone};
use crate::run::spend::{Spend, Tally};
use crate::text::{counted, grouped};

pub fn summary(tally: Tally) -> String {
    let about = if tally.estimated_calls > 0 {
        "about "
    } else {
        ""
    };
    let tokens = grouped(tally.usage.total());
    format!(
        "{}, {about}{tokens} tokens, {}",
        counted(tally.calls, "call"),
        tally.cost_in_words()
    )
}

pub fn show(page: &mut Page, spend: &Spend) {
    if spend.total.calls == 0 {
        return;
    }
    page.heading(format!("Spent: {}", summary(spend.total)));
    let roles = spend
        .by_role
        .iter()
        .map(|(role, tally)| row(role.to_string(), *tally));
    let chapters = spend
        .chapters()
        .map(|(key, tally)| row(format!("chapter {key}"), *tally));
    page.table(
        &[
            "",
            ">calls",
            ">tokens in",
            ">cached",
            ">tokens out",
            ">cost",
        ],
        roles.chain(chapters),
    );
}

fn row(name: String, tally: Tally) -> Vec<Span> {
    let usage = tally.usage;
    let cached = 100.0 * usage.cached_tokens as f64 / usage.input_tokens.max(1) as f64;
    vec![
        name.into(),
        grouped(tally.calls).into(),
        grouped(usage.input_tokens).into(),
        Tone::Faint.on(format!("{cached:.0}%")),
        grouped(usage.output_tokens).into(),
        tally.cost_in_words().into(),
    ]
}
