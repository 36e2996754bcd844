//! `novel run --estimate`

use serde::Serialize;

use super::drive::ModelArgs;
use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use crate::api::estimate::{Amounts, Estimate, Range};
use crate::error::Result;
use crate::run::estimate::{Estimator, Intent};
use crate::text::grouped;

const CAVEAT: &str = "The low end has every reader satisfied at once, and the high end has about \
    half the chapters revised. A model that keeps failing its readers can cost more, and hidden \
    reasoning is extra. `--max-cost` sets a firm cap.";

#[derive(Serialize)]
struct Printed<'a> {
    estimate: &'a Estimate,
}

pub fn run(args: &ModelArgs, session: &Session, target: usize, intent: &Intent) -> Result<Outcome> {
    let estimator = Estimator {
        models: &args.choose(session)?,
    };
    let estimate = session.project().estimate(&estimator, target, intent)?;
    let summary = summary(&estimate);
    Ok(Outcome::success(Printed {
        estimate: &estimate,
    })
    .message(&summary)
    .message(CAVEAT)
    .view(move |page| show(page, summary, &estimate)))
}

fn summary(Estimate { effort, total, .. }: &Estimate) -> String {
    if total.calls.high == 0 {
        return "Every chapter and the final pass are done, so there is nothing to estimate."
            .to_owned();
    }
    let [calls, input, output, _] = cells(total);
    let work = format!("about {calls} calls, with {input} tokens in and {output} out");
    match total.cost {
        Some(Range { low, likely, high }) => format!(
            "At {effort} effort, the rest of the book is likely to cost {likely}, and should fall between {low} and {high}. That is {work}."
        ),
        None => format!(
            "At {effort} effort, the rest of the book is likely to take {work}. Add `--price IN,OUT` to see the cost."
        ),
    }
}

fn show(page: &mut Page, summary: String, estimate: &Estimate) {
    page.paragraph(0, Tone::Strong.on(summary));
    if estimate.total.calls.high == 0 {
        return;
    }
    page.gap();
    let rows = estimate.by_role.iter().map(|(role, amounts)| {
        let cells = [role.to_string()].into_iter().chain(cells(amounts));
        let span = |Range { low, high, .. }| format!("{low}–{high}");
        let cells = cells.chain([amounts.cost.map(span).unwrap_or_default()]);
        cells.map(Span::from).collect()
    });
    page.table(
        &["", ">calls", ">tokens in", ">tokens out", ">cost", ""],
        rows,
    );
    page.gap();
    page.paragraph(0, Tone::Faint.on(CAVEAT));
}

/// The likely figures.
fn cells(amounts: &Amounts) -> [String; 4] {
    [
        grouped(amounts.calls.likely),
        abbreviated(amounts.input_tokens.likely),
        abbreviated(amounts.output_tokens.likely),
        (amounts.cost).map_or("no price".to_owned(), |cost| cost.likely.to_string()),
    ]
}

fn abbreviated(tokens: u64) -> String {
    match tokens {
        0..1_000 => tokens.to_string(),
        1_000..1_000_000 => format!("{}k", tokens / 1_000),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}
