//! `novel gate calibrate`

use crate::book::{Project, Role};
use crate::cli::drive;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::cli::session::Session;
use crate::error::Result;
use crate::stages::gate::calibration::{CalibrationResult, TestedModels};
use crate::stages::gate::tasks::calibrate;
use crate::task::Job;
use crate::text::listed;

#[derive(clap::Args)]
pub struct Args {
    /// Damage a copy of this chapter, instead of the built-in passage
    #[arg(long, value_name = "N")]
    chapter: Option<u32>,

    /// Ask again, even if these models have been tested on this passage
    #[arg(long)]
    again: bool,

    #[command(flatten)]
    drive: drive::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let models = args.drive.ready_models(session)?;
    let named = |role| models.by_role.get(&role).map(|model| model.label.clone());
    let tested = TestedModels {
        evaluator: named(Role::Evaluator),
        judge: named(Role::Judge),
        writer: named(Role::Writer),
    };
    calibrate::begin(session.project(), args.chapter, tested, args.again)?;
    match drive::run(&args.drive, session, Job::Calibration)? {
        Some(paused) => Ok(paused),
        None => outcome(session.project()),
    }
}

pub fn outcome(project: &Project) -> Result<Outcome> {
    let found = calibrate::result(project)?;
    let outcome = Outcome::success(&found).messages(found.warnings.clone());
    Ok(outcome.view(move |page| show(page, &found)))
}

fn show(page: &mut Page, found: &CalibrationResult) {
    let rows = found.damages.iter().map(|noticed| {
        vec![
            noticed.damage.to_string().into(),
            noticed.floor.to_string().into(),
            mark(noticed.evaluator),
            mark(noticed.judge),
        ]
    });
    page.heading("Who noticed the damage");
    page.table(&["Damage", ">Floor", "Evaluator", "Judge"], rows);
    page.gap();
    let (floors, spread) = (listed(&found.intact_floors), found.score_spread);
    page.line(format!("  Floors of the intact passage: {floors}"));
    page.line(format!("  Widest spread of one dimension: {spread:.1}"));
    page.line(format!(
        "  The gate now takes a fall of up to {} for noise",
        found.regression_tolerance
    ));
    if let Some(percent) = found.first_position_rate.map(|rate| rate * 100.0) {
        page.line(format!(
            "  The judge chose the first text {percent:.0}% of the time (50% is fair)"
        ));
    }
    for warning in &found.warnings {
        page.gap();
        page.paragraph(0, Tone::Warn.on(warning));
    }
}
