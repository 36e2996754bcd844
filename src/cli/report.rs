//! `novel report`

use std::path::PathBuf;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or a folder to put it in [default: report.html, beside working/]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let written = session.project().write_report(args.output.as_deref())?;
    let message = format!(
        "Wrote the report to {}. Open it in a browser.",
        written.report
    );
    Ok(Outcome::success(written).message(message))
}
