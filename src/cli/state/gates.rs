//! `novel state advance-phase`, `set-gate` and `complete-final-pass`

use crate::book::Project;
use crate::book::state::Knitting;
use crate::cli::outcome::Outcome;
use crate::cli::page::Tone;
use crate::error::Result;
use crate::progress::verbs::{self, Changed};

#[derive(clap::Args)]
pub struct Force {
    /// Go on although the rules are not met, and record that
    #[arg(long, requires = "why")]
    force: bool,

    /// The reason for --force
    #[arg(long, value_name = "TEXT", requires = "force")]
    why: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    /// The circle has read the book at 30% of its target
    #[arg(long, conflicts_with = "no_knitting_30")]
    knitting_30: bool,
    /// Reopen that gate
    #[arg(long)]
    no_knitting_30: bool,
    /// The circle has read the book at 50%
    #[arg(long, conflicts_with = "no_knitting_50")]
    knitting_50: bool,
    /// Reopen that gate
    #[arg(long)]
    no_knitting_50: bool,
    /// The circle has read the book at 80%
    #[arg(long, conflicts_with = "no_knitting_80")]
    knitting_80: bool,
    /// Reopen that gate
    #[arg(long)]
    no_knitting_80: bool,
    /// The final pass is complete
    #[arg(long = "final", conflicts_with = "no_final")]
    final_pass: bool,
    /// Reopen the final pass
    #[arg(long)]
    no_final: bool,

    #[command(flatten)]
    force: Force,
}

pub fn advance_phase(force: &Force, project: &Project) -> Result<Outcome> {
    let advanced = verbs::advance_phase(project, force.why.as_deref())?;
    let message = format!("Moved from {} to {}.", advanced.from, advanced.to);
    let outcome = Outcome::success(&advanced).message(&message);
    Ok(outcome.messages(advanced.warnings.clone()).view(|page| {
        page.line(Tone::Good.on(message));
        for warning in advanced.warnings {
            page.spans([Tone::Warn.on("warning: "), warning.into()]);
        }
    }))
}

pub fn complete_final_pass(force: &Force, project: &Project) -> Result<Changed> {
    let values = verbs::set_gates(project, &[], Some(true), force.why.as_deref())?.values;
    let summary = vec!["The final pass is complete.".to_owned()];
    Ok(Changed { values, summary })
}

pub fn set_gate(args: &Args, project: &Project) -> Result<Changed> {
    let choice = |on: bool, off: bool| (on || off).then_some(on);
    let knitting = [
        Some(Knitting::At30).zip(choice(args.knitting_30, args.no_knitting_30)),
        Some(Knitting::At50).zip(choice(args.knitting_50, args.no_knitting_50)),
        Some(Knitting::At80).zip(choice(args.knitting_80, args.no_knitting_80)),
    ];
    let knitting = Vec::from_iter(knitting.into_iter().flatten());
    let final_pass = choice(args.final_pass, args.no_final);
    verbs::set_gates(project, &knitting, final_pass, args.force.why.as_deref())
}
