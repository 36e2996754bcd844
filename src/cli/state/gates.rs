//! `novel state advance-phase`, `set-gate` and `complete-final-pass`

use serde_json::{Value, json};

use super::change;
use crate::book::state::Knitting;
use crate::cli::outcome::Outcome;
use crate::cli::page::Tone;
use crate::cli::session::Session;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::progress::{self, Advanced};
use crate::stages::readers::knitting_gates;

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

pub fn advance_phase(force: &Force, session: &Session) -> Result<Outcome> {
    let Advanced { from, to, warnings } = change(session, |book| {
        // Advancing rewrites `completed`, which would hide that it was wrong.
        progress::require_coherent(book)?;
        progress::advance_phase(book, force.why.as_deref())
    })?;
    let message = format!("Moved from {from} to {to}.");
    let outcome = Outcome::success(json!({"from": from, "to": to, "warnings": warnings}));
    Ok(outcome
        .message(&message)
        .messages(warnings.clone())
        .view(|page| {
            page.line(Tone::Good.on(message));
            warnings
                .into_iter()
                .for_each(|warning| page.spans([Tone::Warn.on("warning: "), warning.into()]));
        }))
}

pub fn complete_final_pass(force: &Force, session: &Session) -> Result<Outcome> {
    change(session, |book| {
        progress::complete_final_pass(book, force.why.as_deref())
    })?;
    let result = json!({"gates": {"final": {"final_pass_complete": true}}});
    Ok(Outcome::success(result).message("The final pass is complete."))
}

pub fn set_gate(args: &Args, session: &Session) -> Result<Outcome> {
    let choice = |on: bool, off: bool| (on || off).then_some(on);
    let knitting = [
        choice(args.knitting_30, args.no_knitting_30),
        choice(args.knitting_50, args.no_knitting_50),
        choice(args.knitting_80, args.no_knitting_80),
    ];
    let knitting = Knitting::ALL
        .into_iter()
        .zip(knitting)
        .filter_map(|(gate, passed)| Some((gate, passed?)));
    let final_pass = choice(args.final_pass, args.no_final);
    if knitting.clone().next().is_none() && final_pass.is_none() {
        let hint = format!(
            "Name one, as in `{}`.",
            Command::StateSetGate(crate::command::GateFlags(vec![(30, true)]))
        );
        return Err(Error::usage("no gate was named", hint));
    }
    let word = |passed| if passed { "passed" } else { "open" };
    change(session, |book| {
        let (mut gates, mut messages) = (Value::Null, Vec::new());
        for (gate, passed) in knitting {
            knitting_gates::set_gate(book, gate, passed)?;
            gates["knitting"][format!("done_{}", gate.percent())] = passed.into();
            messages.push(format!("The {gate} gate is {}.", word(passed)));
        }
        if let Some(passed) = final_pass {
            if passed {
                progress::complete_final_pass(book, args.force.why.as_deref())?;
            } else if book.state().final_pass_complete() {
                book.state_mut().gates.r#final.final_pass_complete = false;
                book.log("Reopened the final pass.");
            }
            gates["final"]["final_pass_complete"] = passed.into();
            messages.push(format!("The final gate is {}.", word(passed)));
        }
        Ok(Outcome::success(json!({"gates": gates})).messages(messages))
    })
}
