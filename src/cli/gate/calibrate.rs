//! `novel gate calibrate`

use serde_json::json;

use crate::book::{Book, Role};
use crate::cli::drive;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Tone, mark};
use crate::cli::session::Session;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::gate::calibration::TestedModels;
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
    session.project().change(|book| {
        let chapter = args
            .chapter
            .map(|number| book.require_chapter(number))
            .transpose()?;
        calibrate::begin(book, chapter, tested, args.again)
    })?;
    match drive::run(&args.drive, session, Job::Calibration)? {
        Some(paused) => Ok(paused),
        None => session.project().read(outcome),
    }
}

pub fn outcome(book: &Book) -> Result<Outcome> {
    let trial = calibrate::trial(book)?;
    let unfinished = || {
        Error::state(
            "the calibration has lost its record",
            format!("Run `{}` again.", Command::GateCalibrate),
        )
    };
    let found = trial.result().ok_or_else(unfinished)?;
    let warnings: Vec<String> = found
        .warnings()
        .into_iter()
        .chain(trial.models.warning())
        .collect();
    let mut result = json!(found);
    (result["models"], result["warnings"], result["task"]) =
        (json!(trial.models), json!(warnings), json!(null));
    Ok(Outcome::success(result)
        .messages(warnings.clone())
        .view(move |page| {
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
            page.line(format!(
                "  Floors of the intact passage: {}",
                listed(&found.intact_floors)
            ));
            page.line(format!(
                "  Widest spread of one dimension: {:.1}",
                found.score_spread
            ));
            if let Some(rate) = found.first_position_rate {
                page.line(format!(
                    "  The judge chose the first text {:.0}% of the time (50% is fair)",
                    rate * 100.0
                ));
            }
            for warning in warnings {
                page.gap();
                page.paragraph(0, Tone::Warn.on(warning));
            }
        }))
}
