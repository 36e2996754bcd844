//! `novel retry`

use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::Result;
use crate::planner::decisions;

#[derive(clap::Args)]
pub struct Args {
    /// The id of the task whose replies were sent back
    id: String,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    session
        .project()
        .change(|book| decisions::retry(book, &args.id))?;
    let message = format!(
        "{} has three more tries. Go on with `novel next` or `novel run`.",
        args.id
    );
    Ok(Outcome::success(json!({"retry": args.id})).message(message))
}
