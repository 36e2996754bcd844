//! `novel run --estimate`

use serde::Serialize;

use super::drive::ModelArgs;
use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use crate::api::estimate::{Amounts, Estimate, Range};
use crate::error::Result;
use crate::run::estimate::Estimator;
use crate::text::grouped;

const CAVEAT: &str = "The low end has every reader satisfied at once, and the high end has most \
    chapters revised to their limit. Hidden reasoning is extra. `--max-cost` sets a firm cap.";

#[derive(Serialize)]
struct Printed<'a> {
    estimate: &'a Estimate,
}

pub fn run(args: &ModelArgs, session: &Session, target: usize, gated: bool) -> Result<Outcome> {
    let estimator = Estimator {
        models: &args.choose(session)?,
        price: args.price,
        gated,
    };
    let estimate = session.project().estimate(&estimator, target)?;
    let [calls, input, output, mut cost] = cells(&estimate.total);
    if estimate.total.cost.is_none() {
        cost = "and a cost that `--price IN,OUT` would show".to_owned();
    }
    let summary =
        format!("The rest of the book: {calls} calls, {input} tokens in, {output} out, {cost}.");
    Ok(Outcome::success(Printed {
        estimate: &estimate,
    })
    .message(&summary)
    .message(CAVEAT)
    .view(move |page| show(page, summary, &estimate)))
}

fn show(page: &mut Page, summary: String, estimate: &Estimate) {
    page.paragraph(0, Tone::Strong.on(summary));
    page.gap();
    let rows = estimate.by_role.iter().map(|(role, amounts)| {
        let cells = [role.to_string()].into_iter().chain(cells(amounts));
        cells.map(Span::from).collect()
    });
    page.table(&["", ">calls", ">tokens in", ">tokens out", ">cost"], rows);
    page.gap();
    page.paragraph(0, Tone::Faint.on(CAVEAT));
}

fn cells(amounts: &Amounts) -> [String; 4] {
    let span = |Range { low, high }, show: fn(u64) -> String| [low, high].map(show).join("–");
    [
        span(amounts.calls, grouped),
        span(amounts.input_tokens, abbreviated),
        span(amounts.output_tokens, abbreviated),
        (amounts.cost).map_or("no price".to_owned(), |Range { low, high }| {
            format!("{low}–{high}")
        }),
    ]
}

fn abbreviated(tokens: u64) -> String {
    match tokens {
        0..1_000 => tokens.to_string(),
        1_000..1_000_000 => format!("{}k", tokens / 1_000),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}
