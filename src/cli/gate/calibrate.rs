//! `novel gate calibrate`

use serde_json::json;

use crate::cli::drive;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Tone, mark};
use crate::cli::session::Session;
use crate::config::Role;
use crate::error::{Error, Result};
use crate::gate::calibration::Models;
use crate::plan::Job;
use crate::plan::gate::calibrate;
use crate::project::Book;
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
    let staff = args.drive.ready_staff(session)?;
    let named = |role| staff.models.get(&role).map(|model| model.label.clone());
    let models = Models {
        evaluator: named(Role::Evaluator),
        judge: named(Role::Judge),
        writer: named(Role::Writer),
    };
    session.project().change(|book| {
        let chapter = args
            .chapter
            .map(|number| super::known(book, number))
            .transpose()?;
        calibrate::begin(book, chapter, models, args.again)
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
            "Run `novel gate calibrate` again.",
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
