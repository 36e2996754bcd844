//! `--calibrate`

use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span};
use crate::lint::calibration::Calibration;

pub fn outcome(calibration: Calibration) -> Outcome {
    let Calibration { phrases, limit, .. } = calibration;
    let message = format!("Learned {phrases} phrases; the limit would be {limit}.");
    let outcome = Outcome::success(&calibration).message(&message);
    outcome.view(move |page| {
        tables(page, &calibration);
        page.gap();
        page.line(message);
    })
}

fn row<const CELLS: usize>(cells: [String; CELLS]) -> Vec<Span> {
    cells.map(Span::from).into()
}

fn tables(page: &mut Page, calibration: &Calibration) {
    page.heading("Hits in 10,000 words");
    let rows = calibration.rules.iter().map(|rule| {
        let [human, modern, model] =
            [rule.human, rule.human_modern, rule.model].map(|rate| format!("{rate:.2}"));
        let weight = format!("{:.1}", rule.weight);
        row([rule.rule_id.clone(), human, modern, model, weight])
    });
    page.table(&["rule", ">human", ">modern", ">model", ">weight"], rows);

    page.heading("Each writer, left out of the calibration that judged them");
    let rows = calibration.writers.iter().map(|writer| {
        let score = format!("{:.1}", writer.median_score);
        let failed = format!("{} of {}", writer.failed, writer.passages);
        let origin = writer.origin.to_string();
        row([writer.name.clone(), origin, score, failed])
    });
    page.table(&["writer", "", ">median score", ">failed"], rows);

    page.heading("Together");
    let rows = calibration.left_out.iter().map(|figures| {
        let shares = [figures.model_failed, figures.human_failed];
        let [models, people] = shares.map(|share| format!("{:.1}%", 100.0 * share));
        let auc = format!("{:.3}", figures.auc);
        row([figures.against.to_string(), auc, models, people])
    });
    let titles = ["models against", ">AUC", ">models failed", ">people failed"];
    page.table(&titles, rows);
}
