//! Fills the page's template. It marks no value as safe, so every one of them is escaped.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment};

use super::Report;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text;

pub(super) const TEMPLATE: &str = concat!(
    include_str!("../../references/report/head.html"),
    "<style>\n",
    include_str!("../../references/report/report.css"),
    "</style>\n",
    include_str!("../../references/report/cover.html"),
    include_str!("../../references/report/letter.html"),
    include_str!("../../references/report/measures.html"),
    include_str!("../../references/report/text.html"),
    include_str!("../../references/report/suggestions.html"),
    include_str!("../../references/report/bible.html"),
    include_str!("../../references/report/ledgers.html"),
);

pub(super) fn fill(report: &Report) -> Result<String> {
    let filled = environment().and_then(|engine| engine.render_str(TEMPLATE, Serde(report)));
    let page = filled.map_err(|cause| Error::bug(format!("the report's template: {cause}")))?;
    // Control characters are errors in HTML, and would reach a terminal that prints the file.
    Ok(page.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), ""))
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build()?;
    engine.set_syntax(syntax);
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.add_filter("grouped", text::grouped);
    engine.add_filter("tenths", |value: f64| format!("{value:.1}"));
    engine.add_filter("share_of", |part: f64, whole: f64| {
        let share = if whole > 0.0 { part / whole } else { 0.0 };
        format!("{:.1}%", 100.0 * share.clamp(0.0, 1.0))
    });
    for (name, command) in [
        ("next_command", Command::Next),
        ("edit_command", Command::Edit),
        ("done_command", Command::DoneStrict),
        ("gate_command", Command::GateAll),
        ("critique_command", Command::GateAllEvaluateOnly),
        ("continuity_command", Command::GateAllContinuityOnly),
        ("epub_command", Command::CompileEpub),
        ("review_command", Command::Review),
        ("report_command", Command::Report),
    ] {
        engine.add_global(name, command.to_string());
    }
    engine.add_function("waive_promise", |id: &str| {
        Command::WaivePromise(id.into()).to_string()
    });
    engine.add_filter("counted", text::counted);
    engine.add_filter("sentence", text::capitalised);
    Ok(engine)
}
