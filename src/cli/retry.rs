//! `novel retry`

use serde::Serialize;

use super::outcome::Outcome;
use super::session::Session;
use crate::command::Command;
use crate::error::Result;

#[derive(clap::Args, Serialize)]
pub struct Args {
    /// The id of the task whose replies were sent back
    #[serde(rename = "retry")]
    id: String,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    session.project().retry(&args.id)?;
    let (id, next, run) = (&args.id, Command::Next, Command::Run);
    let message = format!("{id} has three more tries. Go on with `{next}` or `{run}`.");
    Ok(Outcome::success(args).message(message))
}
