//! `--calibrate`

use std::path::Path;

use serde_json::json;

use super::inputs;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Span};
use crate::error::{Error, Result};
use crate::files::Files;
use crate::lint::calibration::{Calibration, Origin, Work};

pub fn run(files: &Files, corpus: &Path) -> Result<Outcome> {
    let calibration = Calibration::new(&works(files, &files.locate(corpus))?)
        .map_err(|error| error.at(corpus.display().to_string()))?;
    let mut result = json!(calibration);
    result["calibration_toml"] = calibration.toml()?.into();
    let message = format!(
        "Learned {} phrases; the limit would be {}.",
        calibration.phrases, calibration.limit
    );
    Ok(Outcome::success(result)
        .message(&message)
        .view(move |page| {
            view(page, &calibration);
            page.gap();
            page.line(message);
        }))
}

fn works(files: &Files, corpus: &Path) -> Result<Vec<Work>> {
    fs_err::read_dir(corpus).map_err(|cause| Error::io(corpus, &cause))?;
    let mut works = Vec::new();
    for origin in Origin::ALL {
        let entries = fs_err::read_dir(corpus.join(origin.folder()))
            .into_iter()
            .flatten()
            .flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths.into_iter().filter(|path| path.is_dir()) {
            let folder = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let chapters = inputs::read(files, &[path])?
                .iter()
                .map(|file| file.text.to_string())
                .collect();
            works.push(Work {
                origin,
                folder,
                chapters,
            });
        }
    }
    Ok(works)
}

fn view(page: &mut Page, calibration: &Calibration) {
    let row = |cells: &[String]| cells.iter().map(Span::from).collect();
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);

    page.heading("Hits in 10,000 words");
    let rows = calibration.rules.iter().map(|rule| {
        let [human, modern, model] =
            [rule.human, rule.human_modern, rule.model].map(|rate| format!("{rate:.2}"));
        row(&[
            rule.rule_id.clone(),
            human,
            modern,
            model,
            format!("{:.1}", rule.weight),
        ])
    });
    page.table(&["rule", ">human", ">modern", ">model", ">weight"], rows);

    page.heading("Each writer, left out of the calibration that judged them");
    let rows = calibration.writers.iter().map(|writer| {
        let (failed, score) = (
            format!("{} of {}", writer.failed, writer.passages),
            format!("{:.1}", writer.median_score),
        );
        row(&[
            writer.name.clone(),
            writer.origin.folder().to_owned(),
            score,
            failed,
        ])
    });
    page.table(&["writer", "", ">median score", ">failed"], rows);

    page.heading("Together");
    let rows = calibration.left_out.iter().map(|figures| {
        let (against, auc) = (
            figures.against.folder().to_owned(),
            format!("{:.3}", figures.auc),
        );
        row(&[
            against,
            auc,
            percent(figures.model_failed),
            percent(figures.human_failed),
        ])
    });
    page.table(
        &["models against", ">AUC", ">models failed", ">people failed"],
        rows,
    );
}
